// The constraint solver of a pack of worlds.
#pragma once

#include "engine/constraint/sinks/packed_rows.h"
#include "engine/solver/systems/articulation.h"

namespace supple {

// Sets qacc, qfrc_constraint and the forces of the blocks, as Newton's method does for each island
// of one world. Gives the lanes in which that failed.
template <class T>
MaskOf<T> solveInLanes(const Model& m, Data<T>& d, const Links& links, PackedRows<T>& rows);

}  // namespace supple
