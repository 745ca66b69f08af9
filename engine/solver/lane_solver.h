// The constraint solver of a pack of worlds.
#pragma once

#include <memory>

#include "engine/solver/systems/added_inertia.h"
#include "engine/solver/systems/lazy_inertia.h"

namespace supple {

template <class T>
class ArticulatedSystem;

template <class T>
class LaneSolver {
 public:
  LaneSolver(const Model& m, Data<T>& d, PackedRows<T>& rows, LazyInertia<T>& inertia);
  ~LaneSolver();

  // Makes the metric M, for the data's present pose. The caller may then add to it.
  AddedInertia<T>& beginMetric();
  // Once it is complete, and before any solve.
  void finishMetric();

  // Sets qacc, the forces of the blocks and, on request, qfrc_constraint, as Newton's method does
  // for each island of one world. Gives the lanes in which that failed. `chosen` has for each tree
  // the lanes in which to solve its island, or is null for all.
  MaskOf<T> solve(bool with_joint_forces, const MaskOf<T>* chosen = nullptr);

  // Whether the next costs less than to make M and factor it.
  bool solvesByTree() const;
  // x = inverse(the metric + diagonal) force. Gives the lanes in which it cannot.
  MaskOf<T> solveWithDiagonal(const T* diagonal, const T* force, T* x);

  // A rough measure of the work that each lane has caused since finishMetric.
  T effort() const;

 private:
  MaskOf<T> solveIsland(bool with_joint_forces);

  const Model& m_;
  Data<T>& d_;
  PackedRows<T>& rows_;
  AddedInertia<T> added_;
  Arena arena_{1 << 16};
  std::unique_ptr<ArticulatedSystem<T>> system_;
};

}  // namespace supple
