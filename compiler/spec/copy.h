#pragma once

#include "compiler/spec/spec.h"

namespace supple {

// A spec with the same elements, which shares none of them.
std::unique_ptr<Spec> copySpec(const Spec& source);

}  // namespace supple
