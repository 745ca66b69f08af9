// The lengths of a flex's edges, and their Jacobian.
#pragma once

#include "engine/dynamics/tree/flex_points.h"

namespace supple {

// flexedge_length, and perhaps flexedge_J.
void measureEdges(const Model& m, WorldData& d, const FlexMesh& mesh, bool with_jacobian);

// flexedge_velocity.
void measureEdgeRates(const Model& m, WorldData& d, const FlexMesh& mesh);

// joint_forces += factor J' forces. The forces are indexed as the model's edges are.
void applyAlongEdges(const Model& m, const WorldData& d, const FlexMesh& mesh, const double* forces,
                     double factor, double* joint_forces);

// qDeriv -= damping J'J, where its pattern has room. Gives false, without doing so, unless the edge
// joins two bodies that have three dofs each and do not carry each other.
bool subtractPlainEdgeDamping(const Model& m, WorldData& d, int edge, double damping);

inline SparseRow<double> edgeRow(const Model& m, const WorldData& d, int edge) {
  const int start = m.flexedge_J_rowadr[edge];
  return {m.flexedge_J_colind + start, d.flexedge_J + start, m.flexedge_J_rownnz[edge]};
}

}  // namespace supple
