#include "engine/batch/lanes/sweeps.h"

#include "engine/batch/lanes/gaps.h"
#include "engine/collision/sweep/sweep.h"
#include "engine/data/first_guess.h"

namespace supple::lanes {
namespace {

// A geom's box, as a sweep moves it.
template <class T>
struct MovingBox {
  MovingBox(const PackedShape<T>& shape, const Vec3<T>& pivot, const Vec3<T>& velocity, const Vec3<T>& spin)
      : shape(shape), arm(shape.pos + shape.axes * shape.box_center - pivot), velocity(velocity), spin(spin) {}

  // The most by which it gains along a unit direction, by the bound of SweptPair::closingAlong.
  T leadAlong(const Vec3<T>& ahead, T h) const {
    const Vec3<T> swerve = cross(ahead, spin) * h;
    const Vec3<T> now = shape.axes.toLocal(ahead);
    const Vec3<T> then = now + shape.axes.toLocal(swerve);
    const T fastest = norm(cross(spin, arm)) + norm(spin) * norm(shape.box_half);
    return h * dot(ahead, velocity) + dot(swerve, arm) + dot(abs(then) - abs(now), shape.box_half) +
           0.5 * h * norm(swerve) * fastest;
  }

  const PackedShape<T>& shape;
  const Vec3<T> arm, velocity, spin;  // the arm is from the pivot to its center
};

// Of the faces of two boxes, the normal along which they are farthest apart.
template <class T>
Vec3<T> partingNormal(const PackedShape<T>& a, const PackedShape<T>& b) {
  const Mat3<T> b_in_a = a.axes.transposed() * b.axes;
  const Vec3<T> offset = a.axes.toLocal(b.pos - a.pos) + b_in_a * b.box_center - a.box_center;
  const Mat3<T> overlap = abs(b_in_a);
  T widest = -INFINITY;
  Vec3<T> normal{};
  const auto offer = [&](const PackedShape<T>& box, const Vec3<T>& apart, const Vec3<T>& other_half) {
    for (int i : upTo(3)) {
      const T gap = abs(apart[i]) - box.box_half[i] - other_half[i];
      normal = select(gap > widest, box.axes.column(i) * copysign(T(1.0), apart[i]), normal);
      widest = max(widest, gap);
    }
  };
  offer(a, offset, overlap * b.box_half);
  offer(b, b_in_a.toLocal(offset), overlap.toLocal(a.box_half));
  return normal;
}

}  // namespace

template <class T>
Sweeps<T>::Sweeps(const Model& m, const Data<T>& d, PlacedGeoms<T>& geoms,
                  const NearPairs<T>& pairs, LoneWorld& lone)
    : m_(m),
      d_(d),
      geoms_(geoms),
      pairs_(pairs),
      lone_(lone),
      of_geoms_(m.ngeom),
      of_clusters_(pairs.clusters().size()),
      travel_(pairs.clusters().size()),
      excess_(pairs.clusters().size()) {
  points_.reserve(firstGuessOfPackedContacts(m));
}

template <class T>
void Sweeps<T>::takeModels() {
  const auto& own = parameters(m_, d_);
  rule_ = SweepRule::of(m_, needs(m_, kSweptContacts), any(hasRestitution(m_, own)));
  if (pairs_.all().empty()) rule_ = {};
  if (!rule_.any()) return;

  const auto measure = [&](int g) {
    const PackedShape<T>& shape = geoms_.bounded(g);
    const int type = m_.geom_type[g];
    const T of_hull = crossingDepthOf(shapeType(m_, g), shape.box_center, shape.box_half);
    T depth = of_hull;
    if (hasMesh(type)) {
      for (int i : upTo(T::kLanes))
        setLane(depth, i, min(lane(depth, i), halfWall(modelOfLane(d_, i), g)));
    }
    const T unswept = rule_.cushions ? T(0.0) : rule_.guards ? kSweptShare * depth : T(mjMAXVAL);
    // A pair with restitution is swept at nearly any speed.
    of_geoms_[g] = {leverOf(type, shape.size, shape.radius), depth, of_hull,
                    select(own.geom_restitution[g] > 0.0, T(-2 * mjMAXVAL), unswept)};
    return of_geoms_[g];
  };
  for (int c = 0; const auto& cluster : pairs_.clusters()) {
    Extent& all = of_clusters_[c++] = {0.0, INFINITY, INFINITY, INFINITY};
    for (int g : pairs_.geomsIn(cluster)) {
      const Extent extent = measure(g);
      all.lever = max(all.lever, norm(mounts(m_, d_).geom_pos[g] - cluster.center) + extent.lever);
      all.crossing_depth = min(all.crossing_depth, extent.crossing_depth);
      all.unswept = min(all.unswept, extent.unswept);
    }
  }
  for (const ContactPair& pair : pairs_.explicitPairs()) {
    measure(pair.pair.first);
    measure(pair.pair.second);
  }
}

template <class T>
auto Sweeps<T>::findImpacts(Mask lanes, const T* velocity) -> Mask {
  if (!rule_.any()) return everywhere<T>(false);
  Scratch scratch(d_);
  const BodyTwists<T> twists(m_, d_, velocity, scratch.arena());
  Mask found = lanes && impactsAtContacts(twists, scratch.arena());
  found = found || sweepGroups(lanes && !found, twists);
  for (const ContactPair& pair : pairs_.explicitPairs())
    found = found || sweepPair(lanes && !found, pair, twists);
  return found;
}

template <class T>
T Sweeps<T>::crossingDepth(GeomPair pair) const {
  const Extent& a = of_geoms_[pair.first];
  const Extent& b = of_geoms_[pair.second];
  const bool as_hulls =
      m_.geom_type[pair.first] == mjGEOM_PLANE || meetAsHulls(m_, pair.first, pair.second);
  return as_hulls ? a.depth_of_hull + b.depth_of_hull : a.crossing_depth + b.crossing_depth;
}

// It takes every contact for as soft as the built-in one.
template <class T>
auto Sweeps<T>::impactsAtContacts(const BodyTwists<T>& twists, Arena& arena) const -> Mask {
  const auto closingSpeed = [&](const BodyTwists<T>& at, const Point& point) {
    const auto [a, b] = pairs_.all()[point.pair].pair;
    return at.closingSpeed(m_.geom_bodyid[a], m_.geom_bodyid[b], point.pos, point.normal);
  };
  const T h = timestep(m_, d_);
  Mask found = everywhere<T>(false);
  if (rule_.guards) {
    const T stopping_time = builtInStoppingTime(h);
    for (const Point& point : points_) {
      found = found || wouldCross(crossingDepth(pairs_.all()[point.pair].pair), -point.distance,
                                  closingSpeed(twists, point), h, stopping_time);
    }
  }
  if (!rule_.bounces) return found;
  const auto& own = parameters(m_, d_);
  const BodyTwists<T> at_start(m_, d_, arena);
  const T slowest = slowestBounce(m_, d_);
  for (const Point& point : points_) {
    const ContactPair& pair = pairs_.all()[point.pair];
    found = found || (restitutionOf(own, pair.pair, pair.explicit_pair) > 0.0 &&
                      point.distance < contactMargin(m_, own, pair.pair, pair.explicit_pair) &&
                      closingSpeed(at_start, point) > slowest);
  }
  return found;
}

template <class T>
auto Sweeps<T>::sweepGroups(Mask lanes, const BodyTwists<T>& twists) -> Mask {
  const T h = timestep(m_, d_);
  const auto clusters = pairs_.clusters();
  T most = -INFINITY;
  for (int c : upTo(std::ssize(clusters))) {
    travel_[c] =
        h * twists.speedAround(clusters[c].body, clusters[c].world_center, of_clusters_[c].lever);
    excess_[c] = travel_[c] - of_clusters_[c].unswept;
    most = max(most, excess_[c]);
  }
  Mask found = everywhere<T>(false);
  lanes = lanes && most > 0.0;
  if (!any(lanes)) return found;

  for (const auto& group : pairs_.groups()) {
    Mask near = lanes && excess_[group.first] + excess_[group.second] > 0.0;
    if (!any(near)) continue;
    const auto &first = clusters[group.first], &second = clusters[group.second];
    const T reach = first.radius + second.radius + travel_[group.first] + travel_[group.second];
    if (lastDof(m_, first.body) >= 0) {
      near = near && squaredNorm(second.world_center - first.world_center) <= square(reach);
    } else {
      const int fixed = pairs_.geomsIn(first)[0];
      const PackedShape<T>& shape = geoms_.placed(fixed);
      near = near &&
             distanceTo(m_.geom_type[fixed], shape, second.world_center) <= reach - shape.radius;
    }
    if (!any(near)) continue;
    const Extent &of_first = of_clusters_[group.first], &of_second = of_clusters_[group.second];
    const T speed =
        twists.speedAround(second.body, second.world_center, of_second.lever, first.body);
    near = near && h * speed > of_first.unswept + of_second.unswept;
    if (!any(near)) continue;
    for (const ContactPair& pair : pairs_.all().subspan(group.first_pair, group.pair_count)) {
      const T unswept = of_geoms_[pair.pair.first].unswept + of_geoms_[pair.pair.second].unswept;
      Mask fast = near && !found && h * speed > unswept;
      if (!rule_.cushions && !rule_.bounces)
        fast = fast && h * speed > kSweptShare * crossingDepth(pair.pair);
      if (any(fast)) found = found || sweepPair(fast, pair, twists);
    }
  }
  return found;
}

template <class T>
[[gnu::noinline]] auto Sweeps<T>::sweepPair(Mask lanes, const ContactPair& pair,
                                            const BodyTwists<T>& twists) -> Mask {
  struct Turning {
    const Vec3<T>& pos;
    T lever;
  };
  const auto [first, second] = pair.pair;
  const auto& own = parameters(m_, d_);
  const T h = timestep(m_, d_);
  const PackedShape<T>&a = geoms_.placed(first), &b = geoms_.placed(second);
  const Extent &of_a = of_geoms_[first], &of_b = of_geoms_[second];
  const T closing = h * twists.closingSpeed(pair.pair, Turning{a.pos, of_a.lever},
                                            Turning{b.pos, of_b.lever}, a.axes);
  T least = rule_.cushions ? T(0.0)
            : rule_.guards ? kSweptShare * crossingDepth(pair.pair)
                           : T(INFINITY);
  if (rule_.bounces) {
    least = select(restitutionOf(own, pair.pair, pair.explicit_pair) > 0.0,
                   min(least, h * slowestBounce(m_, d_)), least);
  }
  lanes = lanes && closing > least && closing < mjMAXVAL;
  if (!any(lanes)) return lanes;
  const T gap = m_.geom_type[first] == mjGEOM_PLANE ? gapOverPlane(a, b) : gapOfBoxes(a, b);
  const T margin = max(contactMargin(m_, own, pair.pair, pair.explicit_pair), 0.0);
  lanes = lanes && gap <= margin + closing + kBoundSlack;
  if (!any(lanes)) return lanes;

  // Most pairs that are left move past each other, or apart.
  const auto leadOf = [&](int geom, const Vec3<T>& ahead) {
    const int body = m_.geom_bodyid[geom];
    if (lastDof(m_, body) < 0) return T(0.0);
    const Vec3<T>& pivot = pivotOf(m_, d_, body);
    return MovingBox<T>(geoms_[geom], pivot, twists.velocityAt(body, pivot), twists.spinOf(body))
        .leadAlong(ahead, h);
  };
  const Vec3<T> normal = m_.geom_type[first] == mjGEOM_PLANE ? a.axes.column(2) : partingNormal(a, b);
  const T lead = max(leadOf(first, normal) + leadOf(second, -normal), 0.0);
  lanes = lanes && gap <= margin + lead + kBoundSlack;

  unsigned found = 0;
  forEachLane(lanes, [&](int i) {
    const Model& m = modelOfLane(d_, i);
    WorldData& world = lone_.data();
    const auto sweepOf = [&](int geom) {
      geoms_.show(geom, i, world);
      const int body = m_.geom_bodyid[geom];
      const Vec3<T> pivot = pivotOf(m_, d_, body);
      return GeomSweep(m, world, geom, lane(pivot, i), lane(twists.velocityAt(body, pivot), i),
                       lane(twists.spinOf(body), i));
    };
    const GeomSweep sweeps[] = {sweepOf(first), sweepOf(second)};
    if (hasImpact(m, world, contactPair(m, pair.pair, pair.explicit_pair), sweeps[0], sweeps[1],
                  rule_))
      found |= 1U << i;
  });
  return Mask::fromBits(found);
}

template class Sweeps<Pack>;
template class Sweeps<FloatPack>;

}  // namespace supple::lanes
