#pragma once

#include "engine/data/view.h"

namespace supple {

// Paths, lengths and Jacobians.
template <Scalar T>
void tendons(const Model& m, Data<T>& d);

// The second derivative of a tendon's length when qacc is zero. The path must not wrap.
template <Scalar T>
T tendonBias(const Model& m, const Data<T>& d, int tendon);

// Sets each spool's wrap_prm to the nearest winding that its path allows. Sites and geoms must be
// placed as at qpos0.
void windSpools(Model& m, WorldData& d);

// Values of mjData.wrap_obj that are not geoms.
constexpr int kSitePoint = -1, kPulleyPoint = -2;

inline bool isFixedTendon(const Model& m, int tendon) {
  return m.wrap_type[m.tendon_adr[tendon]] == mjWRAP_JOINT;
}

inline bool isObstacle(int wrap_type) {
  return wrap_type == mjWRAP_SPHERE || wrap_type == mjWRAP_CYLINDER || wrap_type == mjWRAP_SPOOL;
}

}  // namespace supple
