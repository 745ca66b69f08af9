#include "engine/step/integrators/discrete.h"

#include <numeric>

#include "engine/constraint/rows.h"
#include "engine/constraint/softness.h"
#include "engine/data/flex_mesh.h"
#include "engine/data/quirks.h"
#include "engine/data/tree_sets.h"
#include "engine/dynamics/passive/tendon_force.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/flex/implicit.h"
#include "engine/solver/flex/flex_hessian.h"
#include "engine/solver/primal.h"
#include "engine/solver/solver.h"
#include "engine/step/integrators/servos.h"

namespace supple {
namespace {

// A stable counting sort. Gives the items of each label.
template <class Item, class LabelOf>
std::span<Item>* sortByLabel(std::span<const Item> items, int labels, LabelOf label_of,
                             Arena& arena) {
  auto* groups = arena.array<std::span<Item>>(labels);
  int* counts = arena.filled<int>(labels);
  for (const Item& item : items) counts[label_of(item)]++;
  Item* next = arena.array<Item>(items.size());
  for (int label : upTo(labels)) {
    groups[label] = {next, next + counts[label]};
    next += std::exchange(counts[label], 0);
  }
  for (const Item& item : items) {
    const int label = label_of(item);
    groups[label][counts[label]++] = item;
  }
  return groups;
}

// If islands are disabled, the rows join all trees.
void joinIslands(const Model& m, const WorldData& d, TreeSets& sets) {
  for (int tree : upTo(m.ntree)) {
    if (d.nisland == 0) {
      sets.join(0, tree);
    } else if (const int island = d.tree_island[tree]; island >= 0) {
      sets.join(d.map_itree2tree[d.island_itreeadr[island]], tree);
    }
  }
}

// Gives one of their trees, or ntree.
int joinFlexes(const Model& m, const WorldData& d, TreeSets& sets) {
  const std::vector<bool>& flexible = Particles::of(m, d).flexible;
  const int first = static_cast<int>(std::ranges::find(flexible, true) - flexible.begin());
  for (int tree : upTo(m.ntree)) {
    if (flexible[tree]) sets.join(first, tree);
  }
  return first;
}

// The sets of trees that rows or stiffness join. Those with rows come first.
struct CoupledTrees {
  CoupledTrees(const Model& m, const WorldData& d, std::span<const MetricEntry> entries,
               FlexSystem* flexes, Arena& arena) {
    TreeSets sets(arena.filled<int>(m.ntree, -1));
    if (d.nefc > 0) joinIslands(m, d, sets);
    for (const MetricEntry& entry : entries) {
      sets.join(m.dof_treeid[entry.row], m.dof_treeid[entry.column]);
    }
    const int64_t flexible_tree = flexes ? joinFlexes(m, d, sets) : m.ntree;

    int count = 0;
    int* labels = arena.filled<int>(m.ntree, -1);
    const auto ofTree = [&](int tree) {
      int& label = labels[sets.find(tree)];
      if (label < 0) label = count++;
      return label;
    };
    const auto ofRow = [&](int row) {
      return ofTree(m.dof_treeid[JacobianRow(m, d, row).columns[0]]);
    };
    const auto ofEntry = [&](const MetricEntry& entry) { return ofTree(m.dof_treeid[entry.row]); };

    const int64_t most = std::max<int64_t>(m.ntree, d.nefc);
    int* ids = arena.array<int>(most);
    std::iota(ids, ids + most, 0);
    const int room = static_cast<int>(m.ntree);
    const auto* rows = sortByLabel<int>({ids, ids + d.nefc}, room, ofRow, arena);
    const int with_rows = count;
    const auto* stiffness = sortByLabel(entries, room, ofEntry, arena);
    const auto* trees = sortByLabel<int>({ids, ids + m.ntree}, room, ofTree, arena);

    auto* islands = arena.array<Island>(count);
    for (int i : upTo(count)) islands[i] = {i, trees[i], rows[i], stiffness[i]};
    if (flexible_tree < m.ntree) {
      Island& island = islands[ofTree(static_cast<int>(flexible_tree))];
      island.flexes = flexes;
      flexes->metric.add(island.stiffness, arena);
    }
    all = {islands, islands + count};
    constrained = all.first(with_rows);
  }

