// The constraint forces and the acceleration of a pack of worlds, by whatever method the options
// ask for. It is to lanes what extensions.h is to one world.
#pragma once

#include <memory>

#include "engine/solver/hard/lane_forces.h"
#include "engine/solver/lane_solver.h"
#include "engine/solver/sloped_solver.h"

namespace supple {

template <class T>
class LaneConstraints {
 public:
  using Mask = MaskOf<T>;
  // For each world, its mjSTATE_WARMSTART.
  using States = std::span<double* const>;

  LaneConstraints(const Model& m, LaneData<T>& d, PackedRows<T>& rows)
      : m_(m), d_(d), rows_(rows), inertia_(m, d), solver_(makeSolver()) {
    if constexpr (!kSloped<T>) last_ = std::make_unique<LaneForces<T>>(m, d, rows);
  }

  LazyInertia<T>& inertia() { return inertia_; }
  T effort() const { return solver_.effort(); }

  // Whether a solve needs M, and the records of the rows.
  bool needsMore() const;
  // Where the latest qacc is the step's own acceleration, with implicit damping included.
  Mask foreseesIntegrator() const { return stiff_ || everywhere<T>(alwaysForesees()); }

  // Sets qacc, the forces of the blocks and, on request, qfrc_constraint. Gives the lanes that must
  // take this step alone. A later stage of RK4 is `within_step`.
  Mask solve(bool with_joint_forces, bool within_step, States states);

  // After a solve, as stepAcceleration gives it.
  const T* accelerationOfStep(Scratch& scratch);

  // As discrete.h has it for one world, and before the step is stored.
  void keepMultipliers();
  // Once a step has been stored, writes the rest of the warm starts. A state may be null.
  void keepForces(States states);

 private:
  using Solver = std::conditional_t<kSloped<T>, SlopedSolver<T>, LaneSolver<T>>;

  Solver makeSolver() {
    if constexpr (kSloped<T>) {
      return {m_, d_, rows_};
    } else {
      return {m_, d_, rows_, inertia_};
    }
  }
  bool alwaysForesees() const;
  void factorInertia();
  Mask hasRows() const;
  Mask solveDampedByTree(T* acceleration);
  Mask findStiffLanes();
  void addTumblingForce(T* force);
  Mask solveInDampedMetric(States states);
  Mask solveDiscrete(Mask lanes, States states);
  Mask solveFor(T* force, States states);
  Mask solveSoftly(bool with_joint_forces);
  Mask solveRows(bool with_joint_forces, States states);

  const Model& m_;
  LaneData<T>& d_;
  PackedRows<T>& rows_;
  LazyInertia<T> inertia_;
  Solver solver_;
  std::unique_ptr<LaneForces<T>> last_;  // rigid rows are never differentiated
  Mask stiff_ = everywhere<T>(false);
};

}  // namespace supple
