// The signed distance of any two convex shapes, from their support points alone.
#pragma once

#include <optional>

#include "engine/collision/manifold.h"
#include "engine/collision/shape/support.h"
#include "engine/data/workspace.h"

namespace supple {

// A point of the Minkowski difference of the cores, first minus second.
struct SupportPoint {
  Vec3d point, on_first;
};

struct ShapePair {
  SupportMap first, second;
  double deepest;  // the search may stop once it knows that they overlap by more

  SupportPoint support(const Vec3d& direction) const {
    if (first.isLarge() && second.isLarge()) second.prefetch(-direction);
    const Vec3d on_first = first(direction);
    return {on_first - second(-direction), on_first};
  }
  // The support point, or else any whose product with the direction is over `enough`. Most turns
  // of a search only rule a direction out, and need no more.
  struct Far : SupportPoint {
    bool is_farthest;
  };
  Far supportOrPast(const Vec3d& direction, double enough) const {
    if (first.isLarge() || second.isLarge()) {
      const Vec3d on_first = first.rough(direction);
      const Vec3d point = on_first - second.rough(-direction);
      if (dot(point, direction) > enough) return {{point, on_first}, false};
    }
    return {support(direction), true};
  }
  double tolerance() const { return first.shape.model.opt.ccd_tolerance; }
  int iterations() const { return first.shape.model.opt.ccd_iterations; }
};

struct Simplex {
  SupportPoint corners[4];
  double weights[4];
  int size = 0;
};

// Of the cores.
struct Separation {
  double distance;
  Vec3d on_first, normal;
};

// The least move that separates two overlapping cores, given a simplex that holds the origin.
std::optional<Separation> penetration(const ShapePair& pair, Simplex simplex, Arena& scratch);

// What showed two shapes to be apart.
struct SeparatingAxisCache {
  Vec3d direction{};           // a unit vector, or zero
  double gap = 0;              // at least, along it
  int vertices[2] = {-1, -1};  // of hulls, that faced each other along it
};

// The nearest or deepest contact point, or nothing if the shapes are more than `margin` apart.
//
// If the shapes are clearly apart along the cached axis, there is no search. The cache is left
// with the best guess for the next call, and never changes the result. Past the depth `deepest`,
// the point is only a guess.
std::optional<ContactPoint> closestPoints(const Shape& first, const Shape& second, double margin,
                                          Arena& scratch, SeparatingAxisCache* cache = nullptr,
                                          double deepest = INFINITY);

// A point of the first core that is in the second, or else is nearest to it.
Vec3d commonPoint(const Shape& first, const Shape& second);

// Adds the corners of the patch around `closest` if flat parts meet there, or else `closest`.
void addPatch(const Shape& first, const Shape& second, const ContactPoint& closest,
              Manifold& manifold);

}  // namespace supple
