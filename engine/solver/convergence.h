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

// For rigid rows: a stiff row that is left unsolved holds an enormous force.
inline void makeThorough(mjOption& options) {
  options.iterations = std::max(options.iterations, kDefaultIterations);
  options.ls_iterations = std::max(options.ls_iterations, kDefaultSearchIterations);
  options.tolerance = min(options.tolerance, kDefaultTolerance);
}

inline bool solvesToConvergence(const Model& m) { return solvesToConvergence(m, m.opt.tolerance); }

}  // namespace supple
