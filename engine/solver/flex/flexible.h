#pragma once

#include "engine/solver/island.h"

namespace supple {

// Preconditioned conjugate gradients for a model with flexes. The acceleration a minimizes
//   (a - a_smooth)' H (a - a_smooth) / 2 + the sum of the rows' costs at J a - aref,
// where the metric H is M, or M + h B + h^2 K if the flexes' damping B and stiffness K are
// integrated implicitly over the step h (Baraff and Witkin 1998).
// The islands that hold part of a flex are solved as one, and each of the others alone.
void solveWithFlexes(const Model& m, WorldData& d, std::span<const Island> islands);

// The one island of a discrete step that holds the flexes. Unless the solver is CG, it reaches the
// optimum as surely as Newton's method does.
void solveFlexSystem(const Model& m, WorldData& d, const Island& island);

// Newton's method in 3x3 blocks, which is the faster one for an island that is mostly a flex held
// by the equalities of its edges.
bool isMostlyEdges(const Model& m, const WorldData& d, const Island& island);
void solveEdgesByNewton(const Model& m, WorldData& d, const Island& island);

}  // namespace supple
