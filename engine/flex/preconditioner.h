// An approximate inverse of the metric, to which the stiffness of constraints can be added.
//
// M = L' D L, and L turns a particle's acceleration against its parent into one against the world,
// which is what the flex feels. So the particles' part of D is replaced by D + K, as its diagonal
// blocks or whole. The whole is exact if every point is on a particle or is fixed.
#pragma once

#include "engine/flex/metric.h"

namespace supple {

class Preconditioner {
 public:
  // It starts as M alone.
  Preconditioner(const Model& m, WorldData& d, const Metric& metric, Arena& arena);

  void useDiagonalBlocks();
  void useWholeMetric();

  // The same as useWholeMetric, with the sum of weight row row' over the rows added in between.
  // Rows that do not fit are left out: half of a coupling does more harm than none.
  void beginWhole();
  void addRow(std::span<const int> quads, const Quad* row, double weight);
  void finishWhole();
  bool fits(std::span<const int> quads) const;

  void solve(const Quad* right, Quad* x) const;

  // How many times stiffer than M the flexes are, on the mean of the diagonal, or a row is.
  double stiffening() const;
  double stiffening(std::span<const int> quads, const Quad* row, double weight) const;

  // In the units of Metric::cost.
  double factorCost() const;
  double wholeMetricCost() const;
  double wholeSolveCost() const { return 2 * metric_.particles.elimination.entries; }

 private:
  bool isConstant() const;
  void begin(Block3* blocks, size_t count);
  Block3& at(int row, int column) const;
  Block3 axesOf(int particle) const;
  void addPart(const Metric::Part& part);
  void addCouplings();

  const Model& m_;
  WorldData& d_;
  const Metric& metric_;
  Arena& arena_;
  const int count_;
  Quad* inverse_inertia_;
  const FactorPattern* pattern_ = nullptr;  // null for diagonal blocks
  Block3 *blocks_ = nullptr, *whole_ = nullptr;
};

// About how many iterations conjugate gradients need for each root of the stiffening.
constexpr double kIterationsPerRoot = 8;

}  // namespace supple
