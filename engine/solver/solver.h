#pragma once

#include "engine/data/view.h"

namespace supple {

// qacc, qfrc_constraint and efc_force, from qacc_smooth and the rows.
void solveConstraints(const Model& m, State& d);

}  // namespace supple
