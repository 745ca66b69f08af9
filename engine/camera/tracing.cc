#include "engine/camera/tracing.h"

#include <cassert>

namespace supple::camera {
namespace {

// Calls visit(item) for the leaves that some ray enters within `reach`, which that may shorten.
// The pack goes down the tree as one, to the nearer child first (Wald et al. 2001). Along each
// axis, a ray is within a box for t = (center - origin +- half) / direction.
template <bool kTestsLeaves = true, class Visit>
[[gnu::always_inline]] inline void descend(std::span<const Node> tree, const RayOf<Floats>& ray,
                                           const Floats& reach, Visit visit) {
  constexpr double kLeastSlope = 1e-20;
  if (tree.empty()) return;
  Vectors rate;
  unsigned falling =
      0;  // a bit for each value of an inner node's item: is its second child nearer?
  unrolled<3>([&](int axis) {
    const Floats along = ray.direction[axis];
    rate[axis] = 1.0 / select(abs(along) < kLeastSlope, kLeastSlope, along);
    falling |= (any(along < 0.0) ? 1U : 8U) << axis;
  });
  const Vectors speed = abs(rate);
  const Vectors start = scale(ray.origin, rate);

  const auto enters = [&](const Node& node) {
    const Vectors middle = scale(node.center, rate) - start;
    const Vectors span = scale(node.half, speed);
    const Vectors entries = middle - span;
    const Vectors exits = middle + span;
    const Floats enter = max(max(entries.x, entries.y), max(entries.z, 0.0));
    return any(enter <= min(min(exits.x, exits.y), min(exits.z, reach)));
  };

  const Node* waiting[Node::kDeepest];
  int count = 0;
  for (const Node* node = tree.data();;) {
    if (node->isLeaf()) {
      if (!kTestsLeaves || enters(*node)) visit(node->item);
    } else if (enters(*node)) {
      const bool second_first = falling >> node->item & 1;
      const Node* second = &tree[node->second_child];
      assert(count < Node::kDeepest);
      waiting[count++] = second_first ? node + 1 : second;
      node = second_first ? second : node + 1;
      continue;
    }
    if (count == 0) return;
    node = waiting[--count];
  }
}

// With the ray's moment m = origin x direction, a corner's weight is in proportion to
//   direction . (p x q) + m . (q - p)
// for the edge from p to q across from it. The triangle on the other side of that edge computes the
// same number, negated, so no ray slips between them.
Mask crossMesh(const Object& object, const RayOf<Floats>& ray, Hits& hits) {
  const Vectors moment = cross(ray.origin, ray.direction);
  Floats nearest = hits.t;
  // A triangle is as quick to test as its box.
  descend<false>(object.mesh->tree, ray, nearest, [&](int index) {
    const Triangle& triangle = object.mesh->triangles[index];
    Vectors weights;
    unrolled<3>([&](int i) {
      const Edge& edge = triangle.edges[i];
      weights[i] = dot(edge.moment, ray.direction) + dot(edge.direction, moment);
    });
    Mask inside = min(min(weights.x, weights.y), weights.z) >= 0.0;
    if (object.two_sided) inside = inside || largest(weights) <= 0.0;
    if (!any(inside)) return;

    const Floats t =
        (triangle.offset - dot(triangle.normal, ray.origin)) / dot(triangle.normal, ray.direction);
    const Mask nearer = inside && t >= 0.0 && t < nearest;
    nearest = select(nearer, t, nearest);
    hits.where = select(nearer, weights, hits.where);
    hits.triangle = select(nearer, tagOf(index), hits.triangle);
  });
  const Mask met = nearest < hits.t;
  hits.t = nearest;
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

void meet(const Scenery& scenery, int object, const Rays& rays, Hits& hits) {
  hits.object = select(crossObject(scenery.objects[object], rays, hits), object, hits.object);
}

// They come last, so that a face which lies in a plane is seen.
void meetPlanes(const Scenery& scenery, const Rays& rays, Hits& hits) {
  for (int plane : scenery.planes) meet(scenery, plane, rays, hits);
}

}  // namespace

Hits trace(const Scenery& scenery, const Rays& rays) {
  Hits hits{.t = rays.reach};
  descend(scenery.tree, rays, hits.t, [&](int object) { meet(scenery, object, rays, hits); });
  meetPlanes(scenery, rays, hits);
  return hits;
}

Hits traceFromEye(const Scenery& scenery, const Rays& rays, std::span<const Outline> outlines,
                  int left, int right) {
  Hits hits{.t = rays.reach};
  for (const Outline& outline : outlines) {
    if (outline.right <= left || outline.left >= right) continue;
    if (!any(hits.t > outline.nearest)) break;
    meet(scenery, outline.object, rays, hits);
  }
  meetPlanes(scenery, rays, hits);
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
