#include "compiler/assets/face_tree.h"

namespace supple {
namespace {

// If the faces lie along one plane and face both ways, moves those of one side to the front. Gives
// their number, or 0.
size_t splitSkins(std::span<int> faces, std::span<const Vec3d> normals) {
  constexpr double kFlatCosine = 0.8;  // the mean, of the faces with their plane
  constexpr size_t kLeastShare = 8;    // one over this, so that the tree stays shallow
  Vec3d sum{};
  for (int face : faces) sum += dot(sum, normals[face]) < 0 ? -normals[face] : normals[face];
  if (norm(sum) < kFlatCosine * static_cast<double>(faces.size())) return 0;
  const auto isFront = [&](int face) { return dot(normals[face], sum) > 0; };
  const size_t front = std::ranges::count_if(faces, isFront);
  if (std::min(front, faces.size() - front) * kLeastShare < faces.size()) return 0;
  std::ranges::partition(faces, isFront);
  return front;
}

}  // namespace

std::vector<TreeNode> treeOfFaces(std::span<const Vec3d> vertices, std::span<const Triangle> faces,
                                  bool by_skins) {
  std::vector<Vec3d> centers;
  std::vector<Vec3d> normals;
  centers.reserve(faces.size());
  for (const auto& [a, b, c] : faces) {
    centers.push_back(vertices[a] + vertices[b] + vertices[c]);
    if (!by_skins) continue;
    const Vec3d area = cross(vertices[b] - vertices[a], vertices[c] - vertices[a]);
    normals.push_back(isZero(area) ? area : area / norm(area));
  }
  const auto split = [&](std::span<int> some) {
    const size_t front = by_skins ? splitSkins(some, normals) : 0;
    return front > 0 ? front
                     : splitAtMedian(some, [&](int f) -> const Vec3d& { return centers[f]; });
  };
  std::vector<int> ids(faces.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<TreeNode> tree(nodesFor(faces.size()));
  buildTreeBy(ids, split, tree.data());
  return tree;
}

}  // namespace supple
