// Rows that do not give, for a pack of worlds.
#pragma once

#include "engine/solver/hard/lane_forces.h"
#include "engine/solver/lane_solver.h"

namespace supple {

// As solveRigidly does for one world, from the forces that `last` has recalled. The rows must have
// their records, and the solver its metric. Gives the lanes in which that failed.
template <class T>
MaskOf<T> solveLanesRigidly(const Model& m, Data<T>& d, PackedRows<T>& rows, LaneSolver<T>& solver,
                            const LaneForces<T>& last, MaskOf<T> cold);

// As stopOverruns does for one world, once the rows are solved.
template <class T>
MaskOf<T> stopOverrunsInLanes(const Model& m, Data<T>& d, PackedRows<T>& rows,
                              LaneSolver<T>& solver);

}  // namespace supple
