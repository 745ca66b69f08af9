#include "engine/step/integrators/integrate.h"

#include <cassert>

#include "engine/actuator/actuation.h"
#include "engine/collision/mocap_motion.h"
#include "engine/data/parameters.h"
#include "engine/data/plugins.h"
#include "engine/data/quirks.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/passive/passive.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/flex/plasticity.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/step/integrators/implicit.h"

namespace supple {
namespace {

template <Scalar T>
void moveJoints(const Model& m, Counter<1> joints, T* positions, const T* velocity, T duration) {
  for (int j : joints) {
    T* q = positions + m.jnt_qposadr[j];
    const T* rates = velocity + m.jnt_dofadr[j];
    const int type = m.jnt_type[j];
    if (type >= mjJNT_SLIDE) {
      *q += duration * *rates;
      continue;
    }
    if (type == mjJNT_FREE) {
      for (int k = 0; k < 3; k++) q[k] += duration * rates[k];
      q += 3;
      rates += 3;
    }
    (normalized(Quat<T>::load(q)) * fromRotationVector(Vec3<T>::load(rates) * duration)).store(q);
  }
}

// Even the rounding of a quaternion would wake a sleeping tree.
template <Scalar T>
void moveAwakeJoints(const Model& m, Data<T>& d, const T* velocity, T duration) {
  forEachAwakeStretch(m, d, BodyRun::all(m), [&](const BodyRun& awake) {
    moveJoints(m, awake.joints(m), d.qpos, velocity, duration);
  });
}

// Unless RK4 takes it, the spin of a rigid free body does not count: a blow changes it at once, and
// it cannot diverge.
template <Scalar T>
MaskOf<T> isWild(const Model& m, const T* acceleration, T h, bool has_stages) {
  constexpr double kWildShift = 0.25;  // of h^2 a, in m
  constexpr double kWildTurn = 1;      // in radians
  const T least = kWildShift / square(h);
  T squares = 0.0;
  for (int i : upTo(m.nv)) squares += square(acceleration[i]);
  const MaskOf<T> doubtful = !(squares < square(least));
  if (!any(doubtful)) [[likely]]
    return doubtful;

  MaskOf<T> tame = everywhere<T>(true);
  for (int i : upTo(m.nv)) {
    const int j = m.dof_jntid[i];
    const bool slides =
        m.jnt_type[j] == mjJNT_SLIDE || (m.jnt_type[j] == mjJNT_FREE && i < m.jnt_dofadr[j] + 3);
    if (slides || has_stages || !isRigidFreeBody(m, m.dof_treeid[i]))
      tame = tame && abs(acceleration[i]) <= least * (slides ? 1 : kWildTurn / kWildShift);
  }
  return !tame;
}

// `velocity` may be qvel, which is updated first.
template <Scalar T>
MaskOf<T> advance(const Model& m, Data<T>& d, const T* act_rate, const T* acceleration,
                  const T* velocity, bool wary) {
  const T h = timestep(m, d);
  const bool has_stages = velocity != d.qvel;
  MaskOf<T> wild = wary ? isWild(m, acceleration, h, has_stages) : everywhere<T>(false);
  if (wary && has_stages) {
    Scratch scratch(d);
    T* by_position = scratch.array<T>(m.nv);
    for (int i : upTo(m.nv)) by_position[i] = (velocity[i] - d.qvel[i]) * (2.0 / h);
    wild = wild || isWild(m, by_position, h, true);
  }
  if (kOneWorld<T> && any(wild)) return wild;
  advanceActivations(m, d, act_rate);
  for (int i : upTo(m.nv)) d.qvel[i] += h * acceleration[i];
  zeroSleepingDofs(m, d, d.qvel);
  moveAwakeJoints(m, d, velocity, h);
  if (m.nplastic > 0) yieldSprings(m, d, velocity);
  if (infersMocapMotion(m)) advanceMocapMotion(m, d);
  d.time += h;
  if constexpr (kOneWorld<T>) {
    if (m.nplastic > 0) advanceFlexes(m, d, has_stages ? 0 : h);
    if (m.nplugin > 0) advancePlugins(raw(m), raw(d));
  }
  std::copy_n(d.qacc, m.nv, d.qacc_warmstart);
  return wild;
}

// A stage's orientation is the start's times exp(turn). The rate of `turn` is not the angular
// velocity w but w + turn x w / 2 + turn x (turn x w) / 12 + ..., and RK4 needs those terms to be
// of fourth order (Munthe-Kaas 1998). `rates` holds the last stage's, and gets this one's.
template <Scalar T>
void positionRates(const Model& m, const Data<T>& d, T elapsed, T* rates, T* spare) {
  std::copy_n(rates, m.nv, spare);
  std::copy_n(d.qvel, m.nv, rates);
  if (hasQuirk(m.opt, quirk::kSecondOrderTurns)) return;
  forEachQuaternion(m, [&](int, int dof) {
    const Vec3<T> turn = Vec3<T>::load(spare + dof) * elapsed, spin = Vec3<T>::load(d.qvel + dof);
    const Vec3<T> commutator = cross(turn, spin);
    (spin + commutator * 0.5 + cross(turn, commutator) * (1.0 / 12)).store(rates + dof);
  });
}

}  // namespace

bool isWildStep(const Model& m, const double* acceleration) {
  return isWild(m, acceleration, m.opt.timestep, false);
}

void integratePositions(const Model& m, double* positions, const double* velocity,
                        double duration) {
  moveJoints(m, upTo(m.njnt), positions, velocity, duration);
}

template <Scalar T>
const T* stepAcceleration(const Model& m, Data<T>& d, mjtIntegrator scheme, MaskOf<T> solved,
                          Scratch& scratch) {
  if (!any(!solved)) return d.qacc;
  assert(scheme != mjINT_RK4);
  T* acceleration = scratch.array<T>(m.nv);
  discreteAcceleration(m, d, scheme, acceleration);
  if (any(solved)) {
    for (int i : upTo(m.nv)) acceleration[i] = select(solved, d.qacc[i], acceleration[i]);
  }
  return acceleration;
}
SUPPLE_INSTANTIATE(stepAcceleration);

template <Scalar T>
MaskOf<T> integrateOnce(const Model& m, Data<T>& d, const T* acceleration, bool wary) {
  return advance(m, d, d.act_dot, acceleration, d.qvel, wary);
}
SUPPLE_INSTANTIATE(integrateOnce);

template <Scalar T>
MaskOf<T> rungeKutta(const Model& m, Data<T>& d, void (*forward)(const Model&, Data<T>&),
                     bool wary) {
  constexpr double kTimes[] = {0, 0.5, 0.5, 1}, kWeights[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
  Scratch scratch(d);
  const T start_time = d.time;
  const T *qpos = scratch.copy(d.qpos, m.nq), *qvel = scratch.copy(d.qvel, m.nv);
  const T* act = scratch.copy(d.act, m.na);
  T *rates = scratch.copy(d.qvel, m.nv), *spare = scratch.array<T>(m.nv);
  T *mean_velocity = scratch.filled<T>(m.nv), *mean_acceleration = scratch.filled<T>(m.nv);
  T* mean_act_rate = scratch.filled<T>(m.na);
  const T* actuator_velocity = scratch.copy(d.actuator_velocity, m.nout);
  // Tendons yield by how they were at the start.
  const bool yields = m.nplastic > 0;
  const T* lengths = yields ? scratch.copy(d.ten_length, m.ntendon) : nullptr;
  const T* gradients = yields ? scratch.copy(d.ten_J, m.nJten) : nullptr;

  const auto moveFromStart = [&](T elapsed) {
    d.time = start_time + elapsed;
    std::copy_n(qpos, m.nq, d.qpos);
    if (any(elapsed != 0.0)) moveAwakeJoints(m, d, rates, elapsed);
    for (int i : upTo(m.nv)) d.qvel[i] = qvel[i] + elapsed * d.qacc[i];
    for (int i : upTo(m.na)) d.act[i] = act[i] + elapsed * d.act_dot[i];
  };
  for (int stage : upTo(4)) {
    if (stage > 0) {
      const T elapsed = kTimes[stage] * timestep(m, d);
      moveFromStart(elapsed);
      positionRates(m, d, elapsed, rates, spare);
      std::copy_n(d.qacc, m.nv, d.qacc_warmstart);
      forward(m, d);
    }
    for (int i : upTo(m.nv)) {
      mean_velocity[i] += kWeights[stage] * rates[i];
      mean_acceleration[i] += kWeights[stage] * d.qacc[i];
    }
    for (int i : upTo(m.na)) mean_act_rate[i] += kWeights[stage] * d.act_dot[i];
  }
  moveFromStart(0.0);
  if (yields) {
    std::copy_n(lengths, m.ntendon, d.ten_length);
    std::copy_n(gradients, m.nJten, d.ten_J);
  }
  const bool leaves_last_stage = hasQuirk(m.opt, quirk::kLastStageRemains);
  if (!leaves_last_stage) std::copy_n(actuator_velocity, m.nout, d.actuator_velocity);
  const MaskOf<T> wild = advance(m, d, mean_act_rate, mean_acceleration, mean_velocity, wary);
  if (!leaves_last_stage) std::copy_n(mean_acceleration, m.nv, d.qacc);
  return wild;
}
SUPPLE_INSTANTIATE(rungeKutta);

}  // namespace supple
