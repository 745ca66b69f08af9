// The expanding polytope algorithm (van den Bergen 2001): a polytope inside the Minkowski
// difference grows at its face nearest the origin, until that face is on the boundary.
#include <algorithm>

#include "engine/collision/convex.h"

namespace supple {
namespace {

constexpr double kFlat = 1e-12;

// Adds corners until the simplex has volume. The origin may then be on its surface.
bool fillOut(const ShapePair& pair, Simplex& s) {
  while (s.size < 4) {
    const Vec3d base = s.corners[0].point;
    Vec3d directions[3] = {Vec3d::axis(0), Vec3d::axis(1), Vec3d::axis(2)};
    if (s.size == 2) {
      const Vec3d line = normalized(s.corners[1].point - base);
      directions[0] = tangentTo(line);
      directions[1] = cross(line, directions[0]);
    } else if (s.size == 3) {
      const Vec3d normal = cross(s.corners[1].point - base, s.corners[2].point - base);
      directions[0] = normal / max(norm(normal), 1e-100);
    }
    double widest = kFlat;
    for (int i : upTo(4 - s.size)) {
      for (const Vec3d& direction : {directions[i], -directions[i]}) {
        const SupportPoint candidate = pair.support(direction);
        if (const double width = dot(candidate.point - base, direction); width > widest) {
          widest = width;
          s.corners[s.size] = candidate;
        }
      }
    }
    if (widest == kFlat) return false;
    s.size++;
  }
  return true;
}

class Polytope {
 public:
  struct Face {
    Vec3d normal;
    double distance;
    int corners[3];
  };

  Polytope(const Simplex& simplex, Arena& arena)
      : points_(arena, 64), faces_(arena, 128), horizon_(arena, 64) {
    for (const SupportPoint& corner : simplex.corners) points_.push(corner);
    if (dot(cross(point(1) - point(0), point(2) - point(0)), point(3) - point(0)) > 0) {
      std::swap(points_[1], points_[2]);
    }
    sound_ = addFace(0, 1, 2) && addFace(0, 3, 1) && addFace(1, 3, 2) && addFace(2, 3, 0);
  }

  bool sound() const { return sound_; }

  Face nearestFace() const {
    return *std::min_element(faces_.begin(), faces_.end(),
                             [](const Face& a, const Face& b) { return a.distance < b.distance; });
  }

  // Replaces the faces that see the new point by a fan from their outline.
  void expand(const SupportPoint& apex) {
    horizon_.resize(0);
    size_t kept = 0;
    for (const Face& face : faces_) {
      if (dot(face.normal, apex.point) - face.distance <= kFlat) {
        faces_[kept++] = face;
      } else {
        for (int i : upTo(3)) toggleEdge(face.corners[i], face.corners[(i + 1) % 3]);
      }
    }
    faces_.resize(kept);
    points_.push(apex);
    sound_ = horizon_.size() >= 3;
    for (const Edge& edge : horizon_) {
      sound_ = sound_ && addFace(edge.from, edge.to, static_cast<int>(points_.size()) - 1);
    }
  }

  // A flat facet is made of several faces. Only the one under the origin gives true weights.
  Separation separationAt(const Face& nearest) const {
    const Face* best = &nearest;
    Vec3d weights = weightsOn(nearest);
    for (const Face& face : faces_) {
      if (largest(-weights) <= 0) break;
      if (face.distance > nearest.distance + 1e-9) continue;
      const Vec3d candidate = weightsOn(face);
      if (largest(-candidate) < largest(-weights)) best = &face, weights = candidate;
    }
    weights = max(weights, Vec3d{});
    weights = weights / (weights.x + weights.y + weights.z);
    Vec3d on_first{};
    for (int i : upTo(3)) on_first += points_[best->corners[i]].on_first * weights[i];
    return {-best->distance, on_first, best->normal};
  }

 private:
  struct Edge {
    int from, to;
  };

  const Vec3d& point(int i) const { return points_[i].point; }

  bool addFace(int a, int b, int c) {
    const Vec3d normal = cross(point(b) - point(a), point(c) - point(a));
    const double area = norm(normal);
    if (!(area > kFlat * kFlat)) return false;
    const Vec3d unit = normal / area;
    faces_.push({unit, dot(unit, point(a)), {a, b, c}});
    return true;
  }

  // An edge between two removed faces comes up once in each direction, and cancels.
  void toggleEdge(int from, int to) {
    for (Edge& edge : horizon_) {
      if (edge.from != to || edge.to != from) continue;
      edge = horizon_[horizon_.size() - 1];
      return horizon_.resize(horizon_.size() - 1);
    }
    horizon_.push({from, to});
  }

  Vec3d weightsOn(const Face& face) const {
    Vec3d areas;
    for (int i : upTo(3)) {
      const Vec3d& next = point(face.corners[(i + 1) % 3]);
      areas[i] = dot(cross(next, point(face.corners[(i + 2) % 3]) - next), face.normal);
    }
    return areas / (areas.x + areas.y + areas.z);
  }

  ArenaList<SupportPoint> points_;
  ArenaList<Face> faces_;
  ArenaList<Edge> horizon_;
  bool sound_;
};

}  // namespace

std::optional<Separation> penetration(const ShapePair& pair, Simplex simplex, Arena& arena) {
  if (!fillOut(pair, simplex)) return {};
  const Scratch scratch(arena);
  Polytope polytope(simplex, arena);
  if (!polytope.sound()) return {};

  Polytope::Face face = polytope.nearestFace();
  for ([[maybe_unused]] int iteration : upTo(pair.iterations())) {
    const SupportPoint next = pair.support(face.normal);
    if (dot(next.point, face.normal) - face.distance < pair.tolerance()) break;
    polytope.expand(next);
    if (!polytope.sound()) break;
    // The nearest face can only recede. If it does not, rounding has folded the surface.
    const Polytope::Face nearest = polytope.nearestFace();
    if (nearest.distance < face.distance - 1e-9) break;
    face = nearest;
  }
  return polytope.separationAt(face);
}

}  // namespace supple
