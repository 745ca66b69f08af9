#pragma once

#include "engine/data/view.h"

namespace supple {

// MuJoCo's defaults for opt.iterations, ls_iterations and tolerance.
constexpr int kDefaultIterations = 100;
constexpr int kDefaultSearchIterations = 50;
constexpr double kDefaultTolerance = 1e-8;

// Whether the options let a solver reach the optimum. Its start and its method then change only
// the work, and not the result.
inline bool solvesToConvergence(const Model& m) {
  constexpr int kAmpleIterations = 50;
  return m.opt.iterations >= kAmpleIterations && m.opt.tolerance <= kDefaultTolerance;
}

}  // namespace supple
