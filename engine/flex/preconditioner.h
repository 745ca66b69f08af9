// An approximate inverse of the metric, to which the stiffness of constraints can be added.
//
// M = L' D L, and L turns a particle's acceleration against its parent into one against the world,
// which is what the flex feels. So the particles' part of D is replaced by D + K, as its diagonal
// blocks or whole. That is exact if every point is on a particle or is fixed.
#pragma once

#include "engine/flex/metric.h"

namespace supple {

class Preconditioner {
 public:
  // It starts as M alone.
  Preconditioner(const Model& m, const State& d, const Metric& metric, Arena& arena);

  // Starts over from the metric. Rows may then be added, until finish().
  void begin(bool whole);
  // Adds weight row row', or as much of it as the pattern has room for.
  void addRow(std::span<const int> quads, const Quad* row, double weight);
  void finish();

  // Whether the metric depends on the model alone, and then its whole factor, kept between steps.
  bool isConstant() const;
  void useConstantFactor();

  void solve(Quad* x) const;

  // How many times stiffer the metric is than M, on the mean of the diagonal. Needs begin(false).
  double stiffening() const;

  // In the units of Metric::cost.
  double factorCost() const;
  double wholeSolveCost() const { return 2 * metric_.particles.elimination.entries; }

 private:
  Block3* find(int row, int column) const;
  Block3 axesOf(int particle) const;
  void addPart(const Metric::Part& part);
  void addSpring(const ContactSpring& spring);

  const Model& m_;
  const State& d_;
  const Metric& metric_;
  Arena& arena_;
  const int count_;
  Quad* inverse_inertia_;
  const FactorPattern* pattern_ = nullptr;  // null for diagonal blocks
  Block3 *blocks_ = nullptr, *whole_ = nullptr;
};

}  // namespace supple
