#include "engine/step/lane_constraints.h"

#include "engine/dynamics/tree/inertia.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/solver/convergence.h"
#include "engine/solver/dual/lane_noslip.h"
#include "engine/solver/hard/lane_hard.h"
#include "engine/solver/noslip.h"
#include "engine/solver/step_log.h"
#include "engine/step/damped_metric.h"
#include "engine/step/integrators/servos.h"
#include "engine/step/integrators/tumbling.h"
#include "engine/step/smooth.h"
#include "engine/step/stiff_steps.h"

namespace supple {

template <class T>
bool LaneConstraints<T>::needsMore() const {
  return usesDualNoslip(m_) || alwaysForesees();
}

template <class T>
bool LaneConstraints<T>::alwaysForesees() const {
  return usesHard(m_) || usesSpeculative(m_) || usesDiscrete(m_);
}

template <class T>
void LaneConstraints<T>::factorInertia() {
  factorTree<T>(m_, d_.M, d_.qLD, d_.qLDiagInv, 0, static_cast<int>(m_.nv), mjMINVAL,
                scratchArena(d_));
}

template <class T>
auto LaneConstraints<T>::hasRows() const -> Mask {
  Mask found = everywhere<T>(false);
  for (const auto& row : rows_.rows()) found = found || row.present;
  for (const auto& contact : rows_.contacts()) {
    if (contact.has_rows) found = found || contact.present;
  }
  return found;
}

template <class T>
auto LaneConstraints<T>::findStiffLanes() -> Mask {
  StepLog* const log = logOf(d_);
  if constexpr (kSloped<T>) {
    return log->stiff;
  } else {
    const Mask stiff = isStiffStep(m_, d_);
    if constexpr (!kSinglePrecision<T>) {
      if (log) log->stiff = stiff;
    }
    return stiff;
  }
}

template <class T>
auto LaneConstraints<T>::solve(bool with_joint_forces, bool within_step, States states) -> Mask {
  rows_.takeTensions();
  rows_.noteIslands();
  if (usesDiscrete(m_)) return solveDiscrete(everywhere<T>(true), states);
  if (!within_step) stiff_ = findStiffLanes();
  const Mask stiff = within_step ? everywhere<T>(false) : stiff_;
  if (alwaysForesees()) return stiff || solveInDampedMetric(states);
  // These go on in the metric M, so their stiff lanes take the step alone.
  const bool goes_on = usesDualNoslip(m_) || m_.opt.integrator == mjINT_RK4;
  if (any(stiff) && !goes_on) {
    makeInertia(m_, d_);
    return solveDiscrete(stiff, states);
  }
  solver_.beginMetric();
  solver_.finishMetric();
  const Mask failed = solveRows(with_joint_forces, states);
  if (usesDualNoslip(m_)) {
    factorInertia();
    removeSlip(m_, d_, rows_);
  }
  return stiff || failed;
}

// With the passes of primal noslip, if the options ask for them.
template <class T>
auto LaneConstraints<T>::solveSoftly(bool with_joint_forces) -> Mask {
  Mask failed = solver_.solve(with_joint_forces);
  if (!usesPrimalNoslip(m_)) return failed;
  Scratch scratch(d_);
  SlipPasses<T> passes(m_, d_, rows_, scratch);
  for (int pass = 0; pass < m_.opt.noslip_iterations && passes.prepare(); pass++)
    failed = failed || solver_.solve(with_joint_forces, passes.slipping());
  return failed;
}

// In the solver's present metric.
template <class T>
auto LaneConstraints<T>::solveRows(bool with_joint_forces, [[maybe_unused]] States states) -> Mask {
  if constexpr (kSloped<T>) {
    return solveSoftly(with_joint_forces);
  } else if (usesHard(m_)) {
    d_.own.opt.tolerance = min(d_.own.opt.tolerance, kDefaultTolerance);  // as makeThorough has it
    return solveLanesRigidly(m_, d_, rows_, solver_, *last_, last_->recall(states));
  } else {
    const Mask failed = solveSoftly(with_joint_forces);
    return usesSpeculative(m_) ? failed || stopOverrunsInLanes(m_, d_, rows_, solver_) : failed;
  }
}

// As in damped_metric.h. The solver is given the force that yields, in its metric, the
// integrator's own acceleration without constraints.
template <class T>
auto LaneConstraints<T>::solveInDampedMetric(States states) -> Mask {
  const mjtIntegrator scheme = foreseenScheme(m_);
  const Mask alone = m_.opt.integrator == mjINT_RK4 ? !hasRows() : everywhere<T>(false);
  Scratch scratch(d_);
  const T* const smooth = d_.qfrc_smooth;
  T* const force = scratch.copy(smooth, m_.nv);
  AddedInertia<T>& metric = solver_.beginMetric();
  T* const acceleration = scratch.filled<T>(m_.nv);
  const Mask damped = scheme == mjINT_EULER ? eulerIsDamped(m_, d_) : everywhere<T>(true);
  if (any(!damped)) {
    T* const given = scratch.copy(smooth, m_.nv);
    factorInertia();
    solveInertia(m_, d_, given);
    std::copy_n(given, m_.nv, acceleration);
    steadyExplicitTumbling(m_, d_, acceleration, 1);
    for (int i : upTo(m_.nv)) acceleration[i] -= given[i];
    multiplyTree(m_, d_.M, acceleration, force);
    for (int i : upTo(m_.nv)) force[i] += smooth[i];
  }
  if (any(damped)) {
    const T* const undamped = scratch.copy(force, m_.nv);
    std::fill_n(d_.qfrc_constraint, m_.nv, T(0.0));
    discreteAcceleration<T>(m_, d_, scheme, acceleration);
    multiplyTree(m_, d_.M, acceleration, force);
    for (int tree : upTo(m_.ntree)) {
      forEachDampingEntry(m_, d_, tree, [&](int i, int j, T entry) {
        metric.add(i, j, entry);
        force[i] += entry * acceleration[j];
        if (i != j) force[j] += entry * acceleration[i];
      });
    }
    for (int i : upTo(m_.nv)) force[i] = select(damped, force[i], undamped[i]);
  }
  return alone || solveFor(force, states);
}

// Once the metric has its entries.
template <class T>
auto LaneConstraints<T>::solveFor(T* force, States states) -> Mask {
  solver_.finishMetric();
  T* const smooth = std::exchange(d_.qfrc_smooth, force);
  const Mask failed = solveRows(true, states);
  d_.qfrc_smooth = smooth;
  return failed;
}

// The other lanes get the metric M, and the same bits as in a pack of their like.
template <class T>
auto LaneConstraints<T>::solveDiscrete(Mask lanes, States states) -> Mask {
  factorInertia();
  Mask failed = everywhere<T>(false);
  const auto solve = [&](const Stiffness<T>& stiffness, Arena& arena) {
    AddedInertia<T>& metric = solver_.beginMetric();
    for (const auto& [i, j, value] : stiffness.entries)
      metric.add(i, j, select(lanes, value, T(0.0)));
    T* const force = arena.array<T>(m_.nv);
    for (int i : upTo(m_.nv))
      force[i] = d_.qfrc_smooth[i] + select(lanes, stiffness.shift[i], T(0.0));
    failed = failed || solveFor(force, states);
    return d_.qacc;
  };
  // These change the rows as they go, and so cannot solve them twice.
  const bool spends_rows = usesHard(m_) || usesSpeculative(m_) || usesPrimalNoslip(m_);
  const Mask unsettled = solveWithServos(m_, d_, solve, spends_rows ? 1 : INT_MAX, lanes);
  return failed || unsettled;
}

template <class T>
void LaneConstraints<T>::keepMultipliers() {
  for (int e : upTo(m_.neq)) d_.eq_warmstart[e].fill(0.0);
  std::fill_n(d_.ten_warmstart, m_.ntendon, T(0.0));
  int equality = -1;
  int part = 0;
  for (const auto& row : rows_.guardedRows()) {
    const auto force = [&] { return select(row.present, rows_.forceAt(row.place, 0), T(0.0)); };
    if (row.type == mjCNSTR_EQUALITY) {
      part = std::exchange(equality, row.id) == row.id ? part + 1 : 0;
      d_.eq_warmstart[row.id][part] = force();
    } else if (row.type == mjCNSTR_LIMIT_TENDON || row.type == mjCNSTR_FRICTION_TENDON) {
      d_.ten_warmstart[row.id] += row.sign * force();
    }
  }
}

template <class T>
void LaneConstraints<T>::keepForces([[maybe_unused]] States states) {
  if constexpr (!kSloped<T>) {
    if (usesHard(m_)) last_->keep(states);
  }
}

SUPPLE_INSTANTIATE_CLASS_IN_LANES(LaneConstraints);

}  // namespace supple
