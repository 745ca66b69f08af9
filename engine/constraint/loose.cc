#include "engine/constraint/loose.h"

#include "engine/constraint/constraint.h"
#include "engine/constraint/islands/tree_sets.h"
#include "engine/constraint/kinds/contact_loop.h"
#include "engine/constraint/kinds/equality.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/tree/flex_points.h"

namespace supple {
namespace {

// Calls visit(tree, tree) for each connect and weld that acts. The world's tree is -1.
template <class Visit>
void forEachTie(const Model& m, const WorldData& d, Visit visit) {
  for (int e : upTo(disabled(m, mjDSBL_EQUALITY) ? 0 : m.neq)) {
    if (!d.eq_active[e] || !isAttachment(m.eq_type[e])) continue;
    visit(m.body_treeid[attachedBody(m, e, 0)], m.body_treeid[attachedBody(m, e, 1)]);
  }
}

int treeOf(const Model& m, const mjContact& contact, int side) {
  return contact.geom[side] < 0 ? -1 : m.body_treeid[m.geom_bodyid[contact.geom[side]]];
}

// For each contact that acts and may go to Wide: its index, and a tree of it.
struct Candidate {
  int contact, tree;
};

// Clears `loose` for each tree whose island has anything that Wide cannot take.
void keepWholeIslands(const Model& m, WorldData& d, bool* loose, ArenaList<Candidate>& candidates,
                      Arena& arena) {
  TreeSets sets(arena.filled<int>(m.ntree, -1));
  const auto join = [&](int a, int b) {
    if (a >= 0 && b >= 0) sets.join(a, b);
  };
  forEachTie(m, d, join);
  for (int c : upTo(d.ncon)) {
    prefetchAfter(d, c, false);
    mjContact& contact = d.contact[c];
    if (contact.efc_address >= 0) contact.efc_address = -1;
    const int a = treeOf(m, contact, 0), b = treeOf(m, contact, 1), tree = std::max(a, b);
    if (contact.exclude != kActive || tree < 0) continue;
    // Only an explicit pair can have two coefficients, or two geoms of one body.
    const double* friction = contact.friction;
    const bool odd = m.npair > 0 || enabled(m, mjENBL_OVERRIDE);
    if (involvesFlex(contact) ||
        (odd && (a == b || friction[0] != friction[1] || friction[3] != friction[4]))) {
      loose[tree] = false;
    }
    join(a, b);
    candidates.push({c, tree});
  }
  int* sizes = arena.filled<int>(m.ntree);
  for (int t : upTo(m.ntree)) {
    loose[sets.find(t)] &= loose[t];
    sizes[sets.find(t)]++;
  }
  for (int t : downFrom(m.ntree))
    loose[t] = loose[sets.find(t)] && enoughForWide(m, sizes[sets.find(t)]);
}

}  // namespace

bool* findLooseTrees(const Model& m, const WorldData& d, Arena& arena) {
  bool* loose = arena.array<bool>(m.ntree);
  for (int t : upTo(m.ntree)) {
    const int first = m.tree_dofadr[t];
    loose[t] =
        m.jnt_type[m.dof_jntid[first]] == mjJNT_FREE && m.tree_dofnum[t] == 6 && !treeAsleep(d, t);
    for (int i : run(first, loose[t] ? 6 : 0)) {
      loose[t] &= m.dof_armature[i] == 0 && m.dof_frictionloss[i] == 0;
    }
  }
  const auto bind = [&](int tree) {
    if (tree >= 0) loose[tree] = false;
  };
  for (int k : upTo(m.nJten)) bind(m.dof_treeid[m.ten_J_colind[k]]);
  for (int body : std::span(m.flex_vertbodyid, m.nflexvert)) bind(m.body_treeid[std::max(body, 0)]);
  for (int body : std::span(m.flex_nodebodyid, m.nflexnode)) bind(m.body_treeid[std::max(body, 0)]);
  // The discrete integrator is chosen for what it does to ties, and Wide would not do it.
  forEachTie(m, d, [&](int a, int b) {
    if (a == b || m.opt.integrator == mjINT_DISCRETE) {
      bind(a);
      bind(b);
    }
  });
  return loose;
}

void makeRowsForSolver(const Model& m, WorldData& d) {
  if (!wideActs(m)) return makeConstraints(m, d);
  Scratch scratch(d);
  bool* loose = findLooseTrees(m, d, scratch.arena());
  ArenaList<Candidate> candidates(scratch.arena(), d.ncon);
  keepWholeIslands(m, d, loose, candidates, scratch.arena());

  // In a pile, all are loose as a rule, and then the rows need not visit the contacts at all.
  const auto is_loose = [&](Candidate candidate) { return loose[candidate.tree]; };
  if (std::ssize(candidates) == d.ncon && std::ranges::all_of(candidates, is_loose)) {
    const int count = std::exchange(d.ncon, 0);
    makeConstraints(m, d);
    d.ncon = count;
    return;
  }
  const auto mark = [&](Exclusion exclusion) {
    for (Candidate candidate : candidates) {
      if (is_loose(candidate)) d.contact[candidate.contact].exclude = exclusion;
    }
  };
  mark(kInGap);
  makeConstraints(m, d);
  mark(kActive);
}

}  // namespace supple
