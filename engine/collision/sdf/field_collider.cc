// Contacts with a geom of type sdf. With f1 and f2 the signed distances of the two geoms, each is a
// local solution of
//   minimize f1(x)  subject to  f1(x) = f2(x)
// so it lies on the middle surface, which is equally far from both. The search starts from at most
// sdf_initpoints places.
#include <optional>

#include "engine/collision/colliders.h"
#include "engine/collision/mesh/surface.h"
#include "engine/collision/sdf/distance_field.h"
#include "engine/collision/sdf/near_surface.h"
#include "engine/collision/shape/bounds.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

// As shares of the size of the region that is searched:
constexpr double kOnMiddle = 1e-6;    // a difference of the distances that ends Newton's method
constexpr double kLeastStep = 1e-4;   // a step that ends the descent
constexpr double kSameContact = 0.1;  // the distance within which two results are one

// Evenly spread numbers in (0, 1) (Halton 1960).
template <int kBase>
double radicalInverse(int index) {
  double sum = 0;
  for (double weight = 1.0 / kBase; index > 0; index /= kBase, weight *= 1.0 / kBase) {
    sum += weight * (index % kBase);
  }
  return sum;
}

double radiusOf(const Model& m, int geom) {
  return boundingRadius(m.geom_type[geom], coreBox(m, geom));
}

// A geom's box, in the frame of another.
Bounds boxInFrameOf(const Model& m, const WorldData& d, int geom, int other, double padding) {
  const CoreBox box = coreBox(m, geom);
  const Mat3d& axes = d.geom_xmat[other];
  const Vec3d center = d.geom_xpos[geom] + d.geom_xmat[geom] * box.center;
  const Vec3d half = abs(axes.transposed() * d.geom_xmat[geom]) * box.fullHalf();
  return Bounds::around(axes.toLocal(center - d.geom_xpos[other]),
                        half + Vec3d{padding, padding, padding});
}

template <Scalar T>
struct ProbeOf {
  Vec3<T> point;
  FieldSampleOf<T> first, second;

  T level() const { return max(first.distance, second.distance); }
  // Across the middle surface, and along it. They are orthogonal, since the normals are unit
  // vectors.
  Vec3<T> across() const { return first.normal - second.normal; }
  Vec3<T> uphill() const { return (first.normal + second.normal) * 0.5; }
};

using Probe = ProbeOf<double>;
// Each lane follows a start of its own.
using Probes = ProbeOf<Pack>;

Probe laneOf(const Probes& probes, int i) {
  return {lane(probes.point, i),
          {lane(probes.first.distance, i), lane(probes.first.normal, i)},
          {lane(probes.second.distance, i), lane(probes.second.normal, i)}};
}

void replace(Probes& probes, Pack::Mask lanes, const Probes& others) {
  const auto choose = [&](auto& old, const auto& fresh) { old = select(lanes, fresh, old); };
  choose(probes.point, others.point);
  choose(probes.first.distance, others.first.distance);
  choose(probes.first.normal, others.first.normal);
  choose(probes.second.distance, others.second.distance);
  choose(probes.second.normal, others.second.normal);
}

// How far a ray from inside a shape runs before it leaves, or a little less.
double depthAlong(const DistanceField& field, const Vec3d& start, const Vec3d& direction,
                  double first_step) {
  constexpr int kSteps = 6;
  constexpr double kConverged = 1e-3;  // a step, as a share of the depth
  double depth = first_step;
  for (int i = 0; i < kSteps; i++) {
    const double step = -field.distanceAt(start + direction * depth, 0);
    if (step < kConverged * depth) break;
    depth += step;
  }
  return depth;
}

class FieldSearch {
 public:
  // `reach` is the size of the region to search.
  FieldSearch(const Model& m, const WorldData& d, int first, int second, double reach)
      : first_(m, d, first), second_(m, d, second), reach_(reach) {}

