// The bounding volumes of a geom, in its own frame.
//
// Users resize geoms and swap their meshes between steps, without mj_setConst. So collision and
// rays bound a geom by what gives it its shape. geom_aabb and geom_rbound are copies of these
// bounds, as of the last mj_setConst.
#pragma once

#include <cassert>

#include "engine/collision/shape/shape.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {

// A box around a geom's core, which `rounding` grows to the geom.
struct CoreBox {
  static CoreBox of(const Bounds& box) { return {box.center(), box.half(), 0}; }
  Vec3d fullHalf() const { return half + Vec3d{rounding, rounding, rounding}; }

  Vec3d center, half;
  double rounding;
};

inline bool hasMesh(int geom_type) { return geom_type == mjGEOM_MESH || geom_type == mjGEOM_SDF; }

// The geom_size of a height field, from its hfield_size.
inline Vec3d heightFieldGeomSize(const double* size) {
  return {size[0], size[1], 0.25 * size[2] + 0.5 * size[3]};
}

// Node 0, the root, holds all the vertices.
inline CoreBox treeBox(const Model& m, int mesh, int node) {
  const double* box = m.bvh_aabb[m.mesh_bvhadr[mesh] + node].data();
  return {Vec3d::load(box), Vec3d::load(box + 3), 0};
}

inline Bounds faceBounds(const Model& m, int mesh, int face) {
  Bounds box;
  for (const Vec3d& corner : cornersOf(m, mesh, face)) box.include(corner);
  return box;
}

inline Bounds vertexBounds(const Model& m, int mesh) {
  Bounds box;
  for (int v : run(m.mesh_vertadr[mesh], m.mesh_vertnum[mesh]))
    box.include(Vec3d::load(m.mesh_vert[v].data()));
  return box;
}

inline bool nodeFits(const Model& m, int mesh, int node, const Bounds& bounds) {
  const CoreBox box = treeBox(m, mesh, node);
  return isZero(box.center - bounds.center()) && isZero(box.half - bounds.half());
}

// Tries one leaf, the last node, which any edit of the whole mesh moves.
inline bool treeSeemsCurrent(const Model& m, int mesh) {
  const int leaf = m.mesh_bvhnum[mesh] - 1, face = m.bvh_nodeid[m.mesh_bvhadr[mesh] + leaf];
  assert(face >= 0);
  return nodeFits(m, mesh, leaf, faceBounds(m, mesh, face));
}

// A mesh's box is that of its tree, which mj_setConst fits to the vertices. A geom whose asset has
// been taken away is a point.
[[gnu::always_inline]] inline CoreBox coreBox(const Model& m, int geom) {
  const Vec3d& size = m.geom_size[geom];
  switch (m.geom_type[geom]) {
    case mjGEOM_PLANE: return {{0, 0, -0.5 * mjMAXVAL}, {mjMAXVAL, mjMAXVAL, 0.5 * mjMAXVAL}, 0};
    case mjGEOM_HFIELD: {
      if (m.geom_dataid[geom] < 0) return {};
      const auto [x, y, height, base] = m.hfield_size[m.geom_dataid[geom]];
      return CoreBox::of({{-x, -y, -base}, {x, y, height}});
    }
    case mjGEOM_SPHERE: return {{}, {}, size.x};
    case mjGEOM_CAPSULE: return {{}, {0, 0, size.y}, size.x};
    case mjGEOM_CYLINDER: return {{}, {size.x, size.x, size.y}, 0};
    case mjGEOM_MESH:
    case mjGEOM_SDF:
      return m.geom_dataid[geom] < 0 ? CoreBox{} : treeBox(m, m.geom_dataid[geom], 0);
    default: return {{}, size, 0};
  }
}

// About the geom's origin. A plane's is 0.
[[gnu::always_inline]] inline double boundingRadius(int geom_type, const CoreBox& box) {
  switch (geom_type) {
    case mjGEOM_PLANE: return 0;
    case mjGEOM_SPHERE:
    case mjGEOM_CAPSULE: return box.half.z + box.rounding;
    case mjGEOM_ELLIPSOID: return largest(box.half);
    case mjGEOM_CYLINDER: return sqrt(square(box.half.x) + square(box.half.z));
    default: return norm(abs(box.center) + box.half);
  }
}

// Also right after an edit of mesh_vert that moved the whole mesh, or that came with a new
// geom_rbound. Until mj_setConst, each call then reads all the vertices.
inline CoreBox currentCoreBox(const Model& m, int geom) {
  const CoreBox box = coreBox(m, geom);
  if (!hasMesh(m.geom_type[geom]) || m.geom_dataid[geom] < 0) return box;
  constexpr double kFloatRounding = 1e-6;  // relative
  const int mesh = m.geom_dataid[geom];
  const double radius = boundingRadius(mjGEOM_MESH, box);
  const bool same_radius = abs(m.geom_rbound[geom] - radius) <= kFloatRounding * radius;
  return same_radius && treeSeemsCurrent(m, mesh) ? box : CoreBox::of(vertexBounds(m, mesh));
}

inline CoreBox coreBox(const Shape& shape) {
  if (shape.type == mjGEOM_MESH || shape.type == kPointCloud)
    return treeBox(shape.model, shape.data, 0);
  Bounds box;
  for (int i : upTo(3)) {
    box.low[i] = shape.localSupport(-Vec3d::axis(i))[i];
    box.high[i] = shape.localSupport(Vec3d::axis(i))[i];
  }
  return {box.center(), box.half(), shape.rounding()};
}

// A quick test of whether two worlds' models give a geom the same bounds. It may miss that they do.
inline bool haveSameBounds(const Model& a, const Model& b, int geom) {
  if (a.geom_dataid[geom] != b.geom_dataid[geom]) return false;
  if (hasMesh(a.geom_type[geom]))
    return a.mesh_vert == b.mesh_vert && a.geom_rbound[geom] == b.geom_rbound[geom];
  if (a.geom_type[geom] == mjGEOM_HFIELD) return a.hfield_size == b.hfield_size;
  return isZero(a.geom_size[geom] - b.geom_size[geom]);
}

inline double currentRadius(const Model& m, int geom) {
  return boundingRadius(m.geom_type[geom], currentCoreBox(m, geom));
}

}  // namespace supple
