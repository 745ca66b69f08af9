#include "compiler/assets/concavity.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "engine/base/range.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

Vec3d areaOf(std::span<const Vec3d> vertices, const Triangle& face) {
  return cross(vertices[face[1]] - vertices[face[0]], vertices[face[2]] - vertices[face[0]]) * 0.5;
}

Vec3d centerOf(std::span<const Vec3d> vertices, const Triangle& face) {
  return (vertices[face[0]] + vertices[face[1]] + vertices[face[2]]) / 3;
}

Bounds boundsOf(std::span<const Vec3d> vertices) {
  Bounds box;
  for (const Vec3d& vertex : vertices) box.include(vertex);
  return box;
}

// Whether every corner and center of a face is within the tolerance of some plane of the hull.
bool liesAlongHull(std::span<const Vec3d> vertices, std::span<const Triangle> faces,
                   std::span<const Triangle> hull, double tolerance) {
  std::vector<std::pair<Vec3d, double>> planes;
  for (const Triangle& face : hull) {
    const Vec3d area = areaOf(vertices, face);
    if (isZero(area)) continue;
    const Vec3d normal = area / norm(area);
    planes.emplace_back(normal, dot(normal, vertices[face[0]]) - tolerance);
  }
  // The last point's plane often does. Else strides cross the hull sooner than single steps.
  size_t stride = planes.size() * 5 / 8 + 1;
  while (std::gcd(stride, planes.size()) != 1) stride++;
  size_t last = 0;
  const auto isNear = [&](const Vec3d& point) {
    for (size_t tried = 0; tried < planes.size(); tried++) {
      if (dot(planes[last].first, point) >= planes[last].second) return true;
      last += stride;
      if (last >= planes.size()) last -= planes.size();
    }
    return false;
  };
  return std::ranges::all_of(faces, [&](const Triangle& face) {
    return isNear(centerOf(vertices, face)) &&
           std::ranges::all_of(face, [&](int corner) { return isNear(vertices[corner]); });
  });
}

// For each vertex, the first one that is at the same place.
std::vector<int> welded(std::span<const Vec3d> vertices) {
  std::vector<int> order(vertices.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](int v) { return std::tuple(vertices[v].x, vertices[v].y, vertices[v].z, v); });
  std::vector<int> first(vertices.size());
  for (int previous = order[0]; int v : order) {
    if (!isZero(vertices[v] - vertices[previous])) previous = v;
    first[v] = previous;
  }
  return first;
}

// A side of a face. Its ends are in ascending order, and its wing is the face's third corner.
struct Side {
  std::array<int, 2> ends;
  int face, place, wing;

  auto operator<=>(const Side&) const = default;
};

std::vector<Side> sortedSides(std::span<const Vec3d> vertices, std::span<const Triangle> faces) {
  const std::vector<int> ids = welded(vertices);
  std::vector<Side> sides;
  sides.reserve(3 * faces.size());
  for (int f : upTo(std::ssize(faces))) {
    if (isZero(areaOf(vertices, faces[f]))) continue;
    for (int i : upTo(3)) {
      const auto [low, high] = std::minmax(ids[faces[f][i]], ids[faces[f][(i + 1) % 3]]);
      sides.push_back({{low, high}, f, i, ids[faces[f][(i + 2) % 3]]});
    }
  }
  std::ranges::sort(sides);
  return sides;
}

// Joins the ridges at each vertex in a ring.
void linkRidges(std::span<Ridge> ridges, size_t vertex_count) {
  std::vector<int> first(vertex_count, -1);
  for (int r : upTo(std::ssize(ridges))) {
    for (int end : upTo(2)) {
      const int vertex = ridges[r].ends[end];
      if (first[vertex] < 0) first[vertex] = ridges[r].next[end] = r;
      Ridge& head = ridges[first[vertex]];
      ridges[r].next[end] = std::exchange(head.next[head.endAt(vertex)], r);
    }
  }
}

void findRidges(std::span<const Vec3d> vertices, std::span<const Triangle> faces, double size,
                Concavity& found) {
  constexpr double kRounding = 2e-7;  // of the size; a wing that drops less is flat, as floats go
  const std::vector<Side> sides = sortedSides(vertices, faces);
  found.face_ridges.assign(faces.size(), {-1, -1, -1});
  const auto add = [&](const Side& a, const Side& b) {
    found.face_ridges[a.face][a.place] = static_cast<int>(found.ridges.size());
    found.face_ridges[b.face][b.place] = static_cast<int>(found.ridges.size());
    found.ridges.push_back({a.ends, {a.wing, b.wing}, {}});
  };
  for (auto first = sides.begin(), last = first; first != sides.end(); first = last) {
    last = std::find_if(first, sides.end(), [&](const Side& s) { return s.ends != first->ends; });
    if (last - first != 2 || first[0].wing == first[1].wing) {
      for (const Side& side : std::span(first, last)) add(side, side);
      continue;
    }
    // The larger face has the truer plane.
    const Vec3d areas[2] = {areaOf(vertices, faces[first[0].face]),
                            areaOf(vertices, faces[first[1].face])};
    const int larger = squaredNorm(areas[1]) > squaredNorm(areas[0]);
    const Vec3d across = vertices[first[1 - larger].wing] - vertices[first->ends[0]];
    const double drop = -dot(across, areas[larger]) / norm(areas[larger]);
    if ((found.surface == mjSURFACE_SOLID ? drop : abs(drop)) > kRounding * size)
      add(first[0], first[1]);
  }
  linkRidges(found.ridges, vertices.size());
}

}  // namespace

// By the divergence theorem, a closed surface with the area elements dA, which holds the volume V,
// has  sum(dA) = 0  and  sum(x dA') = V I.  A hole of area a adds up to a to the first, and up to a
// times its distance from the middle to the second.
double enclosedVolume(std::span<const Vec3d> vertices, std::span<const Triangle> faces) {
  constexpr double kLargestHole = 2e-3;  // as a share of the area
  const Bounds box = boundsOf(vertices);
  double area = 0;
  Vec3d opening{};
  Mat3d flux{};
  for (const Triangle& face : faces) {
    const Vec3d element = areaOf(vertices, face);
    const Vec3d arm = centerOf(vertices, face) - box.center();
    area += norm(element);
    opening += element;
    for (int i : upTo(3)) flux[i] += element * arm[i];
  }
  const double volume = (flux[0].x + flux[1].y + flux[2].z) / 3;
  double leak = 0;
  for (int i : upTo(3)) leak = max(leak, norm(flux[i] - Vec3d::axis(i) * volume));
  constexpr double kLargestError = 0.02;  // of the volume
  constexpr double kRounding = 1e-7;      // of the area times the size
  const double size = norm(box.half());
  const bool is_closed = norm(opening) <= kLargestHole * area &&
                         leak <= min(kLargestHole * area * size, kLargestError * abs(volume));
  return is_closed && abs(volume) > kRounding * area * size ? volume : 0;
}

Concavity concavityOf(std::span<const Vec3d> vertices, std::span<const Triangle> faces,
                      std::span<const Triangle> hull) {
  const double size = 2 * largest(boundsOf(vertices).half());
  // A closed mesh that is wound inside out may be a room, so it has two sides.
  const bool is_solid = enclosedVolume(vertices, faces) > 0;
  if (is_solid && liesAlongHull(vertices, faces, hull, convexTolerance(size)))
    return {mjSURFACE_CONVEX};
  Concavity found{is_solid ? mjSURFACE_SOLID : mjSURFACE_SHEET};
  findRidges(vertices, faces, size, found);
  return found;
}

}  // namespace supple
