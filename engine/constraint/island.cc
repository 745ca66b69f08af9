// An island is a set of trees joined by rows, or by contacts that the Wide solver takes. A tree
// with neither is in none.
#include <numeric>

#include "engine/constraint/constraint.h"
#include "engine/constraint/loose.h"
#include "engine/constraint/rows.h"
#include "engine/constraint/tree_sets.h"
#include "engine/data/stages.h"

namespace supple {
namespace {

void labelTrees(const Model& m, State& d, Arena& arena, Scratch& scratch) {
  int* parents = scratch.filled<int>(m.ntree, -1);
  TreeSets sets(parents);
  for (int r = 0; r < d.nefc; r += blockSize(d, r)) {
    const JacobianRow row(m, d, r);
    const int first = m.dof_treeid[row.columns[0]];
    sets.find(first);
    for (int k = row.size - 1, tree; (tree = m.dof_treeid[row.columns[k]]) != first;) {
      sets.join(first, tree);
      while (row.columns[k] >= m.tree_dofadr[tree]) k--;
    }
  }
  for (const mjContact& contact : std::span(d.contact, usesWide(m) ? d.ncon : 0)) {
    if (!isLoose(contact)) continue;
    const auto treeOf = [&](int side) { return m.body_treeid[m.geom_bodyid[contact.geom[side]]]; };
    if (contact.geom[0] < 0 || std::max(treeOf(0), treeOf(1)) < 0) continue;
    sets.join(treeOf(treeOf(0) < 0), treeOf(treeOf(1) >= 0));
  }
  d.tree_island = arena.array<int>(m.ntree);
  for (int t : upTo(m.ntree)) {
    d.tree_island[t] = parents[t] < 0    ? -1
                       : parents[t] == t ? d.nisland++
                                         : d.tree_island[sets.find(t)];
  }
}

struct Grouping {
  int *counts, *starts, *order, *places;
};

// A stable counting sort by island. Items in no island go last.
Grouping group(const int* labels, long count, int islands, Arena& arena) {
  const Grouping result{arena.filled<int>(islands + 1), arena.array<int>(islands + 1),
                        arena.array<int>(count), arena.array<int>(count)};
  const auto bin = [&](int i) { return labels[i] < 0 ? islands : labels[i]; };
  // Labels come in runs, whose count is kept out of memory.
  for (int i = 0; i < count;) {
    const int label = labels[i];
    int &total = result.counts[bin(i)], next = total;
    for (; i < count && labels[i] == label; i++) result.places[i] = next++;
    total = next;
  }
  std::exclusive_scan(result.counts, result.counts + islands + 1, result.starts, 0);
  for (int i : upTo(count)) result.order[result.places[i] += result.starts[bin(i)]] = i;
  return result;
}

void groupDofs(const Model& m, State& d, Arena& arena) {
  d.dof_island = arena.array<int>(m.nv);
  for (int i : upTo(m.nv)) d.dof_island[i] = d.tree_island[m.dof_treeid[i]];
  const Grouping dofs = group(d.dof_island, m.nv, d.nisland, arena);
  d.island_nv = dofs.counts, d.island_idofadr = dofs.starts;
  d.map_idof2dof = dofs.order, d.map_dof2idof = dofs.places;
  d.nidof = static_cast<int>(m.nv) - dofs.counts[d.nisland];
  d.island_dofadr = arena.array<int>(d.nisland);
  for (int island : upTo(d.nisland)) d.island_dofadr[island] = dofs.order[dofs.starts[island]];
}

void groupRows(State& d, Arena& arena) {
  d.efc_island = arena.array<int>(d.nefc);
  for (int r : upTo(d.nefc)) d.efc_island[r] = d.dof_island[d.efc_J_colind[d.efc_J_rowadr[r]]];
  const Grouping rows = group(d.efc_island, d.nefc, d.nisland, arena);
  d.island_nefc = rows.counts, d.island_iefcadr = rows.starts;
  d.map_iefc2efc = rows.order, d.map_efc2iefc = rows.places;

  d.island_ne = arena.filled<int>(d.nisland);
  d.island_nf = arena.filled<int>(d.nisland);
  for (int r : upTo(d.ne + d.nf)) (r < d.ne ? d.island_ne : d.island_nf)[d.efc_island[r]]++;

  const auto reordered = [&]<class T>(const T* source) {
    T* copy = arena.array<T>(d.nefc);
    for (int i : upTo(d.nefc)) copy[i] = source[rows.order[i]];
    return copy;
  };
  d.iefc_type = reordered(d.efc_type), d.iefc_id = reordered(d.efc_id);
  d.iefc_frictionloss = reordered(d.efc_frictionloss);
  d.iefc_D = reordered(d.efc_D), d.iefc_R = reordered(d.efc_R);
  d.iefc_aref = arena.array<double>(d.nefc), d.iefc_force = arena.array<double>(d.nefc);
  d.iefc_state = arena.array<int>(d.nefc);
}

// With one island of all the trees nothing is reordered, so arrays that are equal share memory.
void groupAsOne(const Model& m, State& d, Arena& arena) {
  const long most = std::max<long>(m.nv, d.nefc);
  int *zeros = arena.filled<int>(most), *counting = arena.array<int>(most);
  std::iota(counting, counting + most, 0);
  d.nisland = 1, d.nidof = static_cast<int>(m.nv);
  d.tree_island = d.dof_island = d.efc_island = zeros;
  d.island_itreeadr = d.island_idofadr = d.island_dofadr = d.island_iefcadr = zeros;
  d.map_itree2tree = d.map_idof2dof = d.map_dof2idof = d.map_iefc2efc = d.map_efc2iefc = counting;

  int* sizes = arena.array<int>(5);
  const auto holding = [&](long size) { return &(*sizes++ = static_cast<int>(size)); };
  d.island_ntree = holding(m.ntree), d.island_nv = holding(m.nv);
  d.island_nefc = holding(d.nefc), d.island_ne = holding(d.ne), d.island_nf = holding(d.nf);
  d.iefc_type = d.efc_type, d.iefc_id = d.efc_id, d.iefc_frictionloss = d.efc_frictionloss;
  d.iefc_D = d.efc_D, d.iefc_R = d.efc_R, d.iefc_aref = d.efc_aref;
  d.iefc_force = d.efc_force, d.iefc_state = d.efc_state;
}

}  // namespace

void findIslands(const Model& m, State& d) {
  dropIslands(d);
  if ((d.nefc == 0 && (d.ncon == 0 || !usesWide(m))) || disabled(m, mjDSBL_ISLAND)) return;
  Arena& arena = workspace(d).islands;
  Scratch scratch(d);
  const bool lone_tree = m.ntree == 1 && d.nefc > 0;
  if (!lone_tree) labelTrees(m, d, arena, scratch);
  if (lone_tree || std::count(d.tree_island, d.tree_island + m.ntree, 0) == m.ntree) {
    groupAsOne(m, d, arena);
  } else {
    const Grouping trees = group(d.tree_island, m.ntree, d.nisland, arena);
    d.island_ntree = trees.counts, d.island_itreeadr = trees.starts, d.map_itree2tree = trees.order;
    groupDofs(m, d, arena);
    groupRows(d, arena);
  }
  for (double** array : {&d.ifrc_smooth, &d.iacc_smooth, &d.iacc, &d.ifrc_constraint}) {
    *array = arena.array<double>(d.nidof);
  }
}

}  // namespace supple
