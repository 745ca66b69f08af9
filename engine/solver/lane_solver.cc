#include "engine/solver/lane_solver.h"

#include "engine/solver/convergence.h"
#include "engine/solver/cost_scale.h"
#include "engine/solver/newton.h"
#include "engine/solver/step_log.h"
#include "engine/solver/systems/articulated.h"

namespace supple {

template <class T>
LaneSolver<T>::LaneSolver(const Model& m, Data<T>& d, PackedRows<T>& rows, LazyInertia<T>& inertia)
    : m_(m),
      d_(d),
      rows_(rows),
      added_(m, rows),
      system_(std::make_unique<ArticulatedSystem<T>>(m, d, rows, inertia, added_, arena_)) {}

template <class T>
LaneSolver<T>::~LaneSolver() = default;

template <class T>
AddedInertia<T>& LaneSolver<T>::beginMetric() {
  return added_.restart(d_);
}

template <class T>
void LaneSolver<T>::finishMetric() {
  system_->update();
}

template <class T>
T LaneSolver<T>::effort() const {
  return system_->effort();
}

template <class T>
bool LaneSolver<T>::solvesByTree() const {
  return system_->isArticulated();
}

template <class T>
MaskOf<T> LaneSolver<T>::solveWithDiagonal(const T* diagonal, const T* force, T* x) {
  const T least_pivot = system_->solveWithDiagonal(diagonal, force, x);
  return added_.couples() || added_.unfit() || !(least_pivot >= mjMINVAL);
}

template <class T>
MaskOf<T> LaneSolver<T>::solve(bool with_joint_forces, const MaskOf<T>* chosen) {
  system_->beginIslands(chosen);
  for (int i : upTo(m_.nv)) {
    T& force = d_.qfrc_constraint[i];
    force = chosen ? select(chosen[m_.dof_treeid[i]], T(0.0), force) : T(0.0);
  }
  MaskOf<T> failed = rows_.unfit() || added_.unfit();
  while (true) {
    Scratch scratch(d_);
    if (!system_->nextIslands(scratch)) break;
    failed = failed || (system_->lanes() && solveIsland(with_joint_forces));
    system_->publish();
  }
  if constexpr (!kSinglePrecision<T>) {
    if (StepLog* log = logOf(d_)) log->optima.add().take(m_, d_, rows_, added_);
  }
  return failed;
}

template <class T>
[[gnu::flatten]] MaskOf<T> LaneSolver<T>::solveIsland(bool with_joint_forces) {
  ArticulatedSystem<T>& system = *system_;
  if (!any(system.constrained())) {
    system.solveUnconstrained();
    return system.failed();
  }
  const auto& own = parameters(m_, d_);
  const T inertia = islandInertia<T>(m_, own, [&](int tree) { return system.has(tree); }).mean;
  Descent descent(m_, own, inertia, system);
  MaskOf<T> running = system.constrained();
  const MaskOf<T> any_start = solvesToConvergence(m_, own.opt.tolerance);
  const bool warm = !disabled(m_, mjDSBL_WARMSTART);
  if (warm && !any(!any_start)) {
    descent.startAt(system.startFromGuess());
  } else {
    descent.start(running && any_start && everywhere<T>(warm));
    running = running && (any_start || !descent.converged());
  }
  const NewtonOutcome<T> outcome = newton(descent, running);
  MaskOf<T> failed = outcome.unbalanced;

  if constexpr (kSinglePrecision<T>) {
    constexpr int kMostRefinements = 2;
    MaskOf<T> drifted = system.constrained() && system.checkGradient();
    failed = failed || (drifted && !any_start);
    drifted = drifted && any_start;
    for (int round = 0; round < kMostRefinements && any(drifted); round++) {
      descent.startAt(system.restart(drifted));
      const auto [unbalanced, out_of_iterations] = newton(descent, drifted);
      failed = failed || unbalanced || out_of_iterations;
      drifted = drifted && system.checkGradient();
    }
    failed = failed || drifted;
    // An implicit integrator divides this force by inertias that can be tiny, and floats round
    // J' force too coarsely for that.
    const MaskOf<T> tight = own.opt.tolerance <= kDefaultTolerance;
    system.addForcesFromInertia(tight && !outcome.out_of_iterations, d_.qfrc_constraint);
  } else if (with_joint_forces) {
    system.addConstraintForces(d_.qfrc_constraint);
  }
  // From a guess, the iterates are not mj_step's.
  return failed || system.failed() || (any_start && outcome.out_of_iterations);
}

template class LaneSolver<Pack>;
template class LaneSolver<FloatPack>;

}  // namespace supple
