// Contact that never intersects, for the flexes that have `ipc`. Like the method of Li et al.
// (2020), it checks the whole path of each step, and takes none in which a surface crosses another.
// Its forces come from rows of the ordinary solver, and not from a barrier, so they act both ways
// on anything that the solver can move.
//
//   1. The path at the present velocity is searched. Each pair that it brings near gets a contact,
//      with the normal and the points of that moment, which holds at the end of the step.
//   2. The step is solved, and its path is searched. While some pair gets too deep, it gets another
//      contact, those that gave too much are hardened, and the step is solved again.
//   3. If that does not settle it, what would cross moves as one (flex/ipc/zones.h).
#pragma once

#include "engine/data/extensions.h"

namespace supple::ipc {

// Part 1. It makes the rows anew.
void addContacts(const Model& m, WorldData& d);

// `solve` gives qacc for the present rows.
void solveWithContacts(const Model& m, WorldData& d, StageFunction* solve);

// Parts 2 and 3, for a step at this acceleration. Gives true if qacc has changed.
bool keepApart(const Model& m, WorldData& d, const double* acceleration, StageFunction* solve);

}  // namespace supple::ipc
