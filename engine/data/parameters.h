// The numbers of a model that can differ from lane to lane, which engine/generate/tables.py lists.
// A kernel reads parameters(m, d).body_mass where one world would read m.body_mass.
#pragma once

#include "engine/data/view.h"
#include "generated/parameters.h"

namespace supple {

// Every Data of packs is one of these.
template <Scalar T>
struct LaneData : Data<T> {
  Parameters<T> own;
  T* active_equalities;  // in place of eq_active, which the lanes would share
  T* arriving_ctrl;      // ctrl after the delays, if the model has histories
};

template <Scalar T>
MaskOf<T> isEqualityActive(const Data<T>& d, int equality) {
  if constexpr (kOneWorld<T>) {
    return d.eq_active[equality];
  } else {
    return static_cast<const LaneData<T>&>(d).active_equalities[equality] != 0.0;
  }
}

template <Scalar T>
const auto& parameters(const Model& m, const Data<T>& d) {
  if constexpr (kOneWorld<T>) {
    return m;
  } else {
    return static_cast<const LaneData<T>&>(d).own;
  }
}

template <Scalar T>
Vec3<T> gravity(const Model& m, const Data<T>& d) {
  return disabled(m, mjDSBL_GRAVITY) ? Vec3<T>{} : Vec3<T>::load(parameters(m, d).opt.gravity);
}

}  // namespace supple
