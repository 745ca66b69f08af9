// The constraint forces and the acceleration of a pack of worlds, by whatever method the options
// ask for. It is to lanes what solveRows in extensions.h is to one world.
#pragma once

#include "engine/solver/lane_solver.h"

namespace supple {

template <class T>
class LaneConstraints {
 public:
  LaneConstraints(const Model& m, Data<T>& d, PackedRows<T>& rows)
      : m_(m), d_(d), rows_(rows), solver_(m, d, rows) {}

  T effort() const { return solver_.effort(); }

  // Whether a solve needs M, and the records of the rows.
  bool needsMore() const;

  // Sets qacc, the forces of the blocks and, on request, qfrc_constraint. Gives the lanes that must
  // take this step alone.
  MaskOf<T> solve(bool with_joint_forces);

 private:
  void factorInertia();

  const Model& m_;
  Data<T>& d_;
  PackedRows<T>& rows_;
  LaneSolver<T> solver_;
};

}  // namespace supple
