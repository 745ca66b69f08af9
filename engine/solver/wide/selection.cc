#include "engine/solver/wide/selection.h"

#include "engine/collision/collision.h"
#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/contact_loop.h"
#include "engine/constraint/kinds/attachment.h"
#include "engine/data/sleep.h"
#include "engine/data/tree_sets.h"
#include "engine/dynamics/tree/flex_points.h"

namespace supple {
namespace {

// Calls visit(tree, tree) for each connect and weld that acts. The world's tree is -1.
template <class Visit>
void forEachTie(const Model& m, const WorldData& d, Visit visit) {
  if (disabled(m, mjDSBL_EQUALITY)) return;
  for (int e : upTo(m.neq)) {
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

// Clears `is_free` for each tree whose island has anything that Wide cannot take.
void keepWholeIslands(const Model& m, WorldData& d, bool* is_free, ArenaList<Candidate>& candidates,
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
    if (involvesFlex(contact) || (contact.restitution > 0 && isSpeculative(contact)) ||
        (odd && (a == b || friction[0] != friction[1] || friction[3] != friction[4]))) {
      is_free[tree] = false;
    }
    join(a, b);
    candidates.push({c, tree});
  }
  int* sizes = arena.filled<int>(m.ntree);
  for (int t : upTo(m.ntree)) {
    is_free[sets.find(t)] &= is_free[t];
    sizes[sets.find(t)]++;
  }
  for (int t : downFrom(m.ntree))
    is_free[t] = is_free[sets.find(t)] && enoughForWide(m, sizes[sets.find(t)]);
}

}  // namespace

bool* findFreeTrees(const Model& m, const WorldData& d, Arena& arena) {
  bool* is_free = arena.array<bool>(m.ntree);
  for (int t : upTo(m.ntree)) {
    const int first = m.tree_dofadr[t];
    is_free[t] =
        m.jnt_type[m.dof_jntid[first]] == mjJNT_FREE && m.tree_dofnum[t] == 6 && !treeAsleep(d, t);
    if (!is_free[t]) continue;
    for (int i : run(first, 6)) {
      is_free[t] &= m.dof_armature[i] == 0 && m.dof_frictionloss[i] == 0;
    }
  }
  const auto bind = [&](int tree) {
    if (tree >= 0) is_free[tree] = false;
  };
  for (int k : upTo(m.nJten)) bind(m.dof_treeid[m.ten_J_colind[k]]);
  for (int body : std::span(m.flex_vertbodyid, m.nflexvert)) bind(m.body_treeid[std::max(body, 0)]);
  for (int body : std::span(m.flex_nodebodyid, m.nflexnode)) bind(m.body_treeid[std::max(body, 0)]);
  // Implicit stiffness is chosen for what it does to ties, and Wide would not do it.
  forEachTie(m, d, [&](int a, int b) {
    if (a == b || needs(m, kImplicitStiffness)) {
      bind(a);
      bind(b);
    }
  });
  return is_free;
}

void makeRowsAroundWide(const Model& m, WorldData& d, StageFunction* make_rows) {
  Scratch scratch(d);
  bool* is_free = findFreeTrees(m, d, scratch.arena());
  ArenaList<Candidate> candidates(scratch.arena(), d.ncon);
  keepWholeIslands(m, d, is_free, candidates, scratch.arena());

  // In a pile, Wide takes all as a rule, and then the rows need not visit the contacts at all.
  const auto isTaken = [&](Candidate candidate) { return is_free[candidate.tree]; };
  if (std::ssize(candidates) == d.ncon && std::ranges::all_of(candidates, isTaken)) {
    const int count = std::exchange(d.ncon, 0);
    make_rows(m, d);
    d.ncon = count;
    return;
  }
  const auto mark = [&](Exclusion exclusion) {
    for (Candidate candidate : candidates) {
      if (isTaken(candidate)) d.contact[candidate.contact].exclude = exclusion;
    }
  };
  mark(kInGap);
  make_rows(m, d);
  mark(kActive);
}

}  // namespace supple
