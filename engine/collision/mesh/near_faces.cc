#include "engine/collision/mesh/near_faces.h"

#include <vector>

namespace supple {
namespace {

// Sums over the faces under a node, whose corners are a run of a list.
struct Patch {
  Vec3d area{};  // with each part turned to agree, so that the two sides of a wall add up
  Vec3d sum{};   // of the corners
  Mat3d squares{};
  size_t first = 0, count = 0;

  void include(const Patch& other) {
    area += dot(area, other.area) < 0 ? -other.area : other.area;
    sum += other.sum;
    for (int i : upTo(3)) squares[i] += other.squares[i];
    count += other.count;
  }

  // The normal, and across it the directions in which the corners spread most and least.
  Mat3d axes() const {
    const Vec3d normal = isZero(area) ? Vec3d::axis(2) : area / norm(area);
    const Vec3d u = tangentTo(normal);
    const Vec3d v = cross(normal, u);
    const auto spread = [&](const Vec3d& a, const Vec3d& b) {
      return dot(a, squares * b) - dot(a, sum) * dot(b, sum) / static_cast<double>(count);
    };
    // The greatest is at the angle t from u, with  tan(2 t) = 2 s_uv / (s_uu - s_vv).
    const double cosine = spread(u, u) - spread(v, v);
    const double sine = 2 * spread(u, v);
    const double length = sqrt(square(cosine) + square(sine));
    const Vec3d most =
        cosine > 0 ? u * (length + cosine) + v * sine : u * sine + v * (length - cosine);
    const Vec3d along = isZero(most) ? u : most / norm(most);
    return {along, cross(normal, along), normal};
  }
};

class BoxFitter {
 public:
  BoxFitter(Model& m, int mesh)
      : surface_(m, mesh), boxes_(m.mesh_obb + m.mesh_obbadr[mesh]), padding_(surface_.rounding()) {
    corners_.reserve(size_t{3} * m.mesh_facenum[mesh]);
  }

  Patch fit(int node) {
    Patch patch{.first = corners_.size()};
    if (const int face = surface_.faceAt(node); face >= 0) {
      const auto [a, b, c] = surface_.cornersOf(face);
      patch.area = cross(b - a, c - a);
      for (const Vec3d& corner : {a, b, c}) {
        corners_.push_back(corner);
        patch.sum += corner;
        for (int i : upTo(3)) patch.squares[i] += corner * corner[i];
      }
      patch.count = 3;
    } else {
      for (int child : surface_.childrenOf(node)) patch.include(fit(child));
    }
    store(patch, boxes_[node]);
    return patch;
  }

 private:
  void store(const Patch& patch, std::array<float, 16>& numbers) const {
    const Mat3d axes = patch.axes();
    const Block3 to_box = toBlock(axes);
    Quad low = Quad{} + INFINITY;
    Quad high = -low;
    for (const Vec3d& p : std::span(corners_).subspan(patch.first, patch.count)) {
      const Quad local =
          to_box.columns[0] * p.x + to_box.columns[1] * p.y + to_box.columns[2] * p.z;
      low = lesser(low, local);
      high = greater(high, local);
    }
    for (int i : upTo(3)) {
      axes[i].store(&numbers[size_t{kQuad} * i]);
      numbers[kQuad * i + 3] = static_cast<float>(0.5 * (high[i] - low[i]) + padding_);
    }
    axes.toLocal(toVec3(low + high) * 0.5).store(&numbers[size_t{kQuad} * 3]);
  }

  const Surface surface_;
  std::array<float, 16>* const boxes_;
  const double padding_;
  std::vector<Vec3d> corners_;
};

}  // namespace

void fitOrientedBoxes(Model& m, int mesh) { BoxFitter(m, mesh).fit(0); }

// The search is breadth first and has no branch, so that one pair's tests need not wait for the
// last.
std::span<const std::array<int, 2>> facePairsNear(const Surface& first, const Surface& second,
                                                  const Shape& second_shape, double reach,
                                                  Arena& arena) {
  using Pair = std::array<int, 2>;
  const TwinBoxes pose = TwinBoxes::around(second_shape.axes, second_shape.pos, {});
  const auto limit = static_cast<float>(square(max(reach, 0)));
  ArenaList<Pair> leaves(arena, 256);
  ArenaList<Pair> one(arena, 256);
  ArenaList<Pair> other(arena, 256);
  one.push({0, 0});
  for (auto *level = &one, *next = &other; level->size() > 0; std::swap(level, next)) {
    const size_t known = leaves.size();
    next->resize(4 * level->size());
    leaves.resize(known + 4 * level->size());
    Pair* inner_end = next->begin();
    Pair* leaves_end = leaves.begin() + known;
    for (const auto [a, b] : *level) {
      // A node that is much the smaller waits.
      const bool is_inner[2] = {first.faceAt(a) < 0, second.faceAt(b) < 0};
      const bool splits_a =
          is_inner[0] & (!is_inner[1] | (2 * first.widthOf(a) >= second.widthOf(b)));
      const bool splits_b = is_inner[1] & (!splits_a | (2 * second.widthOf(b) >= first.widthOf(a)));
      const auto partsOf = [](const Surface& surface, int node, bool splits) {
        const auto [left, right] = surface.childrenOf(node);
        return Pair{node + (left - node) * splits, node + (right - node) * splits};
      };
      const Pair of_a = partsOf(first, a, splits_a);
      const Pair of_b = partsOf(second, b, splits_b);
      const TwinBoxes boxes_b = TwinBoxes(second, of_b).movedBy(pose);
      unrolled<2>([&](int i) {
        const std::array<float, 2> gaps = squaredGaps({first, {of_a[i], of_a[i]}}, boxes_b);
        unrolled<2>([&](int j) {
          const bool is_near = (gaps[j] <= limit) & (splits_a | (i == 0)) & (splits_b | (j == 0));
          const Pair faces{first.faceAt(of_a[i]), second.faceAt(of_b[j])};
          const bool are_leaves = (faces[0] | faces[1]) >= 0;
          *leaves_end = faces;
          *inner_end = {of_a[i], of_b[j]};
          leaves_end += is_near & are_leaves;
          inner_end += is_near & !are_leaves;
        });
      });
    }
    next->resize(inner_end - next->begin());
    leaves.resize(leaves_end - leaves.begin());
  }
  return {leaves.begin(), leaves.end()};
}

}  // namespace supple
