// A room's walls and a mug's forty hulls are mostly far from anything that they could touch. Geoms
// that move as one are culled together, by their bounding spheres, before any gets a box of its
// own.
#pragma once

#include <span>
#include <vector>

#include "engine/data/workspace.h"

namespace supple {

class RigidGroups {
 public:
  RigidGroups() = default;
  RigidGroups(const Model& m, std::span<const int> solids);

  // Whether culling is likely to save more than it costs.
  bool isWorthCulling(const Model& m, const WorldData& d, std::span<const int> planes) const;

  // The solids, ascending, that may reach a plane or a solid of another group. What is fixed or
  // asleep is one group. `radii` is by geom, and has the margins.
  std::span<const int> nearOthers(const WorldData& d, std::span<const int> planes,
                                  const double* radii, Arena& arena) const;

 private:
  struct Group {
    int body, first, count;
  };

  std::span<const int> geomsOf(const Group& group) const {
    return std::span(geoms_).subspan(group.first, group.count);
  }

  std::vector<Group> groups_;
  std::vector<int> geoms_;
};

}  // namespace supple
