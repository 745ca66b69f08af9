#include "engine/actuator/actuation.h"

#include "engine/actuator/dc_motor.h"
#include "engine/actuator/direct_drive.h"
#include "engine/actuator/gain_and_bias.h"
#include "engine/actuator/orientation.h"
#include "engine/actuator/pid.h"
#include "engine/data/history.h"
#include "engine/data/plugins.h"
#include "engine/data/quirks.h"
#include "engine/data/warning.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

// The list of laws.
template <Scalar T, class Visit>
[[gnu::always_inline]] inline void withLaw(const Model& m, Data<T>& d, int actuator,
                                           const T* controls, Visit visit) {
  if (DirectDrive<T>::suits(m, actuator)) [[likely]]
    return visit(DirectDrive<T>(m, d, actuator, controls));
  switch (m.actuator_gaintype[actuator]) {
    case mjGAIN_SO3: return visit(OrientationServo<T>(m, d, actuator, controls));
    case mjGAIN_PID: return visit(PidServo<T>(m, d, actuator, controls));
    case mjGAIN_DCMOTOR: return visit(DcMotor<T>(m, d, actuator, controls));
    default: return visit(GainAndBias<T>(m, d, actuator, controls));
  }
}

bool groupDisabled(const Model& m, int actuator) {
  const int group = m.actuator_group[actuator];
  return group >= 0 && group <= 30 && (m.opt.disableactuator >> group & 1);
}

// The controls that reach the actuators now.
template <Scalar T>
T* arrivingControls(const Model& m, const Data<T>& d, Scratch& scratch) {
  T* controls = scratch.copy(d.ctrl, m.nu);
  if (m.nhistory > 0) {
    if constexpr (kOneWorld<T>) {
      Past{m, d.history, d.time}.delayControls(controls);
    } else {
      std::copy_n(static_cast<const LaneData<T>&>(d).arriving_ctrl, m.nu, controls);
    }
  }
  if (disabled(m, mjDSBL_CLAMPCTRL)) return controls;
  for (int i : upTo(m.nu)) {
    if (!m.actuator_ctrllimited[i]) continue;
    const auto [low, high] = parameters(m, d).actuator_ctrlrange[i];
    // Unlike clamp, this lets NaN through, to be reported.
    controls[i] = select(controls[i] < low, low, select(controls[i] > high, high, controls[i]));
  }
  return controls;
}

// One bad control zeroes all those of its world.
template <Scalar T>
void dropBadControls(const Model& m, Data<T>& d, T* controls, bool warn) {
  auto sane = T(0.0) < T(1.0);
  for (int i : upTo(m.nu)) sane = sane && abs(controls[i]) <= mjMAXVAL;
  if (!any(!sane)) return;
  if constexpr (kOneWorld<T>) {
    const auto first = std::find_if(controls, controls + m.nu, isBad) - controls;
    if (warn) warnAbout(*raw(m), *raw(d), mjWARN_BADCTRL, static_cast<int>(first));
  }
  for (int i : upTo(m.nu)) controls[i] = select(sane, controls[i], T(0.0));
}

// The sum of the actuator forces of each tendon that limits them.
template <Scalar T>
const T* sumByTendon(const Model& m, const Data<T>& d, Scratch& scratch) {
  T* total = scratch.filled<T>(m.ntendon);
  for (int a : upTo(m.nactuator)) {
    if (!drivesLimitedTendon(m, a)) continue;
    total[m.actuator_trnid[a][0]] += d.actuator_force[m.actuator_outadr[a]];
  }
  return total;
}

// Forces that were scaled to a limit do not vary with velocity.
template <Scalar T>
void dropSaturatedTendons(const Model& m, Data<T>& d, T* slopes) {
  if (std::ranges::none_of(std::span(m.tendon_actfrclimited, m.ntendon), std::identity())) return;
  constexpr double kNearLimit = kSinglePrecision<T> ? 1 - 1e-5 : 1 - 1e-12;  // to its rounding
  Scratch scratch(d);
  const T* total = sumByTendon(m, d, scratch);
  for (int a : upTo(m.nactuator)) {
    if (!drivesLimitedTendon(m, a)) continue;
    const int t = m.actuator_trnid[a][0];
    const auto [low, high] = parameters(m, d).tendon_actfrcrange[t];
    T& slope = slopes[m.actuator_outadr[a]];
    slope = select(total[t] > kNearLimit * low && total[t] < kNearLimit * high, slope, T(0.0));
  }
}

// Scales the actuators of each tendon so that their sum stays in its range.
template <Scalar T>
void limitTendonForces(const Model& m, Data<T>& d) {
  Scratch scratch(d);
  const T* total = sumByTendon(m, d, scratch);
  for (int a : upTo(m.nactuator)) {
    if (!drivesLimitedTendon(m, a)) continue;
    const int t = m.actuator_trnid[a][0];
    const auto [low, high] = parameters(m, d).tendon_actfrcrange[t];
    const T allowed = clamp(total[t], low, high);
    d.actuator_force[m.actuator_outadr[a]] *=
        select(allowed != total[t], allowed / total[t], T(1.0));
  }
}

void pluginForces(const Model& m, WorldData& d) {
  runActuatorPlugins(raw(m), raw(d));
  for (int a : upTo(m.nactuator)) {
    if (groupDisabled(m, a))
      std::fill_n(d.actuator_force + m.actuator_outadr[a], m.actuator_outnum[a], 0.0);
  }
}

