// The factor of a flexible island's whole Hessian: the metric, plus weight row row' over the rows.
// Unlike flex/preconditioner.h it holds the rigid dofs too, and rows that join any points. As rows
// change it is updated one row at a time, or made anew if that is cheaper.
#pragma once

#include <optional>

#include "engine/flex/metric.h"

namespace supple {

class FlexDescent;

class FlexHessian {
 public:
  // It is for descents with the same metric and Jacobian as this one.
  FlexHessian(const FlexDescent& descent, Arena& arena);

  // Brings the factor to the descent's present point, within a hundredth in each row. Gives true if
  // it changed.
  bool follow(const FlexDescent& descent, Arena& scratch);

  void solve(const Quad* right, Quad* x) const;

 private:
  // A row as the factor has it.
  struct Term {
    std::span<const int> quads;
    Quad* row;
    double weight;
  };

  // Sets the ranks.
  FactorPattern order(std::span<Link> links, Arena& arena);
  int firstOf(const Term& term) const;
  bool update(const Term& term, double weight);
  void factor(Arena& scratch);

  const Metric& metric_;
  std::span<Term> terms_;
  int* ranks_;  // of each quad, in the order of elimination
  const FactorPattern pattern_;
  double* path_costs_;  // of an update that starts at each column, in products of blocks
  Block3* blocks_;
  Quad* work_;  // zero between uses
  bool is_factored_ = false;
};

// What all the solves of one discrete step share.
class FlexSystem {
 public:
  FlexSystem(const Model& m, WorldData& d, Arena& arena)
      : metric(m, d, arena, true), lasting_(workspace(d).dual) {}

  bool hasHessian() const { return hessian_.has_value(); }
  FlexHessian& hessian(const FlexDescent& descent) {
    return hessian_ ? *hessian_ : hessian_.emplace(descent, lasting_.arena());
  }

  Metric metric;

 private:
  // The Hessian outlives the scratch memory of the solve that first needs it. No dual solver runs
  // meanwhile.
  Scratch lasting_;
  std::optional<FlexHessian> hessian_;
};

}  // namespace supple
