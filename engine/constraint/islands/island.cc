// An island is a set of trees joined by rows, or by contacts that act without rows. A tree
// with neither is in none.
#include <numeric>

#include "engine/constraint/constraint.h"
#include "engine/constraint/contact_rows.h"
#include "engine/constraint/rows.h"
#include "engine/data/parallel.h"
#include "engine/data/stages.h"
#include "engine/data/tree_sets.h"

namespace supple {
namespace {

constexpr int kLeastCopied = 2048;  // rows, for a thread

// Rows that follow each other, and share a tree.
struct Stretch {
  int first_row, tree;
};

void joinByContacts(const Model& m, const WorldData& d, TreeSets& sets) {
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    if (!hasNoRows(contact) || contact.geom[0] < 0) continue;
    const int first = m.body_treeid[m.geom_bodyid[contact.geom[0]]];
    const int second = m.body_treeid[m.geom_bodyid[contact.geom[1]]];
    if (first >= 0 || second >= 0)
      sets.join(first < 0 ? second : first, second < 0 ? first : second);
  }
}

// Gives the stretches, and one more that starts at nefc.
std::span<const Stretch> labelTrees(const Model& m, WorldData& d, Arena& arena, Scratch& scratch) {
  prefetchShared(d, d.nefc, d.efc_J_rowsuper, d.efc_J_rowadr, d.efc_J_rownnz);
  int* parents = scratch.filled<int>(m.ntree, -1);
  TreeSets sets(parents);
  Stretch *const stretches = scratch.array<Stretch>(d.nefc + 1), *end = stretches;
  for (int r = 0, last = -1; r < d.nefc; r += blockSize(d, r)) {
    const JacobianRow row(m, d, r);
    const int first = m.dof_treeid[row.columns[0]];
    *end = {r, first};
    end += std::exchange(last, first) != first;
    if (parents[first] < 0) parents[first] = first;
    for (int k = row.size - 1, tree; (tree = m.dof_treeid[row.columns[k]]) != first;) {
      sets.join(first, tree);
      while (row.columns[k] >= m.tree_dofadr[tree]) k--;
    }
  }
  *end = {d.nefc, -1};
  if (needs(m, kRowlessContacts)) joinByContacts(m, d, sets);
  d.tree_island = arena.array<int>(m.ntree);
  for (int t : upTo(m.ntree)) {
    d.tree_island[t] = parents[t] < 0    ? -1
                       : parents[t] == t ? d.nisland++
                                         : d.tree_island[sets.find(t)];
  }
  return {stretches, end + 1};
}

constexpr int kSpill = 8;

// Writes value, value + kStep and so on. Runs are short, so it rounds them up to kSpill numbers.
template <int kStep>
void spillFrom(int* target, int count, int value) {
  for (int done = 0; done < count; done += kSpill) {
    for (int k = 0; k < kSpill; k++) target[int64_t{done} + k] = value + kStep * (done + k);
  }
}

struct Grouping {
  int *labels, *counts, *starts;
  int *order, *places;  // one array, if nothing moves
};

// A stable counting sort by island. Items in no island go last. They come in `runs`, of which
// describe(i) gives the first item, the count and the island.
template <class Describe>
Grouping group(int64_t items, int64_t runs, int islands, Describe describe, Arena& arena) {
  Grouping result{arena.array<int>(items + kSpill), arena.filled<int>(islands + 1),
                  arena.array<int>(islands + 1), arena.array<int>(items + kSpill)};
  const auto binOf = [&](int island) { return island < 0 ? islands : island; };
  bool in_order = true;
  for (int last = 0; int i : upTo(runs)) {
    const auto [first, count, island] = describe(i);
    spillFrom<0>(result.labels + first, count, island);
    result.counts[binOf(island)] += count;
    in_order &= std::exchange(last, binOf(island)) <= binOf(island);
  }
  std::exclusive_scan(result.counts, result.counts + islands + 1, result.starts, 0);
  if (in_order) {
    spillFrom<1>(result.places = result.order, static_cast<int>(items), 0);
    return result;
  }
  result.places = arena.array<int>(items + kSpill);
  const Scratch scratch(arena);
  int* next = arena.copy(result.starts, islands + 1);
  for (int i : upTo(runs)) {
    const auto [first, count, island] = describe(i);
    const int place = std::exchange(next[binOf(island)], next[binOf(island)] + count);
    spillFrom<1>(result.places + first, count, place);
  }
  for (int i : upTo(items)) result.order[result.places[i]] = i;
  return result;
}

void groupTrees(const Model& m, WorldData& d, Arena& arena) {
  const auto describe = [&](int t) { return std::array{t, 1, d.tree_island[t]}; };
  const Grouping trees = group(m.ntree, m.ntree, d.nisland, describe, arena);
  d.island_ntree = trees.counts;
  d.island_itreeadr = trees.starts;
  d.map_itree2tree = trees.order;
}

void groupDofs(const Model& m, WorldData& d, Arena& arena) {
  const auto describe = [&](int t) {
    return std::array{m.tree_dofadr[t], m.tree_dofnum[t], d.tree_island[t]};
  };
  const Grouping dofs = group(m.nv, m.ntree, d.nisland, describe, arena);
  d.dof_island = dofs.labels;
  d.island_nv = dofs.counts;
  d.island_idofadr = dofs.starts;
  d.map_idof2dof = dofs.order;
  d.map_dof2idof = dofs.places;
  d.nidof = static_cast<int>(m.nv) - dofs.counts[d.nisland];
  d.island_dofadr = arena.array<int>(d.nisland);
  for (int island : upTo(d.nisland))
    d.island_dofadr[island] = m.tree_dofadr[d.map_itree2tree[d.island_itreeadr[island]]];
}

void groupRows(WorldData& d, std::span<const Stretch> stretches, Arena& arena) {
  const auto describe = [&](int i) {
    const auto [first, tree] = stretches[i];
    return std::array{first, stretches[i + 1].first_row - first, d.tree_island[tree]};
  };
  const Grouping rows = group(d.nefc, std::ssize(stretches) - 1, d.nisland, describe, arena);
  d.efc_island = rows.labels;
  d.island_nefc = rows.counts;
  d.island_iefcadr = rows.starts;
  d.map_iefc2efc = rows.order;
  d.map_efc2iefc = rows.places;

  d.island_ne = arena.filled<int>(d.nisland);
  d.island_nf = arena.filled<int>(d.nisland);
  for (int r : upTo(d.ne + d.nf)) (r < d.ne ? d.island_ne : d.island_nf)[d.efc_island[r]]++;
}

// With one island of all the trees, arrays that are equal share memory.
void groupAsOne(const Model& m, WorldData& d, Arena& arena) {
  const int64_t most = std::max<int64_t>(m.nv, d.nefc);
  int *zeros = arena.filled<int>(most), *counting = arena.array<int>(most);
  std::iota(counting, counting + most, 0);
  d.nisland = 1;
  d.nidof = static_cast<int>(m.nv);
  d.tree_island = d.dof_island = d.efc_island = zeros;
  d.island_itreeadr = d.island_idofadr = d.island_dofadr = d.island_iefcadr = zeros;
  d.map_itree2tree = d.map_idof2dof = d.map_dof2idof = d.map_iefc2efc = d.map_efc2iefc = counting;

  int* sizes = arena.array<int>(5);
  const auto holding = [&](int64_t size) { return &(*sizes++ = static_cast<int>(size)); };
  d.island_ntree = holding(m.ntree);
  d.island_nv = holding(m.nv);
  d.island_nefc = holding(d.nefc);
  d.island_ne = holding(d.ne);
  d.island_nf = holding(d.nf);
}

// Where island order is the usual order, an array is its own copy.
void makeCopies(WorldData& d, Arena& arena) {
  const auto copyOf = [&]<class T>(T* source, bool in_order, int count) {
    return in_order ? source : arena.array<T>(count);
  };
  const auto ofDofs = [&](double* source) {
    return copyOf(source, d.map_idof2dof == d.map_dof2idof, d.nidof);
  };
  const auto ofRows = [&](auto* source) {
    return copyOf(source, d.map_iefc2efc == d.map_efc2iefc, d.nefc);
  };
  d.ifrc_smooth = ofDofs(d.qfrc_smooth);
  d.ifrc_constraint = ofDofs(d.qfrc_constraint);
  d.iacc_smooth = ofDofs(d.qacc_smooth);
  d.iacc = ofDofs(d.qacc);
  d.iefc_aref = ofRows(d.efc_aref);
  d.iefc_force = ofRows(d.efc_force);
  d.iefc_state = ofRows(d.efc_state);
  d.iefc_type = ofRows(d.efc_type);
  d.iefc_id = ofRows(d.efc_id);
  d.iefc_frictionloss = ofRows(d.efc_frictionloss);
  d.iefc_D = ofRows(d.efc_D);
  d.iefc_R = ofRows(d.efc_R);
  if (d.iefc_type == d.efc_type) return;
  prefetchShared(d, d.nefc, d.efc_type, d.efc_id, d.efc_frictionloss, d.efc_D, d.efc_R);
  forEachRunInParallel(d, d.nefc, kLeastCopied, [&](int first, int count) {
    for (int i : run(first, count)) {
      const int row = d.map_iefc2efc[i];
      d.iefc_type[i] = d.efc_type[row];
      d.iefc_id[i] = d.efc_id[row];
      d.iefc_frictionloss[i] = d.efc_frictionloss[row];
      d.iefc_D[i] = d.efc_D[row];
      d.iefc_R[i] = d.efc_R[row];
    }
  });
}

}  // namespace

