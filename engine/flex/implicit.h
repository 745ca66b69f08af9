// The parts of a step that change when the solver integrates elasticity. See metric.h.
#pragma once

#include "engine/data/flex_mesh.h"

namespace supple {

// qacc_smooth, from qfrc_smooth.
void solveSmoothInMetric(const Model& m, WorldData& d);

// Adds the force that the metric needs for qacc, beyond M qacc.
void addMetricForce(const Model& m, WorldData& d, double* force);

}  // namespace supple
