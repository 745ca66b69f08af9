// The Hessian M + J' H J of deep trees with few rows. Its factor would cost the cube of their
// depth, and M's costs the square. So with Y = inverse(M) J', Woodbury's identity gives its inverse
// as
//   (I - Y inverse(I + H J Y) H J) inverse(M)
#pragma once

#include "engine/solver/systems/row_costs.h"

namespace supple {

class FewRowsHessian {
 public:
  static bool suits(const Model& m, const WorldData& d, const Island& island);

  FewRowsHessian(const Model& m, const WorldData& d, const Island& island,
                 const TiledMatrices& matrices, const RowCosts& costs, Arena& arena);

  // Follows the last evaluation of the costs, which was at `excess`.
  void update(const Quad* excess);
  void solve(Quad* x) const;

 private:
  // A row with some stiffness, and its row of H, which is zero but for `width` from `first` on.
  struct StiffRow {
    int row, first, width;
    std::array<double, 6> stiffness;

    double times(const double* of_rows) const;
  };

  void listStiffRows(const Quad* excess);
  void respondTo(int row);
  void solveMetric(Quad* x) const;

  const Model& m_;
  const Island& island_;
  const TiledMatrices& matrices_;
  const RowCosts& costs_;
  Arena& arena_;
  double *const factor_, *const inverse_diagonal_;
  // By row, and made when first needed: the columns of Y and of J Y.
  const Quad** const responses_;
  const double** const couplings_;
  StiffRow* const stiff_;
  int stiff_count_ = 0;
  double* const system_;  // the LU factor of I + H J Y, over the stiff rows
  int* const exchanges_;  // of its rows
};

}  // namespace supple
