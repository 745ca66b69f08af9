// Finds the geoms that are near enough to be worth a collider's time.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// The first geom's type is never later in mjtGeom than the second's.
struct GeomPair {
  int first, second;
  auto operator<=>(const GeomPair&) const = default;
};

inline GeomPair inTypeOrder(const Model& m, int a, int b) {
  return m.geom_type[a] <= m.geom_type[b] ? GeomPair{a, b} : GeomPair{b, a};
}

// In a geom's frame, a box around its core, which `rounding` grows to the geom.
struct CoreBox {
  Vec3d center, half;
  double rounding;
};

// Users resize primitives between steps, so their boxes come from geom_size.
[[gnu::always_inline]] inline CoreBox coreBox(const Model& m, int geom) {
  const Vec3d& size = m.geom_size[geom];
  switch (m.geom_type[geom]) {
    case mjGEOM_SPHERE: return {{}, {}, size.x};
    case mjGEOM_CAPSULE: return {{}, {0, 0, size.y}, size.x};
    case mjGEOM_CYLINDER: return {{}, {size.x, size.x, size.y}, 0};
    case mjGEOM_ELLIPSOID:
    case mjGEOM_BOX: return {{}, size, 0};
    default:
      return {Vec3d::load(m.geom_aabb[geom].data()), Vec3d::load(m.geom_aabb[geom].data() + 3), 0};
  }
}

// The order of the result depends on the model and the poses alone. `travel`, if given, is how much
// further each geom reaches.
void findCandidates(const Model& m, const WorldData& d, Scratch& scratch,
                    ArenaList<GeomPair>& candidates, const double* travel = nullptr);

// Whether the bounding spheres come within `margin`, or the sphere of the second and a plane do.
inline bool spheresMeet(const Model& m, const WorldData& d, GeomPair pair, double margin) {
  const Vec3d offset = d.geom_xpos[pair.second] - d.geom_xpos[pair.first];
  const double reach = m.geom_rbound[pair.first] + m.geom_rbound[pair.second] + margin;
  return m.geom_type[pair.first] == mjGEOM_PLANE
             ? dot(offset, d.geom_xmat[pair.first].column(2)) <= reach
             : squaredNorm(offset) <= reach * reach;
}

// Whether no face of either geom's oriented bounding box parts them by more than `margin`.
bool boxesMeet(const Model& m, const WorldData& d, GeomPair pair, double margin);

}  // namespace supple
