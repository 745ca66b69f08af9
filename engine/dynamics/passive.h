// Forces that depend on position and velocity alone, and the energy that they store.
#pragma once

#include "engine/dynamics/drive.h"

namespace supple {

// qfrc_passive and its parts.
template <Scalar T>
void passiveForce(const Model& m, Data<T>& d);

void potentialEnergy(const Model& m, State& d);
void kineticEnergy(const Model& m, State& d);

inline Polynomial tendonSpring(const Model& m, int tendon) {
  return {m.tendon_stiffness[tendon], m.tendon_stiffnesspoly[tendon]};
}

// How far a tendon is outside the interval in which its spring is slack.
template <Scalar T>
T tendonStretch(const Model& m, const Data<T>& d, int tendon) {
  const auto [shortest, longest] = m.tendon_lengthspring[tendon];
  return d.ten_length[tendon] - clamp(d.ten_length[tendon], shortest, longest);
}

// Turning off both springs and dampers turns off every passive force.
inline bool passiveDisabled(const Model& m) {
  return disabled(m, mjDSBL_SPRING) && disabled(m, mjDSBL_DAMPER);
}

}  // namespace supple
