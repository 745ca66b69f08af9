// A sparse Jacobian in few directions (Curtis, Powell and Reid 1974). Inputs of which no output
// depends on two get one color, and share a lane of a pass on dual numbers.
#pragma once

#include <span>

#include "engine/batch/lanes/terms/slope_matrix.h"

namespace supple::lanes {

struct Dependence {
  int output, input;
};

class CompressedJacobian {
 public:
  // The same dependence may be listed again.
  CompressedJacobian(int outputs, int inputs, std::span<const Dependence> dependences);

  int passes() const { return passes_; }
  // How many of the first passes have all the inputs below this one.
  int passesBelow(int input) const;
  Pack seed(int input, int pass) const { return unitIn(colors_[input] - pass * Pack::kLanes); }
  void keep(int output, int pass, const Pack& slopes) { slopes_.row(output)[pass] = slopes; }

  // Calls visit(input, the derivative by it).
  template <class Visit>
  void forEachSlope(int output, Visit visit) const {
    const double* const by_color = slopes_[output];
    for (int k : Counter<1>(starts_[output], starts_[output + 1]))
      visit(inputs_[k], by_color[colors_[inputs_[k]]]);
  }

 private:
  int color(int outputs, int inputs, std::span<const Dependence> dependences);

  std::vector<int> starts_, inputs_;  // of each output
  std::vector<int> colors_;           // -1 for an input on which nothing depends
  int passes_;
  SlopeMatrix slopes_;
};

}  // namespace supple::lanes
