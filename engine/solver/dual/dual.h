// Projected Gauss-Seidel (PGS) and noslip, which solve for the constraint forces f (Todorov 2014):
//   minimize  f' (A + R) f / 2 + f' b,     A = J M^-1 J',     b = J qacc_smooth - aref,
// where R is the rows' diagonal softness. An equality's force is free, dry friction's is bounded
// both ways, a limit's or a pyramid edge's is at least 0, and an elliptic contact's lies in the
// cone
//   f_0 >= |(f_1 / mu_1, f_2 / mu_2, ...)|.
// The gradient g = (A + R) f + b is how far each row's acceleration is from what it asks for.
#pragma once

#include "engine/data/workspace.h"
#include "engine/solver/island.h"

namespace supple {

// efc_Y and efc_AR, if the options call for a dual solver.
void projectConstraints(const Model& m, WorldData& d);

// Block Gauss-Seidel on efc_force. It keeps the gradient current, so a row that does not move costs
// almost nothing.
class DualSolver {
 public:
  DualSolver(const Model& m, WorldData& d, Scratch& scratch);

  // Falls back to zero forces if the present ones cost more.
  void dropWorseStart(const Island& island);
  void solve(const Island& island);
  // Noslip. Solves again for friction alone, with the normal forces held and with R = 0, since it
  // is the softness that lets friction creep.
  void removeSlip(const Island& island);

 private:
  template <class Sweep>
  void iterate(const Island& island, int iterations, double tolerance, Sweep pass);

  double entry(int row, int column) const;
  void setForce(int row, double force);
  void extrapolate(const Island& island, double momentum);
  double sweep(const Island& island);
  double minimizeFreeRows(const Island& island);

  // Each of these gives the fall in cost. `soft` includes R.
  double relaxRow(int row, bool soft);
  double relaxCone(int first);
  double relaxEllipse(int first, bool soft);
  double relaxEdges(int row);

  const Model& m_;
  WorldData& d_;
  Arena& arena_;
  double* force_;
  double *gradient_, *diagonal_, *inverse_diagonal_;
  double *last_force_, *last_gradient_;
};

}  // namespace supple
