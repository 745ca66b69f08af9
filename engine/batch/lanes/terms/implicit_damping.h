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
  // After `derive`, takes the factor that the step on values has left.
  void takeFactor(const Data<Pack>& values);
  // rows = inverse(M - h D) rows
  void solve(SlopeMatrix& rows) const { solve(rows, across_count_); }

 private:
  struct Entry {
    int row, column;
    DualPack value;
  };

  bool deriveForEuler();
  bool deriveForImplicitFast();
  void list(int row, int column, const DualPack& value);
  bool takesWhole(int tree) const;
  void listAcross();
  void solveWhole(int first_dof, SlopeMatrix& rows) const;
  void solve(SlopeMatrix& rows, int64_t across_count) const;

  const Model& m_;
  Data<DualPack>& d_;
  const Data<Pack>* values_ = nullptr;
  std::vector<Entry> entries_;  // that do not vanish
  // Each column z of cross_damping.h, and  y / (1 + z' y)  for its response y.
  std::vector<double> across_, responses_;
  int64_t across_count_ = 0;
  SlopeMatrix response_;
};

}  // namespace supple::lanes
