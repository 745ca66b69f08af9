#include "engine/step/integrators/servos.h"

#include "engine/actuator/actuation.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/passive/tendon_force.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {

template <Scalar T>
Servos<T>::Servos(const Model& m, Data<T>& d, Arena& arena) : m_(m), d_(d), servos_(arena, m.nout) {
  if (m.nout > 0) addActuators(d, arena);
  if (!disabled(m, mjDSBL_SPRING)) addSlackSprings();
  for (Servo& servo : servos_) {
    servo.stiffness = implicitPart(m, d, servo.row, servo.stiffness);
    servo.side = servo.sideOf(servo.force);
  }
}

// Each only pulls, or only pushes, from the nearer end of its slack.
template <Scalar T>
void Servos<T>::addSlackSprings() {
  forEachTendonSpring(m_, d_, [&](const PolynomialOf<T>& spring, int t, T stretch) {
    // A cable's damper grows with its spring.
    const T coupling = select(stretch > 0.0, damperTension(m_, d_, t).by_spring, T(0.0));
    const T slope = spring.springSlope(stretch) * (1.0 + coupling);
    const T length = d_.ten_length[t];
    const MaskOf<T> acts = canGoSlack(m_, d_, t) && slope > 0.0;
    if (!any(acts)) return;
    const auto [shortest, longest] = tendonSlack(m_, d_, t);
    const MaskOf<T> pulls = length > 0.5 * (shortest + longest);
    const T force = select(stretch != 0.0, -spring.spring(stretch),
                           slope * (select(pulls, longest, shortest) - length));
    Servo servo{tendonRow(m_, d_, t), force, select(acts, slope, T(0.0)), 0.0};
    servo.high = select(pulls, T(0.0), servo.high);
    servo.low = select(pulls, servo.low, T(0.0));
    servos_.push(servo);
  });
}

template <Scalar T>
void Servos<T>::addActuators(Data<T>& d, Arena& arena) {
  const Model& m = m_;
  auto* slopes = arena.array<ForceSlopes<T>>(m.nout);
  linearizeActuators(m, d, slopes);
  const std::span<Servo> outputs(arena.array<Servo>(m.nout), m.nout);
  for (int i : upTo(m.nout)) {
    const auto [force, by_length, by_velocity] = slopes[i];
    outputs[i] = {momentRow(d, i), force, max(-by_length, T(0.0)), max(-by_velocity, T(0.0))};
  }
  for (int a : upTo(m.nactuator)) {
    if (!m.actuator_forcelimited[a]) continue;
    limitActuator(a, outputs.subspan(m.actuator_outadr[a], m.actuator_outnum[a]));
  }
  limitTendons(outputs.data(), arena);
  limitJoints(outputs, arena);
  for (const Servo& servo : outputs) {
    if (any(servo.hasSlopes())) servos_.push(servo);
  }
}

// A limit on the norm of a torque becomes the box around the present torque that fits inside it.
template <Scalar T>
void Servos<T>::limitActuator(int actuator, std::span<Servo> own) const {
  const auto [low, high] = parameters(m_, d_).actuator_forcerange[actuator];
  if (own.size() != 3) return own[0].narrow(low, high);
  const T size = max(norm(Vec3<T>{own[0].force, own[1].force, own[2].force}), T(mjMINVAL));
  for (Servo& servo : own) {
    const T most =
        abs(servo.force) * min(high / size, T(1.0)) + max(high - size, T(0.0)) / sqrt(3.0);
    servo.narrow(-most, most);
  }
}

// Each actuator of a tendon gets the room that the others leave.
template <Scalar T>
void Servos<T>::limitTendons(Servo* outputs, Arena& arena) const {
  auto* totals = arena.filled<T>(m_.ntendon);
  const auto forEachLimited = [&](auto visit) {
    for (int a : upTo(m_.nactuator)) {
      if (drivesLimitedTendon(m_, a)) visit(m_.actuator_trnid[a][0], m_.actuator_outadr[a]);
    }
  };
  forEachLimited([&](int tendon, int output) { totals[tendon] += d_.actuator_force[output]; });
  forEachLimited([&](int tendon, int output) {
    const T others = totals[tendon] - d_.actuator_force[output];
    const auto [low, high] = parameters(m_, d_).tendon_actfrcrange[tendon];
    outputs[output].narrow(low - others, high - others);
  });
}

