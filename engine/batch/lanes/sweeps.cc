#include "engine/batch/lanes/sweeps.h"

#include "engine/batch/lanes/gaps.h"
#include "engine/collision/sweep/sweep.h"
#include "engine/data/first_guess.h"

namespace supple::lanes {
namespace {

// A geom's box, as a sweep moves it.
template <class T>
struct MovingBox {
  MovingBox(const PackedShape<T>& shape, const Vec3<T>& pivot, const Vec3<T>& velocity,
            const Vec3<T>& spin)
      : shape(shape),
        arm(shape.pos + shape.axes * shape.box_center - pivot),
        velocity(velocity),
        spin(spin) {}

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
  const auto offer = [&](const PackedShape<T>& box, const Vec3<T>& apart,
                         const Vec3<T>& other_half) {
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
      excess_(pairs.clusters().size()),
      near_groups_(pairs.groups().size()) {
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

template <class T>
Overlap<T> Sweeps<T>::overlapOf(const ContactPair& pair) const {
  const auto index = static_cast<int>(&pair - pairs_.all().data());
  Overlap<T> deepest;
  for (const Point& point : std::ranges::equal_range(points_, index, {}, &Point::pair)) {
    deepest.normal = select(point.distance < deepest.distance, point.normal, deepest.normal);
    deepest.distance = min(deepest.distance, point.distance);
  }
  return deepest;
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

  // As in NearPairs, most of these tests fail, so their loop has no branch.
  const Group** end = near_groups_.data();
  for (int c : upTo(std::ssize(clusters))) {
    const T excess = select(lanes, excess_[c], T(-INFINITY));
    if (!any(excess + most > 0.0)) continue;
    const bool is_fixed = lastDof(m_, clusters[c].body) < 0;
    const Vec3<T> center = clusters[c].world_center;
    const T reach = is_fixed ? T(INFINITY) : clusters[c].radius + travel_[c];
    for (const Group& group : pairs_.groupsFrom(c)) {
      const auto& second = clusters[group.second];
      *end = &group;
      end += any(excess + excess_[group.second] > 0.0 &&
                 squaredNorm(second.world_center - center) <=
                     square(reach + second.radius + travel_[group.second]));
    }
  }
  for (const Group* group : std::span(near_groups_.data(), end))
    found = found || sweepGroup(lanes && !found, *group, twists);
  return found;
}

// Any lane may have listed the group, so each is tested again.
template <class T>
auto Sweeps<T>::sweepGroup(Mask lanes, const Group& group, const BodyTwists<T>& twists) -> Mask {
  const T h = timestep(m_, d_);
  const auto &first = pairs_.clusters()[group.first], &second = pairs_.clusters()[group.second];
  const int fixed = lastDof(m_, first.body) < 0 ? pairs_.geomsIn(first)[0] : -1;
  const auto nearsFixed = [&](const Vec3<T>& center, T reach) {
    const PackedShape<T>& shape = geoms_.placed(fixed);
    return distanceTo(m_.geom_type[fixed], shape, center) <= first.radius - shape.radius + reach;
  };
  const T reach = second.radius + travel_[group.second];
  lanes = lanes && excess_[group.first] + excess_[group.second] > 0.0 &&
          (fixed >= 0 ? nearsFixed(second.world_center, reach)
                      : squaredNorm(second.world_center - first.world_center) <=
                            square(first.radius + travel_[group.first] + reach));
  if (!any(lanes)) return lanes;
  const Extent &of_first = of_clusters_[group.first], &of_second = of_clusters_[group.second];
  const T travel =
      h * twists.speedAround(second.body, second.world_center, of_second.lever, first.body);
  lanes = lanes && travel > of_first.unswept + of_second.unswept;
  if (!any(lanes)) return lanes;

  Mask found = everywhere<T>(false);
  for (const ContactPair& pair : pairs_.all().subspan(group.first_pair, group.pair_count)) {
    const auto [a, b] = pair.pair;
    Mask fast = lanes && !found && travel > of_geoms_[a].unswept + of_geoms_[b].unswept;
    if (!any(fast)) continue;
    if (fixed >= 0) {
      const int other = a + b - fixed;
      fast = fast && nearsFixed(geoms_.centered(other).pos, pairs_.reachOfGeom(other) + travel);
    } else {
      fast = fast && squaredNorm(geoms_.centered(a).pos - geoms_.centered(b).pos) <=
                         square(pairs_.reachOfGeom(a) + pairs_.reachOfGeom(b) + travel);
    }
    if (!rule_.cushions && !rule_.bounces)
      fast = fast && travel > kSweptShare * crossingDepth(pair.pair);
    if (any(fast)) found = found || sweepPair(fast, pair, twists);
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
  const Vec3<T> normal =
      m_.geom_type[first] == mjGEOM_PLANE ? a.axes.column(2) : partingNormal(a, b);
  const T lead = max(leadOf(first, normal) + leadOf(second, -normal), 0.0);
  lanes = lanes && gap <= margin + lead + kBoundSlack;
  if (!any(lanes)) return lanes;

  const Overlap<T> overlap = overlapOf(pair);
  if (!rule_.cushions && !rule_.bounces)
    lanes = lanes && -overlap.distance <= kBuriedShare * crossingDepth(pair.pair);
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
                  {lane(overlap.distance, i), lane(overlap.normal, i)}, rule_))
      found |= 1U << i;
  });
  return Mask::fromBits(found);
}

template class Sweeps<Pack>;
template class Sweeps<FloatPack>;

}  // namespace supple::lanes
