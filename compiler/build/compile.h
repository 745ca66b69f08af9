#pragma once

#include "compiler/assets/files.h"
#include "compiler/spec/spec.h"
#include "engine/data/allocation.h"

namespace supple {

// Throws an Error that says what is wrong and where. `files` may be null.
ModelPtr compile(Spec& spec, const MemoryFiles* files);

}  // namespace supple
