// A capsule against a box, in the box's frame. With x(t) = center + t axis on the capsule's
// segment, and h the box's half sizes, the squared distance outside the box is
//   f(t) = |x(t) - clamp(x(t), -h, h)|^2
// which is convex and piecewise quadratic. The capsule collides as a sphere at its minimum.
#include "engine/collision/colliders.h"
#include "engine/collision/primitive/primitives.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

using primitives::fromBox, primitives::overhang;

constexpr double kParallelSine = 1e-12;  // of the segment's angle to a face
constexpr double kOnSurface = 1e-12;     // m; a point that is no farther out counts as inside
constexpr double kLevelDrop = 1e-10;     // m; ends whose distances differ by less are level
constexpr double kThroughDepth = 1e-9;   // m, more than the error of the bisection
constexpr int kBisections = 40;          // they leave 1e-12 of the segment
constexpr double kLeastSpacing = 0.05;   // of the two contacts, in radii

void addSphere(const Shape& box, const Vec3d& center, double radius, Manifold& manifold) {
  primitives::addSphereAt(box.toWorld(center), radius, box, fromBox(center, box.size), manifold);
}

struct Interval {
  double low, high;
};

// A capsule's core: center + t axis, for |t| <= half_length.
struct Segment {
  Vec3d center, axis;
  double half_length;

  Vec3d at(double t) const { return center + axis * t; }

  // The part of `range` that lies between the box's two faces across axis i.
  Interval within(Interval range, const Vec3d& half, int i) const {
    if (abs(axis[i]) < kParallelSine) return abs(center[i]) <= half[i] ? range : Interval{1, -1};
    const double middle = -center[i] / axis[i], spread = half[i] / abs(axis[i]);
    return {max(range.low, middle - spread), min(range.high, middle + spread)};
  }

  // The slope of the squared distance rises piecewise linearly, with a kink at each face's plane.
  double nearestOutside(const Vec3d& half) const {
    const auto slope = [&](double t) { return dot(axis, overhang(at(t), half)); };
    Interval range{-half_length, half_length}, slopes{slope(-half_length), slope(half_length)};
    if (slopes.low >= 0) return -half_length;
    if (slopes.high <= 0) return half_length;
    for (int i : upTo(3)) {
      for (double face : {-half[i], half[i]}) {
        const double t = (face - center[i]) / axis[i];
        if (!(t > range.low && t < range.high)) continue;
        const double there = slope(t);
        if (there < 0) {
          range.low = t;
          slopes.low = there;
        } else {
          range.high = t;
          slopes.high = there;
        }
      }
    }
    return range.low + (range.high - range.low) * slopes.low / (slopes.low - slopes.high);
  }

  // The signed distance is convex, so bisection on its slope finds the deepest point.
  double deepest(const Vec3d& half) const {
    const double t = nearestOutside(half);
    if (squaredNorm(overhang(at(t), half)) > square(kOnSurface)) return t;
    Interval range{-half_length, half_length};
    for ([[maybe_unused]] int iteration : upTo(kBisections)) {
      const double middle = 0.5 * (range.low + range.high);
      const bool descends = dot(fromBox(at(middle), half).outward, axis) < 0;
      range = descends ? Interval{middle, range.high} : Interval{range.low, middle};
    }
    return range.low;
  }
};

}  // namespace

// The deepest point, and the far end of the stretch that lies along the same face or edge.
void capsuleBox(const Shape& capsule, const Shape& box, Arena& scratch, Manifold& manifold) {
  const Segment core{box.toLocal(capsule.pos), box.axes.toLocal(capsule.zAxis()), capsule.size.y};
  const double radius = capsule.size.x;
  if (largest(abs(core.center) - abs(core.axis) * core.half_length - box.size) >
      radius + manifold.margin) {
    return;
  }
  double first = core.deepest(box.size);
  const auto nearest = fromBox(core.at(first), box.size);
  if (nearest.distance - radius > manifold.margin) return;
  // A core that runs through the box must move farther than its deepest point says.
  const double lowest =
      dot(core.center, nearest.outward) - core.half_length * abs(dot(core.axis, nearest.outward));
  if (nearest.distance < 0 && lowest < dot(core.at(first), nearest.outward) - kThroughDepth)
    return convexConvex(capsule, box, scratch, manifold);

  const Interval whole{-core.half_length, core.half_length};
  const int face = longestAxis(abs(nearest.outward));
  Interval stretch =
      core.within(core.within(whole, box.size, (face + 1) % 3), box.size, (face + 2) % 3);
  if (stretch.low > stretch.high) {
    stretch = core.within(whole, box.size, longestAxis(-abs(nearest.outward)));
  }
  if (stretch.low > stretch.high) return addSphere(box, core.at(first), radius, manifold);

  if (first - stretch.low > stretch.high - first) std::swap(stretch.low, stretch.high);
  // A level capsule has no one deepest point: use the near end.
  if (fromBox(core.at(stretch.low), box.size).distance < nearest.distance + kLevelDrop) {
    first = stretch.low;
  }
  addSphere(box, core.at(first), radius, manifold);
  if (abs(stretch.high - first) > kLeastSpacing * radius)
    addSphere(box, core.at(stretch.high), radius, manifold);
}

}  // namespace supple
