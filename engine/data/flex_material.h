// What rods, plates and flexes that yield keep in mjModel.flex_bending and in mjData.plastic.
#pragma once

#include <limits>

#include "engine/data/flex_mesh.h"

namespace supple {

// The bits of mjModel.flex_plasticmode.
constexpr int kYieldsInBending = 1, kYieldsInStretch = 2;

// One element of a rod, with the hinge at its second vertex. The hinge's three strains are its
// curvatures about the director and across it, and its twist, all in radians.
struct RodSegment {
  // In place of a joint: the body of its vertices turns it, or the rod does not twist at all.
  static constexpr double kClamped = -1, kTwistless = -2;

  double joint;
  Vec3d tangent, director;  // at qpos0; those of a clamped one are in its body
  Vec3d stiffness;          // the energy is this times the squares of the elastic strains
  Vec3d rest;               // the strains at qpos0
  Vec3d fiber;              // the strain of the outermost material, for a radian of each
};

// An element's tangent at the last step, and its director at no twist. Zeros are a fresh start.
struct RodFrame {
  Vec3d tangent, director;
};

// An edge of a plate, whose points are its two ends and its two flaps.
struct PlateHinge {
  double rest;        // its angle at qpos0
  double fiber;       // the strain of the plate's faces, for a radian
  double weights[4];  // the angle that a small move of each point along the normal gives
};

// A triangle's energy is a' k a / 2, where a are the elastic angles of its three edges.
struct PlateTriangle {
  Mat3d stiffness;
};

// A plate starts with this number, then has its hinges and its triangles. Other sheets that bend
// have the quadratic hinges of MuJoCo 3.12, or of binary models in format 1.
constexpr double kPlateMark = std::numeric_limits<double>::lowest();

inline bool isPlate(const Model& m, const FlexMesh& mesh) {
  return mesh.dim == 2 && !mesh.is_interpolated && mesh.bends() &&
         m.flex_bending[m.flex_bendingadr[mesh.id]] == kPlateMark;
}

struct Plate {
  Plate(const Model& m, const FlexMesh& mesh)
      : hinges(reinterpret_cast<PlateHinge*>(m.flex_bending + m.flex_bendingadr[mesh.id] + 1)),
        triangles(reinterpret_cast<PlateTriangle*>(hinges + m.flex_edgenum[mesh.id])) {}

  // In mjModel.flex_bending.
  static int64_t size(const Model& m, const FlexMesh& mesh) {
    const size_t bytes =
        sizeof(PlateHinge) * m.flex_edgenum[mesh.id] + sizeof(PlateTriangle) * mesh.element_count;
    return static_cast<int64_t>(1 + bytes / sizeof(double));
  }

  PlateHinge* hinges;
  PlateTriangle* triangles;
};

inline bool isRod(const FlexMesh& mesh) {
  return mesh.dim == 1 && !mesh.is_interpolated && mesh.bends();
}

inline std::span<const RodSegment> segmentsOf(const Model& m, const FlexMesh& rod) {
  return {reinterpret_cast<const RodSegment*>(m.flex_bending + m.flex_bendingadr[rod.id]),
          static_cast<size_t>(rod.element_count)};
}

// The dof that twists an element of any flex, or -1.
inline int twistDof(const Model& m, const FlexMesh& mesh, int element) {
  if (!isRod(mesh)) return -1;
  const int joint = static_cast<int>(segmentsOf(m, mesh)[element].joint);
  return joint < 0 ? -1 : m.jnt_dofadr[joint];
}

// The parts of a flex's plastic state, in their order.
struct PlasticLayout {
  PlasticLayout(const Model& m, const FlexMesh& mesh) {
    const int mode = m.flex_plasticmode[mesh.id];
    const int64_t elements = mesh.element_count;
    if (isRod(mesh)) {
      const bool twists = segmentsOf(m, mesh)[0].joint != RodSegment::kTwistless;
      frames = twists ? 6 * elements + (elements - 1) : 0;
      bending = mode & kYieldsInBending ? 3 * (elements - 1) : 0;
      return;
    }
    stretch = mode & kYieldsInStretch ? edgeCount(mesh.dim) * elements : 0;
    bending = mode & kYieldsInBending ? m.flex_edgenum[mesh.id] : 0;
  }

  int64_t size() const { return frames + stretch + bending; }

  int64_t frames = 0;   // of a rod: RodFrames, then the twist between each two
  int64_t stretch = 0;  // for each element, what its edges' squared lengths have gained
  int64_t bending = 0;  // the strains that each hinge keeps
};

// These are null for a flex that does not yield so.
inline double* plasticStretch(const Model& m, const WorldData& d, const FlexMesh& mesh) {
  if (!(m.flex_plasticmode[mesh.id] & kYieldsInStretch)) return nullptr;
  return d.plastic + m.flex_plasticadr[mesh.id];
}
inline double* plasticBending(const Model& m, const WorldData& d, const FlexMesh& mesh) {
  if (!(m.flex_plasticmode[mesh.id] & kYieldsInBending)) return nullptr;
  const PlasticLayout layout(m, mesh);
  return d.plastic + m.flex_plasticadr[mesh.id] + layout.frames + layout.stretch;
}

}  // namespace supple