void findIslands(const Model& m, WorldData& d) {
  dropIslands(d);
  if ((d.nefc == 0 && (d.ncon == 0 || !needs(m, kRowlessContacts))) || disabled(m, mjDSBL_ISLAND))
    return;
  Arena& arena = workspace(d).islands;
  Scratch scratch(d);
  const bool lone_tree = m.ntree == 1 && d.nefc > 0;
  const auto stretches = lone_tree ? std::span<const Stretch>{} : labelTrees(m, d, arena, scratch);
  if (lone_tree || std::count(d.tree_island, d.tree_island + m.ntree, 0) == m.ntree) {
    groupAsOne(m, d, arena);
  } else {
    groupTrees(m, d, arena);
    groupDofs(m, d, arena);
    groupRows(d, stretches, arena);
  }
  makeCopies(d, arena);
}

void copyInIslandOrder(WorldData& d) {
  const int dofs = d.iacc == d.qacc ? 0 : d.nidof, rows = d.iefc_force == d.efc_force ? 0 : d.nefc;
  if (dofs + rows == 0) return;
  prefetchShared(d, rows, d.efc_aref, d.efc_force, d.efc_state);
  const Division of_rows(d, rows, kLeastCopied), of_dofs = of_rows.like(dofs);
  forEachInParallel(d, of_rows.runs, [&](int r) {
    for (int i : of_dofs[r]) {
      const int dof = d.map_idof2dof[i];
      d.ifrc_smooth[i] = d.qfrc_smooth[dof];
      d.ifrc_constraint[i] = d.qfrc_constraint[dof];
      d.iacc_smooth[i] = d.qacc_smooth[dof];
      d.iacc[i] = d.qacc[dof];
    }
    for (int i : of_rows[r]) {
      const int row = d.map_iefc2efc[i];
      d.iefc_aref[i] = d.efc_aref[row];
      d.iefc_force[i] = d.efc_force[row];
      d.iefc_state[i] = d.efc_state[row];
    }
  });
}

}  // namespace supple
