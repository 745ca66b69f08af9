// The part of one world's problem that one run of a solver works on.
#pragma once

#include <algorithm>
#include <span>

#include "engine/constraint/rows.h"
#include "engine/math/scalar/pack.h"
#include "engine/solver/descent.h"

namespace supple {

// An addition to M at two dofs, and at their mirror image. Several may have the same place.
template <class T>
struct MetricEntryOf {
  int row, column;
  T value;
};
using MetricEntry = MetricEntryOf<double>;

class FlexSystem;

struct Island {
  int id;
  std::span<const int> trees, rows;  // ascending
  // What an implicit step adds to the island's M. It may couple any two of its dofs.
  std::span<const MetricEntry> stiffness{};  // NOLINT(readability-redundant-member-init)
  // If it holds the flexes of a discrete step. Their stiffness is there, with the above.
  FlexSystem* flexes = nullptr;
};

// Writes the islands' parts of qacc, qfrc_constraint and efc_force.
using IslandSolver = void(const Model& m, WorldData& d, std::span<const Island> islands);

inline bool hasEllipticCone(const Model& m, const WorldData& d, const Island& island) {
  return !isPyramidal(m) && std::ranges::any_of(island.rows, [&](int row) {
    return d.efc_type[row] == mjCNSTR_CONTACT_ELLIPTIC;
  });
}

inline bool hasCapstan(const Model& m, const WorldData& d, const Island& island) {
  return m.ncap > 0 && std::ranges::any_of(island.rows, [&](int row) {
           return d.efc_type[row] == mjCNSTR_FRICTION_CAPSTAN;
         });
}

// An island may have only contacts without rows.
inline bool isConstrained(const WorldData& d) { return d.nefc > 0 || d.nisland > 0; }

template <Scalar T>
mjSolverStat statOfLane(const IterationStats<T>& stats, int i, int active_rows, int changed_rows) {
  return {.improvement = lane(stats.improvement, i),
          .gradient = lane(stats.gradient, i),
          .lineslope = lane(stats.line.slope, i),
          .nactive = active_rows,
          .nchange = changed_rows,
          .neval = static_cast<int>(lane(stats.line.evaluations, i)),
          .nupdate = stats.factorizations};
}

inline void recordIteration(WorldData& d, const Island& island, const mjSolverStat& iteration) {
  if (island.id >= mjNISLAND) return;
  const int index = d.solver_niter[island.id]++;
  if (index < mjNSOLVER) d.solver[island.id * mjNSOLVER + index] = iteration;
}

}  // namespace supple
