// Marching cubes (Lorensen and Cline 1987) without its table: the surface cuts each face of a cell
// in segments, and those join into loops.
#include "compiler/assets/isosurface.h"

#include <unordered_map>

#include "engine/base/error.h"
#include "engine/base/range.h"

namespace supple {
namespace {

// Bit i of a corner is its side along axis i. Each face runs counterclockwise, seen from outside.
constexpr int kFaces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                              {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

class Mesher {
 public:
  Mesher(const std::function<double(const Vec3d&)>& distance, const Bounds& box,
         const std::array<int, 3>& samples)
      : box_(box), samples_(samples), strides_{1, samples[0], samples[0] * samples[1]} {
    for (int node : upTo(strides_[2] * samples[2])) {
      values_.push_back(distance(pointOf(node)));
      if (!std::isfinite(values_.back())) fail("its distance is not finite everywhere");
    }
  }

  MeshData run() {
    for (int z : upTo(samples_[2] - 1)) {
      for (int y : upTo(samples_[1] - 1)) {
        for (int x : upTo(samples_[0] - 1)) meshCell(x + y * strides_[1] + z * strides_[2]);
      }
    }
    if (mesh_.faces.empty()) fail("its shape is empty, or too thin to mesh");
    return std::move(mesh_);
  }

 private:
  Vec3d pointOf(int node) const {
    Vec3d point;
    for (int i : upTo(3)) {
      const int step = node / strides_[i] % samples_[i];
      point[i] = box_.low[i] + (box_.high[i] - box_.low[i]) * step / (samples_[i] - 1);
    }
    return point;
  }

  bool inside(int node) const { return values_[node] < 0; }

  int vertexBetween(int a, int b) {
    const int64_t edge = int64_t{std::min(a, b)} * std::ssize(values_) + std::max(a, b);
    const auto [entry, added] = vertex_ids_.emplace(edge, static_cast<int>(mesh_.vertices.size()));
    if (added) {
      const double share = values_[a] / (values_[a] - values_[b]);
      mesh_.vertices.push_back(pointOf(a) + (pointOf(b) - pointOf(a)) * share);
    }
    return entry->second;
  }

  void meshCell(int origin) {
    int nodes[8], count = 0;
    for (int c : upTo(8)) {
      nodes[c] = origin + (c & 1) + (c >> 1 & 1) * strides_[1] + (c >> 2) * strides_[2];
      count += inside(nodes[c]);
    }
    if (count == 0 || count == 8) return;

    // Walking around a face, a segment leads from where the walk enters the shape to where it
    // leaves.
    std::vector<std::pair<int, int>> segments;
    for (const auto& face : kFaces) {
      const auto node = [&](int i) { return nodes[face[i % 4]]; };
      for (int i : upTo(4)) {
        if (inside(node(i)) || !inside(node(i + 1))) continue;
        int last = i + 1;
        while (inside(node(last + 1))) last++;
        const int from = vertexBetween(node(i), node(i + 1));
        segments.emplace_back(from, vertexBetween(node(last), node(last + 1)));
      }
    }
    while (!segments.empty()) fillLoop(segments);
  }

  // Takes one loop out of the segments, and fills it with a fan.
  void fillLoop(std::vector<std::pair<int, int>>& segments) {
    auto [hub, rim] = segments.back();
    segments.pop_back();
    while (rim != hub) {
      const auto next = std::ranges::find(segments, rim, &std::pair<int, int>::first);
      if (next->second != hub) mesh_.faces.push_back({hub, rim, next->second});
      rim = next->second;
      segments.erase(next);
    }
  }

  Bounds box_;
  std::array<int, 3> samples_, strides_;
  std::vector<double> values_;
  std::unordered_map<int64_t, int> vertex_ids_;  // by edge of the grid
  MeshData mesh_;
};

}  // namespace

MeshData meshIsosurface(const std::function<double(const Vec3d&)>& distance, const Bounds& box,
                        const std::array<int, 3>& samples) {
  return Mesher(distance, box, samples).run();
}

}  // namespace supple
