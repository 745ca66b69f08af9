#include "engine/step/ipc/ipc.h"

#include "engine/collision/sweep/sweep.h"
#include "engine/flex/ipc/zones.h"
#include "engine/step/extensions.h"
#include "engine/step/integrators/integrate.h"
#include "engine/step/ipc/contacts.h"
#include "engine/step/ipc/rows.h"

namespace supple::ipc {
namespace {

// Shares of the standoff.
constexpr double kDeep = 0.25;    // nearer than this, the step is solved again
constexpr double kSunk = 0.6;     // and then a pair that is nearer than this gets a contact too
constexpr double kListed = 1.25;  // within this, and a step of free fall, it has one from the start

constexpr Search kLastResort{Search::kFloor, Search::kFloor};

bool touches(const Model& m) { return !disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT); }

// A step that diverges is retaken or reset, and has no path to search.
bool isSane(const Model& m, const double* velocity) {
  return std::none_of(velocity, velocity + m.nv, [](double v) { return !(abs(v) < mjMAXVAL); });
}

// That which moves the positions.
double* stepVelocity(const Model& m, const WorldData& d, const double* acceleration, Arena& arena) {
  double* velocity = arena.array<double>(m.nv);
  for (int i : upTo(m.nv)) velocity[i] = d.qvel[i] + m.opt.timestep * acceleration[i];
  const std::vector<double>& lag = workspace(d).kept.lag;
  for (int i : upTo(std::ssize(lag))) velocity[i] += lag[i];
  return velocity;
}

std::span<const NearPoint> searchStep(const Model& m, const WorldData& d, const double* velocity,
                                      const Search& search, Arena& arena) {
  if (!isSane(m, velocity)) return {};
  double* positions = arena.copy(d.qpos, m.nq);
  integratePositions(m, positions, velocity, m.opt.timestep);
  return findNearPoints(m, d, StepPath(m, d, positions, arena), search, arena);
}

bool isDeep(const NearPoint& point) { return point.approach.is_deep; }

void append(const Model& m, WorldData& d, std::span<const mjContact> contacts) {
  if (contacts.empty()) return;
  appendContacts(m, d, contacts);
  remakeRows(m, d);
}

// CG would stop short, and the contacts that it left too deep would be hardened further still.
bool defeatsIteration(const Model& m, const WorldData& d) {
  constexpr double kMostForIteration = 3000;
  return std::ranges::any_of(std::span(d.contact, d.ncon), [&](const mjContact& contact) {
    return isIpcContact(m, contact) && hardnessOf(m, d, contact) > kMostForIteration;
  });
}

void solveRound(const Model& m, WorldData& d, int round, StageFunction* solve) {
  Scratch scratch(d);
  aimRows(m, d, round);
  double* pull = adhesionForce(m, d, scratch.arena());
  const double* smooth = scratch.copy(d.qfrc_smooth, m.nv);
  for (int i : upTo(m.nv)) d.qfrc_smooth[i] += pull[i];
  Model able = m;
  if (m.opt.solver == mjSOL_CG && defeatsIteration(m, d)) able.opt.solver = mjSOL_NEWTON;
  solve(able, d);
  std::copy_n(smooth, m.nv, d.qfrc_smooth);
  for (int i : upTo(m.nv)) d.qfrc_constraint[i] += pull[i];
}

void moveAsZones(const Model& m, WorldData& d) {
  Scratch scratch(d);
  double* velocity = stepVelocity(m, d, d.qacc, scratch.arena());
  const double* solved = scratch.copy(velocity, m.nv);
  Zones zones(m, d, velocity, scratch.arena());
  for (bool grew = true; grew;) {
    Scratch of_pass(d);
    grew = false;
    for (const NearPoint& point : searchStep(m, d, velocity, kLastResort, of_pass.arena())) {
      if (isDeep(point)) grew |= zones.join(point);
    }
    zones.limit(velocity, of_pass.arena());
  }
  std::vector<double>& lag = workspace(d).kept.lag;
  for (int i : upTo(m.nv)) {
    if (velocity[i] == solved[i]) continue;
    d.qacc[i] = (velocity[i] - d.qvel[i]) / m.opt.timestep;
    if (!lag.empty()) lag[i] = 0;
  }
}

}  // namespace

void addContacts(const Model& m, WorldData& d) {
  checkIpcOptions(m);
  if (!touches(m)) return;
  Scratch scratch(d);
  const double fall =
      disabled(m, mjDSBL_GRAVITY) ? 0 : norm(Vec3d::load(m.opt.gravity)) * square(m.opt.timestep);
  const auto points = searchStep(m, d, d.qvel, {kDeep, kListed, fall, true}, scratch.arena());
  append(m, d,
         makeContacts(m, d, points, carriedLoads(m, d, scratch.arena()), true, scratch.arena()));
}

void solveWithContacts(const Model& m, WorldData& d, StageFunction* solve) {
  solveRound(m, d, 0, solve);
}

bool keepApart(const Model& m, WorldData& d, const double* acceleration, StageFunction* solve) {
  constexpr int kMostRounds = 8;
  if (!touches(m)) return false;
  for (int round = 1; round <= kMostRounds; round++) {
    Scratch scratch(d);
    Arena& arena = scratch.arena();
    const double* velocity = stepVelocity(m, d, round == 1 ? acceleration : d.qacc, arena);
    const auto points = searchStep(m, d, velocity, {kDeep, kSunk}, arena);
    if (std::ranges::none_of(points, isDeep)) return round > 1;
    double* loads = carriedLoads(m, d, arena);
    harden(m, d, loads);
    append(m, d, makeContacts(m, d, points, loads, false, arena));
    std::copy_n(d.qacc, m.nv, d.qacc_warmstart);
    solveRound(m, d, round, solve);
  }
  moveAsZones(m, d);
  return true;
}

}  // namespace supple::ipc