template <Scalar T>
void applyToJoints(const Model& m, Data<T>& d) {
  for (int output : upTo(m.nout)) {
    momentRow(d, output).addTo(d.qfrc_actuator, d.actuator_force[output]);
  }
  for (int j : upTo(m.njnt)) {
    const int dof = m.jnt_dofadr[j];
    if (m.jnt_actgravcomp[j]) {
      for (int i : run(dof, dofCount(m.jnt_type[j]))) d.qfrc_actuator[i] += d.qfrc_gravcomp[i];
    }
    if (m.jnt_actfrclimited[j]) {
      const auto [low, high] = parameters(m, d).jnt_actfrcrange[j];
      d.qfrc_actuator[dof] = clamp(d.qfrc_actuator[dof], low, high);
    }
  }
}

}  // namespace

template <Scalar T>
void actuation(const Model& m, Data<T>& d) {
  std::fill_n(d.qfrc_actuator, m.nv, T(0.0));
  std::fill_n(d.actuator_force, m.nout, T(0.0));
  if (disabled(m, mjDSBL_ACTUATION)) return;
  if (m.nactuator == 0) {
    if (m.flg_gravcomp && !hasQuirk(m.opt, quirk::kGravcompNeedsActuators)) applyToJoints(m, d);
    return;
  }

  Scratch scratch(d);
  T* controls = arrivingControls(m, d, scratch);
  dropBadControls(m, d, controls, true);
  bool limits_tendons = false, limits_forces = false;
  for (int a : upTo(m.nactuator)) {
    withLaw(m, d, a, controls, [&](const auto& law) {
      if (m.actuator_actnum[a] > 0) law.updateRates();
      if (!groupDisabled(m, a) && m.actuator_plugin[a] < 0) law.updateForce();
    });
    limits_tendons |= drivesLimitedTendon(m, a);
    limits_forces |= m.actuator_forcelimited[a] || m.actuator_gaintype[a] == mjGAIN_DCMOTOR;
  }
  if constexpr (kOneWorld<T>) {
    if (m.nplugin > 0) pluginForces(m, d);
  }
  if (limits_tendons) limitTendonForces(m, d);
  if (limits_forces) {
    for (int a : upTo(m.nactuator)) {
      if (!groupDisabled(m, a))
        withLaw(m, d, a, controls, [](const auto& law) { law.limitForce(); });
    }
  }
  applyToJoints(m, d);
}
SUPPLE_INSTANTIATE(actuation);

template <Scalar T>
void advanceActivations(const Model& m, Data<T>& d, const T* rates) {
  if (m.na == 0 || disabled(m, mjDSBL_ACTUATION)) return;
  Scratch scratch(d);
  const T* zeros = scratch.filled<T>(m.na);
  for (int a : upTo(m.nactuator)) {
    if (m.actuator_actnum[a] == 0) continue;
    const T* own = (groupDisabled(m, a) ? zeros : rates) + m.actuator_actadr[a];
    withLaw(m, d, a, d.ctrl, [&](const auto& law) { law.advance(own); });
  }
}
SUPPLE_INSTANTIATE(advanceActivations);

template <Scalar T>
void actuatorDamping(const Model& m, Data<T>& d, T* slopes) {
  std::fill_n(slopes, m.nout, T(0.0));
  if (disabled(m, mjDSBL_ACTUATION)) return;
  Scratch scratch(d);
  T* controls = hasQuirk(m.opt, quirk::kDerivativeOfRawControls) ? scratch.copy(d.ctrl, m.nu)
                                                                 : arrivingControls(m, d, scratch);
  dropBadControls(m, d, controls, false);
  for (int a : upTo(m.nactuator)) {
    if (groupDisabled(m, a)) continue;
    withLaw(m, d, a, controls, [&](const auto& law) {
      std::fill_n(slopes + m.actuator_outadr[a], m.actuator_outnum[a],
                  law.unlessClamped(law.velocitySlope()));
    });
  }
  if (m.ntendon > 0 && !hasQuirk(m.opt, quirk::kDampedSaturatedDrives))
    dropSaturatedTendons(m, d, slopes);
}
SUPPLE_INSTANTIATE(actuatorDamping);

template <Scalar T>
void linearizeActuators(const Model& m, Data<T>& d, ForceSlopes<T>* outputs) {
  std::fill_n(outputs, m.nout, ForceSlopes<T>{0.0, 0.0, 0.0});
  if (disabled(m, mjDSBL_ACTUATION)) return;
  Scratch scratch(d);
  const T* delivered = scratch.copy(d.actuator_force, m.nout);
  T* controls = arrivingControls(m, d, scratch);
  dropBadControls(m, d, controls, false);
  for (int a : upTo(m.nactuator)) {
    if (groupDisabled(m, a) || m.actuator_plugin[a] >= 0) continue;
    withLaw(m, d, a, controls, [&](const auto& law) {
      law.updateForce();
      for (int output : run(m.actuator_outadr[a], m.actuator_outnum[a])) {
        outputs[output] = {d.actuator_force[output], law.lengthSlope(), law.velocitySlope()};
      }
    });
  }
  std::copy_n(delivered, m.nout, d.actuator_force);
}
SUPPLE_INSTANTIATE(linearizeActuators);

}  // namespace supple
