// The Hessian of the primal cost, M + J' H J, and its factor.
#pragma once

#include "engine/solver/row_costs.h"

namespace supple {

class Hessian {
 public:
  Hessian(const TiledSystem& system, const RowCosts& costs, Arena& arena);

  // Follows the last evaluation of the costs, which was at `excess`.
  void refactor(const Quad* excess);

  const TileMatrix& factor() const { return factor_; }

 private:
  void updateQuadraticRows(const TiledRows::Block& block);
  void addSlidingCone(const TiledRows::Block& block, const RowCosts::Cone& cone,
                      const Quad* excess);

  const TiledSystem& system_;
  const RowCosts& costs_;
  // M and the quadratic rows. Few of those change from one iteration to the next.
  TileMatrix quadratic_;
  TileMatrix factor_;
  double* included_weight_;
  Quad* weighted_;
};

}  // namespace supple
