// Where the vertices of flexes are, and what their edges and equalities measure.
#pragma once

#include "engine/flex/edges.h"

namespace supple {

// flexvert_xpos of one flex, from the poses of its bodies.
void placeVertices(const Model& m, WorldData& d, const FlexMesh& mesh);

// flexvert_xpos, flexelem_aabb, and the lengths and Jacobians that are in use.
void placeFlexes(const Model& m, WorldData& d);

void flexEdgeVelocities(const Model& m, WorldData& d);

// flexedge_length0, flexedge_invweight0 and flex_vertmetric. The data must be at qpos0, with M
// factored.
void setFlexConstants(Model& m, WorldData& d);

}  // namespace supple
