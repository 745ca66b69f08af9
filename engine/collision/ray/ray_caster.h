// Rays against all the geoms that are not fully transparent.
#pragma once

#include "engine/base/arena.h"
#include "engine/collision/ray/ray.h"

namespace supple {

struct RayFilter {
  bool ignores(const Model& m, int geom) const {
    const int body = m.geom_bodyid[geom], material = m.geom_matid[geom];
    return body == excluded_body ||
           (material < 0 ? m.geom_rgba[geom] : m.mat_rgba[material])[3] == 0 ||
           (!include_static && m.body_weldid[body] == kWorld) ||
           (groups && !groups[std::clamp(m.geom_group[geom], 0, 5)]);
  }

  const mjtByte* groups = nullptr;  // which geom groups count; null for all
  bool include_static = true;
  int excluded_body = -1;
  double cutoff = INFINITY;  // on the distance to a geom's bounding sphere
};

class RayCaster {
 public:
  // Tries every geom for each ray.
  RayCaster(const Model& m, const WorldData& d) : m_(m), d_(d) {}
  // Bounds the geoms once, and puts them in a tree if the rays are many. The hits are the same.
  RayCaster(const Model& m, const WorldData& d, int64_t rays, Arena& arena);

  Hit cast(const Ray& ray, const RayFilter& filter) const;

 private:
  struct Search;
  struct Spheres;

  void offer(int geom, double radius, Search& search) const;
  void packSpheres(Arena& arena);
  bool plantTree(Arena& arena);
  void offerEach(Search& search) const;
  void descend(int node, Search& search) const;

  const Model& m_;
  const WorldData& d_;
  const double* radii_ = nullptr;
  const Spheres* spheres_ = nullptr;
  std::span<const int> unbounded_;  // the geoms that the tree lacks
  const TreeNode* nodes_ = nullptr;
  const Bounds* bounds_ = nullptr;
};

}  // namespace supple
