#include "engine/flex/ipc/skin.h"

#include <map>
#include <numeric>
#include <optional>

#include "engine/collision/flex/element_tree.h"
#include "engine/data/ipc.h"

namespace supple::ipc {
namespace {

struct Skins : Cache {
  const void* model = nullptr;
  std::vector<std::optional<Skin>> by_flex;
};

// The element of each simplex.
using Owners = std::map<std::vector<int>, int>;

// A side that two tetrahedra share is inside.
Owners outerSimplices(const FlexMesh& mesh, int first_vertex) {
  Owners owners;
  for (int e : mesh.elements()) {
    std::vector<int> corners(mesh.cornersOf(e), mesh.cornersOf(e + 1));
    for (int& corner : corners) corner += first_vertex;
    std::ranges::sort(corners);
    if (mesh.dim < 3) {
      owners.emplace(corners, e);
      continue;
    }
    for (int left_out : upTo(4)) {
      std::vector<int> side = corners;
      side.erase(side.begin() + left_out);
      if (!owners.emplace(side, e).second) owners.erase(side);
    }
  }
  return owners;
}

Owners sidesOf(const Owners& simplices) {
  Owners sides;
  for (const auto& [corners, element] : simplices) {
    for (int left_out : upTo(std::ssize(corners))) {
      std::vector<int> side = corners;
      side.erase(side.begin() + left_out);
      sides.emplace(side, element);
    }
  }
  return sides;
}

Features listFeatures(const Skin& skin, const Owners& owners, int size) {
  Features features;
  features.size = size;
  std::vector<Vec3d> centers;
  for (const auto& [corners, element] : owners) {
    features.corners.insert(features.corners.end(), corners.begin(), corners.end());
    features.elements.push_back(element);
    Vec3d& center = centers.emplace_back();
    for (int corner : corners) center += skin.restOf(corner);
  }
  features.order.resize(owners.size());
  std::iota(features.order.begin(), features.order.end(), 0);
  sortSpatially(features.order, centers);
  return features;
}

}  // namespace

const Skin& Skin::of(const Model& m, const WorldData& d, int flex) {
  std::unique_ptr<Cache>& slot = workspace(d).ipc_skins;
  if (!slot) slot = std::make_unique<Skins>();
  auto& skins = static_cast<Skins&>(*slot);
  if (std::exchange(skins.model, m.buffer) != m.buffer) skins.by_flex.assign(m.nflex, {});
  std::optional<Skin>& skin = skins.by_flex[flex];
  return skin ? *skin : skin.emplace(m, FlexMesh(m, flex));
}

Skin::Skin(const Model& m, const FlexMesh& mesh)
    : flex(mesh.id), first_vertex(m.flex_vertadr[mesh.id]), areas(m.flex_vertnum[mesh.id]) {
  for (int v : run(first_vertex, m.flex_vertnum[flex]))
    rest.push_back(scale(m.flex_vert0[v], m.flex_size[flex] * 2.0));

  Owners owners = outerSimplices(mesh, first_vertex);
  if (mesh.dim > 1) {
    triangles = listFeatures(*this, owners, 3);
    owners = sidesOf(owners);
  }
  edges = listFeatures(*this, owners, 2);
  vertices = listFeatures(*this, sidesOf(owners), 1);

  for (int t : upTo(triangles.count())) {
    const std::span<const int> corners = triangles.cornersOf(t);
    const Vec3d& base = restOf(corners[0]);
    const double area = 0.5 * norm(cross(restOf(corners[1]) - base, restOf(corners[2]) - base));
    for (int corner : corners) areas[corner - first_vertex] += area / 3;
    mean_area += area / vertices.count();
  }
}

void prepareSkins(const Model& m, const WorldData& d) {
  for (int f : upTo(m.nflex)) {
    if (usesIpc(m, f)) Skin::of(m, d, f);
  }
}

}  // namespace supple::ipc
