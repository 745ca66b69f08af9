#include "engine/collision/broad/rigid_groups.h"

#include "engine/collision/broad/box_set.h"

namespace supple {
namespace {

struct Box {
  static Box around(const WorldData& d, int geom, double radius) {
    const Quad center = loadPadded(d.geom_xpos + geom);
    return {center - radius, center + radius};
  }

  // One that is not a number adds nothing.
  void include(const Box& other) {
    low = lesser(other.low, low);
    high = greater(other.high, high);
  }
  bool meets(const Box& other) const {
    return largest(toVec3(greater(low - other.high, other.low - high))) <= 0;
  }

  Quad low = Quad{} + INFINITY, high = Quad{} - INFINITY;
};

bool isAwake(const WorldData& d, int body) { return d.body_awake[body] == mjS_AWAKE; }

}  // namespace

RigidGroups::RigidGroups(const Model& m, std::span<const int> solids)
    : geoms_(solids.begin(), solids.end()) {
  const auto weldOf = [&](int geom) { return m.body_weldid[m.geom_bodyid[geom]]; };
  std::ranges::stable_sort(geoms_, {}, weldOf);
  for (int i : upTo(std::ssize(geoms_))) {
    if (groups_.empty() || groups_.back().body != weldOf(geoms_[i]))
      groups_.push_back({weldOf(geoms_[i]), i, 0});
    groups_.back().count++;
  }
}

bool RigidGroups::repays(const Model& m, const WorldData& d, std::span<const int> planes) const {
  constexpr long kLeastPerGroup = 4, kMostTestsPerGeom = 256;
  const long solids = std::ssize(geoms_);
  if (kLeastPerGroup * std::min<long>(std::ssize(groups_), d.ntree_awake) > solids) return false;
  if (std::ranges::any_of(planes, [&](int g) { return isAwake(d, m.geom_bodyid[g]); }))
    return false;
  long moving = 0, resting = 0;
  for (const Group& group : groups_) isAwake(d, group.body) ? moving++ : resting += group.count;
  return kLeastPerGroup * moving <= solids && moving * resting <= kMostTestsPerGeom * solids;
}

std::span<const int> RigidGroups::nearOthers(const WorldData& d, std::span<const int> planes,
                                             const double* radii, Arena& arena) const {
  struct Mover {
    Box whole, met;  // `met` holds what meets `whole`
    std::span<const int> geoms;
  };
  ArenaList<Mover> movers(arena, groups_.size());
  Box everything;
  for (const Group& group : groups_) {
    if (!isAwake(d, group.body)) continue;
    Box whole;
    for (int g : geomsOf(group)) whole.include(Box::around(d, g, radii[g]));
    everything.include(whole);
    movers.push({whole, {}, geomsOf(group)});
  }
  BoxSet boxes(static_cast<int>(movers.size()), arena);
  for (int i : upTo(std::ssize(movers))) boxes.set(i, movers[i].whole.low, movers[i].whole.high);
  const BoxSet::Sweep sweep(boxes, arena);
  for (const auto [a, b] : sweep.overlapsFrom(upTo(sweep.size()), arena)) {
    movers[a].met.include(movers[b].whole);
    movers[b].met.include(movers[a].whole);
  }

  int *const kept = arena.array<int>(geoms_.size()), *end = kept;
  for (const Group& group : groups_) {
    if (isAwake(d, group.body)) continue;
    for (int g : geomsOf(group)) {
      const Box box = Box::around(d, g, radii[g]);
      if (!box.meets(everything)) continue;
      bool met = false;
      boxes.forEachPair(box.low, box.high, [&](int i) {
        movers[i].met.include(box);
        met = true;
      });
      if (met) *end++ = g;
    }
  }
  for (const Mover& mover : movers) {
    for (int g : mover.geoms) {
      const auto reaches = [&](int plane) {
        return dot(d.geom_xpos[g] - d.geom_xpos[plane], d.geom_xmat[plane].column(2)) <=
               radii[g] + radii[plane];
      };
      if (Box::around(d, g, radii[g]).meets(mover.met) || std::ranges::any_of(planes, reaches))
        *end++ = g;
    }
  }
  if (!std::is_sorted(kept, end)) std::sort(kept, end);
  return {kept, end};
}

}  // namespace supple
