#include "engine/step/integrators/servos.h"

#include "engine/actuator/actuation.h"
#include "engine/dynamics/passive/tendon_force.h"

namespace supple {

Servos::Servos(const Model& m, WorldData& d, Arena& arena) : m_(m), d_(d), servos_(arena, m.nout) {
  if (m.nout > 0) addActuators(d, arena);
  if (!disabled(m, mjDSBL_SPRING)) addSlackSprings();
  for (Servo& servo : servos_) servo.side = servo.sideOf(servo.force);
}

// Each only pulls, or only pushes, from the nearer end of its slack.
void Servos::addSlackSprings() {
  forEachTendonSpring(m_, d_, [&](const Polynomial& spring, int t, double stretch) {
    // A cable's damper grows with its spring.
    const double coupling = stretch > 0 ? damperTension(m_, d_, t).by_spring : 0;
    const double slope = spring.springSlope(stretch) * (1 + coupling);
    const double length = d_.ten_length[t];
    if (!canGoSlack(m_, t) || !(slope > 0)) return;
    const auto [shortest, longest] = tendonSlack(m_, d_, t);
    const bool pulls = length > 0.5 * (shortest + longest);
    const double force =
        stretch != 0 ? -spring.spring(stretch) : slope * ((pulls ? longest : shortest) - length);
    Servo servo{tendonRow(m_, d_, t), force, slope, 0};
    if (pulls) {
      servo.high = 0;
    } else {
      servo.low = 0;
    }
    servos_.push(servo);
  });
}

void Servos::addActuators(WorldData& d, Arena& arena) {
  const Model& m = m_;
  auto* slopes = arena.array<ForceSlopes>(m.nout);
  linearizeActuators(m, d, slopes);
  const std::span<Servo> outputs(arena.array<Servo>(m.nout), m.nout);
  for (int i : upTo(m.nout)) {
    const auto [force, by_length, by_velocity] = slopes[i];
    outputs[i] = {momentRow(d, i), force, max(-by_length, 0), max(-by_velocity, 0)};
  }
  for (int a : upTo(m.nactuator)) {
    if (!m.actuator_forcelimited[a]) continue;
    limitActuator(a, outputs.subspan(m.actuator_outadr[a], m.actuator_outnum[a]));
  }
  limitTendons(outputs.data(), arena);
  limitJoints(outputs, arena);
  for (const Servo& servo : outputs) {
    if (servo.stiffness + servo.damping > 0) servos_.push(servo);
  }
}

// A limit on the norm of a torque becomes the box around the present torque that fits inside it.
void Servos::limitActuator(int actuator, std::span<Servo> own) const {
  const auto [low, high] = m_.actuator_forcerange[actuator];
  if (own.size() != 3) return own[0].narrow(low, high);
  const double size = max(norm(Vec3d{own[0].force, own[1].force, own[2].force}), mjMINVAL);
  for (Servo& servo : own) {
    const double most = abs(servo.force) * min(high / size, 1) + max(high - size, 0) / sqrt(3.0);
    servo.narrow(-most, most);
  }
}

// Each actuator of a tendon gets the room that the others leave.
void Servos::limitTendons(Servo* outputs, Arena& arena) const {
  auto* totals = arena.filled<double>(m_.ntendon);
  const auto forEachLimited = [&](auto visit) {
    for (int a : upTo(m_.nactuator)) {
      if (drivesLimitedTendon(m_, a)) visit(m_.actuator_trnid[a][0], m_.actuator_outadr[a]);
    }
  };
  forEachLimited([&](int tendon, int output) { totals[tendon] += d_.actuator_force[output]; });
  forEachLimited([&](int tendon, int output) {
    const double others = totals[tendon] - d_.actuator_force[output];
    const auto [low, high] = m_.tendon_actfrcrange[tendon];
    outputs[output].narrow(low - others, high - others);
  });
}

// The servos that drive only one limited joint become one servo of that joint, and lose their own
// slopes. One that drives more has no slopes while any of its joints is saturated.
void Servos::limitJoints(std::span<Servo> outputs, Arena& arena) {
  const auto isLimited = [&](int dof) {
    return m_.jnt_actfrclimited[m_.dof_jntid[dof]] && m_.jnt_dofadr[m_.dof_jntid[dof]] == dof;
  };
  auto* totals = arena.filled<double>(m_.nv);
  int *drivers = arena.filled<int>(m_.nv), *merged = arena.filled<int>(m_.nv, -1);
  for (int i : upTo(m_.nout)) {
    const Servo& servo = outputs[i];
    servo.row.addTo(totals, d_.actuator_force[i]);
    if (servo.row.size == 1 && servo.stiffness + servo.damping > 0) drivers[*servo.row.columns]++;
  }
  for (int i : upTo(m_.nv)) {
    if (m_.jnt_actgravcomp[m_.dof_jntid[i]]) totals[i] += d_.qfrc_gravcomp[i];
  }
  const auto isSaturated = [&](int dof) {
    const auto [low, high] = m_.jnt_actfrcrange[m_.dof_jntid[dof]];
    return isLimited(dof) && !(totals[dof] > low && totals[dof] < high);
  };

  for (Servo& servo : outputs) {
    const std::span<const int> dofs(servo.row.columns, servo.row.size);
    if (servo.stiffness + servo.damping == 0 || std::ranges::none_of(dofs, isLimited)) continue;
    if (dofs.size() > 1) {
      if (std::ranges::any_of(dofs, isSaturated)) servo.stiffness = servo.damping = 0;
      continue;
    }
    const int& dof = dofs[0];
    const double gear = servo.row.values[0];
    if (merged[dof] < 0) {
      merged[dof] = static_cast<int>(servos_.size());
      servos_.push({rowOfDof(dof), totals[dof], 0, 0});
    }
    Servo& joint = servos_[merged[dof]];
    const bool alone = drivers[dof] == 1 && gear != 0;
    if (alone) {
      const auto atJoint = [&](double own) { return totals[dof] + gear * (own - servo.limited()); };
      joint.force = atJoint(servo.force);
      joint.low = atJoint(gear > 0 ? servo.low : servo.high);
      joint.high = atJoint(gear > 0 ? servo.high : servo.low);
    }
    if (alone || servo.sideOf(servo.force) == 0) {
      joint.stiffness += gear * gear * servo.stiffness;
      joint.damping += gear * gear * servo.damping;
    }
    const auto [low, high] = m_.jnt_actfrcrange[m_.dof_jntid[dof]];
    joint.narrow(low, high);
    servo.stiffness = servo.damping = 0;
  }
}

// qfrc_smooth already has the limited force of the start of the step.
void Servos::addTo(Stiffness& stiffness) const {
  for (const Servo& servo : servos_) {
    const double force = servo.side > 0 ? servo.high : servo.side < 0 ? servo.low : servo.force;
    servo.row.addTo(stiffness.shift, force - servo.limited());
    if (servo.side == 0) stiffness.add(servo.row, servo.stiffness, servo.damping);
  }
}

bool Servos::revise(const double* acceleration, bool may_release) {
  const double h = m_.opt.timestep;
  bool changed = false;
  for (Servo& servo : servos_) {
    const double gain = h * servo.row.dot(acceleration);  // of speed, over the step
    const double travel = h * (servo.row.dot(d_.qvel) + gain);
    const int side = servo.sideOf(servo.force - servo.stiffness * travel - servo.damping * gain);
    if (side == servo.side || (servo.side != 0 && !may_release)) continue;
    servo.side = servo.side == 0 ? side : 0;  // going straight to the other limit could cycle
    changed = true;
  }
  return changed;
}

}  // namespace supple
