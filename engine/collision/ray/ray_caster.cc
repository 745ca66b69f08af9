#include "engine/collision/ray/ray_caster.h"

namespace supple {
namespace {

bool ignores(const Model& m, const RayFilter& filter, int geom) {
  const int body = m.geom_bodyid[geom], material = m.geom_matid[geom];
  return body == filter.excluded_body ||
         (material < 0 ? m.geom_rgba[geom] : m.mat_rgba[material])[3] == 0 ||
         (!filter.include_static && m.body_weldid[body] == kWorld) ||
         (filter.groups && !filter.groups[std::clamp(m.geom_group[geom], 0, 5)]);
}

}  // namespace

struct RayCaster::Search {
  // Of equal hits, that of the first geom counts.
  [[gnu::always_inline]] void offer(const Model& m, const WorldData& d, int geom) {
    const Vec3d offset = ray.origin - d.geom_xpos[geom];
    const double radius = m.geom_rbound[geom];
    const bool may_hit = m.geom_type[geom] == mjGEOM_PLANE ||
                         (squaredNorm(cross(offset, ray.direction)) <= length * square(radius) &&
                          squaredNorm(offset) <= square(filter.cutoff + radius));
    if (!may_hit || ignores(m, filter, geom)) return;
    const Hit hit = hitGeom(m, d, geom, ray);
    if (hit.t >= 0 &&
        (nearest.t < 0 || std::pair(hit.t, geom) < std::pair(nearest.t, nearest.geom)))
      nearest = hit;
  }

  const Ray ray;
  const RayFilter filter;
  const double length;  // of the direction, squared
  Hit nearest;
};

RayCaster::RayCaster(const Model& m, const WorldData& d, long rays, Arena& arena) : m_(m), d_(d) {
  constexpr long kLeastRays = 128, kLeastGeoms = 256;
  if (rays < kLeastRays || m.ngeom < kLeastGeoms) return;
  const std::span<int> geoms(arena.array<int>(m.ngeom), m.ngeom);
  std::iota(geoms.begin(), geoms.end(), 0);
  const std::span<int> unbounded = std::ranges::partition(geoms, [&](int g) {
    return m.geom_type[g] != mjGEOM_PLANE && std::isfinite(norm(d.geom_xpos[g]) + m.geom_rbound[g]);
  });
  const std::span<int> bounded = geoms.first(geoms.size() - unbounded.size());
  if (bounded.empty()) return;

  const size_t count = nodesFor(bounded.size());
  auto* nodes = arena.array<TreeNode>(count);
  auto* bounds = arena.array<Bounds>(count);
  buildTree(
      bounded, [&](int g) -> const Vec3d& { return d.geom_xpos[g]; }, nodes);
  const auto boundsOf = [&](int g) {
    return Bounds::around(d.geom_xpos[g], Vec3d{1, 1, 1} * (m.geom_rbound[g] * (1 + 1e-6)));
  };
  fitTree({nodes, count}, boundsOf, bounds);
  unbounded_ = unbounded;
  nodes_ = nodes;
  bounds_ = bounds;
}

Hit RayCaster::cast(const Ray& ray, const RayFilter& filter) const {
  Search search{ray, filter, squaredNorm(ray.direction), {}};
  if (!(search.length > square(mjMINVAL))) fail("a ray needs a direction");
  for (int g : upTo(nodes_ ? 0 : m_.ngeom)) search.offer(m_, d_, g);
  for (int g : unbounded_) search.offer(m_, d_, g);
  if (nodes_) descend(0, search);
  return search.nearest;
}

void RayCaster::descend(int node, Search& search) const {
  const auto [enter, leave] = passThrough(search.ray, bounds_[node]);
  if (enter > leave || (search.nearest.t >= 0 && enter > search.nearest.t)) return;
  if (nodes_[node].item >= 0) return search.offer(m_, d_, nodes_[node].item);
  int nearer = node + 1, farther = nodes_[node].second_child;
  if (dot(bounds_[farther].center() - bounds_[nearer].center(), search.ray.direction) < 0)
    std::swap(nearer, farther);
  descend(nearer, search);
  descend(farther, search);
}

}  // namespace supple
