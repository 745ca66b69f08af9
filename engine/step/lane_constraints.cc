#include "engine/step/lane_constraints.h"

#include "engine/dynamics/tree/inertia.h"
#include "engine/solver/convergence.h"
#include "engine/solver/dual/lane_noslip.h"
#include "engine/solver/hard/lane_hard.h"
#include "engine/solver/noslip.h"
#include "engine/step/damped_metric.h"
#include "engine/step/integrators/servos.h"
#include "engine/step/speculative.h"

namespace supple {

template <class T>
bool LaneConstraints<T>::needsMore() const {
  return usesDualNoslip(m_) || foreseesIntegrator();
}

template <class T>
bool LaneConstraints<T>::foreseesIntegrator() const {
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
auto LaneConstraints<T>::solve(bool with_joint_forces, States states) -> Mask {
  rows_.takeTensions();
  if (usesDiscrete(m_)) return solveDiscrete(states);
  if (foreseesIntegrator()) return solveInDampedMetric(states);
  solver_.beginMetric();
  solver_.finishMetric();
  const Mask failed = solveRows(with_joint_forces, states);
  if (usesDualNoslip(m_)) {
    factorInertia();
    removeSlip(m_, d_, rows_);
  }
  return failed;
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
auto LaneConstraints<T>::solveRows(bool with_joint_forces, States states) -> Mask {
  if (usesHard(m_)) {
    d_.own.opt.tolerance = min(d_.own.opt.tolerance, kDefaultTolerance);  // as makeThorough has it
    return solveLanesRigidly(m_, d_, rows_, solver_, last_, last_.recall(states));
  }
  const Mask failed = solveSoftly(with_joint_forces);
  return usesSpeculative(m_) ? failed || stopOverrunsInLanes(m_, d_, rows_, solver_) : failed;
}

// As in damped_metric.h. The solver is given the force that yields, in its metric, the
// integrator's own acceleration without constraints.
template <class T>
auto LaneConstraints<T>::solveInDampedMetric(States states) -> Mask {
  const mjtIntegrator scheme = foreseenScheme(m_);
  Mask alone = m_.opt.integrator == mjINT_RK4 ? !hasRows() : everywhere<T>(false);
  if (usesSpeculative(m_) && scheme == mjINT_EULER) {
    for (int tree : upTo(m_.ntree)) alone = alone || needsSteadying(m_, d_, tree);
  }

  Scratch scratch(d_);
  const T* const smooth = d_.qfrc_smooth;
  T* const force = scratch.copy(smooth, m_.nv);
  AddedInertia<T>& metric = solver_.beginMetric();
  if (const Mask damped = scheme == mjINT_EULER ? eulerIsDamped(m_, d_) : everywhere<T>(true);
      any(damped)) {
    T* const acceleration = scratch.array<T>(m_.nv);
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
    for (int i : upTo(m_.nv)) force[i] = select(damped, force[i], smooth[i]);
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

template <class T>
auto LaneConstraints<T>::solveDiscrete(States states) -> Mask {
  factorInertia();
  Mask failed = everywhere<T>(false);
  const auto solve = [&](const Stiffness<T>& stiffness, Arena& arena) {
    AddedInertia<T>& metric = solver_.beginMetric();
    for (const auto& [i, j, value] : stiffness.entries) metric.add(i, j, value);
    T* const force = arena.array<T>(m_.nv);
    for (int i : upTo(m_.nv)) force[i] = d_.qfrc_smooth[i] + stiffness.shift[i];
    failed = failed || solveFor(force, states);
    return d_.qacc;
  };
  // These change the rows as they go, and so cannot solve them twice.
  const bool spends_rows = usesHard(m_) || usesSpeculative(m_) || usesPrimalNoslip(m_);
  const Mask unsettled = solveWithServos(m_, d_, solve, spends_rows ? 1 : INT_MAX);
  return failed || unsettled;
}

template <class T>
void LaneConstraints<T>::keepMultipliers() {
  for (int e : upTo(m_.neq)) d_.eq_warmstart[e].fill(0.0);
  std::fill_n(d_.ten_warmstart, m_.ntendon, T(0.0));
  int equality = -1;
  int part = 0;
  for (const auto& row : rows_.rows()) {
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
void LaneConstraints<T>::keepForces(States states) {
  if (usesHard(m_)) last_.keep(states);
}

template class LaneConstraints<Pack>;
template class LaneConstraints<FloatPack>;

}  // namespace supple
