#include "engine/solver/solver.h"

#include <numeric>

#include "engine/constraint/constraint.h"
#include "engine/constraint/rows.h"
#include "engine/data/flex_mesh.h"
#include "engine/data/parallel.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/solver/dual/dual.h"
#include "engine/solver/flex/flexible.h"
#include "engine/solver/noslip.h"
#include "engine/solver/packed_islands.h"

namespace supple {
namespace {

void solveDual(const Model& m, WorldData& d, std::span<const Island> islands) {
  Scratch scratch(d);
  if (!d.efc_AR) projectConstraints(m, d);
  const bool is_main = usesPgs(m);
  if (is_main) {
    multiplyJacobian(m, d, d.qacc_smooth, d.efc_b);
    for (int r : upTo(d.nefc)) d.efc_b[r] -= d.efc_aref[r];
    std::fill_n(d.efc_force, d.nefc, 0.0);
    if (!disabled(m, mjDSBL_WARMSTART)) forcesAt(m, d, d.qacc_warmstart);
  }
  DualSolver solver(m, d, scratch);
  for (const Island& island : islands) {
    if (is_main) {
      solver.dropWorseStart(island);
      solver.solve(island);
    }
    if (usesDualNoslip(m)) solver.removeSlip(island);
  }
  multiplyJacobianTransposed(m, d, d.efc_force, d.qfrc_constraint);
  std::copy_n(d.qfrc_constraint, m.nv, d.qacc);
  solveInertia(m, d, d.qacc);
  for (int i : upTo(m.nv)) d.qacc[i] += d.qacc_smooth[i];
}

void solveInPacks(const Model& m, WorldData& d, std::span<const Island> islands) {
  constexpr int kLeastAlone = 8192;  // rows
  Scratch scratch(d);
  const std::span<const IslandPack> packs = packIslands(m, d, islands, scratch.arena());
  // Flexes set up their tables on first use, which threads must not do together.
  if (m.nflex > 0) {
    for (const IslandPack& pack : packs) solvePack(m, d, islands, pack);
    return;
  }
  // An island with most of the rows needs all the threads.
  const auto goesAlone = [&](const IslandPack& pack) {
    return 2 * std::ssize(islands[pack.members[0]].rows) > std::max(d.nefc, kLeastAlone);
  };
  for (const IslandPack& pack : packs) {
    if (goesAlone(pack)) solvePack(m, d, islands, pack);
  }
  forEachInParallel(d, static_cast<int>(packs.size()), [&](int i) {
    if (!goesAlone(packs[i])) solvePack(m, d, islands, packs[i]);
  });
}

}  // namespace

bool usesFlexSystem(const Model& m) {
  if (needs(m, kRowlessContacts) || enabled(m, mjENBL_SLEEP) || m.ncap > 0) return false;
  return !std::all_of(m.flex_rigid, m.flex_rigid + m.nflex, std::identity());
}

std::span<Island> listIslands(const Model& m, const WorldData& d, Scratch& scratch) {
  auto* islands = scratch.array<Island>(std::max(d.nisland, 1));
  const auto slice = [](const int* items, int64_t start, int64_t count) {
    return std::span(items + start, items + start + count);
  };
  for (int i : upTo(d.nisland)) {
    islands[i] = {i, slice(d.map_itree2tree, d.island_itreeadr[i], d.island_ntree[i]),
                  slice(d.map_iefc2efc, d.island_iefcadr[i], d.island_nefc[i])};
  }
  if (d.nisland > 0) return {islands, islands + d.nisland};

  const int64_t most = std::max<int64_t>(m.ntree, d.nefc);
  int* all = scratch.array<int>(most);
  std::iota(all, all + most, 0);
  islands[0] = {0, slice(all, 0, m.ntree), slice(all, 0, d.nefc)};
  return {islands, 1};
}

void solveSoftly(const Model& m, WorldData& d, std::span<const Island> islands) {
  const bool metric_is_inertia = !needs(m, kImplicitStiffness);  // as the dual solvers assume
  if (solvesWithFlexes(m) || !usesPgs(m) || !metric_is_inertia) {
    IslandSolver* const solve = solvesWithFlexes(m) ? solveWithFlexes : solveInPacks;
    solve(m, d, islands);
    if (usesPrimalNoslip(m)) removeSlipBySolving(m, d, islands, solve);
  }
  if ((usesPgs(m) || usesDualNoslip(m)) && metric_is_inertia) solveDual(m, d, islands);
}

void solveConstraints(const Model& m, WorldData& d, IslandSolver* solve,
                      std::span<const Island> coupled) {
  std::copy_n(d.qacc_smooth, m.nv, d.qacc);
  std::fill_n(d.qfrc_constraint, m.nv, 0.0);
  std::ranges::fill(d.solver_niter, 0);
  if (!isConstrained(d)) return;
  if (!needs(m, kRowlessContacts)) checkId(m.opt.solver, mjSOL_NEWTON + 1, "solver");

  Scratch scratch(d);
  const std::span<const Island> islands = coupled.empty() ? listIslands(m, d, scratch) : coupled;
  solve(m, d, islands);
  if (d.nisland > 0) copyInIslandOrder(d);
}

}  // namespace supple
