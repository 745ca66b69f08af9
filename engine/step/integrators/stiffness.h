// What the discrete integrator adds to M and to the force. See discrete.h.
#pragma once

#include "engine/data/sleep.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/solver/island.h"

namespace supple {

// It grows in its arena, so nothing may be added while a Scratch that is newer than it lives.
class Stiffness {
 public:
  Stiffness(const Model& m, const WorldData& d, Arena& arena)
      : entries(arena, 4 * m.nv), shift(arena.filled<double>(m.nv)), m_(m), d_(d) {}

  // One entry of K and of D, and its mirror image.
  void add(int i, int j, double stiffness, double damping) {
    if (stiffness == 0 && damping == 0) return;
    if (treeAsleep(d_, m_.dof_treeid[i]) || treeAsleep(d_, m_.dof_treeid[j])) return;
    const double h = m_.opt.timestep;
    entries.push({i, j, h * (damping + h * stiffness)});
    shift[i] -= h * stiffness * d_.qvel[j];
    if (i != j) shift[j] -= h * stiffness * d_.qvel[i];
  }

  // A spring and a damper along a row. Negative ones stay explicit, so the metric stays positive.
  void add(const SparseRow<double>& row, double stiffness, double damping) {
    if (!(stiffness > 0 || damping > 0)) return;
    for (int a : upTo(row.size)) {
      for (int b : upTo(a + 1)) {
        const double product = row.values[a] * row.values[b];
        add(row.columns[a], row.columns[b], max(stiffness, 0) * product, max(damping, 0) * product);
      }
    }
  }

  ArenaList<MetricEntry> entries;  // h D + h^2 K
  double* const shift;             // of the force

 private:
  const Model& m_;
  const WorldData& d_;
};

inline SparseRow<double> rowOfDof(const int& dof) {
  static constexpr double kOne = 1;
  return {&dof, &kOne, 1};
}

// Of joints, tendons, flexes, the medium and gyroscopic forces.
void addPassiveStiffness(const Model& m, WorldData& d, Arena& arena, Stiffness& stiffness);

// What tension adds, as it turns with the things that carry it.
void addGeometricStiffness(const Model& m, const WorldData& d, Scratch& scratch,
                           Stiffness& stiffness);

}  // namespace supple
