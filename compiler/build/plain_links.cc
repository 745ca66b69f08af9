#include "compiler/build/plain_links.h"

#include <set>
#include <vector>

#include "compiler/build/resting_pose.h"
#include "engine/collision/shape/shape.h"

namespace supple {
namespace {

// Fewer make a door, a drawer or a pair of tongs, whose hollows a robot reaches into.
constexpr int kFewestMovingBodies = 4;
constexpr double kTouching = 1e-3;  // m; surfaces that overlap by less only rest on each other

}  // namespace

void findPlainLinks(mjModel& model) {
  Model& m = view(&model);
  std::vector<int> moving_bodies(m.ntree);
  for (int b : rootToLeaves(m)) {
    if (m.body_dofnum[b] > 0) moving_bodies[m.body_treeid[b]]++;
  }
  bool has_concave_link = false;
  for (int g : upTo(m.ngeom)) {
    const int tree = m.body_treeid[m.geom_bodyid[g]];
    m.geom_plainlink[g] =
        tree >= 0 && moving_bodies[tree] >= kFewestMovingBodies && m.geom_type[g] != mjGEOM_SDF;
    has_concave_link |= m.geom_plainlink[g] && isConcave(m, g);
  }
  if (!has_concave_link) return;

  const DataPtr data = collideAtRest(model);
  const auto treeOf = [&](int geom) { return m.body_treeid[m.geom_bodyid[geom]]; };
  std::set<std::array<int, 2>> overlapping;
  for (const mjContact& contact : std::span(data->contact, data->ncon)) {
    const auto [a, b] = contact.geom;
    if (contact.dist < -kTouching && std::min(a, b) >= 0 && meetAsHulls(m, a, b) &&
        treeOf(a) == treeOf(b))
      overlapping.insert({a, b});
  }
  for (const auto& [a, b] : overlapping) {
    const bool were[2] = {std::exchange(m.geom_plainlink[a], false),
                          std::exchange(m.geom_plainlink[b], false)};
    const bool nest = api::mj_geomDistance(&model, data.get(), a, b, 0, nullptr) > -kTouching;
    m.geom_plainlink[a] = were[0] && !(nest && isConcave(m, a));
    m.geom_plainlink[b] = were[1] && !(nest && isConcave(m, b));
  }
}

}  // namespace supple
