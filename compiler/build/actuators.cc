#include "compiler/build/actuator_laws.h"
#include "compiler/build/build.h"
#include "compiler/build/histories.h"
#include "compiler/spec/blocks.h"
#include "engine/dynamics/passive/drive.h"

namespace supple {
namespace {

void storeTarget(Build& build, const Actuator& actuator) {
  const mjtTrn type = actuator.trntype;
  if (type == mjTRN_UNDEFINED)
    fail("it needs a target: joint, jointinparent, tendon, site, cranksite or body");
  if (type != mjTRN_SITE && !actuator.refsite->empty()) fail("refsite goes with site");
  if ((type == mjTRN_SLIDERCRANK) == actuator.slidersite->empty())
    fail("cranksite and slidersite go together");
  if (type == mjTRN_SLIDERCRANK && !(actuator.cranklength > 0))
    fail("cranklength must be positive");
  const bool reflects = actuator.armature != 0 || !isZero(Vec3d::load(actuator.damping));
  if (reflects && !drivesJoint(type) && type != mjTRN_TENDON)
    fail("damping and armature need a joint or a tendon");
  build.m.actuator_trntype[actuator.id] = type;
  build.m.actuator_trnid[actuator.id] = {
      build.idOf(targetType(actuator), *actuator.target),
      build.optionalId(mjOBJ_SITE, *(type == mjTRN_SITE ? actuator.refsite : actuator.slidersite))};
  if (actuator.gaintype != mjGAIN_SO3) return;

  const auto [target, reference] = build.m.actuator_trnid[actuator.id];
  const bool ball = type == mjTRN_JOINT && build.m.jnt_type[target] == mjJNT_BALL;
  if (!ball && !(type == mjTRN_SITE && reference >= 0)) {
    fail("an orientation servo needs a ball joint, or a site and a refsite");
  }
  build.m.actuator_trntype[actuator.id] = mjTRN_SO3;
}

// The range of a servo's setpoint, which is its activation if it integrates.
void inheritRange(const Model& m, const Actuator& actuator, std::array<double, 2>& range) {
  if (range[0] != 0 || range[1] != 0)
    fail("inheritrange replaces the range of the setpoint, so that cannot be given too");
  const int target = m.actuator_trnid[actuator.id][0];
  const bool on_joint = drivesJoint(actuator.trntype) && dofCount(m.jnt_type[target]) == 1;
  if (!on_joint && actuator.trntype != mjTRN_TENDON)
    fail("inheritrange needs a hinge, a slide or a tendon");
  const auto [low, high] = (on_joint ? m.jnt_range : m.tendon_range)[target];
  if (low == high) fail("inheritrange needs a target with a range");
  const double middle = 0.5 * (low + high), reach = 0.5 * (high - low) * actuator.inheritrange;
  range = {middle - reach, middle + reach};
}

// A pid has a range for each input. Other actuators have one for all their controls.
void storeControlRanges(Model& m, const Actuator& actuator, const double* range) {
  int control = m.actuator_ctrladr[actuator.id];
  const auto store = [&](const double* bounds, mjtLimited limited, const char* attribute) {
    m.actuator_ctrlrange[control] = {bounds[0], bounds[1]};
    m.actuator_ctrllimited[control++] = resolveLimit(actuator, limited, bounds, attribute);
  };
  if (actuator.gaintype != mjGAIN_PID) {
    for ([[maybe_unused]] int i : upTo(controlCount(actuator))) {
      store(range, actuator.ctrllimited, "ctrlrange");
    }
    return;
  }
  const auto ifGiven = [](const double* bounds) {
    return bounds[0] < bounds[1] ? mjLIMITED_TRUE : mjLIMITED_FALSE;
  };
  const int inputs = inputSignature(actuator);
  if (inputs & mjINPUT_POS) store(range, actuator.ctrllimited, "posrange");
  if (inputs & mjINPUT_VEL) store(actuator.velrange, ifGiven(actuator.velrange), "velrange");
  if (inputs & mjINPUT_FF) store(actuator.ffrange, ifGiven(actuator.ffrange), "ffrange");
}

void storeRanges(Model& m, const Actuator& actuator) {
  const int a = actuator.id;
  std::array ctrlrange = std::to_array(actuator.ctrlrange);
  auto& actrange = m.actuator_actrange[a] = std::to_array(actuator.actrange);
  const bool servo = actuator.gaintype == mjGAIN_PID || actuator.gainprm[0] == -actuator.biasprm[1];
  if (actuator.inheritrange > 0 && actuator.biastype == mjBIAS_AFFINE && servo) {
    inheritRange(m, actuator, actuator.dyntype == mjDYN_INTEGRATOR ? actrange : ctrlrange);
  }
  storeControlRanges(m, actuator, ctrlrange.data());
  m.actuator_forcelimited[a] =
      resolveLimit(actuator, actuator.forcelimited, actuator.forcerange, "forcerange");
  // A shortcut with no activation may be in a class that bounds those of others.
  const bool is_stateless = actuator.type != mjACTUATOR_GENERAL && actuator.dyntype == mjDYN_NONE;
  if (is_stateless && actuator.actlimited == mjLIMITED_AUTO) return;
  m.actuator_actlimited[a] =
      resolveLimit(actuator, actuator.actlimited, actrange.data(), "actrange");
  if (m.actuator_actlimited[a] && actuator.dyntype == mjDYN_NONE) fail("actrange needs a dyntype");
}

void storeActuator(Build& build, const Actuator& actuator) {
  Model& m = build.m;
  const int a = actuator.id;
  checkLaws(actuator);
  storeTarget(build, actuator);
  storeAttributes<mjsActuator>(variantsOf<mjsActuator>().front().attributes, actuator, *raw(m), a);
  storePolynomial(actuator.damping, m.actuator_damping[a], m.actuator_dampingpoly[a]);
  storeRanges(m, actuator);
  m.actuator_ctrlspec[a] = inputSignature(actuator);
  m.actuator_plugin[a] = instanceId(build, actuator.plugin, mjPLUGIN_ACTUATOR);
  m.actuator_historyadr[a] =
      reserveHistory(build, actuator, controlCount(actuator), 0, m.actuator_history[a]);
  for (int output : run(m.actuator_outadr[a], m.actuator_outnum[a])) {
    m.actuator_gear[output] = std::to_array(actuator.gear);
    m.actuator_lengthrange[output] = std::to_array(actuator.lengthrange);
  }
}

// An actuator's law sets the widths of its blocks of controls and activations, and its transmission
// that of its outputs.
void layOutBlocks(Build& build) {
  Model& m = build.m;
  int controls = 0, outputs = 0, activations = 0;
  const auto claim = [](int& total, int width, int& address, int& size) {
    address = total;
    total += size = width;
  };
  for (const Actuator* actuator : build.all<Actuator>()) {
    const int a = actuator->id;
    claim(controls, controlCount(*actuator), m.actuator_ctrladr[a], m.actuator_ctrlnum[a]);
    claim(outputs, outputCount(*actuator), m.actuator_outadr[a], m.actuator_outnum[a]);
    claim(activations, activationCount(*actuator), m.actuator_actadr[a], m.actuator_actnum[a]);
    if (m.actuator_actnum[a] == 0) m.actuator_actadr[a] = -1;
  }
  build.draft.setCount(&mjModel::nu, controls);
  build.draft.setCount(&mjModel::nout, outputs);
  build.draft.setCount(&mjModel::na, activations);
}

}  // namespace

void storeActuators(Build& build) {
  build.storePlain<Actuator>(&mjModel::nactuator);
  layOutBlocks(build);
  build.each<Actuator>([&](Actuator& actuator) { storeActuator(build, actuator); });
}

}  // namespace supple
