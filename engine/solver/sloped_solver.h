// Takes the place of LaneSolver when the scalar carries derivatives. At the optimum a, which a step
// on values has found, the gradient of the solver's cost is zero whatever the inputs are:
//   g = M a - qfrc_smooth - J' force(J a - aref) = 0
// So by the implicit function theorem, with dg taken at a fixed a,
//   da = -inverse(M + J' H J) dg
#pragma once

#include "engine/solver/systems/added_inertia.h"

namespace supple {

// Rounding may have sent the step on values another way, and its optimum is then none of the step
// with derivatives. This is the most that they may differ, as a share of the accelerations.
constexpr double kMostMismatch = 1e-6;

// Gives the blocks their forces at qacc, and adds J' force to `total`. Those that act on one body,
// which must then all have this motion under qacc, add to `load` instead.
void addForcesOfRows(const Model& m, const Data<DualPack>& d, PackedRows<DualPack>& rows,
                     const Motion<DualPack>& motion, Force<DualPack>& load, DualPack* total);

template <class T>
class SlopedSolver {
 public:
  SlopedSolver(const Model& m, Data<T>& d, PackedRows<T>& rows)
      : m_(m), d_(d), rows_(rows), added_(m, rows) {}

  // As LaneSolver's. An island that is not chosen has the optimum that it had.
  AddedInertia<T>& beginMetric() { return added_.restart(d_); }
  void finishMetric() {}
  MaskOf<T> solve(bool with_joint_forces, const MaskOf<T>* chosen = nullptr);
  T effort() const { return 0.0; }

 private:
  void moveBodies(Motion<T>* motions) const;
  void addRowForces(bool inertial, T* total);

  const Model& m_;
  Data<T>& d_;
  PackedRows<T>& rows_;
  AddedInertia<T> added_;
};

}  // namespace supple
