// The distance of two convex shapes A and B (Gilbert, Johnson and Keerthi 1988). It is that of the
// origin from their Minkowski difference A - B, whose support point is s(n) = s_A(n) - s_B(-n).
// With v the point of a simplex that is nearest the origin, and w = s(-v),
//   v . w / |v|  <=  distance  <=  |v|
// Each iteration adds w to the simplex, until these bounds meet or the simplex holds the origin.
#include "engine/collision/convex/convex.h"
#include "engine/collision/convex/over_face.h"

namespace supple {
namespace {

// The point of a sub-simplex that is nearest the origin.
struct Nearest {
  Vec3d point;
  int corners[3];
  double weights[3];
  int size;
};

Nearest nearer(const Nearest& a, const Nearest& b) {
  return squaredNorm(b.point) < squaredNorm(a.point) ? b : a;
}

constexpr double kTouching = 1e-10;  // m; a shorter v has no reliable direction
constexpr Nearest kNowhere{{INFINITY, 0, 0}, {}, {}, 0};

Nearest onSegment(const Simplex& s, int i, int j) {
  const Vec3d &a = s.corners[i].point, &b = s.corners[j].point;
  const Vec3d span = b - a;
  const double along = -dot(a, span), length = squaredNorm(span);
  if (along <= 0) return {a, {i}, {1}, 1};
  if (along >= length) return {b, {j}, {1}, 1};
  const double t = along / length;
  return {a + span * t, {i, j}, {1 - t, t}, 2};
}

// The origin projects inside, or else is nearest to an edge that it lies beyond.
Nearest onTriangle(const Simplex& s, int i, int j, int k) {
  const Vec3d &a = s.corners[i].point, &b = s.corners[j].point, &c = s.corners[k].point;
  const Vec3d normal = cross(b - a, c - a);
  const double wa = dot(cross(b, c - b), normal), wb = dot(cross(c, a - c), normal),
               wc = dot(cross(a, b - a), normal);
  if (wa > 0 && wb > 0 && wc > 0) {
    const double scale = 1 / (wa + wb + wc);
    return {normal * (dot(a, normal) / squaredNorm(normal)),
            {i, j, k},
            {wa * scale, wb * scale, wc * scale},
            3};
  }
  Nearest best = kNowhere;
  if (!(wa > 0)) best = onSegment(s, j, k);
  if (!(wb > 0)) best = nearer(best, onSegment(s, k, i));
  if (!(wc > 0)) best = nearer(best, onSegment(s, i, j));
  return best;
}

// kNowhere if the origin is inside. It cannot lie beyond the face opposite the newest corner.
Nearest onTetrahedron(const Simplex& s) {
  const Vec3d& apex = s.corners[3].point;
  Nearest best = kNowhere;
  for (int i : upTo(3)) {
    const int j = (i + 1) % 3, opposite = (i + 2) % 3;
    const Vec3d normal = cross(s.corners[i].point - apex, s.corners[j].point - apex);
    if (dot(normal, apex) * dot(normal, s.corners[opposite].point - apex) >= 0) {
      best = nearer(best, onTriangle(s, i, j, 3));
    }
  }
  return best;
}

[[gnu::always_inline]] inline Nearest onSimplex(const Simplex& s) {
  if (s.size == 1) return {s.corners[0].point, {0}, {1}, 1};
  if (s.size == 2) return onSegment(s, 0, 1);
  return s.size == 3 ? onTriangle(s, 0, 1, 2) : onTetrahedron(s);
}

void shrinkTo(const Nearest& nearest, Simplex& simplex) {
  SupportPoint kept[3];
  for (int i : upTo(nearest.size)) kept[i] = simplex.corners[nearest.corners[i]];
  for (int i : upTo(nearest.size)) {
    simplex.corners[i] = kept[i];
    simplex.weights[i] = nearest.weights[i];
  }
  simplex.size = nearest.size;
}

Vec3d pointOnFirst(const Simplex& simplex) {
  Vec3d point{};
  for (int i : upTo(simplex.size)) point += simplex.corners[i].on_first * simplex.weights[i];
  return point;
}

// For a tetrahedron that holds the origin. A corner weighs the volume that lies opposite it.
void weighByVolumes(Simplex& s) {
  double total = 0;
  for (int i : upTo(4)) {
    const auto other = [&](int k) { return s.corners[(i + k) % 4].point; };
    s.weights[i] = max(abs(dot(other(1), cross(other(2), other(3)))), kShortestDirection);
    total += s.weights[i];
  }
  for (double& weight : s.weights) weight /= total;
}

std::optional<Separation> separation(const ShapePair& pair, double limit, Arena& scratch,
                                     SeparatingAxisCache* cache) {
  // As a share of ccd_tolerance. The error of the normal goes as the root of that of the distance.
  constexpr double kConvergence = 0.01;
  constexpr double kGoodShare = 0.5;
  Vec3d nearest = pair.first.shape.pos - pair.second.shape.pos;
  if (squaredNorm(nearest) < mjMINVAL) nearest = Vec3d::axis(0);
  double distance = norm(nearest);

  Simplex simplex;
  const auto separationAt = [&](double apart, const Vec3d& normal) {
    return Separation{apart, pointOnFirst(simplex), normal};
  };
  // Shapes that only just touch leave no polytope to expand, but the plane between them is known.
  std::optional<Vec3d> between;
  bool is_apart = false;
  for (int iteration = 0; iteration < pair.iterations() || simplex.size == 0; iteration++) {
    // A point that comes this much nearer is progress enough, but bounds nothing.
    const auto next = pair.supportOrPast(-nearest, -kGoodShare * square(distance));
    const double lower_bound = next.is_farthest ? dot(next.point, nearest) / distance : -INFINITY;
    if (lower_bound > limit) {
      // An axis that shows a good share of the true gap lasts for more steps.
      if (!cache) return {};
      if (!is_apart || lower_bound > cache->gap) *cache = {nearest / -distance, lower_bound};
      if (lower_bound - limit > kGoodShare * (distance - limit)) return {};
      is_apart = true;
    }
    if (lower_bound > -kTouching) between = nearest / -distance;
    if (simplex.size > 0 && lower_bound > 0 &&
        distance - lower_bound < kConvergence * pair.tolerance())
      break;

    assert(simplex.size < 4);
    simplex.corners[simplex.size++] = next;
    const Nearest found = onSimplex(simplex);
    const double closer = norm(found.point);
    // The origin is inside, or rounding has stopped all progress.
    if (found.size == 0 || (simplex.size > 1 && closer >= distance)) {
      if (is_apart) return {};
      if (!between) return penetration(pair, simplex, scratch);
      simplex.size--;
      return separationAt(found.size == 0 ? 0 : distance, *between);
    }
    shrinkTo(found, simplex);
    nearest = found.point;
    distance = closer;
    if (distance < kTouching && is_apart) return {};
    if (distance < kTouching)
      return between ? separationAt(0, *between) : penetration(pair, simplex, scratch);
  }
  if (is_apart) return {};
  return separationAt(distance, nearest / -distance);
}

// How far a shape reaches along a direction. A hull climbs from `vertex`, which it updates.
double reachAlong(const Shape& shape, const Vec3d& direction, int& vertex) {
  const Vec3d local = shape.axes.toLocal(direction);
  if (shape.type != mjGEOM_MESH)
    return dot(shape.pos, direction) + dot(shape.localSupport(local), local);
  const Hull& hull = shape.hull;
  const Hull::Vertex top =
      vertex >= 0 && vertex < hull.size ? hull.climb(vertex, local) : hull.farthest(local);
  vertex = top.id;
  return dot(shape.pos, direction) + dot(top.point, local);
}

}  // namespace

Vec3d commonPoint(const Shape& first, const Shape& second) {
  const ShapePair pair{SupportMap(first), SupportMap(second), 0};
  Simplex simplex{{pair.support(second.pos - first.pos)}, {1}, 1};
  Vec3d nearest = simplex.corners[0].point;
  for (int iteration = 0; iteration < pair.iterations() && norm(nearest) > kTouching; iteration++) {
    const SupportPoint next = pair.support(-nearest);
    if (dot(nearest - next.point, nearest) < kTouching * norm(nearest)) break;
    simplex.corners[simplex.size++] = next;
    const Nearest found = onSimplex(simplex);
    if (found.size == 0) {
      weighByVolumes(simplex);
      break;
    }
    shrinkTo(found, simplex);
    nearest = found.point;
  }
  return pointOnFirst(simplex);
}

std::optional<ContactPoint> closestPoints(const Shape& first, const Shape& second, double margin,
                                          Arena& scratch, SeparatingAxisCache* cache,
                                          double deepest) {
  const double rounding = first.rounding() + second.rounding(), limit = max(margin + rounding, 0);
  if (cache && !isZero(cache->direction)) {
    if (const int vertex = cache->vertices[1];
        second.type == mjGEOM_MESH && vertex >= 0 && vertex < second.hull.size)
      second.hull.prefetchNeighbors(vertex);
    const double gap = -reachAlong(first, cache->direction, cache->vertices[0]) -
                       reachAlong(second, -cache->direction, cache->vertices[1]);
    constexpr double kClearGap = 1e-6;  // m; within it, a search might round the other way
    cache->gap = gap - rounding;
    if (gap > limit + max(first.model.opt.ccd_tolerance, kClearGap)) return {};
    *cache = {};
  }
  const auto pointOf = [&](const Separation& cores, double inset, double insets) {
    const double distance = cores.distance - (rounding + insets);
    const double to_middle = first.rounding() + inset + 0.5 * distance;
    const ContactPoint point{distance, cores.on_first + cores.normal * to_middle, cores.normal, {}};
    return distance <= margin ? std::optional(point) : std::nullopt;
  };
  // Of a flat side this gives a corner, which would not do as its only contact.
  if (!disabled(first.model, mjDSBL_MULTICCD)) {
    if (const auto cores = separationOverFace(first, second, limit)) {
      if (cache && cores->distance > limit) *cache = {cores->normal, cores->distance - rounding};
      return pointOf(*cores, 0, 0);
    }
  }
  const ShapePair pair{SupportMap(first), SupportMap(second), deepest};
  const double insets = pair.first.inset + pair.second.inset;
  const auto cores = separation(pair, limit + insets, scratch, cache);
  if (cache && !isZero(cache->direction)) cache->gap -= rounding + insets;
  if (!cores) return {};
  return pointOf(*cores, pair.first.inset, insets);
}

}  // namespace supple
