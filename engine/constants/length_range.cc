// An actuator's reach is found by pushing along it, each way, in a heavily damped simulation.
#include "engine/constants/constants.h"
#include "engine/data/state.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/step/pipeline.h"

namespace supple {
namespace {

bool isWanted(const Model& m, int actuator, int mode) {
  const int gain = m.actuator_gaintype[actuator], bias = m.actuator_biastype[actuator];
  const bool muscle = gain == mjGAIN_MUSCLE || bias == mjBIAS_MUSCLE;
  const bool user = gain == mjGAIN_USER || bias == mjBIAS_USER;
  return mode == mjLRMODE_ALL || (mode != mjLRMODE_NONE && muscle) ||
         (mode == mjLRMODE_MUSCLEUSER && user);
}

const std::array<double, 2>* limitOfTarget(const Model& m, int actuator) {
  const int type = m.actuator_trntype[actuator], target = m.actuator_trnid[actuator][0];
  if (drivesJoint(type) && m.jnt_limited[target]) return m.jnt_range + target;
  return type == mjTRN_TENDON && m.tendon_limited[target] ? m.tendon_range + target : nullptr;
}

// The least and greatest length over the final interval.
std::array<double, 2> settle(const Model& m, WorldData& d, int output, double direction,
                             const mjLROpt& options) {
  resetData(*raw(m), *raw(d));
  Scratch scratch(d);
  auto* zeros = scratch.filled<double>(m.nv);
  constexpr double kShortestDecay = 0.01;  // s
  const double decay = std::exp(-m.opt.timestep / max(options.timeconst, kShortestDecay));
  std::array<double, 2> seen{INFINITY, -INFINITY};
  while (d.time < options.inttotal) {
    const double before = d.time;
    for (int i : upTo(m.nv)) d.qvel[i] *= decay;
    stepBeforeControl(m, d);

    const SparseRow<double> moment = momentRow(d, output);
    double force = options.accel / max(accelerationPerForce(m, d, output, zeros), mjMINVAL);
    double arms = 0;
    for (int k : upTo(moment.size)) arms += square(moment.values[k]);
    if (options.maxforce > 0) force = min(force, options.maxforce / max(sqrt(arms), mjMINVAL));
    std::fill_n(d.qfrc_applied, m.nv, 0.0);
    moment.addTo(d.qfrc_applied, direction * force);
    stepAfterControl(m, d);

    if (d.time <= before) fail("the search for its length range is unstable");
    if (d.time <= options.inttotal - options.interval) continue;
    seen = {min(seen[0], d.actuator_length[output]), max(seen[1], d.actuator_length[output])};
  }
  return seen;
}

}  // namespace

void setLengthRange(Model& m, WorldData& d, int actuator, const mjLROpt& options) {
  const int output = m.actuator_outadr[actuator];
  auto& range = m.actuator_lengthrange[output];
  if (!isWanted(m, actuator, options.mode) || (options.useexisting && range[0] < range[1])) return;
  if (const auto* limit = limitOfTarget(m, actuator); limit && options.uselimit) {
    range = *limit;
    return;
  }
  const auto shortest = settle(m, d, output, -1, options),
             longest = settle(m, d, output, 1, options);
  const double span = longest[1] - shortest[0];
  if (!(span > 0) ||
      max(shortest[1] - shortest[0], longest[1] - longest[0]) > options.tolrange * span) {
    fail(
        "its length range does not settle (it reached {:g} to {:g}): limit the joints that it "
        "moves, "
        "or give lengthrange",
        shortest[0], longest[1]);
  }
  range = {shortest[0], longest[1]};
}

}  // namespace supple
