#include "engine/step/lane_constraints.h"

#include "engine/actuator/actuation.h"
#include "engine/actuator/transmission.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/solver/convergence.h"
#include "engine/solver/dual/lane_noslip.h"
#include "engine/solver/hard/lane_hard.h"
#include "engine/solver/noslip.h"
#include "engine/solver/step_log.h"
#include "engine/step/damped_metric.h"
#include "engine/step/integrators/force_derivative.h"
#include "engine/step/integrators/integrate.h"
#include "engine/step/integrators/servos.h"
#include "engine/step/integrators/tumbling.h"
#include "engine/step/smooth.h"
#include "engine/step/stiff_steps.h"

namespace supple {
namespace {

// Whether all that the integrator adds to M is on its diagonal.
bool dampsDofsAlone(const Model& m) {
  for (int tree : upTo(m.ntree)) {
    if (isRigidFreeBody(m, tree)) return false;
  }
  if (m.opt.integrator == mjINT_EULER) return true;
  if (m.opt.integrator != mjINT_IMPLICITFAST || m.ntendon > 0) return false;
  for (int a : upTo(m.nactuator)) {
    if (!drivesJoint(m.actuator_trntype[a]) || m.jnt_type[m.actuator_trnid[a][0]] < mjJNT_SLIDE)
      return false;
  }
  return true;
}

}  // namespace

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
    inertia_.need();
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

// What gives rigid free bodies the acceleration of steadyExplicitTumbling.
template <class T>
void LaneConstraints<T>::addTumblingForce(T* force) {
  const auto forEachFreeBody = [&](auto visit) {
    for (int tree : upTo(m_.ntree)) {
      if (isRigidFreeBody(m_, tree)) visit(m_.tree_dofadr[tree]);
    }
  };
  Scratch scratch(d_);
  T* const given = scratch.copy(d_.qfrc_smooth, m_.nv);
  forEachFreeBody([&](int first) {
    factorTree<T>(m_, d_.M, d_.qLD, d_.qLDiagInv, first, 6, mjMINVAL, scratchArena(d_));
    solveTree(m_, d_.qLD, d_.qLDiagInv, given, first, 6);
  });
  T* const change = scratch.copy(given, m_.nv);
  steadyExplicitTumbling(m_, d_, change, 1);
  forEachFreeBody([&](int first) {
    for (int i : run(first, 6)) change[i] -= given[i];
    multiplyTrees(m_, d_.M, change, given, run(first, 6));
    for (int i : run(first, 6)) force[i] += given[i];
  });
}

// As in damped_metric.h. The solver is given the force that yields, in its metric, the
// integrator's own acceleration without constraints.
template <class T>
auto LaneConstraints<T>::solveInDampedMetric(States states) -> Mask {
  const mjtIntegrator scheme = foreseenScheme(m_);
  const Mask alone = m_.opt.integrator == mjINT_RK4 ? !hasRows() : everywhere<T>(false);
  Scratch scratch(d_);
  T* const force = scratch.copy(d_.qfrc_smooth, m_.nv);
  AddedInertia<T>& metric = solver_.beginMetric();
  T* const acceleration = scratch.filled<T>(m_.nv);
  const Mask damped = scheme == mjINT_EULER ? eulerIsDamped(m_, d_) : everywhere<T>(true);
  if (any(!damped)) addTumblingForce(force);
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

// Solves (M - h D) a = qfrc_smooth + qfrc_constraint for a diagonal D, and never forms M. Gives the
// lanes that this leaves open, such as those whose D may add energy.
template <class T>
auto LaneConstraints<T>::solveDampedByTree([[maybe_unused]] T* acceleration) -> Mask {
  if constexpr (kSloped<T>) {
    return everywhere<T>(true);
  } else {
    Scratch scratch(d_);
    const T h = timestep(m_, d_);
    T* const diagonal = scratch.array<T>(m_.nv);
    Mask open = everywhere<T>(false);
    if (m_.opt.integrator == mjINT_EULER) {
      for (int i : upTo(m_.nv)) {
        diagonal[i] = h * dofDamping(m_, parameters(m_, d_), i).damperSlope(d_.qvel[i]);
        open = open || diagonal[i] < 0.0;
      }
    } else {
      T* const slopes = scratch.array<T>(m_.nout);
      actuatorDamping(m_, d_, slopes);
      std::atomic<bool> stiff_across = false;
      open = deriveForces(m_, d_, BodyRun::all(m_), mjINT_IMPLICITFAST, slopes, stiff_across);
      for (int i : upTo(m_.nv)) diagonal[i] = -h * d_.qDeriv[entryBelow(m_, i, i)];
      open = open || hasMedium(parameters(m_, d_));
    }
    T* const force = scratch.array<T>(m_.nv);
    for (int i : upTo(m_.nv)) force[i] = d_.qfrc_smooth[i] + d_.qfrc_constraint[i];
    return open || solver_.solveWithDiagonal(diagonal, force, acceleration);
  }
}

template <class T>
const T* LaneConstraints<T>::accelerationOfStep(Scratch& scratch) {
  const auto scheme = static_cast<mjtIntegrator>(m_.opt.integrator);
  const Mask solved = foreseesIntegrator();
  const Mask damped =
      !solved && (scheme == mjINT_EULER ? eulerIsDamped(m_, d_) : everywhere<T>(true));
  const auto byMatrix = [&] {
    if (scheme != mjINT_EULER || any(eulerIsDamped(m_, d_))) inertia_.need();
    return stepAcceleration(m_, d_, scheme, solved, scratch);
  };
  if constexpr (!kSloped<T>) {
    // Derivatives go on from the matrix's factor.
    if (any(damped) && !logOf(d_) && solver_.solvesByTree() && dampsDofsAlone(m_)) {
      T* const acceleration = scratch.array<T>(m_.nv);
      const Mask by_tree = damped && !solveDampedByTree(acceleration);
      if (!any(!by_tree)) return acceleration;
      const T* const others = any(damped && !by_tree) ? byMatrix() : d_.qacc;
      for (int i : upTo(m_.nv)) acceleration[i] = select(by_tree, acceleration[i], others[i]);
      return acceleration;
    }
  }
  return byMatrix();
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
