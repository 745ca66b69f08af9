// The elastic laws of a flex. Each gives forces on its points, and the stiffness of those forces.
#pragma once

#include "engine/data/shared_loops.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/math/scalar/point_quad.h"

namespace supple {

struct Stencil;

// Over the points of one flex, in world axes.
struct PointForces {
  const Vec3d* positions;
  const Quad* velocities;  // null if nothing is damped
  Quad *spring, *damper;   // the damper's force is for a damping time of 1
};

// Where a law adds its stiffness: `slots` gives, for each pair of the points of each of its
// elements in turn, the place of their block in `blocks`.
template <class Block>
struct Assembly {
  Block* blocks;
  const int* slots;
};

// The same for a stiffness that is one number along every axis. What has a negative slot goes into
// `stretch`. A thread adds only to the entries and the blocks that it owns.
struct EvenAssembly {
  bool owns(int slot) const {
    return slot >= 0 ? own_entries.contains(slot) : own_blocks.contains(~slot);
  }

  // Passes over the next element, of so many points, if it has none of those.
  bool skips(int points) {
    if (std::any_of(slots, slots + points, [&](int slot) { return owns(slot); })) return false;
    slots += int64_t{points} * points;
    return true;
  }

  void add(double value) {
    const int slot = *slots++;
    if (!owns(slot)) return;
    if (slot >= 0) {
      entries[slot] += value;
    } else {
      stretch[~slot] += Block3::diagonal(Quad{} + 1) * value;
    }
  }

  double* entries;
  Block3* stretch;
  const int* slots;
  Counter<1> own_entries, own_blocks;
};

// Triangles and tetrahedra. `elastic` is 1 or 0, and `damping` is a time. Both go into `forces`.
void addStretchForce(const Model& m, WorldData& d, const FlexMesh& mesh, double elastic,
                     double damping, Quad* forces);
// The blocks must be zero.
void setStretchStiffness(const Model& m, WorldData& d, const FlexMesh& mesh, const Stencil& stencil,
                         Block3* blocks);

// Tetrahedra of the other law. Their stiffness and their damping leave out its negative modes.
void addNeoHookeanForce(const Model& m, const FlexMesh& mesh, const PointForces& forces);
void addNeoHookeanStiffness(const Model& m, const WorldData& d, const FlexMesh& mesh,
                            Assembly<Block3> assembly);

// The hinges of a sheet that is no Plate. Their stiffness is constant, and the same along every
// axis.
void addBendingForce(const Model& m, const FlexMesh& mesh, const PointForces& forces);
void addBendingStiffness(const Model& m, const FlexMesh& mesh, EvenAssembly assembly);

// Calls visit(points, entries of flex_bending, fold at rest) for each edge that has two flaps.
template <class Visit>
void forEachHinge(const Model& m, const FlexMesh& mesh, Visit visit) {
  const double* entries = m.flex_bending + m.flex_bendingadr[mesh.id];
  const double* fold = entries + int64_t{kBendingEntries} * m.flex_edgenum[mesh.id];
  for (int e : mesh.edges()) {
    const std::array<int, 2> ends = m.flex_edge[e], flaps = m.flex_edgeflap[e];
    if (flaps[1] >= 0) visit(std::array{ends[0], ends[1], flaps[0], flaps[1]}, entries, *fold);
    entries += kBendingEntries;
    fold++;
  }
}

// The cells or faces of an interpolated flex.
void addPatchForce(const Model& m, const FlexMesh& mesh, const PointForces& forces);
void addPatchStiffness(const FlexMesh& mesh, const Vec3d* positions, Assembly<Block3> assembly);

// Calls visit(patch, matrix) for each patch that is not empty.
template <class Visit>
void forEachFilledPatch(const FlexMesh& mesh, Visit visit) {
  const Lattice lattice = mesh.lattice();
  for (int id : upTo(lattice.patchCount())) {
    const double* matrix = mesh.patchMatrix(lattice, id);
    // A face has no stiffness along one axis, so two entries of the diagonal are needed to tell.
    if (matrix[0] != 0 || matrix[3 * lattice.patchSize() + 1] != 0)
      visit(lattice.patch(id), matrix);
  }
}

// The hinges between the faces of a shell, which are undamped and always explicit.
void addCreaseForce(const Model& m, const FlexMesh& mesh, const PointForces& forces, Arena& arena);

}  // namespace supple
