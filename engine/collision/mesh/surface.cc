#include "engine/collision/mesh/surface.h"

namespace supple {
namespace {

class NearestSearch {
 public:
  NearestSearch(const Surface& surface, const Vec3d& point, double limit)
      : surface_(surface), quad_(toQuad(point)), point_(point), least_(square(limit)) {
    visit(0);
  }

  std::optional<SurfacePoint> result() const {
    if (found_.face < 0) return {};
    return SurfacePoint{found_.face, found_.normal, found_.offset, sqrt(least_)};
  }

 private:
  static constexpr double kTie = 1 + 1e-9;  // the ratio of squared distances that count as equal

  double squaredGapTo(int node) const {
    const auto [center, half] = surface_.boxOf(node);
    const Quad gaps = greater(abs(quad_ - center) - half, Quad{});
    if (!is_concave_) return sum(gaps * gaps);
    // The box along the axes is loose around long, slanted faces.
    const float* box = surface_.orientedBoxOf(node).data();
    const Quad rows[] = {loadQuad(box), loadQuad(box + 4), loadQuad(box + 8)};
    const Quad offset = quad_ - loadQuad(box + 12);
    const Quad along = sums(rows[0] * offset, rows[1] * offset, rows[2] * offset, Quad{});
    const Quad over = greater(abs(along) - Quad{box[3], box[7], box[11], 0}, Quad{});
    return max(sum(gaps * gaps), sum(over * over));
  }

  void visit(int node) {
    if (const int face = surface_.faceAt(node); face >= 0) return offer(face);
    const std::array<int, 2>& children = surface_.childrenOf(node);
    const double gaps[2] = {squaredGapTo(children[0]), squaredGapTo(children[1])};
    const int nearer = gaps[1] < gaps[0];
    for (int i : {nearer, 1 - nearer}) {
      if (gaps[i] <= least_ * kTie) visit(children[i]);
    }
  }

  // Of the faces that share the nearest point, the one that faces the point best tells its side.
  void offer(int face) {
    const TriangleCorners corners = surface_.cornersOf(face);
    const Vec3d area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (isZero(area)) return;
    const Vec3d normal = area / norm(area);
    const double height = abs(dot(point_ - corners[0], normal));
    if (square(height) > least_ * kTie) return;
    const Vec3d offset = point_ - closestOnTriangle(corners.data(), normal, point_);
    const double gap = squaredNorm(offset);
    if (gap > least_ * kTie || (gap * kTie >= least_ && height <= height_)) return;
    least_ = gap;
    height_ = height;
    found_ = {face, normal, offset, 0};
  }

