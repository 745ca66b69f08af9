// Where the vertices of flexes are, and what their edges and equalities measure.
#pragma once

#include "engine/dynamics/flex_points.h"

namespace supple {

// flexvert_xpos, flexelem_aabb, and the lengths and Jacobians that are in use.
void placeFlexes(const Model& m, State& d);

void flexEdgeVelocities(const Model& m, State& d);

// flexedge_length0, flexedge_invweight0 and flex_vertmetric. The data must be at qpos0, with M
// factored.
void setFlexConstants(Model& m, State& d);

inline SparseRow<double> edgeRow(const Model& m, const State& d, int edge) {
  const int start = m.flexedge_J_rowadr[edge];
  return {m.flexedge_J_colind + start, d.flexedge_J + start, m.flexedge_J_rownnz[edge]};
}

}  // namespace supple
