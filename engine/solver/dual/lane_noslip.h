// Noslip for a pack of worlds, as DualSolver::removeSlip does it for one.
#pragma once

#include "engine/constraint/sinks/packed_rows.h"

namespace supple {

// Changes the forces of friction, qfrc_constraint and qacc. The rows must be solved and have their
// records, and the data must have M's factor.
template <class T>
void removeSlip(const Model& m, Data<T>& d, PackedRows<T>& rows);

}  // namespace supple
