// Contacts with a geom of type sdf. They lie on the surface of points that are equally far from
// both geoms, where that distance has a local minimum. The search starts from at most
// sdf_initpoints places.
#include <optional>

#include "engine/collision/colliders.h"
#include "engine/collision/sdf/distance_field.h"
#include "engine/collision/sdf/near_surface.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

// Evenly spread numbers in (0, 1) (Halton 1960).
double radicalInverse(int index, int base) {
  double sum = 0;
  for (double weight = 1.0 / base; index > 0; index /= base, weight /= base) {
    sum += weight * (index % base);
  }
  return sum;
}

// A geom's box, in the frame of another.
Bounds boxInFrameOf(const Model& m, const WorldData& d, int geom, int other, double padding) {
  const double* box = m.geom_aabb[geom].data();
  const Mat3d& axes = d.geom_xmat[other];
  const Vec3d center = d.geom_xpos[geom] + d.geom_xmat[geom] * Vec3d::load(box);
  const Vec3d half = abs(axes.transposed() * d.geom_xmat[geom]) * Vec3d::load(box + 3);
  return Bounds::around(axes.toLocal(center - d.geom_xpos[other]),
                        half + Vec3d{padding, padding, padding});
}

struct Probe {
  Vec3d point;
  FieldSample first, second;

  double level() const { return max(first.distance, second.distance); }
  // Across the middle surface, and along it. They are orthogonal, since the normals are unit
  // vectors.
  Vec3d across() const { return first.normal - second.normal; }
  Vec3d uphill() const { return (first.normal + second.normal) * 0.5; }
};

// How far a ray from inside a shape runs before it leaves, or a little less.
double depthAlong(const DistanceField& field, const Vec3d& start, const Vec3d& direction,
                  double first_step) {
  double depth = first_step;
  for (int i = 0; i < 6; i++) {
    const double step = -field.distanceAt(start + direction * depth, 0);
    if (step < 1e-3 * depth) break;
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
  Probe descend(const Vec3d& start, int iterations) const {
    Probe best = toMiddle(start, 4);
    double stride = reach_;
    for (int i = 0; i < iterations && stride * norm(best.uphill()) > 1e-4 * reach_; i++) {
      const Probe trial = toMiddle(best.point - best.uphill() * stride, 2);
      if (!(trial.level() < best.level())) {
        stride *= 0.3;
        continue;
      }
      const Vec3d moved = trial.point - best.point;
      const double bend = dot(moved, trial.uphill() - best.uphill());
      stride = min(bend > 0 ? squaredNorm(moved) / bend : 2 * stride, reach_);
      best = trial;
    }
    return best;
  }

  // The normals differ at an edge or a corner, where the flatter shape's is the true one. A small
  // step downhill turns that of the other more.
  ContactPoint touchAt(const Probe& found) const {
    const double step = 2 * abs(found.level()) + 1e-4 * reach_;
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
  Probe toMiddle(const Vec3d& start, int iterations) const {
    Probe here = probe(start);
    for (int i = 0; i < iterations; i++) {
      const double excess = here.first.distance - here.second.distance;
      if (abs(excess) < 1e-6 * reach_) break;
      here = probe(here.point - here.across() * (excess / max(squaredNorm(here.across()), 0.25)));
    }
    return here;
  }

  DistanceField first_, second_;
  double reach_;
};

// A mesh's field is dear, and dearest far from its triangles. So the starts are those of its points
// that are near the other geom. Gives nothing if there is no mesh, or if it holds the other geom.
std::optional<std::span<const Vec3d>> startsOnMesh(const Model& m, const WorldData& d, int first,
                                                   int second, double margin, double reach,
                                                   Arena& arena) {
  const auto isMesh = [&](int geom) { return DistanceField(m, d, geom).isMesh(); };
  if (!isMesh(first) || (isMesh(second) && m.geom_rbound[second] < m.geom_rbound[first]))
    std::swap(first, second);
  if (!isMesh(first)) return {};
  const DistanceField other(m, d, second);
  const double share = 1.25 / sqrt(std::max(m.opt.sdf_initpoints, 1));
  const double spacing =
      max(share * reach, 1e-3 * min(m.geom_rbound[first], m.geom_rbound[second]));
  const auto starts = pointsNear(m, d, first, other, margin, spacing, m.opt.sdf_initpoints, arena);
  if (!starts.empty()) return starts;
  const auto [distance, normal] = other.at(d.geom_xpos[second]);
  const Vec3d on_other = d.geom_xpos[second] - normal * max(distance, 0);
  if (DistanceField(m, d, first).distanceAt(on_other, 0) < 0) return {};
  return starts;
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
  if (m.geom_type[first] <= mjGEOM_HFIELD) return collideWithGround(m, d, first, second, manifold);
  const double widest_gap =
      norm(d.geom_xpos[first] - d.geom_xpos[second]) + m.geom_rbound[first] + m.geom_rbound[second];
  const double padding = 0.5 * clamp(manifold.margin, 0.0, widest_gap);
  const auto overlapInFrameOf = [&](int geom) {
    const Bounds a = boxInFrameOf(m, d, first, geom, padding),
                 b = boxInFrameOf(m, d, second, geom, padding);
    return Bounds{max(a.low, b.low), min(a.high, b.high)};
  };
  const Bounds region = overlapInFrameOf(second);
  if (largest(-region.half()) > 0 || largest(-overlapInFrameOf(first).half()) > 0) return;

  const double reach =
      min(norm(region.half()), min(m.geom_rbound[first], m.geom_rbound[second]) + padding);
  const FieldSearch search(m, d, first, second, reach);
  Scratch scratch(d);
  ArenaList<Probe> found(scratch.arena(), mjMAXCONPAIR);
  const auto evenStart = [&](int i) {
    const Vec3d share{radicalInverse(i, 2), radicalInverse(i, 3), radicalInverse(i, 5)};
    return d.geom_xpos[second] +
           d.geom_xmat[second] * (region.low + scale(share, region.high - region.low));
  };
  const auto near = startsOnMesh(m, d, first, second, 2 * padding, reach, scratch.arena());
  for (int i : upTo(near ? std::ssize(*near) : m.opt.sdf_initpoints)) {
    const Probe probe = search.descend(near ? (*near)[i] : evenStart(i + 1), m.opt.sdf_iterations);
    if (probe.first.distance + probe.second.distance <= manifold.margin &&
        probe.level() <= padding) {
      found.push(probe);
    }
  }

  // A geom that lies deep in the other has no middle surface within it.
  if (!near && found.size() == 0) {
    const Probe center =
        search.probe(d.geom_xpos[m.geom_rbound[first] < m.geom_rbound[second] ? first : second]);
    if (center.level() < 0) found.push(center);
  }

  // Many starts end at one minimum. The deepest stands for them.
  std::ranges::sort(found, {}, &Probe::level);
  Probe* kept_end = found.begin();
  for (const Probe& probe : found) {
    const auto isNear = [&](const Probe& kept) {
      return squaredNorm(kept.point - probe.point) < square(0.1 * reach);
    };
    if (std::any_of(found.begin(), kept_end, isNear)) continue;
    manifold.add(search.touchAt(probe));
    *kept_end++ = probe;
  }
}

}  // namespace supple
