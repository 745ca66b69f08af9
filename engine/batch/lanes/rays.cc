#include "engine/batch/lanes/rays.h"

#include "engine/batch/lanes/transpose.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple::lanes {
namespace {

// Planes are infinite, and so pass every test.
template <class T>
T reachOf(int type, const PackedShape<T>& shape) {
  return type == mjGEOM_PLANE ? T(mjMAXVAL)
                              : shape.radius * (1 + kRelativeBoundSlack) + kBoundSlack;
}

// The line o + t v meets a sphere if |(o - center) x v| <= radius |v|. One that lies wholly behind
// the origin is passed over too.
template <class T>
MaskOf<T> mayHit(const RayOf<T>& ray, T squared_length, const Vec3<T>& center, T radius) {
  const Vec3<T> offset = ray.origin - center;
  const T behind = max(dot(offset, ray.direction), 0.0);
  return max(squaredNorm(cross(offset, ray.direction)), behind * behind) <=
         squared_length * radius * radius;
}

}  // namespace

template <class T>
void Rays<T>::listTargets(const RayFilter& filter) {
  constexpr int kMostInCluster = 8;
  targets_.clear();
  clusters_.clear();
  for (int g : upTo(m_.ngeom)) {
    unsigned seen = 0;
    for (int i : upTo(T::kLanes)) seen |= unsigned{!filter.ignores(modelOfLane(d_, i), g)} << i;
    if (seen == 0) continue;
    const int body = m_.geom_bodyid[g];
    const bool joins =
        !clusters_.empty() && clusters_.back().body == body &&
        clusters_.back().count < kMostInCluster &&
        std::min(m_.geom_type[g], m_.geom_type[targets_.back().geom]) > mjGEOM_HFIELD;
    if (!joins) clusters_.push_back({.body = body, .first = static_cast<int>(targets_.size())});
    clusters_.back().count++;
    targets_.push_back({MaskOf<T>::fromBits(seen), g});
  }
  const Vec3<T>* offsets = mounts(m_, d_).geom_pos;
  for (Cluster& cluster : clusters_) {
    const auto targets = std::span(targets_).subspan(cluster.first, cluster.count);
    for (const Target& target : targets)
      cluster.center += offsets[target.geom] * (1.0 / cluster.count);
    for (const auto& [lanes, g] : targets) {
      const T reach =
          norm(offsets[g] - cluster.center) + reachOf(m_.geom_type[g], geoms_.bounded(g));
      cluster.radius = max(cluster.radius, reach);
    }
  }
}

template <class T>
void Rays<T>::prepare(const RayFilter& filter) {
  const bool is_filtered = filter.groups || !filter.include_static;
  if (std::exchange(is_filtered_, is_filtered) || is_filtered || clusters_.empty())
    listTargets(filter);
  for (Cluster& cluster : clusters_)
    cluster.world_center = d_.xpos[cluster.body] + d_.xmat[cluster.body] * cluster.center;
}

// Of equal hits, that of the first geom counts.
template <class T>
[[gnu::noinline]] HitOf<T> Rays<T>::cast(const RayOf<T>& ray, T excluded_body) const {
  const T squared_length = squaredNorm(ray.direction);
  HitOf<T> nearest;
  for (const Cluster& cluster : clusters_) {
    const MaskOf<T> near = excluded_body != cluster.body &&
                           mayHit(ray, squared_length, cluster.world_center, cluster.radius);
    if (!any(near)) continue;
    for (const auto& [seen, g] : std::span(targets_).subspan(cluster.first, cluster.count)) {
      const PackedShape<T>& shape = geoms_.centered(g);
      const MaskOf<T> lanes =
          near && seen && mayHit(ray, squared_length, shape.pos, reachOf(m_.geom_type[g], shape));
      if (!any(lanes)) continue;
      const HitOf<T> hit = hitGeomInLanes(g, ray, lanes);
      if (!any(lanes && hit.t >= 0.0)) continue;
      nearest.geom = select(nearest.offer(hit.t, hit.normal, lanes), T(g), nearest.geom);
    }
  }
  return nearest;
}

template <class T>
MaskOf<T> Rays<T>::castAll(const RayJob& job, int first, int count) {
  constexpr int64_t kAtOnce = T::kLanes;  // rays, whose numbers are then whole squares
  prepare({job.groups, job.with_static});
  MaskOf<T> sound = everywhere<T>(true);
  for (int64_t start = 0; start < job.rays; start += kAtOnce) {
    const int64_t rays = std::min(kAtOnce, job.rays - start);
    const auto indexIn = [&](int i) { return (first + i) * job.rays + start; };
    T lines[kAtOnce * RayJob::kRayNumbers];
    T hits[kAtOnce * RayJob::kHitNumbers];
    gather(lines, rays * RayJob::kRayNumbers, count,
           [&](int i) { return job.lines + RayJob::kRayNumbers * indexIn(i); });
    for (int64_t r : upTo(rays)) {
      const T* line = lines + r * RayJob::kRayNumbers;
      const RayOf<T> ray{Vec3<T>::load(line), Vec3<T>::load(line + 3)};
      sound = sound && squaredNorm(ray.direction) > square(mjMINVAL) &&
              squaredNorm(ray.direction) + squaredNorm(ray.origin) < square(mjMAXVAL);
      T excluded = -1.0;
      for (int i : upTo(count)) setLane(excluded, i, job.excluded_bodies[indexIn(i) + r]);
      const HitOf<T> hit = cast(ray, excluded);
      T* out = hits + r * RayJob::kHitNumbers;
      out[0] = hit.t;
      out[1] = hit.geom;
      hit.normal.store(out + 2);
    }
    double* targets[T::kLanes];
    for (int i : upTo(count)) targets[i] = job.hits + RayJob::kHitNumbers * indexIn(i);
    scatter(hits, rays * RayJob::kHitNumbers, std::span<double* const>(targets, count));
  }
  return !sound;
}

template <class T>
HitOf<T> Rays<T>::hitGeomInLanes(int geom, const RayOf<T>& ray, MaskOf<T> lanes) const {
  const int type = m_.geom_type[geom];
  const PackedShape<T>& shape = geoms_.placed(geom);
  const RayOf<T> local = ray.in(shape.pos, shape.axes);
  if (type == mjGEOM_HFIELD) {
    lanes = lanes && geoms_.hasTerrain(geom);
    return hitTerrain(geoms_.terrainOf(geom), local, lanes).turned(shape.axes);
  }
  if (!hasMesh(type)) return hitPrimitive(type, shape.size, local).turned(shape.axes);

  HitOf<T> hits;
  forEachLane(lanes, [&](int i) {
    geoms_.show(geom, i, lone_.data());
    const Hit hit = hitGeom(modelOfLane(d_, i), lone_.data(), geom,
                            {lane(valueOf(ray.origin), i), lane(valueOf(ray.direction), i)});
    setLane(hits.t, i, hit.t);
    setLane(hits.normal, i, hit.normal);
  });
  if constexpr (kSloped<T>) {
    // The hit slides in the plane of its triangle.
    const Vec3<T> normal = valueOf(shape.axes.toLocal(hits.normal));
    const Vec3<T> point = valueOf(local.at(hits.t));
    hits.t = select(hits.t < 0.0, hits.t,
                    dot(point - local.origin, normal) / dot(local.direction, normal));
    hits.normal = shape.axes * normal;
  }
  return hits;
}

SUPPLE_INSTANTIATE_CLASS_IN_LANES(Rays);

}  // namespace supple::lanes
