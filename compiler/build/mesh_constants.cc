// What mj_setConst derives from the vertices of a mesh that collides, kept in the cache of assets.
// A model that starts with these tables is found to be current, and they are not derived again.
#include <cstring>

#include "compiler/assets/cache.h"
#include "compiler/build/build.h"
#include "engine/collision/shape/hull.h"

namespace supple {
namespace {

using Bytes = std::vector<std::byte>;

// All that refitMesh writes, in engine/constants/meshes.cc. None of it holds an address.
std::vector<std::span<std::byte>> tablesOf(Model& m, int mesh) {
  std::vector<std::span<std::byte>> tables;
  const auto add = [&](auto* array, ptrdiff_t first, size_t count) {
    if (first >= 0) tables.push_back(std::as_writable_bytes(std::span(array + first, count)));
  };
  add(m.bvh_aabb, m.mesh_bvhadr[mesh], m.mesh_bvhnum[mesh]);
  add(m.mesh_obb, m.mesh_obbadr[mesh], m.mesh_bvhnum[mesh]);
  add(m.mesh_thickness, mesh, 1);
  add(m.mesh_extrema, mesh, 1);
  add(m.mesh_polynormal, m.mesh_polyadr[mesh], m.mesh_polynum[mesh]);
  const Hull hull(m, mesh);
  if (hull.grid.cellCount() > 0)
    add(m.mesh_graph, hull.starts - m.mesh_graph, hull.grid.cellCount());
  if (const int row = m.mesh_hullvertadr[mesh]; row >= 0) {
    const int first = m.mesh_hullblk[row][0], end = m.mesh_hullblk[row + hull.size - 1][1];
    add(m.mesh_hulledge_vert, first, end - first);
  }
  return tables;
}

// Calls visit(id, key) for each mesh that has a hull, and whose plan is in the cache.
template <class Visit>
void forKeptMeshes(Build& build, Visit visit) {
  for (const Mesh* mesh : build.all<Mesh>()) {
    const MeshPlan& plan = *build.meshes.at(mesh);
    if (plan.serial == 0 || plan.hull.empty()) continue;
    visit(mesh->id, AssetCache::Key{fmt::format("constants {}", plan.serial), {}});
  }
}

}  // namespace

void recallMeshConstants(Build& build, Model& m) {
  forKeptMeshes(build, [&](int mesh, const AssetCache::Key& key) {
    const auto kept = std::static_pointer_cast<const Bytes>(AssetCache::shared().find(key));
    if (!kept) return;
    const std::byte* next = kept->data();
    for (const std::span<std::byte> table : tablesOf(m, mesh)) {
      std::memcpy(table.data(), next, table.size());
      next += table.size();
    }
  });
}

void keepMeshConstants(Build& build, Model& m) {
  forKeptMeshes(build, [&](int mesh, const AssetCache::Key& key) {
    const auto gather = [&] {
      Bytes bytes;
      for (const std::span<std::byte> table : tablesOf(m, mesh))
        bytes.insert(bytes.end(), table.begin(), table.end());
      bytes.shrink_to_fit();
      return bytes;
    };
    cached(key, gather, [](const Bytes& bytes) { return bytes.capacity(); });
  });
}

}  // namespace supple
