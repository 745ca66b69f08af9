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

// Past this many, a sweep is faster than a list of pairs. Up to it, the pairs come in order of
// their ids, and those of planes first.
constexpr int kMostListedGeoms = 256;

// The order of the result depends on the model and the poses alone. `travel`, if given, is how much
// further each geom reaches.
void findCandidates(const Model& m, const WorldData& d, Scratch& scratch,
                    ArenaList<GeomPair>& candidates, const double* travel = nullptr);

// Whether the centers come within `reach`, or that of the second and a plane do.
inline bool centersWithin(const Model& m, const WorldData& d, GeomPair pair, double reach) {
  const Vec3d offset = d.geom_xpos[pair.second] - d.geom_xpos[pair.first];
  return m.geom_type[pair.first] == mjGEOM_PLANE
             ? dot(offset, d.geom_xmat[pair.first].column(2)) <= reach
             : squaredNorm(offset) <= reach * reach;
}

// Whether the spheres of geom_rbound come within `margin`.
inline bool spheresOverlap(const Model& m, const WorldData& d, GeomPair pair, double margin) {
  return centersWithin(m, d, pair, m.geom_rbound[pair.first] + m.geom_rbound[pair.second] + margin);
}

// Whether no face of either geom's oriented bounding box separates them by more than `margin`. The
// pair is an explicit one, or is from this step's findCandidates.
bool boxesOverlap(const Model& m, const WorldData& d, GeomPair pair, double margin);

}  // namespace supple
