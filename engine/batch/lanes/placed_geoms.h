// The geoms of a pack of worlds, each placed when it is first needed.
#pragma once

#include <vector>

#include "engine/collision/shape/bounds.h"
#include "engine/collision/terrain/terrain_grid.h"
#include "engine/data/parameters.h"
#include "engine/dynamics/tree/same_frame.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple::lanes {

// Added to bounds, in m and as a share, so that even the rounding of floats never culls a contact.
constexpr double kBoundSlack = 1e-5;
constexpr double kRelativeBoundSlack = 1e-3;

// A geom in every lane, as primitives.h takes it.
template <class T>
struct PackedShape {
  Vec3<T> pos;
  T radius;
  Mat3<T> axes;
  Vec3<T> size;
  Vec3<T> box_center, box_half;  // in its own frame
};

template <class T>
class PlacedGeoms {
 public:
  PlacedGeoms(const Model& m, const Data<T>& d)
      : m_(m), d_(d), shapes_(m.ngeom), known_(m.ngeom), terrain_ids_(m.ngeom, -1) {
    for (int g : upTo(m.ngeom)) {
      if (m.geom_type[g] != mjGEOM_HFIELD) continue;
      terrain_ids_[g] = static_cast<int>(terrains_.size());
      terrains_.emplace_back();
    }
  }

  void forgetModels() { std::ranges::fill(known_, kNothing); }
  void forgetPoses() {
    for (Known& known : known_) known = std::min(known, kBounds);
  }

  // Each of these knows more than the one before: all but the pose, its `pos`, and its `axes`.
  const PackedShape<T>& bounded(int geom) { return knowing(geom, kBounds); }
  const PackedShape<T>& centered(int geom) { return knowing(geom, kCenter); }
  const PackedShape<T>& placed(int geom) { return knowing(geom, kPose); }
  // As much as has been asked for.
  const PackedShape<T>& operator[](int geom) const { return shapes_[geom]; }

  // These need its bounds. A world's height field may have been taken away.
  const TerrainGrid<T>& terrainOf(int geom) const { return terrains_[terrain_ids_[geom]].grid; }
  MaskOf<T> hasTerrain(int geom) const { return terrains_[terrain_ids_[geom]].lanes; }

  // Of a geom that is placed.
  Shape inLane(int geom, int i) const {
    return {modelOfLane(d_, i), geom, lane(shapes_[geom].pos, i), lane(shapes_[geom].axes, i)};
  }
  void show(int geom, int i, WorldData& world) const {
    world.geom_xpos[geom] = lane(valueOf(shapes_[geom].pos), i);
    world.geom_xmat[geom] = lane(valueOf(shapes_[geom].axes), i);
  }

 private:
  enum Known : char { kNothing, kBounds, kCenter, kPose };

  struct Terrains {
    TerrainGrid<T> grid;
    MaskOf<T> lanes;
  };

  const PackedShape<T>& knowing(int geom, Known wanted) {
    if (known_[geom] < wanted) learn(geom, wanted);
    return shapes_[geom];
  }

  // Not inlined, so that a geom is at the same place whoever asks first.
  [[gnu::noinline]] void learn(int geom, Known wanted) {
    const Known known = std::exchange(known_[geom], wanted);
    const int body = m_.geom_bodyid[geom];
    PackedShape<T>& shape = shapes_[geom];
    if (known < kBounds) bound(geom);
    if (known < kCenter && wanted >= kCenter)
      shape.pos = d_.xpos[body] + d_.xmat[body] * mounts(m_, d_).geom_pos[geom];
    if (wanted == kPose)
      orientOnBody(d_, body, m_.geom_sameframe[geom], mounts(m_, d_).geom_quat[geom], shape.axes);
  }

  [[gnu::noinline]] void bound(int geom) {
    const Model& first = modelOfLane(d_, 0);
    const int type = m_.geom_type[geom];
    PackedShape<T>& shape = shapes_[geom];
    const CoreBox shared = currentCoreBox(first, geom);
    shape.size = parameters(m_, d_).geom_size[geom];
    shape.box_center = shared.center;
    shape.box_half = shared.fullHalf();
    shape.radius = boundingRadius(type, shared);
    for (int i : run(1, T::kLanes - 1)) {
      if (haveSameBounds(first, modelOfLane(d_, i), geom)) continue;
      const CoreBox box = currentCoreBox(modelOfLane(d_, i), geom);
      setLane(shape.box_center, i, box.center);
      setLane(shape.box_half, i, box.fullHalf());
      setLane(shape.radius, i, boundingRadius(type, box));
    }
    if (type != mjGEOM_HFIELD) return;
    unsigned present = 0;
    terrains_[terrain_ids_[geom]].grid = {};
    for (int i : upTo(T::kLanes)) {
      const Model& own = modelOfLane(d_, i);
      if (own.geom_dataid[geom] < 0) continue;
      terrains_[terrain_ids_[geom]].grid.set(i, {own, own.geom_dataid[geom]});
      present |= 1U << i;
    }
    terrains_[terrain_ids_[geom]].lanes = MaskOf<T>::fromBits(present);
  }

  const Model& m_;
  const Data<T>& d_;
  std::vector<PackedShape<T>> shapes_;
  std::vector<Known> known_;
  std::vector<int> terrain_ids_;
  std::vector<Terrains> terrains_;
};

}  // namespace supple::lanes
