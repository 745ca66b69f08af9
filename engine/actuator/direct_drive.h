// Motors and servos with no state, on a length that does not wrap. It is the commonest case of
// GainAndBias, and is faster without that law's choices.
#pragma once

#include "engine/actuator/law.h"
#include "engine/data/parameters.h"

namespace supple {

template <Scalar T>
class DirectDrive : public ActuatorLaw<T> {
  using Law = ActuatorLaw<T>;
  using Law::m, Law::d, Law::id;

 public:
  using Law::Law;

  static bool suits(const Model& m, int actuator) {
    const int bias = m.actuator_biastype[actuator];
    return m.actuator_gaintype[actuator] == mjGAIN_FIXED && m.actuator_actnum[actuator] == 0 &&
           (bias == mjBIAS_NONE || (bias == mjBIAS_AFFINE && !lengthMayWrap(m, actuator)));
  }

  void updateRates() const {}

  void updateForce() const {
    T force = this->ctrl(0) * parameters(m, d).actuator_gainprm[id][0];
    if (isServo()) force += bias(0) + bias(1) * this->length() + bias(2) * this->velocity();
    this->force() = force;
  }

  T lengthSlope() const { return isServo() ? bias(1) : T(0.0); }
  T velocitySlope() const { return isServo() ? bias(2) : T(0.0); }

 private:
  bool isServo() const { return m.actuator_biastype[id] == mjBIAS_AFFINE; }
  T bias(int i) const { return parameters(m, d).actuator_biasprm[id][i]; }
};

}  // namespace supple
