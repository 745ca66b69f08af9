// The parts of a step that change when the solver integrates elasticity. See metric.h.
#pragma once

#include "engine/flex/metric.h"

namespace supple {

// qacc_smooth, from qfrc_smooth.
void solveSmoothInMetric(const Model& m, WorldData& d);
// The same in a metric that has more, whose force is shifted by `shift` too, unless that is null.
void solveSmoothInMetric(const Model& m, WorldData& d, const Metric& metric, const double* shift);

// Adds the force that the metric needs for qacc, beyond M qacc.
void addMetricForce(const Model& m, WorldData& d, bool with_edges, double* force);

}  // namespace supple
