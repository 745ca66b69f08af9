#pragma once

#include "compiler/spec/spec.h"

namespace supple {

// Puts what the compiler works out in place of what it works it out from. The model stays the same.
void takeCompiledValues(Spec& spec);

}  // namespace supple
