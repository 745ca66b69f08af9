#include "compiler/build/build.h"
#include "engine/dynamics/drive.h"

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
}

void checkMuscle(const double* prm) {
  const bool sound = prm[0] < prm[1] && prm[4] < 1 && prm[5] > 1 && prm[3] > 0 && prm[6] > 0 &&
                     prm[7] > 0 && prm[8] > 0;
  if (!sound)
    fail(
        "a muscle needs a rising range, lmin < 1 < lmax, and positive scale, vmax, fpmax and "
        "fvmax");
}

void checkLaws(const Actuator& actuator) {
  const auto among = [](int value, auto... choices) { return ((value == choices) || ...); };
  if (among(actuator.dyntype, mjDYN_DCMOTOR, mjDYN_PID) ||
      among(actuator.gaintype, mjGAIN_DCMOTOR, mjGAIN_SO3, mjGAIN_PID) ||
      among(actuator.biastype, mjBIAS_DCMOTOR, mjBIAS_SO3)) {
    fail("the laws dcmotor, pid and so3 are not supported yet");
  }
  const int spare = activationCount(actuator) - (actuator.dyntype != mjDYN_NONE);
  if (actuator.dyntype != mjDYN_USER && (actuator.plugin.active ? spare < 0 : spare != 0)) {
    fail("actdim does not suit this dyntype");
  }
  if (actuator.gaintype == mjGAIN_MUSCLE) checkMuscle(actuator.gainprm);
  if (actuator.biastype == mjBIAS_MUSCLE) checkMuscle(actuator.biasprm);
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

void storeActuator(Build& build, const Actuator& actuator) {
  Model& m = build.m;
  const int a = actuator.id, control = m.actuator_ctrladr[a], output = m.actuator_outadr[a];
  checkLaws(actuator);
  storeTarget(build, actuator);
  storeAttributes<mjsActuator>(variantsOf<mjsActuator>().front().attributes, actuator, *raw(m), a);
  storePolynomial(actuator.damping, m.actuator_damping[a], m.actuator_dampingpoly[a]);
  m.actuator_historyadr[a] = -1;
  m.actuator_plugin[a] = instanceId(build, actuator.plugin, mjPLUGIN_ACTUATOR);
  std::ranges::copy(actuator.gear, m.actuator_gear[output].begin());
  std::ranges::copy(actuator.lengthrange, m.actuator_lengthrange[output].begin());

  auto &ctrlrange = m.actuator_ctrlrange[control], &actrange = m.actuator_actrange[a];
  std::ranges::copy(actuator.ctrlrange, ctrlrange.begin());
  std::ranges::copy(actuator.actrange, actrange.begin());
  if (actuator.inheritrange > 0 && actuator.biastype == mjBIAS_AFFINE &&
      actuator.gainprm[0] == -actuator.biasprm[1]) {
    inheritRange(m, actuator, actuator.dyntype == mjDYN_INTEGRATOR ? actrange : ctrlrange);
  }
  m.actuator_ctrllimited[control] =
      resolveLimit(actuator, actuator.ctrllimited, ctrlrange.data(), "ctrlrange");
  m.actuator_forcelimited[a] =
      resolveLimit(actuator, actuator.forcelimited, actuator.forcerange, "forcerange");
  m.actuator_actlimited[a] =
      resolveLimit(actuator, actuator.actlimited, actrange.data(), "actrange");
  if (m.actuator_actlimited[a] && actuator.dyntype == mjDYN_NONE) fail("actrange needs a dyntype");
}

// An actuator's law sets the widths of its blocks of controls and activations, and its transmission
// that of its outputs.
void layOutBlocks(Build& build) {
  Model& m = build.m;
  int controls = 0, outputs = 0, activations = 0;
  const auto claim = [](int& total, int width, int& address, int& size) {
    address = width ? total : -1;
    total += size = width;
  };
  for (const Actuator* actuator : build.all<Actuator>()) {
    const int a = actuator->id;
    claim(controls, 1, m.actuator_ctrladr[a], m.actuator_ctrlnum[a]);
    claim(outputs, 1, m.actuator_outadr[a], m.actuator_outnum[a]);
    claim(activations, activationCount(*actuator), m.actuator_actadr[a], m.actuator_actnum[a]);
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
