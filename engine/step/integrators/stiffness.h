// What the discrete integrator adds to M and to the force. See discrete.h.
#pragma once

#include "engine/data/parameters.h"
#include "engine/data/sleep.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/vanishing.h"
#include "engine/solver/island.h"

namespace supple {

// It grows in its arena, so nothing may be added while a Scratch that is newer than it lives.
template <Scalar T>
class Stiffness {
 public:
  Stiffness(const Model& m, const Data<T>& d, Arena& arena)
      : entries(arena, 4 * m.nv), shift(arena.filled<T>(m.nv)), m_(m), d_(d) {}

  // One entry of K and of D, and its mirror image.
  void add(int i, int j, T stiffness, T damping) {
    if (vanishes(stiffness) && vanishes(damping)) return;
    if (treeAsleep(d_, m_.dof_treeid[i]) || treeAsleep(d_, m_.dof_treeid[j])) return;
    const T h = timestep(m_, d_);
    entries.push({i, j, h * (damping + h * stiffness)});
    shift[i] -= h * stiffness * d_.qvel[j];
    if (i != j) shift[j] -= h * stiffness * d_.qvel[i];
  }

  // A spring and a damper along a row. Negative ones stay explicit, so the metric stays positive.
  void add(const SparseRow<T>& row, T stiffness, T damping) {
    if (!any(stiffness > 0.0 || damping > 0.0)) return;
    const T spring = max(stiffness, T(0.0));
    const T damper = max(damping, T(0.0));
    for (int a : upTo(row.size)) {
      for (int b : upTo(a + 1)) {
        const T product = row.values[a] * row.values[b];
        add(row.columns[a], row.columns[b], spring * product, damper * product);
      }
    }
  }

  ArenaList<MetricEntryOf<T>> entries;  // h D + h^2 K
  T* const shift;                       // of the force

 private:
  const Model& m_;
  const Data<T>& d_;
};

template <Scalar T>
SparseRow<T> rowOfDof(const int& dof) {
  static const T kOne = 1.0;
  return {&dof, &kOne, 1};
}

// A rough J inverse(M) J'.
template <Scalar T>
T inverseInertiaAlong(const Model& m, const Data<T>& d, const SparseRow<T>& row) {
  T total = 0.0;
  for (int k : upTo(row.size))
    total += square(row.values[k]) * parameters(m, d).dof_invweight0[row.columns[k]];
  return total;
}

// An explicit step is stable while h^2 K / M is below 4, and many springs may meet at one body.
constexpr double kExplicitShare = 0.25;

// Of the stiffness along a row. Backward Euler damps what it takes, so a model that has not asked
// for it keeps the rest explicit.
template <Scalar T>
T implicitPart(const Model& m, const Data<T>& d, const SparseRow<T>& row, T stiffness) {
  if (needs(m, kImplicitStiffness) || !any(stiffness > 0.0)) return stiffness;
  const T compliance = max(square(timestep(m, d)) * inverseInertiaAlong(m, d, row), kTiny);
  return max(stiffness - kExplicitShare / compliance, T(0.0));
}

// Of joints, tendons, flexes, the medium and gyroscopic forces.
template <Scalar T>
void addPassiveStiffness(const Model& m, Data<T>& d, Arena& arena, Stiffness<T>& stiffness);

// The tension is that of the last step, and would be unstable if it then rose. Counting c times its
// h^2 K in the metric allows for a rise of 4 c - 2 times, and damps no slow swing.
constexpr double kTensionReserve = 3;

// What tension adds, as it turns with the things that carry it. It needs the factor of M.
template <Scalar T>
void addGeometricStiffness(const Model& m, const Data<T>& d, Scratch& scratch,
                           Stiffness<T>& stiffness);

// All but the servos.
template <Scalar T>
Stiffness<T> gatherStiffness(const Model& m, Data<T>& d, Scratch& scratch) {
  Stiffness<T> stiffness(m, d, scratch.arena());
  addPassiveStiffness(m, d, scratch.arena(), stiffness);
  addGeometricStiffness(m, d, scratch, stiffness);
  return stiffness;
}

}  // namespace supple
