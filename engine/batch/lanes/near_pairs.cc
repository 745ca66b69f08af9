// Most tests here fail, and which do changes from pack to pack. So their loops have no branch: each
// writes its index to a list, whose end moves on only if the test holds.
#include "engine/batch/lanes/near_pairs.h"

#include "engine/collision/broad/pair_filter.h"

namespace supple::lanes {

template <class T>
NearPairs<T>::NearPairs(const Model& m, const Data<T>& d, PlacedGeoms<T>& geoms)
    : m_(m), d_(d), geoms_(geoms), reaches_(m.ngeom) {
  if (!disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) listPairs();
  near_groups_.resize(groups_.size());
  near_pairs_.resize(pairs_.size());
}

template <class T>
std::span<const int> NearPairs<T>::geomsIn(const Cluster& cluster) const {
  return std::span(clustered_geoms_).subspan(cluster.first_geom, cluster.geom_count);
}

template <class T>
void NearPairs<T>::listPairs() {
  const PairFilter filter(m_);
  for (int g : upTo(m_.ngeom)) {
    if (!filter.collides(m_, g)) continue;
    const int body = m_.geom_bodyid[g];
    const int type = m_.geom_type[g];
    const bool is_fixed = lastDof(m_, body) < 0;
    if (is_fixed || clusters_.empty() || clusters_.back().body != body) {
      const Bound of_fixed = type == mjGEOM_PLANE ? kPlane : kBox;
      clusters_.push_back({.body = body,
                           .first_geom = static_cast<int>(clustered_geoms_.size()),
                           .bound = is_fixed ? of_fixed : kSphere});
    }
    clusters_.back().geom_count++;
    clustered_geoms_.push_back(g);
  }
  std::ranges::stable_sort(clusters_, {}, &Cluster::bound);

  const auto add = [&](const ContactPair& pair) {
    if (m_.geom_type[pair.pair.second] >= mjGEOM_SPHERE) pairs_.push_back(pair);
  };
  first_groups_.push_back(0);
  for (int first : upTo(std::ssize(clusters_))) {
    for (int second : run(first + 1, std::ssize(clusters_) - first - 1)) {
      if (clusters_[second].bound != kSphere) continue;
      const int first_pair = static_cast<int>(pairs_.size());
      for (int a : geomsIn(clusters_[first])) {
        for (int b : geomsIn(clusters_[second])) {
          if (filter.allows(a, b)) add(dynamicPair(m_, inTypeOrder(m_, a, b)));
        }
      }
      if (const int count = static_cast<int>(pairs_.size()) - first_pair; count > 0)
        groups_.push_back({first, second, first_pair, count});
    }
    first_groups_.push_back(static_cast<int>(groups_.size()));
  }
  first_explicit_pair_ = static_cast<int>(pairs_.size());
  for (int p : upTo(m_.npair)) add(explicitPair(m_, p));
}

template <class T>
void NearPairs<T>::takeModels() {
  const Vec3<T>* offsets = mounts(m_, d_).geom_pos;
  for (Cluster& cluster : clusters_) {
    cluster.center = {};
    cluster.radius = 0.0;
    for (int g : geomsIn(cluster)) cluster.center += offsets[g] * (1.0 / cluster.geom_count);
    for (int g : geomsIn(cluster)) {
      reaches_[g] = geoms_.bounded(g).radius * (1 + kRelativeBoundSlack) + kBoundSlack +
                    max(0.5 * reachOf(m_, d_, {g, g}, -1), 0.0);
      cluster.radius = max(cluster.radius, norm(offsets[g] - cluster.center) + reaches_[g]);
    }
  }
}

// Calls visit(meets), where meets(center, radius) tells whether a sphere meets a bound in any lane.
// That is the plane or the box of `geom`, or the given sphere. The reach of `geom` is `radius`.
template <class T>
template <class Visit>
[[gnu::always_inline]] inline void NearPairs<T>::withBound(Bound bound, int geom,
                                                           const Vec3<T>& center, const T& radius,
                                                           Visit visit) {
  if (bound == kSphere) {
    return visit([center, radius](const Vec3<T>& other, T reach) {
      return any(squaredNorm(other - center) <= square(radius + reach));
    });
  }
  const PackedShape<T>& shape = geoms_.placed(geom);
  if (bound == kPlane) {
    return visit([center, radius, up = shape.axes.column(2)](const Vec3<T>& other, T reach) {
      return any(dot(other - center, up) <= radius + reach);
    });
  }
  visit([middle = shape.pos + shape.axes * shape.box_center, axes = shape.axes,
         half = shape.box_half, skin = radius - shape.radius](const Vec3<T>& other, T reach) {
    const Vec3<T> outside = abs(axes.toLocal(other - middle)) - half;
    return any(squaredNorm(max(outside, Vec3<T>{})) <= square(skin + reach));
  });
}

template <class T>
int* NearPairs<T>::addNearPairs(const Group& group, int* found) {
  const Cluster &first = clusters_[group.first], &second = clusters_[group.second];
  if (first.geom_count + second.geom_count == 2) {
    *found = group.first_pair;
    return found + 1;
  }
  for (int g : geomsIn(second)) geoms_.centered(g);
  const auto addIf = [&](auto test) {
    for (int p : run(group.first_pair, group.pair_count)) {
      *found = p;
      found += test(pairs_[p].pair);
    }
  };
  if (first.bound == kSphere) {
    for (int g : geomsIn(first)) geoms_.centered(g);
    addIf([&](GeomPair pair) {
      return any(squaredNorm(geoms_[pair.first].pos - geoms_[pair.second].pos) <=
                 square(reaches_[pair.first] + reaches_[pair.second]));
    });
    return found;
  }
  const int fixed = geomsIn(first)[0];
  withBound(first.bound, fixed, first.world_center, first.radius, [&](auto meets) {
    addIf([&](GeomPair pair) {
      const int other = pair.first + pair.second - fixed;
      return meets(geoms_[other].pos, reaches_[other]);
    });
  });
  return found;
}

template <class T>
std::span<const int> NearPairs<T>::find() {
  for (Cluster& cluster : clusters_)
    cluster.world_center = d_.xpos[cluster.body] + d_.xmat[cluster.body] * cluster.center;

  int* near = near_groups_.data();
  for (int c : upTo(std::ssize(clusters_))) {
    const Cluster& first = clusters_[c];
    if (first_groups_[c] == first_groups_[c + 1]) continue;
    withBound(first.bound, geomsIn(first)[0], first.world_center, first.radius, [&](auto meets) {
      for (int g : Counter<1>(first_groups_[c], first_groups_[c + 1])) {
        const Cluster& second = clusters_[groups_[g].second];
        *near = g;
        near += meets(second.world_center, second.radius);
      }
    });
  }

  int* found = near_pairs_.data();
  for (int g : std::span(near_groups_.data(), near)) found = addNearPairs(groups_[g], found);
  for (int p : Counter<1>(first_explicit_pair_, std::ssize(pairs_))) {
    const auto [a, b] = pairs_[p].pair;
    const PackedShape<T>&first = geoms_.centered(a), &second = geoms_.centered(b);
    const T margin = max(reachOf(m_, d_, {a, b}, pairs_[p].explicit_pair), 0.0);
    const T reach = (first.radius + second.radius) * kRelativeBoundSlack + kBoundSlack + margin;
    const Bound bound = m_.geom_type[a] == mjGEOM_PLANE ? kPlane : kSphere;
    withBound(bound, a, first.pos, first.radius + reach, [&](auto meets) {
      *found = p;
      found += meets(second.pos, second.radius);
    });
  }
  return {near_pairs_.data(), found};
}

template class NearPairs<Pack>;
template class NearPairs<FloatPack>;

}  // namespace supple::lanes
