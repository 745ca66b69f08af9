#include "viewer/rays/ray_assets.h"

#include <algorithm>

#include "engine/base/error.h"
#include "viewer/rays/conversions.h"

namespace supple::viewer {
namespace {

// The stretches of a model's arrays that an asset is made from.
using Sources = std::array<std::string_view, 8>;

template <class T>
std::string_view rowsOf(const T* array, int64_t first, int64_t count, int width = 1) {
  if (first < 0) return {};
  return {reinterpret_cast<const char*>(array + first * width), count * width * sizeof(T)};
}

int64_t countOf(const mjModel& m, AssetKind kind) {
  switch (kind) {
    case AssetKind::kHeightField: return m.nhfield;
    case AssetKind::kTexture: return m.ntex;
    case AssetKind::kMeshImage: return m.nmeshimage;
    default: return m.nmesh;
  }
}

Sources sourcesOfMesh(const mjModel& m, int id) {
  const auto ofFaces = [&](const int* array) {
    return rowsOf(array, m.mesh_faceadr[id], m.mesh_facenum[id], 3);
  };
  return {rowsOf(m.mesh_vert, m.mesh_vertadr[id], m.mesh_vertnum[id], 3),
          rowsOf(m.mesh_normal, m.mesh_normaladr[id], m.mesh_normalnum[id], 3),
          rowsOf(m.mesh_texcoord, m.mesh_texcoordadr[id], m.mesh_texcoordnum[id], 2),
          ofFaces(m.mesh_face),
          ofFaces(m.mesh_facenormal),
          ofFaces(m.mesh_facetexcoord),
          rowsOf(m.mesh_paint, m.mesh_paintadr[id], m.mesh_facenum[id], 9),
          rowsOf(m.mesh_paintimage, m.mesh_paintadr[id], m.mesh_facenum[id])};
}

Sources sourcesOf(const mjModel& m, AssetKind kind, int id) {
  const auto own = [&](const auto* array, int width = 1) { return rowsOf(array, id, 1, width); };
  switch (kind) {
    case AssetKind::kHeightField:
      return {
          own(m.hfield_size, 4), own(m.hfield_ncol),
          rowsOf(m.hfield_data, m.hfield_adr[id], int64_t{m.hfield_nrow[id]} * m.hfield_ncol[id])};
    case AssetKind::kTexture: {
      const int64_t bytes = int64_t{m.tex_width[id]} * m.tex_height[id] * m.tex_nchannel[id];
      const int path = m.tex_pathadr[id];
      return {own(m.tex_type),
              own(m.tex_colorspace),
              own(m.tex_width),
              own(m.tex_nchannel),
              path < 0 ? std::string_view() : m.paths + path,
              rowsOf(m.tex_data, m.tex_adr[id], bytes)};
    }
    case AssetKind::kMeshImage: {
      const int* row = m.mesh_image + int64_t{3} * id;
      return {own(m.mesh_image, 3), rowsOf(m.mesh_pixel, row[2], int64_t{row[0]} * row[1], 3)};
    }
    default: return sourcesOfMesh(m, id);
  }
}

size_t hashOf(const Sources& sources) {
  constexpr size_t kOddFactor = 0x01000193;
  size_t hash = 0;
  for (const std::string_view bytes : sources)
    hash = hash * kOddFactor + std::hash<std::string_view>()(bytes);
  return hash;
}

void make(const mjModel& m, AssetKind kind, int id, RayAsset& asset) {
  switch (kind) {
    case AssetKind::kMesh: setMesh(meshShape(m, id), asset.mesh); break;
    case AssetKind::kHull: setMesh(hullShape(m, id), asset.mesh); break;
    case AssetKind::kHeightField: setMesh(heightFieldShape(m, id), asset.mesh); break;
    case AssetKind::kTexture: asset.texture = textureOf(m, id); break;
    case AssetKind::kMeshImage: asset.texture = meshImageOf(m, id); break;
    case AssetKind::kPaintedMesh:
      asset.parts.clear();
      for (const auto& [image, shape] : paintedShapes(m, id))
        setMesh(shape, asset.parts.emplace_back(PaintedPart{.image = image}).mesh);
  }
}

}  // namespace

const RayAsset& SharedAssets::get(AssetKind kind, int id) {
  const std::scoped_lock lock(mutex_);
  if (!made_.contains({kind, id})) {
    RayAsset asset;
    make(model_, kind, id, asset);
    made_[{kind, id}] = std::move(asset);
  }
  return made_[{kind, id}];
}

const RayAsset& RayAssets::get(const mjModel& m, AssetKind kind, int id) {
  checkId(id, countOf(m, kind), "asset");
  Slot& slot = slots_[{kind, id}];
  if (slot.page == page_) return *slot.current;
  const Sources sources = sourcesOf(m, kind, id);
  const auto isSamePlace = [](std::string_view a, std::string_view b) {
    return a.data() == b.data() && a.size() == b.size();
  };
  if (id < countOf(shared_.model(), kind) &&
      std::ranges::equal(sources, sourcesOf(shared_.model(), kind, id), isSamePlace)) {
    if (!slot.shared) slot.shared = &shared_.get(kind, id);
    slot.current = slot.shared;
  } else {
    if (const size_t hash = hashOf(sources); slot.hash != hash) {
      make(m, kind, id, slot.own);
      slot.hash = hash;
    }
    slot.current = &slot.own;
  }
  slot.page = page_;
  return *slot.current;
}

const camera::Mesh& RayAssets::primitive(Primitive kind) {
  constexpr Cuts kCuts{.slices = 28, .stacks = 16};
  camera::Mesh& mesh = primitives_[kind];
  if (mesh.triangles.empty()) setMesh(primitiveShape(kind, kCuts), mesh);
  return mesh;
}

}  // namespace supple::viewer
