#include "compiler/assets/hull.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "engine/base/range.h"
#include "engine/base/system.h"

extern "C" {
#include <libqhull_r/qhull_ra.h>
}

namespace supple {
namespace {

class Qhull {
 public:
  Qhull() : log_(os::openFile(os::nullDevice(), "w")) { qh_zero(&state, log_); }
  Qhull(const Qhull&) = delete;
  Qhull& operator=(const Qhull&) = delete;
  ~Qhull() {
    int unfreed_blocks = 0, unfreed_bytes = 0;
    qh_freeqhull(&state, !qh_ALL);
    qh_memfreeshort(&state, &unfreed_blocks, &unfreed_bytes);
    if (log_) std::fclose(log_);
  }

  bool run(std::vector<Vec3d>& points, std::string options) {
    return qh_new_qhull(&state, 3, static_cast<int>(points.size()), &points[0].x, False,
                        options.data(), nullptr, log_) == 0;
  }

  qhT state;

 private:
  FILE* log_;  // for Qhull's pages of diagnostics, which are not for users
};

Vec3d areaOf(std::span<const Vec3d> points, const Triangle& face) {
  return cross(points[face[1]] - points[face[0]], points[face[2]] - points[face[0]]);
}

// Andrew's monotone chain, in the plane across `normal`.
std::vector<int> outlineOf(std::span<const Vec3d> points, std::vector<int> vertices,
                           const Vec3d& normal) {
  const Vec3d u = tangentTo(normal), v = cross(normal, u);
  std::ranges::sort(vertices, {},
                    [&](int i) { return std::pair(dot(points[i], u), dot(points[i], v)); });
  std::vector<int> outline;
  for ([[maybe_unused]] int half : upTo(2)) {
    const size_t start = outline.size();
    for (int vertex : vertices) {
      while (outline.size() >= start + 2 &&
             dot(areaOf(points, {outline[outline.size() - 2], outline.back(), vertex}), normal) <=
                 0) {
        outline.pop_back();
      }
      outline.push_back(vertex);
    }
    outline.pop_back();
    std::ranges::reverse(vertices);
  }
  return outline;
}

}  // namespace

std::vector<Triangle> convexHull(std::span<const Vec3d> points, int most_vertices) {
  std::vector<Vec3d> input(points.begin(), points.end());
  const auto qhull = std::make_unique<Qhull>();
  // Qt triangulates. TA counts the vertices added after the first four.
  if (!qhull->run(input, most_vertices < 0 ? "qhull Qt"
                                           : fmt::format("qhull Qt Q9 TA{}", most_vertices - 4))) {
    fail("the mesh has no convex hull: its vertices may all lie in one plane");
  }
  qhT* qh = &qhull->state;
  std::vector<Triangle> hull;
  for (const facetT* facet = qh->facet_list; facet && facet->next; facet = facet->next) {
    Triangle& face = hull.emplace_back();
    for (int i : upTo(3)) face[i] = qh_pointid(qh, SETelemt_(facet->vertices, i, vertexT)->point);
    if (facet->toporient) std::swap(face[0], face[1]);
  }
  return hull;
}

// Each polygon grows from the largest triangle left, over neighbors with nearly its normal.
std::vector<Polygon> mergeCoplanar(std::span<const Vec3d> points, std::span<const Triangle> hull) {
  constexpr double kCoplanarCosine = 1 - 5e-7;  // a milliradian
  std::vector<std::array<int, 3>> edges;        // from, to, triangle
  std::vector<Vec3d> areas;
  for (int t : upTo(std::ssize(hull))) {
    for (int i : upTo(3)) edges.push_back({hull[t][i], hull[t][(i + 1) % 3], t});
    areas.push_back(areaOf(points, hull[t]));
  }
  std::ranges::sort(edges);
  std::vector<int> by_size(hull.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, {}, [&](int t) { return -squaredNorm(areas[t]); });

  std::vector<Polygon> polygons;
  std::vector<bool> taken(hull.size());
  for (int seed : by_size) {
    if (taken[seed] || isZero(areas[seed])) continue;
    taken[seed] = true;
    Polygon polygon{areas[seed] / norm(areas[seed])};
    for (std::vector<int> open{seed}; !open.empty();) {
      const Triangle face = hull[open.back()];
      open.pop_back();
      for (int i : upTo(3)) {
        polygon.vertices.push_back(face[i]);
        const auto twin =
            std::ranges::lower_bound(edges, std::array{face[(i + 1) % 3], face[i], 0});
        if (twin == edges.end()) continue;
        const int next = (*twin)[2];
        if (taken[next] || dot(areas[next], polygon.normal) < kCoplanarCosine * norm(areas[next]))
          continue;
        taken[next] = true;
        open.push_back(next);
      }
    }
    std::ranges::sort(polygon.vertices);
    polygon.vertices.erase(std::ranges::unique(polygon.vertices).begin(), polygon.vertices.end());
    polygon.outline = outlineOf(points, polygon.vertices, polygon.normal);
    if (polygon.outline.size() >= 3) polygons.push_back(std::move(polygon));
  }
  return polygons;
}

}  // namespace supple
