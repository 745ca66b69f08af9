// The field at the center of a box or a triangle bounds it over the whole: within a radius r,
// a field of slope at most L falls by at most L r. So the search passes
// over most of a mesh, and splits the rest until it has one point for each cell of about `spacing`.
#include "engine/collision/sdf/near_surface.h"

#include "engine/collision/shape/shape.h"

namespace supple {
namespace {

struct Sample {
  Vec3d point;
  double distance;
  double apart = INFINITY;  // squared, from the nearest that has been chosen
};

class SurfaceSearch {
 public:
  SurfaceSearch(const Model& m, const WorldData& d, int geom, const DistanceField& other,
                double margin, double spacing, Arena& arena)
      : found(arena, 64),
        m_(m),
        shape_(m, d, geom),
        other_(other),
        margin_(margin),
        cell_(0.5 * spacing) {
    visit(0);
  }

  ArenaList<Sample> found;

 private:
  using Triangle = TriangleCorners;

  struct Piece {
    Vec3d center;  // in the world
    double radius, distance;
  };

  Piece pieceAt(const Vec3d& local, double radius) const {
    const Vec3d center = shape_.toWorld(local);
    return {center, radius, other_.distanceAt(center, margin_ + other_.steepest() * radius)};
  }
  Piece pieceOf(const Triangle& corners) const {
    const auto& [a, b, c] = corners;
    const Vec3d center = (a + b + c) * (1.0 / 3);
    return pieceAt(center, sqrt(max(squaredNorm(a - center),
                                    max(squaredNorm(b - center), squaredNorm(c - center)))));
  }

  bool mayBeNear(const Piece& piece) const {
    return piece.distance <= margin_ + other_.steepest() * piece.radius;
  }
  // Whether a sample beside it is better. One that touches need only be deeper than its center.
  bool isCovered(const Piece& piece) const {
    const double room = 2 * cell_ - piece.radius;
    const double least = piece.distance - other_.steepest() * piece.radius;
    return room > 0 && std::ranges::any_of(found, [&](const Sample& sample) {
             return sample.distance <= (sample.distance <= margin_ ? piece.distance : least) &&
                    squaredNorm(sample.point - piece.center) < square(room);
           });
  }

  // Across its longest edge.
  static std::array<Triangle, 2> halve(const Triangle& corners) {
    const auto& [a, b, c] = corners;
    const double ab = squaredNorm(b - a), bc = squaredNorm(c - b), ca = squaredNorm(a - c);
    const auto across = [](const Vec3d& from, const Vec3d& to, const Vec3d& apex) {
      const Vec3d middle = (from + to) * 0.5;
      return std::array{Triangle{from, middle, apex}, Triangle{middle, to, apex}};
    };
    return ab >= max(bc, ca) ? across(a, b, c) : bc >= ca ? across(b, c, a) : across(c, a, b);
  }

  void visit(int node) {
    const int index = m_.mesh_bvhadr[shape_.data] + node;
    if (m_.bvh_nodeid[index] >= 0) return split(cornersOf(m_, shape_.data, m_.bvh_nodeid[index]));
    const double* box = m_.bvh_aabb[index].data();
    const Piece piece = pieceAt(Vec3d::load(box), norm(Vec3d::load(box + 3)));
    if (!mayBeNear(piece) || isCovered(piece)) return;
    for (int child : m_.bvh_child[index]) visit(child);
  }

  void split(Triangle corners) {
    Piece piece = pieceOf(corners);
    if (!mayBeNear(piece) || isCovered(piece)) return;
    if (piece.radius > cell_) {
      for (const Triangle& half : halve(corners)) split(half);
      return;
    }
    // Within a cell, it follows the nearer half.
    constexpr double kFinest = 0.05;  // in cells
    while (piece.distance > margin_ && piece.radius > kFinest * cell_) {
      const std::array<Triangle, 2> halves = halve(corners);
      const Piece pieces[] = {pieceOf(halves[0]), pieceOf(halves[1])};
      const int nearer = pieces[1].distance < pieces[0].distance;
      corners = halves[nearer];
      piece = pieces[nearer];
      if (!mayBeNear(piece)) return;
    }
    // A corner may touch though the center does not.
    for (int i = 0; i < 3 && piece.distance > margin_; i++) {
      if (const Piece corner = pieceAt(corners[i], piece.radius); corner.distance < piece.distance)
        piece = corner;
    }
    found.push({piece.center, piece.distance});
  }

  const Model& m_;
  Shape shape_;
  const DistanceField& other_;
  double margin_, cell_;
};

}  // namespace

std::span<const Vec3d> pointsNear(const Model& m, const WorldData& d, int geom,
                                  const DistanceField& other, double margin, double spacing,
                                  int most, Arena& arena) {
  const SurfaceSearch search(m, d, geom, other, margin, spacing, arena);
  std::span<Sample> samples = search.found;
  std::ranges::sort(samples, {}, &Sample::distance);
  auto end = samples.begin();
  for (const Sample& sample : samples) {
    const auto isBeside = [&](const Sample& kept) {
      return squaredNorm(kept.point - sample.point) < square(spacing);
    };
    if (std::none_of(samples.begin(), end, isBeside)) *end++ = sample;
  }
  samples = {samples.begin(), end};

  ArenaList<Vec3d> points(arena, 16);
  while (std::ssize(points) < std::min<int64_t>(most, std::ssize(samples))) {
    const Vec3d next = std::ranges::max_element(samples, {}, &Sample::apart)->point;
    for (Sample& sample : samples)
      sample.apart = min(sample.apart, squaredNorm(sample.point - next));
    points.push(next);
  }
  return {points.begin(), points.end()};
}

}  // namespace supple
