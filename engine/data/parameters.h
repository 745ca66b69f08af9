// Every real number of a model can differ from lane to lane. So a kernel reads them all from
// `own = parameters(m, d)`, which for one world is the model itself, and takes only integers from
// `m`. It branches on them as on the state: any() may skip only work that changes no lane's bits.
#pragma once

#include <span>

#include "engine/data/view.h"
#include "generated/parameters.h"

namespace supple {

struct StepLog;

// The poses on their bodies that the flags of dynamics/tree/same_frame.h leave in effect.
template <Scalar T>
struct Mounts {
  Vec3<T>*body_ipos, *geom_pos, *site_pos;
  Quat<T>*body_iquat, *geom_quat, *site_quat;
};

// Every Data of packs is one of these.
template <Scalar T>
struct LaneData : Data<T> {
  Parameters<T> own;  // an array is null unless isPacked says otherwise, in batch/features.h
  Mounts<T> mounts;
  std::span<const mjModel* const> models;  // of each lane
  T* active_equalities;                    // in place of eq_active, which the lanes would share
  T* arriving_ctrl;                        // ctrl after the delays, if the model has histories
  StepLog* log = nullptr;  // that a step on values writes, and one with derivatives reads
};

template <Scalar T>
StepLog* logOf(const Data<T>& d) {
  return static_cast<const LaneData<T>&>(d).log;
}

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

// The scalar of what `parameters` gives.
template <class Own>
using ScalarOf = decltype(std::declval<Own>().opt.timestep);

// Kinematics reads poses on bodies from these. One world heeds the flags as it goes.
template <Scalar T>
const auto& mounts(const Model& m, const Data<T>& d) {
  if constexpr (kOneWorld<T>) {
    return m;
  } else {
    return static_cast<const LaneData<T>&>(d).mounts;
  }
}

// For what runs a lane at a time.
template <Scalar T>
const Model& modelOfLane(const Data<T>& d, int i) {
  return view(static_cast<const LaneData<T>&>(d).models[i]);
}

template <Scalar T>
MaskOf<T> isNonzero(const Vec3<T>& v) {
  return v.x != 0.0 || v.y != 0.0 || v.z != 0.0;
}

template <Scalar T>
T timestep(const Model& m, const Data<T>& d) {
  return parameters(m, d).opt.timestep;
}

template <Scalar T>
Vec3<T> gravity(const Model& m, const Data<T>& d) {
  return disabled(m, mjDSBL_GRAVITY) ? Vec3<T>{} : Vec3<T>::load(parameters(m, d).opt.gravity);
}

}  // namespace supple
