#include "engine/step/lane_constraints.h"

#include "engine/dynamics/tree/inertia.h"
#include "engine/solver/convergence.h"
#include "engine/solver/dual/lane_noslip.h"
#include "engine/solver/hard/lane_hard.h"
#include "engine/solver/noslip.h"
#include "engine/step/damped_metric.h"
#include "engine/step/speculative.h"

namespace supple {

template <class T>
bool LaneConstraints<T>::needsMore() const {
  return usesDualNoslip(m_) || foreseesIntegrator();
}

template <class T>
bool LaneConstraints<T>::foreseesIntegrator() const {
  return usesHard(m_) || usesSpeculative(m_);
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
  T* const smooth = d_.qfrc_smooth;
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
  solver_.finishMetric();
  d_.qfrc_smooth = force;
  const Mask failed = solveRows(true, states);
  d_.qfrc_smooth = smooth;
  return alone || failed;
}

template <class T>
void LaneConstraints<T>::keepForces(States states) {
  if (usesHard(m_)) last_.keep(states);
}

template class LaneConstraints<Pack>;
template class LaneConstraints<FloatPack>;

}  // namespace supple
