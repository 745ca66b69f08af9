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
  bool overlaps(const Box& other) const {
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

bool RigidGroups::isWorthCulling(const Model& m, const WorldData& d,
                                 std::span<const int> planes) const {
  // Groups must be large on average, and each resting geom is tested against each moving group.
  constexpr int64_t kLeastPerGroup = 4, kMostTestsPerGeom = 256;
  const int64_t solids = std::ssize(geoms_);
  if (kLeastPerGroup * std::min<int64_t>(std::ssize(groups_), d.ntree_awake) > solids) return false;
  if (std::ranges::any_of(planes, [&](int g) { return isAwake(d, m.geom_bodyid[g]); }))
    return false;
  int64_t moving = 0, resting = 0;
  for (const Group& group : groups_) {
    if (isAwake(d, group.body)) {
      moving++;
    } else {
      resting += group.count;
    }
  }
  return kLeastPerGroup * moving <= solids && moving * resting <= kMostTestsPerGeom * solids;
}

std::span<const int> RigidGroups::nearOthers(const WorldData& d, std::span<const int> planes,
                                             const double* radii, Arena& arena) const {
  struct MovingGroup {
    Box whole, nearby;  // `nearby` holds all that overlaps `whole`
    std::span<const int> geoms;
  };
  ArenaList<MovingGroup> moving_groups(arena, groups_.size());
  Box everything;
  for (const Group& group : groups_) {
    if (!isAwake(d, group.body)) continue;
    Box whole;
    for (int g : geomsOf(group)) whole.include(Box::around(d, g, radii[g]));
    everything.include(whole);
    moving_groups.push({whole, {}, geomsOf(group)});
  }
  BoxSet boxes(static_cast<int>(moving_groups.size()), arena);
  for (int i : upTo(std::ssize(moving_groups)))
    boxes.set(i, moving_groups[i].whole.low, moving_groups[i].whole.high);
  const BoxSet::Sweep sweep(boxes, arena);
  for (const auto [a, b] : sweep.overlapsFrom(upTo(sweep.size()), arena)) {
    moving_groups[a].nearby.include(moving_groups[b].whole);
    moving_groups[b].nearby.include(moving_groups[a].whole);
  }

  int *const kept = arena.array<int>(geoms_.size()), *end = kept;
  for (const Group& group : groups_) {
    if (isAwake(d, group.body)) continue;
    for (int g : geomsOf(group)) {
      const Box box = Box::around(d, g, radii[g]);
      if (!box.overlaps(everything)) continue;
      bool is_near = false;
      boxes.forEachOverlap(box.low, box.high, [&](int i) {
        moving_groups[i].nearby.include(box);
        is_near = true;
      });
      if (is_near) *end++ = g;
    }
  }
  for (const MovingGroup& group : moving_groups) {
    for (int g : group.geoms) {
      const auto reaches = [&](int plane) {
        return dot(d.geom_xpos[g] - d.geom_xpos[plane], d.geom_xmat[plane].column(2)) <=
               radii[g] + radii[plane];
      };
      if (Box::around(d, g, radii[g]).overlaps(group.nearby) ||
          std::ranges::any_of(planes, reaches))
        *end++ = g;
    }
  }
  if (!std::is_sorted(kept, end)) std::sort(kept, end);
  return {kept, end};
}

}  // namespace supple
