#include "engine/step/speculative.h"

#include "engine/collision/sweep/sweep.h"
#include "engine/constraint/constraint.h"
#include "engine/constraint/contact_rows.h"
#include "engine/data/fixed_poses.h"
#include "engine/data/sleep.h"
#include "engine/flex/sweep.h"
#include "engine/step/extensions.h"
#include "engine/step/pipeline.h"
#include "engine/step/waking.h"

namespace supple {
namespace {

template <class Item>
std::span<const Item> joined(std::span<const Item> first, std::span<const Item> second,
                             Scratch& scratch) {
  Item* items = scratch.array<Item>(first.size() + second.size());
  return {items, std::ranges::copy(second, std::ranges::copy(first, items).out).out};
}

Impacts sweepStep(const Model& m, WorldData& d, const double* acceleration, SweepRule rule,
                  double leniency, Scratch& scratch) {
  auto* velocity = scratch.array<double>(m.nv);
  for (int i : upTo(m.nv)) velocity[i] = d.qvel[i] + m.opt.timestep * acceleration[i];
  const std::vector<double>& lag = workspace(d).kept.lag;
  for (int i : upTo(std::ssize(lag))) velocity[i] += lag[i];
  zeroSleepingDofs(m, d, velocity);
  const Impacts of_geoms = findImpacts(m, d, velocity, rule, leniency, scratch);
  if (m.nflex == 0 || !(rule.guards || rule.cushions)) return of_geoms;
  const Impacts of_flexes = findFlexImpacts(m, d, velocity, scratch);
  return {joined(of_geoms.listed, of_flexes.listed, scratch),
          joined(of_geoms.missing, of_flexes.missing, scratch)};
}

// Gives true if the step must be solved again. What the listed contacts need, the solver sees for
// itself once it knows of an impact. But Wide has no rows to look at, and gets speculative copies.
bool addImpacts(const Model& m, WorldData& d, SweepRule rule, const double* acceleration,
                int earlier_sweeps) {
  Scratch scratch(d);
  const Impacts impacts = sweepStep(m, d, acceleration, rule, earlier_sweeps, scratch);
  if (!impacts.any()) [[likely]]
    return false;
  const bool is_first = earlier_sweeps == 0;
  ArenaList<mjContact> added(scratch.arena(), impacts.missing.size());
  for (const mjContact& contact : impacts.missing) added.push(contact);
  for (int c : impacts.listed) {
    mjContact copy = d.contact[c];
    if (!is_first || !hasNoRows(copy)) continue;
    (Vec3d::load(copy.frame) * mjMINVAL).store(copy.span);
    copy.adhesion = 0;
    added.push(copy);
  }
  if (added.size() == 0 && !is_first) return false;
  workspace(d).kept.lag.assign(m.nv, 0.0);
  if (added.size() == 0) return true;
  appendContacts(m, d, added);
  remakeRows(m, d);
  return true;
}

}  // namespace

bool solveSpeculatively(const Model& m, WorldData& d, SweepRule rule, const double* acceleration,
                        StageFunction* solve) {
  if (nothingMoves(m, d)) return false;
  constexpr int kMostSweeps = 12;
  bool solved = false;
  // Later sweeps pass over slight overlaps.
  for (int sweeps = 0; sweeps < kMostSweeps && addImpacts(m, d, rule, acceleration, sweeps);
       sweeps++) {
    if (wakeConstrained(m, d)) {
      positionStage(m, d);
      velocityStage(m, d);
      actuationStage(m, d);
      accelerationStage(m, d);
      sweeps = -1;
    }
    solve(m, d);
    solved = true;
    acceleration = d.qacc;
  }
  return solved;
}

void forgetImpacts(const Model& m, WorldData& d) {
  workspace(d).kept.lag.clear();
  if (dropSpeculativeContacts(d)) remakeRows(m, d);
}

}  // namespace supple
