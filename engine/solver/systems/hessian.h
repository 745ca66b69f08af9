// The Hessian of the primal cost, M + J' H J, and two ways to solve with it.
#pragma once

#include <optional>

#include "engine/math/linear/tile_factor.h"
#include "engine/math/linear/tile_iteration.h"
#include "engine/solver/systems/row_costs.h"

namespace supple {

// Few rows change from one iteration to the next, so only their changes are added.
class Hessian {
 public:
  Hessian(const TiledMatrices& matrices, const RowCosts& costs, bool for_factor, Arena& arena);

  // Follows the last evaluation of the costs, which was at `excess`. A factor is told what changed.
  void update(const Quad* excess, TileFactor* factor);

  TileMatrix matrix;

 private:
  static constexpr int kMostRows = 16;  // that are added at once

  void updateQuadraticRows(TileFactor* factor);
  void addChangedRows(Counter<1> columns, TileFactor* factor);
  void updateCone(const TiledRows::Band& band, int index, const Quad* excess, TileFactor* factor);
  void updateCapstans(TileFactor* factor);
  void addProducts(const TiledRows::Band& band, const Quad* const* left, int count,
                   TileFactor* factor);
  void addToColumn(const TiledRows::Band& band, int quad, const Quad* const* left,
                   const Quad* right, int count);

  const TiledMatrices& matrices_;
  const RowCosts& costs_;
  double* included_weight_;
  bool* included_cone_;  // whether its Hessian is in the matrix
  std::array<double, 6 * 6>* cone_hessians_;
  std::array<double, kMostBends * kMostBends>* capstan_hessians_;  // as they are in the matrix
  int* changed_rows_;                                              // up to an INT32_MAX
  Quad* weighted_;
  bool swamped_ = false;  // by a row so stiff that taking it out again would leave only rounding
};

class FactoredHessian {
 public:
  FactoredHessian(const TiledMatrices& matrices, const RowCosts& costs, Arena& arena)
      : hessian_(matrices, costs, true, arena), factor_(hessian_.matrix.pattern, arena) {}

  void update(const Quad* excess) {
    hessian_.update(excess, &factor_);
    factor_.update(hessian_.matrix);
  }
  void solve(Quad* x) const { factor_.solve(x); }
  int tileCount() const { return hessian_.matrix.pattern.tileCount(); }

 private:
  Hessian hessian_;
  TileFactor factor_;
};

// Solves by conjugate gradients, for as long as they have cost less than factors would have. Stiff
// islands soon pass that, and are factored after all. The choice depends on the state alone.
class IteratedHessian {
 public:
  struct Budget {
    int64_t credit;       // iterations
    int64_t factor_cost;  // added to the credit at each step; 0 if it must never factor
    double negligible;    // a step that gains less is not worth finding
  };

  IteratedHessian(const TiledMatrices& matrices, const RowCosts& costs, const Budget& budget,
                  Arena& arena);

  void update(const Quad* excess);
  void solve(Quad* x);
  int tileCount() const {
    return factored_ ? factored_->tileCount() : hessian_.matrix.pattern.tileCount();
  }

 private:
  const TiledMatrices& matrices_;
  const RowCosts& costs_;
  Arena& arena_;
  Budget budget_;
  Hessian hessian_;
  TileIteration iteration_;
  std::optional<FactoredHessian> factored_;
  const Quad* excess_ = nullptr;
};

}  // namespace supple
