// The damping D that Euler and implicitfast take implicitly. The solver's optimum a has M a = f, so
// the step's acceleration x is given by
//   (M - h D) (x - a) = h D a
// and its derivative by
//   (M - h D) d(x - a) = h D da + h dD x - dM (x - a)
#pragma once

#include "engine/batch/lanes/terms/slope_matrix.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple::lanes {

class ImplicitDamping {
 public:
  ImplicitDamping(const Model& m, Data<DualPack>& d);

  // Once the actuators' forces are known. Gives false if the step may have taken another D.
  bool derive();
  // product = h D x
  void multiply(const double* x, DualPack* product) const;
  // result += h D source
  void addProduct(const SlopeMatrix& source, SlopeMatrix& result) const;
  // rows = inverse(M - h D) rows, by the factor that the step on values has left.
  void solve(const Data<Pack>& values, SlopeMatrix& rows) const;

 private:
  struct Entry {
    int row, column;
    const DualPack* value;
  };

  bool deriveForEuler();
  bool deriveForImplicitFast();
  void list(int row, int column, const DualPack& value);
  bool takesWhole(int tree) const;
  void solveWhole(const Data<Pack>& values, int first_dof, SlopeMatrix& rows) const;

  const Model& m_;
  Data<DualPack>& d_;
  std::vector<DualPack> diagonal_;  // of Euler's
  std::vector<Entry> entries_;      // that do not vanish
};

}  // namespace supple::lanes
