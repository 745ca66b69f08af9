#include "engine/batch/lanes/collision.h"

#include "engine/batch/lanes/transpose.h"
#include "engine/collision/broad/pair_filter.h"
#include "engine/collision/colliders.h"
#include "engine/collision/convex/convex.h"
#include "engine/collision/primitive/primitives.h"
#include "engine/collision/shape/bounds.h"
#include "engine/collision/terrain/terrain.h"
#include "engine/data/parameters.h"
#include "engine/dynamics/tree/same_frame.h"

namespace supple::lanes {
namespace {

// Added to bounds, in m and as a share, so that even the rounding of floats never culls a contact.
constexpr double kSlack = 1e-5;
constexpr double kRelativeSlack = 1e-3;

template <class T>
void boundShape(std::span<const mjModel* const> models, int geom, PackedShape<T>& shape) {
  const Model& first = view(models[0]);
  const int type = first.geom_type[geom];
  const CoreBox shared = currentCoreBox(first, geom);
  shape.box_center = shared.center;
  shape.box_half = shared.fullHalf();
  shape.radius = boundingRadius(type, shared);
  for (int i : run(1, std::ssize(models) - 1)) {
    if (haveSameBounds(first, view(models[i]), geom)) continue;
    const CoreBox box = currentCoreBox(view(models[i]), geom);
    setLane(shape.box_center, i, box.center);
    setLane(shape.box_half, i, box.fullHalf());
    setLane(shape.radius, i, boundingRadius(type, box));
  }
}

bool isRod(int type) {
  return type == mjGEOM_SPHERE || type == mjGEOM_CAPSULE || type == mjGEOM_CYLINDER;
}

// A lower bound on the distance of two shapes.
template <class T>
T gapBetween(int type_a, const PackedShape<T>& a, int type_b, const PackedShape<T>& b) {
  const Vec3<T> center_b = b.pos + b.axes * b.box_center;
  if (type_a == mjGEOM_PLANE) {
    const Vec3<T> up = a.axes.column(2);
    return dot(center_b - a.pos, up) - dot(abs(b.axes.toLocal(up)), b.box_half);
  }
  const Vec3<T> offset = center_b - a.pos - a.axes * a.box_center;
  const Mat3<T> overlap = abs(a.axes.transposed() * b.axes);
  const T by_faces =
      max(largest(abs(a.axes.toLocal(offset)) - a.box_half - overlap * b.box_half),
          largest(abs(b.axes.toLocal(offset)) - b.box_half - overlap.toLocal(a.box_half)));
  if (!isRod(type_a) || !isRod(type_b)) return by_faces;

  const Vec3<T> axis_a = a.axes.column(2), axis_b = b.axes.column(2);
  const auto [on_a, on_b] =
      primitives::nearestOnSegments(offset, axis_a, a.size.y, axis_b, b.size.y);
  // Measured along the line of those points, so that an error in them cannot make it too large.
  const Vec3<T> across = normalized(offset + axis_b * on_b - axis_a * on_a);
  const auto extent = [&](int type, const PackedShape<T>& rod, const Vec3<T>& axis) {
    const T cosine = abs(dot(axis, across));
    if (type == mjGEOM_SPHERE) return rod.size.x;
    return rod.size.y * cosine +
           (type == mjGEOM_CAPSULE ? rod.size.x : rod.size.x * norm(cross(axis, across)));
  };
  return max(by_faces, dot(offset, across) - extent(type_a, a, axis_a) - extent(type_b, b, axis_b));
}

}  // namespace

template <class T>
Collision<T>::Collision(const Model& m, const Data<T>& d, LoneWorld& lone)
    : m_(m), d_(d), lone_(lone), shapes_(m.ngeom), placed_(m.ngeom) {
  if (!disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) listPairs();
}

template <class T>
void Collision<T>::listPairs() {
  const PairFilter filter(m_);
  for (int g : upTo(m_.ngeom)) {
    if (!filter.collides(m_, g)) continue;
    const int body = m_.geom_bodyid[g], index = static_cast<int>(clustered_geoms_.size());
    const bool joins =
        !clusters_.empty() && clusters_.back().body == body && !moveAsOne(body, kWorld);
    if (!joins) clusters_.push_back({.body = body, .first_geom = index});
    clusters_.back().geom_count++;
    clustered_geoms_.push_back(g);
  }

  const auto add = [&](const ContactPair& pair) {
    const auto [a, b] = pair.pair;
    if (!moveAsOne(m_.geom_bodyid[a], m_.geom_bodyid[b]) && m_.geom_type[b] >= mjGEOM_SPHERE)
      pairs_.push_back({pair});
  };
  const auto geomsIn = [&](int c) {
    return std::span(clustered_geoms_).subspan(clusters_[c].first_geom, clusters_[c].geom_count);
  };
  for (int first : upTo(std::ssize(clusters_))) {
    for (int second : run(first + 1, std::ssize(clusters_) - first - 1)) {
      const int first_pair = static_cast<int>(pairs_.size());
      for (int a : geomsIn(first)) {
        for (int b : geomsIn(second)) {
          if (filter.allows(a, b)) add(dynamicPair(m_, inTypeOrder(m_, a, b)));
        }
      }
      addGroup(first, second, first_pair);
    }
  }
  first_explicit_pair_ = static_cast<int>(pairs_.size());
  for (int p : upTo(m_.npair)) add(explicitPair(m_, p));
}

template <class T>
void Collision<T>::addGroup(int first_cluster, int second_cluster, int first_pair) {
  const auto listed = std::span(pairs_).subspan(first_pair);
  if (listed.empty()) return;
  const auto isFixed = [&](int c) { return moveAsOne(clusters_[c].body, kWorld); };
  if (isFixed(second_cluster)) std::swap(first_cluster, second_cluster);
  const int type = m_.geom_type[clustered_geoms_[clusters_[first_cluster].first_geom]];
  groups_.push_back({{first_cluster, second_cluster},
                     first_pair,
                     static_cast<int>(listed.size()),
                     isFixed(first_cluster) && type != mjGEOM_PLANE && type != mjGEOM_SPHERE});
}

template <class T>
void Collision<T>::setModels(std::span<const mjModel* const> models) {
  const auto& own = parameters(m_, d_);
  models_.assign(models.begin(), models.end());
  std::ranges::fill(separating_axes_, SeparatingAxis{.gap = -INFINITY});
  for (Pair& pair : pairs_) pair.parameters = -1;
  parameters_.setModels(models_);
  const Vec3<T>* offsets = mounts(m_, d_).geom_pos;
  const auto setShape = [&](int g) {
    shapes_[g].size = own.geom_size[g];
    boundShape(models, g, shapes_[g]);
  };
  for (int g : clustered_geoms_) setShape(g);
  for (int p : upTo(m_.npair)) {
    for (int g : {m_.pair_geom1[p], m_.pair_geom2[p]}) {
      if (!m_.geom_contype[g] && !m_.geom_conaffinity[g]) setShape(g);
    }
  }
  for (Cluster& cluster : clusters_) {
    const auto geoms = std::span(clustered_geoms_).subspan(cluster.first_geom, cluster.geom_count);
    cluster.center = {};
    cluster.radius = cluster.margin = 0.0;
    for (int g : geoms) cluster.center += offsets[g] * (1.0 / cluster.geom_count);
    for (int g : geoms) {
      cluster.radius = max(cluster.radius, norm(offsets[g] - cluster.center) + shapes_[g].radius);
      cluster.margin = max(cluster.margin, 0.5 * reachOf(m_, d_, {g, g}, -1));
    }
  }
}

// Neither of these is inlined, so that a geom is at the same place whichever pair asks first.
template <class T>
[[gnu::noinline]] const Vec3<T>& Collision<T>::centerOf(int geom) {
  if (placed_[geom] == kNowhere) {
    const int body = m_.geom_bodyid[geom];
    shapes_[geom].pos = d_.xpos[body] + d_.xmat[body] * mounts(m_, d_).geom_pos[geom];
    placed_[geom] = kCenter;
  }
  return shapes_[geom].pos;
}

template <class T>
[[gnu::noinline]] const PackedShape<T>& Collision<T>::shapeOf(int geom) {
  if (placed_[geom] != kWhole) {
    centerOf(geom);
    orientOnBody(d_, m_.geom_bodyid[geom], m_.geom_sameframe[geom], mounts(m_, d_).geom_quat[geom],
                 shapes_[geom].axes);
    placed_[geom] = kWhole;
  }
  return shapes_[geom];
}

// The first sphere holds `geom`, and stands for a plane if that is one.
template <class T>
[[gnu::always_inline]] inline MaskOf<T> Collision<T>::spheresMeet(int geom, const Vec3<T>& center,
                                                                  const Vec3<T>& other, T reach) {
  const Vec3<T> offset = other - center;
  reach = reach * (1 + kRelativeSlack) + kSlack;
  return m_.geom_type[geom] == mjGEOM_PLANE ? dot(offset, shapeOf(geom).axes.column(2)) <= reach
                                            : squaredNorm(offset) <= reach * reach;
}

template <class T>
MaskOf<T> Collision<T>::reachesBox(int geom, const Vec3<T>& center, T reach) {
  const PackedShape<T>& box = shapeOf(geom);
  const Vec3<T> outside = abs(box.axes.toLocal(center - box.pos) - box.box_center) - box.box_half;
  reach += (reach + box.radius) * kRelativeSlack + kSlack;
  return squaredNorm(max(outside, Vec3<T>{})) <= reach * reach;
}

template <class T>
void Collision<T>::find(PackedRows<T>& rows) {
  std::ranges::fill(placed_, kNowhere);
  for (Cluster& cluster : clusters_)
    cluster.world_center = d_.xpos[cluster.body] + d_.xmat[cluster.body] * cluster.center;

  const auto tryPair = [&](Pair& pair, T margin) {
    const auto [a, b] = pair.pair;
    const T reach = shapes_[a].radius + shapes_[b].radius + margin;
    if (any(spheresMeet(a, centerOf(a), centerOf(b), reach))) collide(pair, rows);
  };
  for (const Group& group : groups_) {
    const Cluster &a = clusters_[group.clusters[0]], &b = clusters_[group.clusters[1]];
    const int geom = clustered_geoms_[a.first_geom];
    const T margin = a.margin + b.margin;
    const T reach = b.radius + margin;
    if (!any(spheresMeet(geom, a.world_center, b.world_center, a.radius + reach))) continue;
    if (group.has_box && !any(reachesBox(geom, b.world_center, reach))) continue;
    if (a.geom_count + b.geom_count == 2) {
      collide(pairs_[group.first_pair], rows);
    } else {
      for (int p : run(group.first_pair, group.pair_count)) tryPair(pairs_[p], margin);
    }
  }
  for (Pair& pair : std::span(pairs_).subspan(first_explicit_pair_))
    tryPair(pair, reachOf(m_, d_, pair.pair, pair.explicit_pair));
}

template <class T>
[[gnu::noinline]] void Collision<T>::collide(Pair& pair, PackedRows<T>& rows) {
  const auto [first, second] = pair.pair;
  const int type_a = m_.geom_type[first];
  const int type_b = m_.geom_type[second];
  const PackedShape<T>& a = shapeOf(first);
  const PackedShape<T>& b = shapeOf(second);
  const T margin = reachOf(m_, d_, pair.pair, pair.explicit_pair);
  ManifoldOf<T> manifold(margin);
  if (primitives::covers(type_a, type_b)) {
    primitives::collide(type_a, a, type_b, b, manifold);
  } else {
    const MaskOf<T> near =
        !rows.overflowing() && gapBetween(type_a, a, type_b, b) <= max(margin, 0.0) + kSlack;
    if (!any(near)) return;
    const bool searched = colliderFor(type_a, type_b) == convexConvex;
    const unsigned chosen = searched                  ? stillNear(near, pair, margin)
                            : type_a == mjGEOM_HFIELD ? lowOverTerrain(near, pair, margin)
                                                      : near.bits();
    if (chosen) collideEachLane(chosen, pair, manifold);
  }
  if (manifold.size() > 0)
    rows.addContacts(parameters_.of(pair, pair.parameters, manifold), pair, manifold);
}

// The lanes in which the second geom's box comes down to the highest ground under it.
template <class T>
unsigned Collision<T>::lowOverTerrain(MaskOf<T> near, const Pair& pair, T margin) const {
  const PackedShape<T>& field = shapes_[pair.pair.first];
  const PackedShape<T>& shape = shapes_[pair.pair.second];
  const Vec3<T> center = field.axes.toLocal(shape.pos + shape.axes * shape.box_center - field.pos);
  const T slack = max(margin, 0.0) + kSlack + kRelativeSlack * shape.radius;
  const Vec3<T> half =
      abs(field.axes.transposed() * shape.axes) * shape.box_half + Vec3<T>{slack, slack, slack};
  const Vec3<T> low = center - half;
  const Vec3<T> high = center + half;
  unsigned chosen = 0;
  forEachBit(near.bits(), [&](int i) {
    const Model& m = view(models_[i]);
    const Terrain terrain(m, m.geom_dataid[pair.pair.first]);
    if (lane(low.z, i) <= terrain.highestUnder(lane(low, i), lane(high, i))) chosen |= 1U << i;
  });
  return chosen;
}

// Neighbouring links of a robot stay close for long and seldom touch. Their gap shrinks by no more
// than any point of the second has moved in the frame of the first.
template <class T>
[[gnu::noinline]] unsigned Collision<T>::stillNear(MaskOf<T> near, Pair& pair, T margin) {
  if (pair.separating_axis < 0) {
    pair.separating_axis = static_cast<int>(separating_axes_.size());
    separating_axes_.push_back({.gap = -INFINITY});
  }
  SeparatingAxis& axis = separating_axes_[pair.separating_axis];
  const PackedShape<T>&a = shapes_[pair.pair.first], &b = shapes_[pair.pair.second];
  const Vec3<T> pos = a.axes.toLocal(b.pos - a.pos);
  const Mat3<T> axes = a.axes.transposed() * b.axes;
  const T shrinkage =
      dot(axis.direction, axis.pos - pos) +
      norm(axes.toLocal(axis.direction) - axis.axes.toLocal(axis.direction)) * b.radius;
  const T clear = max(margin, 0.0) + max(10.0 * parameters(m_, d_).opt.ccd_tolerance, kSlack);
  const MaskOf<T> doubted = near && !(axis.gap - shrinkage > clear);
  if (!any(doubted)) return 0;

  axis.pos = select(doubted, pos, axis.pos);
  for (int i : upTo(3)) axis.axes[i] = select(doubted, axes[i], axis.axes[i]);
  forEachBit(doubted.bits(), [&](int i) {
    const auto [first, second] = shapesIn(i, pair.pair);
    const auto gapAlong = [&, &first = first, &second = second](const Vec3d& direction) {
      return dot(second.support(-direction) - first.support(direction), direction) -
             first.rounding() - second.rounding();
    };
    const Vec3d last = lane(axis.direction, i);
    double gap = isZero(last) ? -INFINITY : gapAlong(first.axes * last);
    // Geoms that touched last time likely still do, so a search for a gap would be wasted.
    const double before = lane(axis.gap, i);
    const double enough = lane(clear, i);
    if (!(gap > enough) && (before > enough || std::isinf(before))) {
      if (const auto closest = closestPoints(first, second, INFINITY, workspace(d_).scratch)) {
        gap = gapAlong(closest->normal);
        setLane(axis.direction, i, first.axes.toLocal(closest->normal));
      }
    }
    setLane(axis.gap, i, gap);
  });
  return (doubted && !(axis.gap > clear)).bits();
}

template <class T>
std::pair<Shape, Shape> Collision<T>::shapesIn(int i, GeomPair pair) {
  WorldData& lone = lone_.data();
  for (int g : {pair.first, pair.second}) {
    lone.geom_xpos[g] = lane(shapes_[g].pos, i);
    lone.geom_xmat[g] = lane(shapes_[g].axes, i);
  }
  const Model& m = view(models_[i]);
  return {Shape(m, lone, pair.first), Shape(m, lone, pair.second)};
}

template <class T>
[[gnu::noinline]] void Collision<T>::collideEachLane(unsigned chosen, const Pair& pair,
                                                     ManifoldOf<T>& manifold) {
  const auto [first, second] = pair.pair;
  Collider* collider = colliderFor(m_.geom_type[first], m_.geom_type[second]);
  forEachBit(chosen, [&](int i) {
    const auto [a, b] = shapesIn(i, pair.pair);
    Manifold own(lane(manifold.margin, i));
    if (collider) {
      collider(a, b, workspace(d_).scratch, own);
    } else {
      collideWithField(a.model, lone_.data(), pair.pair.first, pair.pair.second, own);
    }
    int count = 0;
    for (const ContactPoint& point : own) {
      ContactPointOf<T>& packed = manifold.growTo(count++);
      setLane(packed.distance, i, point.distance);
      setLane(packed.pos, i, point.pos);
      setLane(packed.normal, i, point.normal);
      setLane(packed.tangent, i, point.tangent);
    }
    if (count == 0 && pair.separating_axis >= 0)
      setLane(separating_axes_[pair.separating_axis].gap, i, -INFINITY);
  });
}

template class Collision<Pack>;
template class Collision<FloatPack>;

}  // namespace supple::lanes
