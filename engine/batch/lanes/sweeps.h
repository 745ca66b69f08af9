// Finds the lanes whose step has an impact, as collision/sweep/crossing.h defines them. Few steps
// do, so such a lane takes that step alone. Tests in lanes leave few pairs to be swept.
#pragma once

#include "engine/batch/lanes/lone_world.h"
#include "engine/batch/lanes/near_pairs.h"
#include "engine/collision/sweep/crossing.h"
#include "engine/collision/sweep/swept_pair.h"
#include "engine/constraint/sinks/packed_rows.h"

namespace supple::lanes {

template <class T>
class Sweeps {
 public:
  using Mask = MaskOf<T>;

  Sweeps(const Model& m, const Data<T>& d, PlacedGeoms<T>& geoms, const NearPairs<T>& pairs,
         LoneWorld& lone);

  // Once `pairs` has.
  void takeModels();

  // The contacts of this step. `pair` is an index of NearPairs.
  void forgetContacts() { points_.clear(); }
  void noteContacts(int pair, const ManifoldOf<T>& manifold) {
    if (!rule_.guards && !rule_.bounces) return;
    for (const ContactPointOf<T>& point : manifold)
      points_.add() = {point.distance, point.pos, point.normal, pair};
  }

  // Of some lanes, in a step that moves by these joint velocities. The bodies must still be where
  // it starts.
  Mask findImpacts(Mask lanes, const T* velocity);

 private:
  using Group = typename NearPairs<T>::Group;

  struct Point {
    T distance;
    Vec3<T> pos, normal;
    int pair;
  };
  // Of a geom, or of a cluster of NearPairs.
  struct Extent {
    T lever;
    T crossing_depth;  // the least
    T depth_of_hull;   // where a mesh's walls do not count
    T unswept;         // its share of the travel below which a pair is not swept
  };

  T crossingDepth(GeomPair pair) const;
  Overlap<T> overlapOf(const ContactPair& pair) const;
  Mask impactsAtContacts(const BodyTwists<T>& twists, Arena& arena) const;
  Mask sweepGroups(Mask lanes, const BodyTwists<T>& twists);
  Mask sweepGroup(Mask lanes, const Group& group, const BodyTwists<T>& twists);
  Mask sweepPair(Mask lanes, const ContactPair& pair, const BodyTwists<T>& twists);

  const Model& m_;
  const Data<T>& d_;
  PlacedGeoms<T>& geoms_;
  const NearPairs<T>& pairs_;
  LoneWorld& lone_;
  SweepRule rule_{};
  std::vector<Extent> of_geoms_, of_clusters_;
  std::vector<T> travel_, excess_;  // by cluster; the second is beyond `unswept`
  std::vector<const Group*> near_groups_;
  ReusedList<Point> points_;
};

}  // namespace supple::lanes
