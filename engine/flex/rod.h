// Discrete elastic rods (Bergou et al. 2008 and 2010).
//
// The nodes of a flex are its points and, for a rod, the twist of each element after those. A twist
// takes the first of a node's three coordinates, so that the metric needs only one kind of block.
#pragma once

#include "engine/data/flex_material.h"
#include "engine/flex/elasticity.h"

namespace supple {

// A twist that has no joint of its own has the world.
std::vector<int> nodeBodies(const Model& m, const FlexMesh& mesh);

// Calls visit(dof, velocity) with the velocity that each dof gives a node.
template <class Visit>
void forEachNodeColumn(const Model& m, const WorldData& d, const FlexMesh& mesh, int node,
                       Visit visit) {
  if (node < mesh.pointCount())
    return forEachPointColumn(m, d, mesh.bodies[node], mesh.position(d, node), visit);
  const int element = node - mesh.pointCount();
  if (const int dof = twistDof(m, mesh, element); dof >= 0) return visit(dof, Vec3d::axis(0));
  if (segmentsOf(m, mesh)[element].joint != RodSegment::kClamped) return;
  const int* ends = mesh.cornersOf(element);
  const Vec3d tangent = normalized(mesh.vertices(d)[ends[1]] - mesh.vertices(d)[ends[0]]);
  forEachDofMoving(m, mesh.bodies[ends[0]], [&](int dof) {
    visit(dof, Vec3d{dot(d.cdof[dof].angular, tangent), 0, 0});
  });
}

// Of the hinge after an element: three vertices and two twists.
constexpr int kHingeNodes = 5;
inline std::array<int, kHingeNodes> hingeNodes(const FlexMesh& rod, int element) {
  const int* corners = rod.cornersOf(element);
  const int twist = rod.pointCount() + element;
  return {corners[0], corners[1], corners[3], twist, twist + 1};
}

// Adds to vectors over the dofs. `elastic` is 1 or 0, and `damping` is a time.
void addRodForces(const Model& m, const WorldData& d, const FlexMesh& rod, double elastic,
                  double damping, double* spring, double* damper);
void addRodStiffness(const Model& m, const WorldData& d, const FlexMesh& rod,
                     Assembly<Block3> assembly);

// Carries its frames along, and lets it yield. qpos is ahead of the vertices by the time `lead`.
void advanceRod(const Model& m, WorldData& d, const FlexMesh& rod, double lead);

}  // namespace supple
