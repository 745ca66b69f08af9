// The system of one island of any size. Its vectors are laid out in quads, and its Hessian is a
// sparse matrix of 4x4 tiles. descent.h and newton.h describe the members.
#pragma once

#include "engine/solver/descent.h"
#include "engine/solver/systems/few_rows.h"
#include "engine/solver/systems/hessian.h"

namespace supple {

class TiledSystem {
 public:
  using Real = double;

  TiledSystem(const Model& m, WorldData& d, const Island& island, const TiledMatrices& matrices,
              Arena& arena);

  // Newton's method needs one of these first.
  void useFactor() { factored_.emplace(matrices_, costs_, arena_); }
  void useInertia(const Model& m) { few_rows_.emplace(m, d_, island_, matrices_, costs_, arena_); }
  void useIteration(const IteratedHessian::Budget& budget) {
    iterated_.emplace(matrices_, costs_, budget, arena_);
  }

  double costAtSmooth();
  double costAtWarmStart();
  Iterate<double> startFrom(bool warm);
  double newtonStep(bool lanes);
  double slopeByLastHessian();
  Line<double> aim();
  LineDerivatives<double> along(double t) const { return costs_.along(t); }
  Iterate<double> move(bool lanes, double t);
  void record(bool lanes, const IterationStats<double>& stats);

  // Writes the island's part of qacc, qfrc_constraint, efc_force and efc_state.
  void publish(bool unbalanced);

  // For a method that makes its own steps.
  int dofQuads() const { return size_; }
  const Quad* gradient() const { return gradient_; }
  Quad* step() { return step_; }

 private:
  Iterate<double> updateGradient();

  WorldData& d_;
  const Island& island_;
  Arena& arena_;
  const TiledMatrices& matrices_;
  RowCosts costs_;
  const int size_;
  std::optional<FactoredHessian> factored_;
  std::optional<IteratedHessian> iterated_;
  std::optional<FewRowsHessian> few_rows_;

  const Quad* smooth_;
  Quad* offset_;                              // a - qacc_smooth
  Quad *excess_, *row_step_;                  // J a - aref, and J step
  Quad *inertial_, *constraint_, *gradient_;  // M offset, J' force, and their difference
  Quad *step_, *inertial_step_;
  double row_cost_ = 0;  // of the last evaluation of the rows
};

}  // namespace supple
