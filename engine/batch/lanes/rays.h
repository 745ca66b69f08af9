// A ray in each lane, against all the geoms that are not fully transparent. The hits are those of
// collision/ray/ray_caster.h.
#pragma once

#include "engine/batch/job.h"
#include "engine/batch/lanes/lone_world.h"
#include "engine/batch/lanes/placed_geoms.h"
#include "engine/collision/ray/ray_caster.h"

namespace supple::lanes {

template <class T>
class Rays {
 public:
  Rays(const Model& m, const Data<T>& d, PlacedGeoms<T>& geoms, LoneWorld& lone)
      : m_(m), d_(d), geoms_(geoms), lone_(lone) {
    targets_.reserve(m.ngeom);
    clusters_.reserve(m.ngeom);
  }

  void forgetModels() { clusters_.clear(); }

  // Once for each pose, before its rays. It heeds all of the filter but its body and its cutoff.
  void prepare(const RayFilter& filter);
  HitOf<T> cast(const RayOf<T>& ray, T excluded_body) const;

  // Does both for so many positions of a job. Gives the lanes with a ray that is no ray.
  MaskOf<T> castAll(const RayJob& job, int first, int count);

 private:
  struct Target {
    MaskOf<T> lanes;  // in which it can be hit
    int geom;
  };
  // A sphere around a few geoms of one body.
  struct Cluster {
    Vec3<T> world_center;
    T radius;
    Vec3<T> center;
    int body, first, count;
  };

  void listTargets(const RayFilter& filter);
  HitOf<T> hitGeomInLanes(int geom, const RayOf<T>& ray, MaskOf<T> lanes) const;

  const Model& m_;
  const Data<T>& d_;
  PlacedGeoms<T>& geoms_;
  LoneWorld& lone_;
  std::vector<Target> targets_;
  std::vector<Cluster> clusters_;
  bool is_filtered_ = false;  // the list is that of some filter other than the default
};

}  // namespace supple::lanes
