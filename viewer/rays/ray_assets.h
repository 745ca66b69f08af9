// The meshes and textures of models, each made ready for rays when it is first drawn.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string_view>

#include "engine/camera/scenery.h"
#include "viewer/render/shapes.h"

namespace supple::viewer {

// The faces of a mesh that have the colors of its file, and that tint the same image, or none.
struct PaintedPart {
  camera::Mesh mesh;
  int image;
};

enum class AssetKind { kMesh, kHull, kPaintedMesh, kHeightField, kTexture, kMeshImage };

// Of its members, an asset has the one that its kind calls for.
struct RayAsset {
  camera::Mesh mesh;
  std::vector<PaintedPart> parts;
  std::optional<camera::Texture> texture;
};

// Those of one model, which must not change. Any thread may ask.
class SharedAssets {
 public:
  explicit SharedAssets(const mjModel& m) : model_(m) {}

  const mjModel& model() const { return model_; }
  const RayAsset& get(AssetKind kind, int id);

 private:
  const mjModel& model_;
  std::mutex mutex_;
  std::map<std::pair<AssetKind, int>, RayAsset> made_;
};

// One thread's. Where a model has arrays of its own, it keeps only the asset that it last made from
// such arrays, and makes that again when their contents differ.
class RayAssets {
 public:
  explicit RayAssets(SharedAssets& shared) : shared_(shared) {}

  // The result lasts until the same asset is asked of another model.
  const RayAsset& get(const mjModel& m, AssetKind kind, int id);
  // Between pictures, since the model may be another.
  void turnPage() { page_++; }

  const camera::Mesh& primitive(Primitive kind);

 private:
  struct Slot {
    int64_t page = -1;  // on which `current` was found
    const RayAsset* current = nullptr;
    const RayAsset* shared = nullptr;
    RayAsset own;
    std::optional<size_t> hash;  // of what `own` was made from
  };

  SharedAssets& shared_;
  int64_t page_ = 0;
  std::map<std::pair<AssetKind, int>, Slot> slots_;
  std::map<Primitive, camera::Mesh> primitives_;
};

}  // namespace supple::viewer
