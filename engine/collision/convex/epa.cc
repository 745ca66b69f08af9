// The expanding polytope algorithm (van den Bergen 2001): a polytope inside the Minkowski
// difference grows at its face nearest the origin, until that face is on the boundary. With n
// that face's normal, d its distance and s the support map,
//   d  <=  depth  <=  n . s(n)
#include <algorithm>
#include <bit>

#include "engine/collision/convex/convex.h"

namespace supple {
namespace {

constexpr double kFlat = 1e-12;         // m; a point nearer than this to a plane lies in it
constexpr double kSameDistance = 1e-9;  // m, the rounding of the distance of a thin face

// Adds corners until the simplex has volume. The origin may then be on its surface.
bool completeSimplex(const ShapePair& pair, Simplex& s) {
  while (s.size < 4) {
    const Vec3d base = s.corners[0].point;
    Vec3d directions[3] = {Vec3d::axis(0), Vec3d::axis(1), Vec3d::axis(2)};
    if (s.size == 2) {
      const Vec3d line = normalized(s.corners[1].point - base);
      directions[0] = tangentTo(line);
      directions[1] = cross(line, directions[0]);
    } else if (s.size == 3) {
      const Vec3d normal = cross(s.corners[1].point - base, s.corners[2].point - base);
      directions[0] = normal / max(norm(normal), kShortestDirection);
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

// Faces are tested four at a time. A new face takes the place of one that it removed.
class Polytope {
 public:
  struct Face {
    Vec3d normal;
    double distance;
    std::array<int, 3> corners;
  };

  static constexpr int kMostExpansions = 1000;

  Polytope(const Simplex& simplex, int expansions, Arena& arena)
      : capacity_(kQuad * quadsFor(int64_t{2} * expansions + 16)),
        words_((expansions + 4) / 64 + 1),
        points_(arena.array<SupportPoint>(expansions + 4)),
        planes_(arena.array<Planes>(capacity_ / kQuad)),
        corners_(arena.array<std::array<int, 3>>(capacity_)),
        vacant_(arena.array<int>(capacity_ + kQuad)),
        edges_(arena.array<Edge>(int64_t{3} * capacity_)),
        horizon_(arena.array<Edge>(int64_t{3} * capacity_)),
        edge_bits_(arena.array<uint64_t>((expansions + int64_t{4}) * words_)) {
    assert(simplex.size == 4 && expansions <= kMostExpansions);
    for (const SupportPoint& corner : simplex.corners) addPoint(corner);
    if (dot(cross(point(1) - point(0), point(2) - point(0)), point(3) - point(0)) > 0) {
      std::swap(points_[1], points_[2]);
    }
    valid_ = addFace(0, 1, 2) && addFace(0, 3, 1) && addFace(1, 3, 2) && addFace(2, 3, 0);
  }

  bool isValid() const { return valid_; }

  // Each distance carries its face in its last bits.
  Face nearestFace() const {
    constexpr int64_t kFaceBits = 2047;
    static_assert(2 * kMostExpansions + 16 + kQuad <= kFaceBits);
    Quad least = Quad{} + INFINITY;
    QuadBits faces{0, 1, 2, 3};
    for (const Planes& planes : std::span(planes_, quads_)) {
      least = lesser(reinterpret_cast<Quad>((bitsOf(planes.distance) & ~kFaceBits) | faces), least);
      faces += kQuad;
    }
    const double best = min(min(least[0], least[2]), min(least[1], least[3]));
    return faceAt(static_cast<int>(std::bit_cast<int64_t>(best) & kFaceBits));
  }

  // Replaces the faces that see the new point by a fan from their horizon.
  void expand(const SupportPoint& apex) {
    const std::span<const Edge> outline = horizonOf(removeFacing(apex.point));
    const int tip = addPoint(apex);
    valid_ = outline.size() >= 3;
    for (const Edge& edge : outline) valid_ = valid_ && addFace(edge.from, edge.to, tip);
  }

  // A flat facet is made of several faces. Only the one under the origin gives true weights.
  Separation separationAt(const Face& nearest) const {
    Face best = nearest;
    Vec3d weights = weightsOn(nearest);
    for (int f = 0; f < kQuad * quads_ && largest(-weights) > 0; f++) {
      if (numbers(&planes_[f / kQuad].distance)[f % kQuad] > nearest.distance + kSameDistance)
        continue;
      const Vec3d candidate = weightsOn(faceAt(f));
      if (largest(-candidate) < largest(-weights)) {
        best = faceAt(f);
        weights = candidate;
      }
    }
    weights = max(weights, Vec3d{});
    weights = weights / (weights.x + weights.y + weights.z);
    Vec3d on_first{};
    for (int i : upTo(3)) on_first += points_[best.corners[i]].on_first * weights[i];
    return {-best.distance, on_first, best.normal};
  }

 private:
  struct Edge {
    int from, to;
  };
  struct Planes {
    Quad x, y, z, distance;
  };

  static constexpr double kVacant = 1e300;  // the distance of a place that holds no face

  const Vec3d& point(int i) const { return points_[i].point; }

  Face faceAt(int f) const {
    const double* plane = numbers(&planes_[f / kQuad].x) + f % kQuad;
    return {{plane[0], plane[kQuad], plane[int64_t{2} * kQuad]},
            plane[int64_t{3} * kQuad],
            corners_[f]};
  }

  int addPoint(const SupportPoint& added) {
    uint64_t* bits = edge_bits_ + int64_t{point_count_} * words_;
    *bits = 0;
    if (words_ > 1) std::fill_n(bits, words_, 0);
    points_[point_count_] = added;
    return point_count_++;
  }

  [[gnu::always_inline]] bool addFace(int a, int b, int c) {
    const Vec3d normal = cross(point(b) - point(a), point(c) - point(a));
    const double area = norm(normal);
    if (!(area > kFlat * kFlat && area < kVacant)) return false;
    if (vacancies_ == 0) {
      if (kQuad * quads_ == capacity_) return false;
      planes_[quads_] = {Quad{}, Quad{}, Quad{}, Quad{} + kVacant};
      for (int k = 0; k < kQuad; k++) vacant_[k] = kQuad * quads_ + k;
      vacancies_ = kQuad;
      quads_++;
    }
    const unsigned f = vacant_[--vacancies_];
    const Vec3d unit = normal / area;
    double* plane = numbers(&planes_[f / kQuad].x) + f % kQuad;
    plane[0] = unit.x;
    plane[kQuad] = unit.y;
    plane[int64_t{2} * kQuad] = unit.z;
    plane[int64_t{3} * kQuad] = dot(unit, point(a));
    corners_[f] = {a, b, c};
    return true;
  }

  // Gives the faces that it removed.
  std::span<const int> removeFacing(const Vec3d& apex) {
    int *const first = vacant_ + vacancies_, *end = first;
    for (int q : upTo(quads_)) {
      auto& [x, y, z, distance] = planes_[q];
      const QuadBits facing = x * apex.x + y * apex.y + z * apex.z - distance > kFlat;
      distance = facing ? Quad{} + kVacant : distance;
      for (int k = 0; k < kQuad; k++) {
        *end = kQuad * q + k;
        end -= facing[k];
      }
    }
    vacancies_ = static_cast<int>(end - vacant_);
    return {first, end};
  }

  // An edge between two of the faces comes up once in each direction.
  std::span<const Edge> horizonOf(std::span<const int> faces) {
    const auto word = [bits = edge_bits_, words = words_](int64_t from, unsigned to) -> uint64_t& {
      return bits[from * words + to / 64];
    };
    Edge *end = edges_, *outline = horizon_;
    for (int f : faces) {
      const auto [a, b, c] = corners_[f];
      for (const Edge edge : {Edge{a, b}, Edge{b, c}, Edge{c, a}}) {
        word(edge.from, edge.to) |= uint64_t{1} << (edge.to & 63);
        *end++ = edge;
      }
    }
    for (const Edge edge : std::span(edges_, end)) {
      *outline = edge;
      outline += ~word(edge.to, edge.from) >> (edge.from & 63) & 1;
    }
    for (const Edge edge : std::span(edges_, end)) word(edge.from, edge.to) = 0;
    return {horizon_, outline};
  }

  Vec3d weightsOn(const Face& face) const {
    const Vec3d &a = point(face.corners[0]), &b = point(face.corners[1]),
                &c = point(face.corners[2]);
    const Vec3d areas{dot(cross(b, c - b), face.normal), dot(cross(c, a - c), face.normal),
                      dot(cross(a, b - a), face.normal)};
    return areas / (areas.x + areas.y + areas.z);
  }

  const int capacity_, words_;
  SupportPoint* const points_;
  Planes* const planes_;
  std::array<int, 3>* const corners_;
  int* const vacant_;
  Edge *const edges_, *const horizon_;
  uint64_t* const edge_bits_;  // for each point, a bit for each other; clear between expansions
  int point_count_ = 0, quads_ = 0, vacancies_ = 0;
  bool valid_;
};

}  // namespace

std::optional<Separation> penetration(const ShapePair& pair, Simplex simplex, Arena& arena) {
  if (!completeSimplex(pair, simplex)) return {};
  const Scratch scratch(arena);
  const int expansions = std::clamp(pair.iterations(), 0, Polytope::kMostExpansions);
  Polytope polytope(simplex, expansions, arena);
  if (!polytope.isValid()) return {};

  Polytope::Face face = polytope.nearestFace();
  double most_depth = INFINITY;
  for ([[maybe_unused]] int iteration : upTo(expansions)) {
    if (face.distance > pair.deepest) break;
    const SupportPoint next = pair.supportOrPast(face.normal, most_depth + pair.tolerance());
    const double height = dot(next.point, face.normal);
    if (height - face.distance < pair.tolerance()) break;
    most_depth = min(most_depth, height);
    polytope.expand(next);
    if (!polytope.isValid()) break;
    // The nearest face can only recede. If it does not, rounding has folded the surface.
    const Polytope::Face nearest = polytope.nearestFace();
    if (nearest.distance < face.distance - kSameDistance) break;
    face = nearest;
  }
  return polytope.separationAt(face);
}

}  // namespace supple