  std::span<const Island> all, constrained;
};

void solveSmooth(const Model& m, WorldData& d, const Stiffness<double>& stiffness,
                 const FlexSystem* flexes, std::span<const Island> islands) {
  if (!d.efm_c) d.efm_c = workspace(d).rows.array<double>(m.nv);
  if (flexes) {
    solveSmoothInMetric(m, d, flexes->metric, stiffness.shift);
  } else {
    std::copy_n(stiffness.shift, m.nv, d.efm_c);
    zeroSleepingDofs(m, d, d.efm_c);
  }
  for (const Island& island : islands) {
    if (island.flexes) continue;
    for (int tree : island.trees) {
      for (int i : run(m.tree_dofadr[tree], m.tree_dofnum[tree]))
        d.qacc_smooth[i] = d.qfrc_smooth[i] + d.efm_c[i];
    }
    if (!island.stiffness.empty()) {
      solveInMetric(m, d, island, d.qacc_smooth);
      continue;
    }
    for (int tree : island.trees) {
      if (treeAsleep(d, tree)) continue;
      solveTree(m, d.qLD, d.qLDiagInv, d.qacc_smooth, m.tree_dofadr[tree], m.tree_dofnum[tree]);
    }
  }
}

// If `solve` is null, the constraints are left out.
void solveOneWorld(const Model& m, WorldData& d, IslandSolver* solve) {
  solveWithServos(m, d, [&](const Stiffness<double>& stiffness, Arena& arena) {
    std::optional<FlexSystem> system;
    FlexSystem* const flexes = usesFlexSystem(m) ? &system.emplace(m, d, arena) : nullptr;
    const CoupledTrees islands(m, d, stiffness.entries, flexes, arena);
    solveSmooth(m, d, stiffness, flexes, islands.all);
    if (solve) solveConstraints(m, d, solve, islands.constrained);
    return solve ? d.qacc : d.qacc_smooth;
  });
}

// The rows of one equality, from `first` on. Gives how many there are.
int keepEquality(const Model& m, WorldData& d, int first) {
  const int e = d.efc_id[first];
  int row = first;
  if (m.eq_type[e] == mjEQ_FLEX) {
    for (int edge : FlexMesh(m, m.eq_obj1id[e]).edges()) {
      if (m.flexedge_J_rownnz[edge] > 0) d.flexedge_warmstart[edge] += d.efc_force[row++];
    }
    return row - first;
  }
  if (!isFlexEquality(m.eq_type[e])) {
    std::copy_n(d.efc_force + first, blockSize(d, first), d.eq_warmstart[e].begin());
  }
  return blockSize(d, first);
}

// The diagonal of h D + h^2 K, from the linear springs, dampers and servos of joints and tendons.
const double* addedDiagonal(const Model& m, const WorldData& d, Scratch& scratch) {
  const double h = m.opt.timestep;
  const double per_spring = disabled(m, mjDSBL_SPRING) ? 0 : h * h;
  const double per_damper = disabled(m, mjDSBL_DAMPER) ? 0 : h;
  auto* added = scratch.array<double>(m.nv);
  auto* along = scratch.array<double>(m.ntendon);
  for (int i : upTo(m.nv))
    added[i] = per_spring * m.jnt_stiffness[m.dof_jntid[i]] + per_damper * dofDamping(m, i).a;
  for (int t : upTo(m.ntendon)) {
    const bool slack = canGoSlack(m, d, t) && tendonStretch(m, d, t) == 0;
    along[t] = slack ? 0 : per_spring * m.tendon_stiffness[t];
    if (!slack || !isCable(m, d, t)) along[t] += per_damper * tendonDamping(m, t).a;
  }
  for (int a : upTo(m.nactuator)) {
    if (m.actuator_biastype[a] != mjBIAS_AFFINE || disabled(m, mjDSBL_ACTUATION)) continue;
    const auto& bias = m.actuator_biasprm[a];
    const double gear = m.actuator_gear[m.actuator_outadr[a]][0];
    const double servo = square(gear) * h * (h * max(-bias[1], 0) + max(-bias[2], 0));
    const int target = m.actuator_trnid[a][0];
    if (drivesJoint(m.actuator_trntype[a])) added[m.jnt_dofadr[target]] += servo;
    if (m.actuator_trntype[a] == mjTRN_TENDON) along[target] += servo;
  }
  for (int t : upTo(m.ntendon)) {
    const SparseRow<double> row = tendonRow(m, d, t);
    for (int k : upTo(row.size)) added[row.columns[k]] += along[t] * square(row.values[k]);
  }
  return added;
}

// With e that diagonal, a row's inverse inertia falls by
//   sum J_i^2 / (M_ii + e_i)  /  sum J_i^2 / M_ii.
void stiffenByDiagonal(const Model& m, WorldData& d) {
  Scratch scratch(d);
  const double* added = addedDiagonal(m, d, scratch);
  for (int r : upTo(d.nefc)) {
    const JacobianRow row(m, d, r);
    double plain = 0;
    double stiffened = 0;
    for (int k : upTo(row.size)) {
      const int i = row.columns[k];
      const double inertia = d.M[m.M_rowadr[i] + m.M_rownnz[i] - 1];
      plain += square(row[k]) / inertia;
      stiffened += square(row[k]) / (inertia + max(added[i], 0));
    }
    if (plain > 0) d.efc_diagA[r] *= stiffened / plain;
    auto& [stiffness, damping, impedance, slope] = d.efc_KBIP[r];
    stiffness *= max(impedance / mjMAXIMP, 1);
    impedance = min(impedance, mjMAXIMP);
  }
}

}  // namespace

void makeRowsImplicit(const Model& m, WorldData& d) {
  const double h = m.opt.timestep;
  const bool by_diagonal = hasQuirk(m.opt, quirk::kDiscreteResolvedRows);
  double factor = 1;
  for (int r : upTo(d.nefc)) {
    Softness row = softnessOfRow(d, r);
    // The softness of a cone's friction follows that of its normal.
    if (d.efc_type[r] == mjCNSTR_CONTACT_ELLIPTIC && d.contact[d.efc_id[r]].efc_address != r) {
      row = row.atEndOfStep(h, max(row.stepFactor(h), by_diagonal ? 1 : factor));
    } else {
      factor = row.stepFactor(h);
      row = row.atEndOfStep(h, d.efc_type[r], d.efc_pos[r] - d.efc_margin[r]);
    }
    d.efc_KBIP[r] = {row.stiffness, row.damping, row.impedance, d.efc_KBIP[r][3]};
  }
  if (by_diagonal) stiffenByDiagonal(m, d);
}

void solveDiscreteSmooth(const Model& m, WorldData& d) { solveOneWorld(m, d, nullptr); }

void solveDiscrete(const Model& m, WorldData& d, IslandSolver* solve) {
  solveOneWorld(m, d, solve);
}

void addDiscreteForce(const Model& m, WorldData& d, double* force) {
  if (usesFlexSystem(m)) addMetricForce(m, d, true, force);
  Scratch scratch(d);
  Stiffness stiffness = gatherStiffness(m, d, scratch);
  Servos servos(m, d, scratch.arena());
  while (servos.revise(d.qacc, true)) continue;
  servos.addTo(stiffness);
  zeroSleepingDofs(m, d, stiffness.shift);
  for (int i : upTo(m.nv)) force[i] -= stiffness.shift[i];
  for (const auto [i, j, value] : stiffness.entries) {
    force[i] += value * d.qacc[j];
    if (i != j) force[j] += value * d.qacc[i];
  }
}

void keepMultipliers(const Model& m, WorldData& d) {
  std::fill_n(d.eq_warmstart, m.neq, std::array<double, 6>{});
  std::fill_n(d.ten_warmstart, m.ntendon, 0.0);
  std::fill_n(d.flexedge_warmstart, m.nflexedge, 0.0);
  for (int r = 0; r < d.ne;) r += keepEquality(m, d, r);
  for (int r : run(d.ne, d.nf + d.nl)) {
    if (d.efc_type[r] != mjCNSTR_LIMIT_TENDON && d.efc_type[r] != mjCNSTR_FRICTION_TENDON) continue;
    // The row is the tendon's or, at the upper limit, its negative.
    const JacobianRow row(m, d, r);
    const SparseRow<double> gradient = tendonRow(m, d, d.efc_id[r]);
    double alignment = 0;
    for (int k : upTo(row.size)) alignment += row[k] * gradient.values[k];
    d.ten_warmstart[d.efc_id[r]] += alignment < 0 ? -d.efc_force[r] : d.efc_force[r];
  }
}

}  // namespace supple
