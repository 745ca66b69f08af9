#pragma once

#include "compiler/assets/files.h"
#include "compiler/spec/spec.h"
#include "engine/data/allocation.h"

namespace supple {

// Throws an Error that says what is wrong and where. `files` may be null.
ModelPtr compile(Spec& spec, const MemoryFiles* files);

// Compiles, and makes data with the state that the elements had in `m` and `d`, unless `d` is null.
std::pair<ModelPtr, DataPtr> recompile(Spec& spec, const MemoryFiles* files, const mjModel& m,
                                       const mjData* d);

}  // namespace supple
