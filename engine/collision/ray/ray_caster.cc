#include "engine/collision/ray/ray_caster.h"

#include "engine/collision/shape/bounds.h"
#include "engine/math/scalar/pack.h"

namespace supple {
namespace {

constexpr double kSlack = 1 + 1e-6;  // on a radius, so that rounding loses no grazing ray

// Infinite for a plane.
[[gnu::always_inline]] inline double radiusOf(const Model& m, int geom) {
  const int type = m.geom_type[geom];
  return type == mjGEOM_PLANE ? INFINITY : boundingRadius(type, coreBox(m, geom));
}

}  // namespace

struct RayCaster::Search {
  const Ray ray;
  const RayFilter filter;
  const double squared_length;  // of the direction
  Hit nearest;
};

// The bounding spheres of as many geoms as there are lanes.
struct RayCaster::Spheres {
  Vec3<Pack> center;
  Pack squared_radius;  // a little too large, and negative in a spare lane
};

// The line o + t v meets the bounding sphere if |(o - center) x v| <= radius |v|. Of equal hits,
// that of the first geom counts.
[[gnu::always_inline]] inline void RayCaster::offer(int geom, double radius, Search& search) const {
  const auto& [ray, filter, squared_length, nearest] = search;
  const Vec3d offset = ray.origin - d_.geom_xpos[geom];
  const bool may_hit =
      squaredNorm(cross(offset, ray.direction)) <= squared_length * square(radius) &&
      squaredNorm(offset) <= square(filter.cutoff + radius);
  if (!may_hit || filter.ignores(m_, geom)) return;
  const Hit hit = hitGeom(m_, d_, geom, ray);
  if (hit.t >= 0 && (nearest.t < 0 || std::pair(hit.t, geom) < std::pair(nearest.t, nearest.geom)))
    search.nearest = hit;
}

RayCaster::RayCaster(const Model& m, const WorldData& d, int64_t rays, Arena& arena)
    : m_(m), d_(d) {
  constexpr int64_t kLeastPackedRays = 4;
  constexpr int64_t kLeastRays = 128, kLeastGeoms = 256;  // fewer do not repay a tree
  if (rays < kLeastPackedRays) return;
  auto* radii = arena.array<double>(m.ngeom);
  for (int g : upTo(m.ngeom)) radii[g] = radiusOf(m, g);
  radii_ = radii;
  if (rays < kLeastRays || m.ngeom < kLeastGeoms || !plantTree(arena)) packSpheres(arena);
}

void RayCaster::packSpheres(Arena& arena) {
  const int packs = static_cast<int>((m_.ngeom + Pack::kLanes - 1) / Pack::kLanes);
  auto* spheres = arena.filled<Spheres>(packs, {{}, -1.0});
  for (int g : upTo(m_.ngeom)) {
    Spheres& pack = spheres[g / Pack::kLanes];
    setLane(pack.center, g % Pack::kLanes, d_.geom_xpos[g]);
    setLane(pack.squared_radius, g % Pack::kLanes, square(radii_[g] * kSlack));
  }
  spheres_ = spheres;
}

// Gives false if no geom has bounds.
bool RayCaster::plantTree(Arena& arena) {
  const std::span<int> geoms(arena.array<int>(m_.ngeom), m_.ngeom);
  std::iota(geoms.begin(), geoms.end(), 0);
  const std::span<int> unbounded = std::ranges::partition(
      geoms, [&](int g) { return std::isfinite(norm(d_.geom_xpos[g]) + radii_[g]); });
  const std::span<int> bounded = geoms.first(geoms.size() - unbounded.size());
  if (bounded.empty()) return false;

  const size_t count = nodesFor(bounded.size());
  auto* nodes = arena.array<TreeNode>(count);
  auto* bounds = arena.array<Bounds>(count);
  buildTree(
      bounded, [&](int g) -> const Vec3d& { return d_.geom_xpos[g]; }, nodes);
  const auto boundsOf = [&](int g) {
    return Bounds::around(d_.geom_xpos[g], Vec3d{1, 1, 1} * (radii_[g] * kSlack));
  };
  fitTree({nodes, count}, boundsOf, bounds);
  unbounded_ = unbounded;
  nodes_ = nodes;
  bounds_ = bounds;
  return true;
}

Hit RayCaster::cast(const Ray& ray, const RayFilter& filter) const {
  Search search{ray, filter, squaredNorm(ray.direction), {}};
  if (!(search.squared_length > square(mjMINVAL))) fail("a ray needs a direction");
  if (nodes_) {
    for (int g : unbounded_) offer(g, radii_[g], search);
    descend(0, search);
  } else if (spheres_) {
    offerEach(search);
  } else {
    for (int g : upTo(m_.ngeom)) offer(g, radiusOf(m_, g), search);
  }
  return search.nearest;
}

// A sphere that lies wholly behind the origin is passed over too.
void RayCaster::offerEach(Search& search) const {
  const Vec3<Pack> origin(search.ray.origin);
  const Vec3<Pack> direction(search.ray.direction);
  for (int first = 0; first < m_.ngeom; first += Pack::kLanes) {
    const auto& [center, squared_radius] = spheres_[first / Pack::kLanes];
    const Vec3<Pack> offset = origin - center;
    const Pack bound = search.squared_length * squared_radius;
    const auto met = squaredNorm(cross(offset, direction)) <= bound &&
                     square(max(dot(offset, direction), 0.0)) <= bound;
    if (any(met))
      forEachBit(met.bits(), [&](int i) { offer(first + i, radii_[first + i], search); });
  }
}

void RayCaster::descend(int node, Search& search) const {
  const auto [enter, leave] = passThrough(search.ray, bounds_[node]);
  if (enter > leave || (search.nearest.t >= 0 && enter > search.nearest.t)) return;
  if (const int geom = nodes_[node].item; geom >= 0) return offer(geom, radii_[geom], search);
  int nearer = node + 1, farther = nodes_[node].second_child;
  if (dot(bounds_[farther].center() - bounds_[nearer].center(), search.ray.direction) < 0)
    std::swap(nearer, farther);
  descend(nearer, search);
  descend(farther, search);
}

}  // namespace supple
