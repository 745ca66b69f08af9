// A capsule against a box. All is worked out in the box's frame.
#include "engine/collision/colliders.h"
#include "engine/collision/primitive/primitives.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

using primitives::fromBox, primitives::overhang;

void addBall(const Shape& box, const Vec3d& center, double radius, Manifold& manifold) {
  primitives::addBallAt(box.toWorld(center), radius, box, fromBox(center, box.size), manifold);
}

struct Interval {
  double low, high;
};

// A capsule's core: center + t axis, for |t| <= reach.
struct Core {
  Vec3d center, axis;
  double reach;

  Vec3d at(double t) const { return center + axis * t; }

  // The part of `range` that lies between the box's two faces across axis i.
  Interval within(Interval range, const Vec3d& half, int i) const {
    if (abs(axis[i]) < 1e-12) return abs(center[i]) <= half[i] ? range : Interval{1, -1};
    const double middle = -center[i] / axis[i], spread = half[i] / abs(axis[i]);
    return {max(range.low, middle - spread), min(range.high, middle + spread)};
  }

  // The slope of the squared distance rises piecewise linearly, with a kink at each face's plane.
  double nearestOutside(const Vec3d& half) const {
    const auto slope = [&](double t) { return dot(axis, overhang(at(t), half)); };
    Interval range{-reach, reach}, slopes{slope(-reach), slope(reach)};
    if (slopes.low >= 0) return -reach;
    if (slopes.high <= 0) return reach;
    for (int i : upTo(3)) {
      for (double face : {-half[i], half[i]}) {
        const double t = (face - center[i]) / axis[i];
        if (!(t > range.low && t < range.high)) continue;
        const double there = slope(t);
        (there < 0 ? range.low : range.high) = t;
        (there < 0 ? slopes.low : slopes.high) = there;
      }
    }
    return range.low + (range.high - range.low) * slopes.low / (slopes.low - slopes.high);
  }

  // The signed distance is convex, so bisection on its slope finds the deepest point.
  double deepest(const Vec3d& half) const {
    const double t = nearestOutside(half);
    if (squaredNorm(overhang(at(t), half)) > 1e-24) return t;
    Interval range{-reach, reach};
    for ([[maybe_unused]] int iteration : upTo(40)) {
      const double middle = 0.5 * (range.low + range.high);
      (dot(fromBox(at(middle), half).outward, axis) < 0 ? range.low : range.high) = middle;
    }
    return range.low;
  }
};

}  // namespace

// The deepest point, and the far end of the stretch that lies along the same face or edge.
void capsuleBox(const Shape& capsule, const Shape& box, Arena& scratch, Manifold& manifold) {
  const Core core{box.toLocal(capsule.pos), box.axes.toLocal(capsule.zAxis()), capsule.size.y};
  const double radius = capsule.size.x;
  if (largest(abs(core.center) - abs(core.axis) * core.reach - box.size) >
      radius + manifold.margin) {
    return;
  }
  double first = core.deepest(box.size);
  const auto nearest = fromBox(core.at(first), box.size);
  if (nearest.distance - radius > manifold.margin) return;
  // A core that runs through the box must move farther than its deepest point says.
  const double lowest =
      dot(core.center, nearest.outward) - core.reach * abs(dot(core.axis, nearest.outward));
  if (nearest.distance < 0 && lowest < dot(core.at(first), nearest.outward) - 1e-9)
    return convexConvex(capsule, box, scratch, manifold);

  const Interval whole{-core.reach, core.reach};
  const int face = longestAxis(abs(nearest.outward));
  Interval stretch =
      core.within(core.within(whole, box.size, (face + 1) % 3), box.size, (face + 2) % 3);
  if (stretch.low > stretch.high) {
    stretch = core.within(whole, box.size, longestAxis(-abs(nearest.outward)));
  }
  if (stretch.low > stretch.high) return addBall(box, core.at(first), radius, manifold);

  if (first - stretch.low > stretch.high - first) std::swap(stretch.low, stretch.high);
  // A level capsule has no one deepest point: use the near end.
  if (fromBox(core.at(stretch.low), box.size).distance < nearest.distance + 1e-10) {
    first = stretch.low;
  }
  addBall(box, core.at(first), radius, manifold);
  if (abs(stretch.high - first) > 0.05 * radius)
    addBall(box, core.at(stretch.high), radius, manifold);
}

}  // namespace supple
