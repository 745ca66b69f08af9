#include "engine/camera/tracing.h"

#include <cassert>

namespace supple::camera {
namespace {

// Calls visit(item) for the leaves that some ray enters within `reach`, which that may shorten.
// The pack goes down the tree as one, to the nearer child first (Wald et al. 2001).
template <class Visit>
[[gnu::always_inline]] inline void descend(std::span<const Node> tree, const RayOf<Floats>& ray,
                                           const Floats& reach, Visit visit) {
  // Rounding must not let a ray miss a box that has no thickness (Ize 2013).
  constexpr double kWidening = 1 + 0x1p-21;
  constexpr double kLeastSlope = 1e-20;
  if (tree.empty()) return;
  Vectors rate;
  unsigned falling = 0;  // a bit for each value of an inner node's item: is its second child nearer?
  unrolled<3>([&](int axis) {
    const Floats along = ray.direction[axis];
    rate[axis] = 1.0 / select(abs(along) < kLeastSlope, kLeastSlope, along);
    falling |= (along.lane(kRays / 2) < 0 ? 1U : 8U) << axis;
  });

  int waiting[Node::kDeepest];
  int count = 0;
  for (int index = 0;;) {
    const Node& node = tree[index];
    const Vectors to_low = scale(node.low - ray.origin, rate);
    const Vectors to_high = scale(node.high - ray.origin, rate);
    const Vectors exits = max(to_low, to_high);
    const Floats enter = max(largest(min(to_low, to_high)), 0.0);
    const Floats leave = min(min(exits.x, exits.y), min(exits.z, reach));
    if (any(enter <= leave * kWidening)) {
      if (!node.isLeaf()) {
        const bool second_first = falling >> node.item & 1;
        assert(count < Node::kDeepest);
        waiting[count++] = second_first ? index + 1 : node.second_child;
        index = second_first ? node.second_child : index + 1;
        continue;
      }
      visit(node.item);
    }
    if (count == 0) return;
    index = waiting[--count];
  }
}

// With the corners a, b, c measured from the ray's origin, the weight of a is in proportion to
//   direction . ((b - c) x (b + c))
// The triangle across that edge computes the same number, negated, so no ray slips between them.
[[gnu::always_inline]] inline Mask crossTriangle(const std::array<Vec3f, 3>& corners,
                                                 bool two_sided, const RayOf<Floats>& ray,
                                                 Hits& hits) {
  const Vectors a = corners[0] - ray.origin;
  const Vectors b = corners[1] - ray.origin;
  const Vectors c = corners[2] - ray.origin;
  const auto weightAcross = [&](const Vectors& from, const Vectors& to) {
    return dot(ray.direction, cross(to - from, to + from));
  };
  const Vectors weights{weightAcross(b, c), weightAcross(c, a), weightAcross(a, b)};
  Mask inside = largest(-weights) <= 0.0;
  if (two_sided) inside = inside || largest(weights) <= 0.0;
  if (!any(inside)) return inside;

  const Vec3f normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  const Floats t = dot(normal, a) / dot(normal, ray.direction);
  const Floats total = weights.x + weights.y + weights.z;
  const Mask nearer = inside && t >= 0.0 && t < hits.t && total != 0.0;
  hits.t = select(nearer, t, hits.t);
  hits.where = select(nearer, weights / total, hits.where);
  return nearer;
}

Mask crossMesh(const Object& object, const RayOf<Floats>& ray, Hits& hits) {
  Mask met = everywhere<Floats>(false);
  descend(object.mesh->tree, ray, hits.t, [&](int triangle) {
    const Mask nearer =
        crossTriangle(object.mesh->triangles[triangle], object.two_sided, ray, hits);
    forEachLane(nearer, [&](int lane) { hits.triangle[lane] = triangle; });
    met = met || nearer;
  });
  return met;
}

// Primitives are convex, so a ray whose first crossing leads out of one has no other.
Mask crossPrimitive(const Object& object, const RayOf<Floats>& ray, Hits& hits) {
  const HitOf<Floats> hit = hitPrimitive<Floats>(object.type, object.size, ray);
  const Mask nearer = hit.t >= 0.0 && hit.t < hits.t && dot(hit.normal, ray.direction) < 0.0;
  hits.t = select(nearer, hit.t, hits.t);
  hits.where = select(nearer, hit.normal, hits.where);
  return nearer;
}

Mask crossObject(const Object& object, const RayOf<Floats>& ray, Hits& hits) {
  const RayOf<Floats> local = inFrameOf(object, ray);
  return object.mesh ? crossMesh(object, local, hits) : crossPrimitive(object, local, hits);
}

}  // namespace

Hits trace(const Scenery& scenery, const Rays& rays) {
  Hits hits{.t = rays.reach};
  const auto meet = [&](int index) {
    hits.object = select(crossObject(scenery.objects[index], rays, hits), index, hits.object);
  };
  // A face that lies in a plane is seen, and not the plane.
  descend(scenery.tree, rays, hits.t, meet);
  for (int plane : scenery.planes) meet(plane);
  return hits;
}

Mask blocked(const Scenery& scenery, const Rays& rays) {
  Hits hits{.t = rays.reach};
  descend(scenery.tree, rays, hits.t, [&](int index) {
    const Object& object = scenery.objects[index];
    if (!object.casts_shadow) return;
    const Mask met = crossObject(object, rays, hits);
    hits.t = select(met, -1.0, hits.t);
  });
  return hits.t < 0.0 && rays.reach >= 0.0;
}

}  // namespace supple::camera
