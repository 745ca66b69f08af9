// The broad phase of a pack of worlds: the pairs of geoms whose bounds meet in any lane.
#pragma once

#include "engine/batch/lanes/pair_parameters.h"
#include "engine/batch/lanes/placed_geoms.h"

namespace supple::lanes {

template <class T>
class NearPairs {
 public:
  // What bounds a cluster best. Only one that does not move is bounded by its plane or its box.
  enum Bound { kPlane, kBox, kSphere };

  // The geoms of a moving body, or one geom that does not move.
  struct Cluster {
    Vec3<T> world_center;
    T radius;  // like every reach here, with slack and its share of any margin
    Vec3<T> center;
    int body, first_geom, geom_count;
    Bound bound;
  };
  // The pairs between two clusters. The second is bounded by its sphere.
  struct Group {
    int first, second, first_pair, pair_count;
  };

  NearPairs(const Model& m, const Data<T>& d, PlacedGeoms<T>& geoms);

  // Once the data has the worlds' parameters.
  void takeModels();

  // Every pair that may ever touch.
  std::span<const ContactPair> all() const { return pairs_; }
  // Indices of those, in ascending order.
  std::span<const int> find();

  // Each is where `find` last placed it.
  std::span<const Cluster> clusters() const { return clusters_; }
  std::span<const int> geomsIn(const Cluster& cluster) const;
  std::span<const Group> groups() const { return groups_; }
  std::span<const Group> groupsFrom(int first) const {
    return groups().subspan(first_groups_[first], first_groups_[first + 1] - first_groups_[first]);
  }
  const T& reachOfGeom(int geom) const { return reaches_[geom]; }
  std::span<const ContactPair> explicitPairs() const { return all().subspan(first_explicit_pair_); }

 private:
  void listPairs();
  template <class Visit>
  void withBound(Bound bound, int geom, const Vec3<T>& center, const T& radius, Visit visit);
  int* addNearPairs(const Group& group, int* found);

  const Model& m_;
  const Data<T>& d_;
  PlacedGeoms<T>& geoms_;
  std::vector<int> clustered_geoms_;
  std::vector<Cluster> clusters_;
  std::vector<Group> groups_;      // in the order of their first clusters
  std::vector<int> first_groups_;  // of each cluster, and their end
  std::vector<ContactPair> pairs_;
  int first_explicit_pair_ = 0;
  std::vector<T> reaches_;  // of each geom, from its origin
  std::vector<int> near_groups_, near_pairs_;
};

}  // namespace supple::lanes