  const Surface& surface_;
  const bool is_concave_ = surface_.isConcave();
  const Quad quad_;
  const Vec3d point_;
  double least_, height_ = -1;
  SurfacePoint found_{-1, {}, {}, 0};
};

bool risesBy(const Vec3d& edge, const Vec3d& direction, double sine) {
  const double rise = dot(edge, direction);
  return rise > 0 && square(rise) > square(sine) * squaredNorm(edge);
}

}  // namespace

bool Surface::hasRidgeToward(int face, const Vec3d& normal) const {
  if (isSolid()) return hasRidge(face);
  return std::ranges::any_of(ridgesOf(face), [&](int id) {
    if (id < 0) return false;
    const auto [ends, wings, next] = ridge(id);
    return wings[0] == wings[1] ||
           dot(vertex(wings[0]) + vertex(wings[1]) - vertex(ends[0]) * 2.0, normal) < 0;
  });
}

std::array<Vec3d, 2> Surface::slopesOf(const Ridge& ridge) const {
  const Vec3d start = vertex(ridge.ends[0]);
  const Vec3d along = vertex(ridge.ends[1]) - start;
  const auto toward = [&](int wing) {
    const Vec3d slope = cross(cross(along, vertex(wing) - start), along);
    return slope / max(norm(slope), kShortestDirection);
  };
  return {toward(ridge.wings[0]), toward(ridge.wings[1])};
}

bool Surface::peaksAt(int id, int first_ridge, const Vec3d& direction, double tolerance) const {
  const Vec3d top = vertex(id);
  const auto rises = [&](int other) { return risesBy(vertex(other) - top, direction, tolerance); };
  return allRidgesAt(id, first_ridge, [&](int /*id*/, const Ridge& ridge) {
    return !rises(ridge.ends[1 - ridge.endAt(id)]) && std::ranges::none_of(ridge.wings, rises);
  });
}

bool Surface::peaksOn(int face, const Vec3d& point, const Vec3d& direction,
                      double tolerance) const {
  return std::ranges::any_of(ridgesOf(face), [&](int id) {
    if (id < 0) return false;
    const Ridge here = ridge(id);
    const Vec3d start = vertex(here.ends[0]);
    const Vec3d along = vertex(here.ends[1]) - start;
    const double slack = rounding() + 4 * m_.opt.ccd_tolerance;
    if (norm(point - closestOnSegment(start, start + along, point)) > slack) return false;
    if (risesBy(along, direction, tolerance))
      return peaksAt(here.ends[1], id, direction, tolerance);
    if (risesBy(-along, direction, tolerance))
      return peaksAt(here.ends[0], id, direction, tolerance);
    const auto [left, right] = slopesOf(here);
    return max(dot(left, direction), dot(right, direction)) <= tolerance;
  });
}

bool Surface::isOnRim(int face, const Vec3d& point) const {
  const auto misses = [&](int /*id*/, const Ridge& ridge) {
    const Vec3d on_ridge = closestOnSegment(vertex(ridge.ends[0]), vertex(ridge.ends[1]), point);
    return ridge.wings[0] != ridge.wings[1] || norm(point - on_ridge) > rounding();
  };
  return std::ranges::any_of(ridgesOf(face), [&](int id) {
    return id >= 0 && std::ranges::any_of(ridge(id).ends,
                                          [&](int end) { return !allRidgesAt(end, id, misses); });
  });
}

std::optional<SurfacePoint> Surface::nearest(const Vec3d& point, double limit) const {
  return NearestSearch(*this, point, limit).result();
}

double Surface::distanceTo(int face, const Vec3d& point) const {
  const TriangleCorners corners = cornersOf(face);
  const Vec3d area = cross(corners[1] - corners[0], corners[2] - corners[0]);
  const Vec3d normal = area / max(norm(area), kShortestDirection);
  return norm(point - closestOnTriangle(corners.data(), normal, point));
}

// A ray is much cheaper than the nearest point of a hollow, and a flaw seldom misleads both.
std::optional<SurfacePoint> Surface::exitFrom(const Vec3d& point) const {
  constexpr Vec3d kAskew{0.48, 0.6, 0.64};
  const auto [center, half] = boxOf(0);
  if (!isSolid() || largest(abs(toQuad(point) - center) - half) > 0) return {};
  const Hit hit = cast({point, kAskew});
  if (hit.t < 0 || dot(hit.normal, kAskew) <= 0) return {};
  const auto exit = nearest(point, hit.t + rounding());
  return exit && exit->isBehind() ? exit : std::nullopt;
}

// Rays go into the solid from places that are spread evenly over its area. A fifth of them come out
// sooner than this.
double measureThickness(const Model& m, int mesh) {
  constexpr int kRays = 50;
  const Surface surface(m, mesh);
  const double least = 2 * convexTolerance(surface.size());
  if (!surface.isSolid()) return least;
  const auto areaOf = [&](int face) {
    const auto [a, b, c] = surface.cornersOf(face);
    return cross(b - a, c - a);
  };
  double total = 0;
  for (int face : upTo(m.mesh_facenum[mesh])) total += norm(areaOf(face));

  std::array<double, kRays> lengths{};
  double passed = 0;
  for (int ray = 0; int face : upTo(m.mesh_facenum[mesh])) {
    const Vec3d area = areaOf(face);
    passed += norm(area);
    for (; ray < kRays && (ray + 0.5) * total < passed * kRays; ray++) {
      const auto [a, b, c] = surface.cornersOf(face);
      const Vec3d inward = area / -norm(area);
      lengths[ray] = surface.cast({(a + b + c) / 3 + inward * surface.rounding(), inward}).t;
    }
  }
  std::ranges::nth_element(lengths, lengths.begin() + kRays / 5);
  return max(lengths[kRays / 5], least);
}

}  // namespace supple
