#include "engine/actuator/actuation.h"

#include "engine/actuator/muscle.h"
#include "engine/actuator/transmission.h"
#include "engine/data/plugins.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/jacobian.h"
#include "engine/math/dual.h"
#include "engine/math/pack.h"
#include "generated/api.h"

namespace supple {
namespace {

bool groupDisabled(const Model& m, int actuator) {
  const int group = m.actuator_group[actuator];
  return group >= 0 && group <= 30 && (m.opt.disableactuator >> group & 1);
}

template <Scalar T>
T callUser(mjfAct hook, const Model& m, const Data<T>& d, int actuator, double otherwise) {
  if constexpr (kOneWorld<T>) {
    if (hook) return hook(raw(m), raw(d), actuator);
  }
  return otherwise;
}

Muscle muscleOf(const Model& m, int actuator, const double* parameters) {
  const int output = m.actuator_outadr[actuator];
  return {parameters, m.actuator_lengthrange[output].data(), m.actuator_acc0[output]};
}

template <Scalar T>
T control(const Model& m, const Data<T>& d, int index) {
  if (!m.actuator_ctrllimited[index] || disabled(m, mjDSBL_CLAMPCTRL)) return d.ctrl[index];
  const auto [low, high] = m.actuator_ctrlrange[index];
  return select(d.ctrl[index] < low, T(low), select(d.ctrl[index] > high, T(high), d.ctrl[index]));
}

// The activation that drives the force is the last of the block.
int drivingActivation(const Model& m, int actuator) {
  return m.actuator_actadr[actuator] + m.actuator_actnum[actuator] - 1;
}

template <Scalar T>
void activationRate(const Model& m, Data<T>& d, int actuator, T ctrl) {
  const int index = drivingActivation(m, actuator);
  const auto& prm = m.actuator_dynprm[actuator];
  switch (m.actuator_dyntype[actuator]) {
    case mjDYN_NONE: break;  // a plugin owns all the activations
    case mjDYN_INTEGRATOR: d.act_dot[index] = ctrl; break;
    case mjDYN_FILTER:
    case mjDYN_FILTEREXACT: d.act_dot[index] = (ctrl - d.act[index]) / max(prm[0], mjMINVAL); break;
    case mjDYN_MUSCLE:
      d.act_dot[index] = MuscleActivation{prm[0], prm[1], prm[2]}.rate(ctrl, d.act[index]);
      break;
    default: {
      // A hook with several activations writes their rates itself.
      const T rate = callUser(mjcb_act_dyn, m, d, actuator, 0);
      if (m.actuator_actnum[actuator] == 1) d.act_dot[index] = rate;
    }
  }
}

template <Scalar T>
T nextActivation(const Model& m, int actuator, T act, T rate) {
  double span = m.opt.timestep;
  if (m.actuator_dyntype[actuator] == mjDYN_FILTEREXACT) {
    const double tau = max(m.actuator_dynprm[actuator][0], mjMINVAL);
    span = -tau * std::expm1(-span / tau);
  }
  const T next = act + rate * span;
  const auto [low, high] = m.actuator_actrange[actuator];
  return m.actuator_actlimited[actuator] ? clamp(next, low, high) : next;
}

// What the gain multiplies.
template <Scalar T>
T inputOf(const Model& m, const Data<T>& d, int actuator, T ctrl) {
  if (m.actuator_actnum[actuator] == 0) return ctrl;
  const int index = drivingActivation(m, actuator);
  return m.actuator_actearly[actuator] ? nextActivation(m, actuator, d.act[index], d.act_dot[index])
                                       : d.act[index];
}

// A position servo on an angle that wraps aims for the nearest equivalent of its setpoint.
template <Scalar T>
T nearestSetpoint(const Model& m, const Data<T>& d, int actuator, T setpoint) {
  const int dynamics = m.actuator_dyntype[actuator];
  const bool servo = m.actuator_biastype[actuator] == mjBIAS_AFFINE &&
                     m.actuator_gaintype[actuator] == mjGAIN_FIXED &&
                     m.actuator_gainprm[actuator][0] == -m.actuator_biasprm[actuator][1] &&
                     (dynamics == mjDYN_NONE || dynamics == mjDYN_INTEGRATOR);
  const double period = servo ? lengthPeriod(m, actuator) : 0;
  if (period == 0) return setpoint;
  using std::nearbyint;
  const T error = setpoint - d.actuator_length[m.actuator_outadr[actuator]];
  return setpoint - period * nearbyint(error / period);
}

// gain * input + bias. V is T, or a dual number to get the slope by velocity.
template <Scalar T, Scalar V>
V forceLaw(const Model& m, const Data<T>& d, int actuator, T input, V velocity) {
  const V length = d.actuator_length[m.actuator_outadr[actuator]];
  const auto affine = [&](const double* prm) {
    return prm[0] + prm[1] * length + prm[2] * velocity;
  };

  const double* prm = m.actuator_gainprm[actuator].data();
  V force = input;
  switch (m.actuator_gaintype[actuator]) {
    case mjGAIN_FIXED: force = force * prm[0]; break;
    case mjGAIN_AFFINE: force = force * affine(prm); break;
    case mjGAIN_MUSCLE: force = force * muscleOf(m, actuator, prm).gain(length, velocity); break;
    default: force = force * callUser(mjcb_act_gain, m, d, actuator, 1);
  }
  prm = m.actuator_biasprm[actuator].data();
  switch (m.actuator_biastype[actuator]) {
    case mjBIAS_NONE: return force;
    case mjBIAS_AFFINE: return force + affine(prm);
    case mjBIAS_MUSCLE:
      return force +
             muscleOf(m, actuator, prm).bias(d.actuator_length[m.actuator_outadr[actuator]]);
    default: return force + callUser(mjcb_act_bias, m, d, actuator, 0);
  }
}

bool drivesLimitedTendon(const Model& m, int actuator) {
  return m.actuator_trntype[actuator] == mjTRN_TENDON &&
         m.tendon_actfrclimited[m.actuator_trnid[actuator][0]];
}

// Scales the actuators of each tendon so that their sum stays in its range.
template <Scalar T>
void limitTendonForces(const Model& m, Data<T>& d) {
  Scratch scratch(d);
  T* total = scratch.filled<T>(m.ntendon);
  for (int a : upTo(m.nactuator)) {
    if (!drivesLimitedTendon(m, a)) continue;
    total[m.actuator_trnid[a][0]] += d.actuator_force[m.actuator_outadr[a]];
  }
  for (int a : upTo(m.nactuator)) {
    if (!drivesLimitedTendon(m, a)) continue;
    const int t = m.actuator_trnid[a][0];
    const T allowed = clamp(total[t], m.tendon_actfrcrange[t][0], m.tendon_actfrcrange[t][1]);
    d.actuator_force[m.actuator_outadr[a]] *=
        select(allowed != total[t], allowed / total[t], T(1.0));
  }
}

template <Scalar T>
void applyToJoints(const Model& m, Data<T>& d) {
  for (int a : upTo(m.nactuator)) {
    for (int output : run(m.actuator_outadr[a], m.actuator_outnum[a])) {
      T& force = d.actuator_force[output];
      if (m.actuator_forcelimited[a] && !groupDisabled(m, a)) {
        force = clamp(force, m.actuator_forcerange[a][0], m.actuator_forcerange[a][1]);
      }
      momentRow(d, output).addTo(d.qfrc_actuator, force);
    }
  }
  for (int j : upTo(m.njnt)) {
    const int dof = m.jnt_dofadr[j];
    if (m.jnt_actgravcomp[j]) {
      for (int i : run(dof, dofCount(m.jnt_type[j]))) d.qfrc_actuator[i] += d.qfrc_gravcomp[i];
    }
    if (m.jnt_actfrclimited[j]) {
      d.qfrc_actuator[dof] =
          clamp(d.qfrc_actuator[dof], m.jnt_actfrcrange[j][0], m.jnt_actfrcrange[j][1]);
    }
  }
}

void pluginForces(const Model& m, State& d) {
  runActuatorPlugins(raw(m), raw(d));
  for (int a : upTo(m.nactuator)) {
    if (groupDisabled(m, a))
      std::fill_n(d.actuator_force + m.actuator_outadr[a], m.actuator_outnum[a], 0.0);
  }
}

// One bad control zeroes all those of its world.
template <Scalar T>
const T* saneControls(const Model& m, Data<T>& d, Scratch& scratch) {
  T* controls = scratch.array<T>(m.nu);
  auto sane = T(0.0) < T(1.0);
  for (int i : upTo(m.nu)) {
    controls[i] = control(m, d, i);
    sane = sane && abs(controls[i]) <= mjMAXVAL;
  }
  if (!any(!sane)) return controls;
  if constexpr (kOneWorld<T>) {
    const auto first = std::find_if(controls, controls + m.nu, isBad) - controls;
    api::mj_warning(raw(d), mjWARN_BADCTRL, static_cast<int>(first));
  }
  for (int i : upTo(m.nu)) controls[i] = select(sane, controls[i], T(0.0));
  return controls;
}

}  // namespace

template <Scalar T>
void actuation(const Model& m, Data<T>& d) {
  std::fill_n(d.qfrc_actuator, m.nv, T(0.0));
  std::fill_n(d.actuator_force, m.nout, T(0.0));
  if (m.nactuator == 0 || disabled(m, mjDSBL_ACTUATION)) return;

  Scratch scratch(d);
  const T* controls = saneControls(m, d, scratch);
  bool limits_tendons = false;
  for (int a : upTo(m.nactuator)) {
    const T ctrl = controls[m.actuator_ctrladr[a]];
    if (m.actuator_actnum[a] > 0) activationRate(m, d, a, ctrl);
    if (groupDisabled(m, a) || m.actuator_plugin[a] >= 0) continue;
    const int output = m.actuator_outadr[a];
    const T input = nearestSetpoint(m, d, a, inputOf(m, d, a, ctrl));
    d.actuator_force[output] = forceLaw(m, d, a, input, d.actuator_velocity[output]);
    limits_tendons |= drivesLimitedTendon(m, a);
  }
  if constexpr (kOneWorld<T>) {
    if (m.nplugin > 0) pluginForces(m, d), limits_tendons = true;
  }
  if (limits_tendons) limitTendonForces(m, d);
  applyToJoints(m, d);
}
SUPPLE_INSTANTIATE(actuation);

template <Scalar T>
void advanceActivations(const Model& m, Data<T>& d, const T* rates) {
  if (m.na == 0 || disabled(m, mjDSBL_ACTUATION)) return;
  for (int a : upTo(m.nactuator)) {
    for (int i : run(m.actuator_actadr[a], m.actuator_actnum[a])) {
      d.act[i] = nextActivation(m, a, d.act[i], groupDisabled(m, a) ? T(0.0) : rates[i]);
      d.act[i] = nearestSetpoint(m, d, a, d.act[i]);
    }
  }
}
template void advanceActivations(const Model&, Data<double>&, const double*);
template void advanceActivations(const Model&, Data<Pack>&, const Pack*);

template <Scalar T>
T actuatorDamping(const Model& m, const Data<T>& d, int actuator) {
  if (groupDisabled(m, actuator)) return 0.0;
  const int output = m.actuator_outadr[actuator];
  const int index = m.actuator_ctrladr[actuator];
  const T input = inputOf(m, d, actuator, emulates312(m) ? d.ctrl[index] : control(m, d, index));
  const T slope = forceLaw(m, d, actuator, input, Dual<T>(d.actuator_velocity[output], 1.0)).slope;
  if (!m.actuator_forcelimited[actuator]) return slope;
  const auto [low, high] = m.actuator_forcerange[actuator];
  return select(d.actuator_force[output] > low && d.actuator_force[output] < high, slope, T(0.0));
}
template double actuatorDamping(const Model&, const Data<double>&, int);
template Pack actuatorDamping(const Model&, const Data<Pack>&, int);

}  // namespace supple
