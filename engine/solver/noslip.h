// Noslip inside Newton's method or CG. It is the softness R of a friction row that lets it creep,
// so each pass adds R f to the row's aref, with f from the pass before, and solves again. That is
// the method of multipliers, and its limit has R = 0 in friction, while normal forces stay soft. An
// island stops once the change of that shift s, as the sum of s^2 / 2 R over its rows and scaled as
// a cost is, falls below opt.noslip_tolerance.
#pragma once

#include "engine/constraint/sinks/packed_rows.h"
#include "engine/solver/island.h"

namespace supple {

// After a first solve. It leaves efc_aref, efc_b and qacc_warmstart as they were.
void removeSlipBySolving(const Model& m, WorldData& d, std::span<const Island> islands,
                         IslandSolver* solve);

// The same passes for a pack of worlds.
template <class T>
class SlipPasses {
 public:
  SlipPasses(const Model& m, Data<T>& d, PackedRows<T>& rows, Scratch& scratch);
  SlipPasses(const SlipPasses&) = delete;
  SlipPasses& operator=(const SlipPasses&) = delete;
  ~SlipPasses();

  // After a solve. Shifts the references of the islands that still slip, and makes the solution the
  // warm start. Gives true if there is any such island.
  bool prepare();
  // For each tree, the lanes in which it is in one.
  const MaskOf<T>* slipping() const { return slipping_; }

 private:
  template <class Visit>
  void forEachFrictionRow(Visit visit);

  const Model& m_;
  Data<T>& d_;
  PackedRows<T>& rows_;
  const T* warm_start_;
  T* shifts_;
  T* changes_;  // by the lowest tree of an island
  MaskOf<T>* slipping_;
};

}  // namespace supple
