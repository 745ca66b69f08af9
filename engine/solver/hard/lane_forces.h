// The forces that a pack of worlds keeps from step to step, as last_forces.h does for one. They
// stay in each world's own state, since each has other contacts.
#pragma once

#include "engine/constraint/sinks/packed_rows.h"
#include "engine/data/state.h"
#include "engine/solver/last_forces.h"

namespace supple {

template <class T>
class LaneForces {
 public:
  // For each world, its mjSTATE_WARMSTART.
  using States = std::span<double* const>;

  LaneForces(const Model& m, const Data<T>& d, PackedRows<T>& rows);

  // Once the rows have their records. Gives the lanes that have no forces to start from.
  MaskOf<T> recall(States states);
  // By the index of the record. A contact's is on its second side, and in world axes.
  T ofRow(int index) const { return of_rows_[index]; }
  const Force<T>& ofContact(int index) const { return of_contacts_[index]; }

  // Once the rows are solved and the states have their new qacc_warmstart. A state may be null.
  void keep(States states);

 private:
  // Calls visit(lane, key, first record, count) for each lane's blocks outside the contacts.
  template <class Visit>
  void forEachBlock(unsigned lanes, Visit visit) const;
  void recallPair(int first, int end, unsigned lanes, ForceFinder* finders);
  double* keptIn(double* state) const { return state + kept_start_; }

  const Model& m_;
  const Data<T>& d_;
  PackedRows<T>& rows_;
  const int64_t kept_start_ = stateSize(*raw(m_), mjSTATE_WARMSTART) - keptStateSize(m_);
  std::vector<T> of_rows_;
  std::vector<Force<T>> of_contacts_;
  std::vector<Vec3<T>> places_;
  std::vector<const typename PackedRows<T>::ContactRecord*> sorted_;
  std::vector<KeptForce> solved_[T::kLanes];
};

}  // namespace supple
