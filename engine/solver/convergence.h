#pragma once

#include "engine/data/view.h"

namespace supple {

// MuJoCo's defaults for opt.iterations, ls_iterations and tolerance.
constexpr int kDefaultIterations = 100;
constexpr int kDefaultSearchIterations = 50;
constexpr double kDefaultTolerance = 1e-8;

// Whether the options let a solver reach the optimum. Its start and its method then change only
// the work, and not the result.
template <Scalar T>
MaskOf<T> solvesToConvergence(const Model& m, T tolerance) {
  constexpr int kAmpleIterations = 50;
  return everywhere<T>(m.opt.iterations >= kAmpleIterations) && tolerance <= kDefaultTolerance;
}

inline bool solvesToConvergence(const Model& m) { return solvesToConvergence(m, m.opt.tolerance); }

}  // namespace supple