  // Gradient descent within the middle surface, with the step lengths of Barzilai and Borwein
  // (1988). A step is in proportion to the slope, so that points stay spread over a flat patch.
  Probes descend(const Vec3<Pack>& starts, Pack::Mask lanes, int iterations) const {
    constexpr double kBacktrack = 0.3;
    Probes best = toMiddle(starts, lanes, 4);
    Pack step_length = reach_;
    for (int i = 0; i < iterations; i++) {
      const Vec3<Pack> step = best.uphill() * step_length;
      lanes = lanes && squaredNorm(step) > square(kLeastStep * reach_);
      if (!any(lanes)) break;
      const Probes trial = toMiddle(best.point - step, lanes, 2);
      const Pack::Mask is_lower = lanes && trial.level() < best.level();
      const Vec3<Pack> moved = trial.point - best.point;
      const Pack curvature = dot(moved, trial.uphill() - best.uphill());
      const Pack next = select(curvature > 0.0, squaredNorm(moved) / curvature, 2.0 * step_length);
      step_length = select(is_lower, min(next, Pack(reach_)), kBacktrack * step_length);
      replace(best, is_lower, trial);
    }
    return best;
  }

  // The normals differ at an edge or a corner, where the flatter shape's is the true one. A small
  // step downhill turns that of the other more.
  ContactPoint contactAt(const Probe& found) const {
    const double step = 2 * abs(found.level()) + kLeastStep * reach_;
    const Probe beside = probe(found.point - normalized(found.uphill()) * step);
    const bool first_is_flatter = dot(beside.first.normal, found.first.normal) >
                                  dot(beside.second.normal, found.second.normal);
    const FieldSample& flat = first_is_flatter ? found.first : found.second;
    double other = (first_is_flatter ? found.second : found.first).distance;
    if (other < 0) {
      other = -depthAlong(first_is_flatter ? second_ : first_, found.point, -flat.normal, -other);
    }
    return {flat.distance + other,
            found.point + flat.normal * (0.5 * (other - flat.distance)),
            first_is_flatter ? flat.normal : -flat.normal,
            {}};
  }

  Probe probe(const Vec3d& point) const { return {point, first_.at(point), second_.at(point)}; }

 private:
  // Newton's method on the difference of the distances. Where the normals agree it would leap.
  Probes toMiddle(const Vec3<Pack>& starts, Pack::Mask lanes, int iterations) const {
    constexpr double kLeastSquaredSlope = 0.25;  // that of normals 29 degrees apart
    Probes here = probe(starts, lanes);
    for (int i = 0; i < iterations; i++) {
      const Pack excess = here.first.distance - here.second.distance;
      lanes = lanes && !(abs(excess) < kOnMiddle * reach_);
      if (!any(lanes)) break;
      const Pack squared_slope = max(squaredNorm(here.across()), Pack(kLeastSquaredSlope));
      replace(here, lanes, probe(here.point - here.across() * (excess / squared_slope), lanes));
    }
    return here;
  }

  Probes probe(const Vec3<Pack>& points, Pack::Mask lanes) const {
    return {points, first_.at(points, lanes), second_.at(points, lanes)};
  }

  DistanceField first_, second_;
  double reach_;
};

// A mesh's field is costly, most of all far from its triangles. So the starts are those of its
// points that are near the other geom. Gives nothing if there is no mesh, or if it holds the other
// geom.
std::optional<std::span<const Vec3d>> startsOnMesh(const Model& m, const WorldData& d, int first,
                                                   int second, double margin, double reach,
                                                   Arena& arena) {
  const auto isMesh = [&](int geom) { return DistanceField(m, d, geom).isMesh(); };
  if (!isMesh(first) || (isMesh(second) && radiusOf(m, second) < radiusOf(m, first)))
    std::swap(first, second);
  if (!isMesh(first)) return {};
  const DistanceField other(m, d, second);
  // The starts cover the region a little sparsely, but are never finer than a share of a geom.
  constexpr double kSparseness = 1.25, kFinestSpacing = 1e-3;
  const double share = kSparseness / sqrt(std::max(m.opt.sdf_initpoints, 1));
  const double spacing =
      max(share * reach, kFinestSpacing * min(radiusOf(m, first), radiusOf(m, second)));
  const auto starts = pointsNear(m, d, first, other, margin, spacing, m.opt.sdf_initpoints, arena);
  if (!starts.empty()) return starts;
  const auto [distance, normal] = other.at(d.geom_xpos[second]);
  const Vec3d on_other = d.geom_xpos[second] - normal * max(distance, 0);
  const Vec3d local = d.geom_xmat[first].toLocal(on_other - d.geom_xpos[first]);
  if (Surface(m, m.geom_dataid[first]).exitFrom(local)) return {};
  return starts;
}

