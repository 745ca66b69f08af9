// The constraint solver of a pack of worlds.
#pragma once

#include <memory>

#include "engine/constraint/sinks/packed_rows.h"

namespace supple {

template <class T>
class ArticulatedSystem;

template <class T>
class LaneSolver {
 public:
  LaneSolver(const Model& m, Data<T>& d, PackedRows<T>& rows);
  ~LaneSolver();

  // Sets qacc, the forces of the blocks and, on request, qfrc_constraint, as Newton's method does
  // for each island of one world. Gives the lanes in which that failed.
  MaskOf<T> solve(bool with_joint_forces);

 private:
  MaskOf<T> solveIsland(bool with_joint_forces);

  const Model& m_;
  Data<T>& d_;
  const PackedRows<T>& rows_;
  Arena arena_{1 << 16};
  std::unique_ptr<ArticulatedSystem<T>> system_;
};

}  // namespace supple
