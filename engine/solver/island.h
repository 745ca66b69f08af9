// The part of the problem that one run of a solver works on.
#pragma once

#include <algorithm>
#include <span>

#include "engine/constraint/rows.h"

namespace supple {

// An addition to M at two dofs, and at their mirror image. Several may have the same place.
struct MetricEntry {
  int row, column;
  double value;
};

struct Island {
  int id;
  std::span<const int> trees, rows;  // ascending
  // What the discrete integrator adds to the island's M. It may couple any two of its dofs.
  std::span<const MetricEntry> stiffness{};  // NOLINT(readability-redundant-member-init)
};

inline bool hasEllipticCone(const Model& m, const WorldData& d, const Island& island) {
  return !isPyramidal(m) && std::ranges::any_of(island.rows, [&](int row) {
    return d.efc_type[row] == mjCNSTR_CONTACT_ELLIPTIC;
  });
}

// The Wide solver's islands may have no rows.
inline bool isConstrained(const WorldData& d) { return d.nefc > 0 || d.nisland > 0; }

// Costs and gradients are compared with the tolerances after this scaling.
inline double costScale(const Model& m) {
  return 1 / (m.stat.meaninertia * static_cast<double>(std::max<mjtSize>(m.nv, 1)));
}

// A very stiff row can hold a large stray force at almost no cost, and the integrator would apply
// it. So a small gain is a reason to stop only if the gain against inertia alone is modest too, or
// if it has been small more than kMostStalls times in a row.
template <Scalar T>
MaskOf<T> balances(const Model& m, T gradient_norm) {
  constexpr double kUsualStiffening = 1e4;
  return square(gradient_norm) * static_cast<double>(m.nv) < kUsualStiffening * m.opt.tolerance;
}
constexpr int kMostStalls = 4;

inline void recordIteration(WorldData& d, const Island& island, const mjSolverStat& iteration) {
  if (island.id >= mjNISLAND) return;
  const int index = d.solver_niter[island.id]++;
  if (index < mjNSOLVER) d.solver[island.id * mjNSOLVER + index] = iteration;
}

}  // namespace supple