// Whether one look at a geom's field shows it to be outside a ball around the other geom.
bool clearsBall(const Model& m, const WorldData& d, int geom, int other, double radius) {
  const DistanceField field(m, d, geom);
  return field.isExact() && !field.isMesh() &&
         field.distanceAt(d.geom_xpos[other], radius) > radius;
}

// A plane or a terrain meets the convex hull of the geom's mesh.
void collideWithGround(const Model& m, const WorldData& d, int ground, int geom,
                       Manifold& manifold) {
  Shape hull(m, d, geom);
  hull.type = m.mesh_graphadr[hull.data] < 0 ? kPointCloud : mjGEOM_MESH;
  if (hull.type == mjGEOM_MESH) hull.hull = Hull(m, hull.data);
  colliderFor(m.geom_type[ground], mjGEOM_MESH)(Shape(m, d, ground), hull, scratchArena(d),
                                                manifold);
}

}  // namespace

void collideWithField(const Model& m, const WorldData& d, int first, int second,
                      Manifold& manifold) {
  assert(meetAsFields(m, first, second));
  if (m.geom_type[first] <= mjGEOM_HFIELD) return collideWithGround(m, d, first, second, manifold);
  const double first_radius = radiusOf(m, first), second_radius = radiusOf(m, second);
  const double widest_gap =
      norm(d.geom_xpos[first] - d.geom_xpos[second]) + first_radius + second_radius;
  const double padding = 0.5 * clamp(manifold.margin, 0.0, widest_gap);
  const auto overlapInFrameOf = [&](int geom) {
    const Bounds a = boxInFrameOf(m, d, first, geom, padding),
                 b = boxInFrameOf(m, d, second, geom, padding);
    return Bounds{max(a.low, b.low), min(a.high, b.high)};
  };
  const Bounds region = overlapInFrameOf(second);
  if (largest(-region.half()) > 0 || largest(-overlapInFrameOf(first).half()) > 0) return;

  if (clearsBall(m, d, first, second, second_radius + 2 * padding) ||
      clearsBall(m, d, second, first, first_radius + 2 * padding))
    return;

  const double reach = min(norm(region.half()), min(first_radius, second_radius) + padding);
  const FieldSearch search(m, d, first, second, reach);
  Scratch scratch(d);
  ArenaList<Probe> found(scratch.arena(), mjMAXCONPAIR);
  const auto evenStart = [&](int i) {
    const Vec3d share{radicalInverse<2>(i), radicalInverse<3>(i), radicalInverse<5>(i)};
    return d.geom_xpos[second] +
           d.geom_xmat[second] * (region.low + scale(share, region.high - region.low));
  };
  const auto near = startsOnMesh(m, d, first, second, 2 * padding, reach, scratch.arena());
  const int64_t start_count = near ? std::ssize(*near) : m.opt.sdf_initpoints;
  for (int64_t done = 0; done < start_count; done += Pack::kLanes) {
    const int count = static_cast<int>(std::min<int64_t>(Pack::kLanes, start_count - done));
    Vec3<Pack> starts = d.geom_xpos[second];
    for (int i : upTo(count))
      setLane(starts, i, near ? (*near)[done + i] : evenStart(static_cast<int>(done) + i + 1));
    const Pack::Mask lanes = Pack::Mask::fromBits((1U << count) - 1);
    const Probes ends = search.descend(starts, lanes, m.opt.sdf_iterations);
    const Pack::Mask touch =
        ends.first.distance + ends.second.distance <= manifold.margin && ends.level() <= padding;
    forEachLane(lanes && touch, [&](int i) { found.push(laneOf(ends, i)); });
  }

  // A geom that lies deep in the other has no middle surface within it.
  if (!near && found.size() == 0) {
    const Probe center = search.probe(d.geom_xpos[first_radius < second_radius ? first : second]);
    if (center.level() < 0) found.push(center);
  }

  // Many starts end at one minimum. The deepest stands for them.
  std::ranges::sort(found, {}, &Probe::level);
  Probe* kept_end = found.begin();
  for (const Probe& probe : found) {
    const auto isNear = [&](const Probe& kept) {
      return squaredNorm(kept.point - probe.point) < square(kSameContact * reach);
    };
    if (std::any_of(found.begin(), kept_end, isNear)) continue;
    manifold.add(search.contactAt(probe));
    *kept_end++ = probe;
  }
}

}  // namespace supple
