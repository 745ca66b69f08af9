// The rows of the equalities that hold a flex's edges, vertices or patches as they are at rest.
#pragma once

#include "engine/constraint/sinks/row_writer.h"
#include "engine/data/flex_mesh.h"

namespace supple {

void budgetFlexEquality(const Model& m, int equality, RowBudget& budget);
void addFlexEquality(const Model& m, const WorldData& d, int equality, RowWriter& writer);

}  // namespace supple
