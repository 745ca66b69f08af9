// The inertia by which an island's cost is compared with the tolerances, so that a light body
// beside heavy ones is solved as well as they are. It is the diagonal of M at qpos0, since lanes do
// not form M.
#pragma once

#include <span>

#include "engine/data/parameters.h"
#include "engine/data/quirks.h"
#include "engine/data/view.h"

namespace supple {

template <Scalar T>
struct IslandInertia {
  T trace, mean;
};

// `own` is parameters(m, d), here and below.
template <class Own>
ScalarOf<Own> traceOfTree(const Model& m, const Own& own, int tree) {
  ScalarOf<Own> trace = 0.0;
  for (int i : run(m.tree_dofadr[tree], m.tree_dofnum[tree])) trace += own.dof_M0[i];
  return trace;
}

inline bool scalesByIsland(const Model& m) {
  return !hasQuirk(m.opt, quirk::kToleranceByMeanInertia);
}

inline IslandInertia<double> islandInertia(const Model& m, std::span<const int> trees) {
  if (!scalesByIsland(m))
    return {m.stat.meaninertia * static_cast<double>(m.nv), m.stat.meaninertia};
  double trace = mjMINVAL;
  int dofs = 0;
  for (int tree : trees) {
    trace += traceOfTree(m, m, tree);
    dofs += m.tree_dofnum[tree];
  }
  return {trace, trace / std::max(dofs, 1)};
}

// In each lane, of the trees for which has(tree) is set.
template <Scalar T, class Has>
IslandInertia<T> islandInertia(const Model& m, const auto& own, Has has) {
  if (!scalesByIsland(m))
    return {own.stat.meaninertia * static_cast<double>(m.nv), own.stat.meaninertia};
  T trace = mjMINVAL;
  T dofs = 0.0;
  for (int tree : upTo(m.ntree)) {
    const MaskOf<T> member = has(tree);
    if (!any(member)) continue;
    trace += select(member, T(traceOfTree(m, own, tree)), T(0.0));
    dofs += select(member, T(m.tree_dofnum[tree]), T(0.0));
  }

  return {trace, trace / max(dofs, T(1.0))};
}

}  // namespace supple
