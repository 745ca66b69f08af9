#include "compiler/assets/triangulation.h"

#include <algorithm>
#include <numeric>

namespace supple {
namespace {

// A polygon as it is seen along its mean normal, so it need not be flat.
class Outline {
 public:
  explicit Outline(std::span<const Vec3d> corners) : corners_(corners) {
    for (size_t i = 2; i < corners.size(); i++)
      normal_ += cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
  }

  // Positive if the triangle winds as the polygon does, and in proportion to its area.
  double turn(int a, int b, int c) const {
    return dot(normal_, cross(corners_[b] - corners_[a], corners_[c] - corners_[a]));
  }

  bool windsBackward(const Triangle& triangle) const {
    // Corners in a row are off their line by the rounding of the file's numbers.
    constexpr double kRounding = 1e-6;  // of the polygon's area
    return turn(triangle[0], triangle[1], triangle[2]) < -kRounding * squaredNorm(normal_);
  }

  // Its edges count, but not its own corners, which a polygon with a hole passes twice.
  bool covers(const Triangle& triangle, int corner) const {
    const auto [a, b, c] = triangle;
    if (turn(a, b, corner) < 0 || turn(b, c, corner) < 0 || turn(c, a, corner) < 0) return false;
    return std::ranges::none_of(triangle,
                                [&](int own) { return isZero(corners_[own] - corners_[corner]); });
  }

 private:
  std::span<const Vec3d> corners_;
  Vec3d normal_{};  // twice the area
};

}  // namespace

// An ear is a convex corner whose triangle holds no other corner. Every simple polygon has two
// (Meisters 1975), and cutting one off leaves a simple polygon.
std::vector<Triangle> triangulate(std::span<const Vec3d> corners) {
  const Outline outline(corners);
  std::vector<int> ring(corners.size());
  std::iota(ring.begin(), ring.end(), 0);
  const auto triangleFrom = [&](size_t i) {
    return Triangle{ring[i], ring[(i + 1) % ring.size()], ring[(i + 2) % ring.size()]};
  };
  // If a triangle holds any corner, it holds one that is not convex.
  std::vector<int> dents;
  for (size_t i = 0; i < ring.size(); i++) {
    const auto [a, b, c] = triangleFrom(i);
    if (outline.turn(a, b, c) <= 0) dents.push_back(b);
  }
  const auto isEar = [&](const Triangle& triangle) {
    const auto [a, b, c] = triangle;
    return outline.turn(a, b, c) > 0 &&
           std::ranges::none_of(dents, [&](int dent) { return outline.covers(triangle, dent); });
  };

  std::vector<Triangle> triangles;
  size_t first = 0;
  for (size_t misses = 0; ring.size() > 3 && misses < ring.size(); first %= ring.size()) {
    const Triangle triangle = triangleFrom(first);
    if (!isEar(triangle)) {
      misses++;
      first++;
      continue;
    }
    triangles.push_back(triangle);
    std::erase(ring, triangle[1]);
    std::erase(dents, triangle[1]);
    misses = 0;
  }
  // More than a triangle is left only if it has no area, or if the polygon crosses itself.
  for (size_t i = 2; i < ring.size(); i++) triangles.push_back({ring[0], ring[i - 1], ring[i]});
  return triangles;
}

std::array<Triangle, 2> splitQuadrilateral(std::span<const Vec3d, 4> corners) {
  using Split = std::array<Triangle, 2>;
  // In floats, so that diagonals which are nearly equal compare as they do in MuJoCo.
  const auto diagonalFrom = [&](int corner) {
    const Vec3d span = corners[corner + 2] - corners[corner];
    float square = 0;
    for (double part : {span.x, span.y, span.z})
      square += static_cast<float>(part) * static_cast<float>(part);
    return square;
  };
  Split shorter{{{0, 1, 2}, {0, 2, 3}}};
  Split longer{{{0, 1, 3}, {1, 2, 3}}};
  if (diagonalFrom(0) >= diagonalFrom(1)) std::swap(shorter, longer);

  const Outline outline(corners);
  const auto folds = [&](const Split& split) {
    return outline.windsBackward(split[0]) || outline.windsBackward(split[1]);
  };
  return folds(shorter) && !folds(longer) ? longer : shorter;
}

}  // namespace supple