// The servos that drive only one limited joint become one servo of that joint, and lose their own
// slopes. One that drives more has no slopes while any of its joints is saturated.
template <Scalar T>
void Servos<T>::limitJoints(std::span<Servo> outputs, Arena& arena) {
  const auto isLimited = [&](int dof) {
    return m_.jnt_actfrclimited[m_.dof_jntid[dof]] && m_.jnt_dofadr[m_.dof_jntid[dof]] == dof;
  };
  auto* totals = arena.filled<T>(m_.nv);
  T* drivers = arena.filled<T>(m_.nv);
  int* merged = arena.filled<int>(m_.nv, -1);
  for (int i : upTo(m_.nout)) {
    const Servo& servo = outputs[i];
    servo.row.addTo(totals, d_.actuator_force[i]);
    if (servo.row.size == 1)
      drivers[*servo.row.columns] += select(servo.hasSlopes(), T(1.0), T(0.0));
  }
  for (int i : upTo(m_.nv)) {
    if (m_.jnt_actgravcomp[m_.dof_jntid[i]]) totals[i] += d_.qfrc_gravcomp[i];
  }
  const auto isSaturated = [&](int dof) {
    const auto [low, high] = parameters(m_, d_).jnt_actfrcrange[m_.dof_jntid[dof]];
    return everywhere<T>(isLimited(dof)) && !(totals[dof] > low && totals[dof] < high);
  };

  for (Servo& servo : outputs) {
    const std::span<const int> dofs(servo.row.columns, servo.row.size);
    if (!any(servo.hasSlopes()) || std::ranges::none_of(dofs, isLimited)) continue;
    if (dofs.size() > 1) {
      for (int dof : dofs) servo.dropSlopes(isSaturated(dof));
      continue;
    }
    const int& dof = dofs[0];
    const T gear = servo.row.values[0];
    if (merged[dof] < 0) {
      merged[dof] = static_cast<int>(servos_.size());
      servos_.push({rowOfDof<T>(dof), totals[dof], 0.0, 0.0});
    }
    Servo& joint = servos_[merged[dof]];
    const MaskOf<T> alone = servo.hasSlopes() && drivers[dof] < 2.0 && gear != 0.0;
    const auto atJoint = [&](T own) { return totals[dof] + gear * (own - servo.limited()); };
    joint.force = select(alone, atJoint(servo.force), joint.force);
    joint.low = select(alone, atJoint(select(gear > 0.0, servo.low, servo.high)), joint.low);
    joint.high = select(alone, atJoint(select(gear > 0.0, servo.high, servo.low)), joint.high);
    servo.dropSlopes(!alone && servo.sideOf(servo.force) != 0.0);
    joint.stiffness += gear * gear * servo.stiffness;
    joint.damping += gear * gear * servo.damping;
    const auto [low, high] = parameters(m_, d_).jnt_actfrcrange[m_.dof_jntid[dof]];
    joint.narrow(low, high);
    servo.dropSlopes(everywhere<T>(true));
  }
}

// qfrc_smooth already has the limited force of the start of the step.
template <Scalar T>
void Servos<T>::addTo(Stiffness<T>& stiffness) const {
  for (Servo servo : servos_) {
    const T force =
        select(servo.side > 0.0, servo.high, select(servo.side < 0.0, servo.low, servo.force));
    servo.row.addTo(stiffness.shift, force - servo.limited());
    servo.dropSlopes(servo.side != 0.0);
    stiffness.add(servo.row, servo.stiffness, servo.damping);
  }
}

template <Scalar T>
MaskOf<T> Servos<T>::revise(const T* acceleration, bool may_release) {
  if (hasQuirk(m_.opt, quirk::kDiscreteSaturatesAtStart)) return everywhere<T>(false);
  const T h = timestep(m_, d_);
  MaskOf<T> changed = everywhere<T>(false);
  for (Servo& servo : servos_) {
    const T gain = h * servo.row.dot(acceleration);  // of speed, over the step
    const T travel = h * (servo.row.dot(d_.qvel) + gain);
    const T side = servo.sideOf(servo.force - servo.stiffness * travel - servo.damping * gain);
    const MaskOf<T> saturated = servo.side != 0.0;
    const MaskOf<T> changes = side != servo.side && (!saturated || everywhere<T>(may_release));
    // Going straight to the other limit could cycle.
    servo.side = select(changes, select(saturated, T(0.0), side), servo.side);
    changed = changed || changes;
  }
  return changed;
}

template class Servos<double>;
SUPPLE_INSTANTIATE_CLASS_IN_LANES(Servos);

}  // namespace supple
