// The rows of the equalities that hold a flex's edges, vertices or patches as they are at rest:
//   an edge        C = its length - its length at rest
//   a vertex       C = the two invariants of the strain around it
//   a patch        C = the amplitude of each of its modes of strain
// Flexes do not run in lanes, so these go straight to the public rows.
#pragma once

#include "engine/constraint/block.h"
#include "engine/data/flex_mesh.h"

namespace supple {

class PublicRows;

void budgetFlexEquality(const Model& m, int equality, RowBudget& budget);
void addFlexEquality(const Model& m, const WorldData& d, int equality, PublicRows& sink);

}  // namespace supple
