// Where the flexes that have ipc come near to geoms, to each other and to themselves, along the
// path of a step. Distances are those of the cores: triangles and segments without their radius.
#pragma once

#include <optional>

#include "engine/flex/ipc/closest.h"
#include "engine/flex/ipc/path.h"
#include "engine/flex/ipc/skin.h"

namespace supple::ipc {

// A pair's standoff is the distance at which it starts to push.
struct Search {
  // No step may end with a pair nearer than this share of its standoff, unless it began so.
  static constexpr double kFloor = 0.02;

  // The distance below which a pair is too deep. One that starts deep may come a little nearer.
  double limit(double standoff, double start) const {
    constexpr double kNearer = 0.7, kNoNearer = 1 - 1e-6;
    return max(min(deep * standoff, kNearer * start), min(kFloor * standoff, kNoNearer * start));
  }
  double reach(double standoff) const { return near * standoff + band; }

  double deep, near;        // shares of the standoff: kFloor <= deep <= near
  double band = 0;          // m
  bool with_bonds = false;  // whether a vertex that adheres is near for as far as it pulls
};

// Of a pair: when it gets too deep, or else the end of the step.
struct Approach {
  double time, distance;
  double start_distance, standoff;
  bool is_deep;
};

// A point on a vertex, an edge or a triangle.
struct SkinPoint {
  SkinPoint() = default;
  SkinPoint(const Skin& skin, const Features& features, int feature, const Weights& weights);

  // The one vertex that has weight, or -1.
  int soleVertex() const;
  Vec3d among(const Vec3d* positions) const;

  int flex = -1, element = -1, size = 0;
  std::array<int, 3> vertices{};
  Weights weights{};
};

// At the time t, the pair is  gap + t normal . move  beyond its standoff. That is exact at the time
// of the approach.
struct NearPoint {
  Approach approach;
  int geom;  // on the first side, or -1
  SkinPoint sides[2];
  Vec3d starts[2];
  Vec3d normal;
  Vec3d move;  // of the second point against the first, in the whole step
  double gap;
  int spoke = 0;  // from 1 on, if it is one of a ring around the closest point
};

// The distances at which things rest. `geom` and `other` are -1 where the other applies.
double standoffOf(const Model& m, int flex, int geom, int other);
// How far a contact is meant to give under a steady load.
inline double giveAt(double standoff) {
  constexpr double kShare = 0.15, kMost = 2e-4;  // of the standoff; m
  return min(kShare * standoff, kMost);
}
// How far beyond the standoff adhesion reaches, or 0 if they have none.
double bondRangeOf(const Model& m, int flex, int geom, int other);
bool isBonded(const WorldData& d, int vertex);

void findNearGeoms(const Model& m, const WorldData& d, const StepPath& path, const Search& search,
                   Arena& arena, ArenaList<NearPoint>& found);
void findNearFlexes(const Model& m, const WorldData& d, const StepPath& path, const Search& search,
                    Arena& arena, ArenaList<NearPoint>& found);

// Both.
std::span<NearPoint> findNearPoints(const Model& m, const WorldData& d, const StepPath& path,
                                    const Search& search, Arena& arena);

// Neighboring features find nearly the same point. This keeps the most urgent of each such group.
std::span<const NearPoint* const> distinctPoints(std::span<const NearPoint> points, Arena& arena);

}  // namespace supple::ipc
