// The stiff forces that have limits, as the discrete integrator sees them: actuators whose force
// varies with length or velocity, and tendon springs that go slack.
// The limits apply to the force at the end of the step h. Along a row J, with stiffness k and
// damping b, that is
//   clamp(force - k h J (v + h a) - b h J a, low, high).
// Which are at a limit is found by an active-set method: solve, revise, and solve again.
#pragma once

#include "engine/step/integrators/stiffness.h"

namespace supple {

inline bool canGoSlack(const Model& m, int tendon) {
  return m.tendon_lengthspring[tendon][0] < m.tendon_lengthspring[tendon][1];
}

class Servos {
 public:
  // Each starts saturated if its present force is.
  Servos(const Model& m, WorldData& d, Arena& arena);

  void addTo(Stiffness& stiffness) const;

  // Saturates those that pass a limit at this acceleration, and may release those that do not.
  // Gives true if any has changed.
  bool revise(const double* acceleration, bool may_release);

 private:
  struct Servo {
    SparseRow<double> row;
    double force;  // before the limits
    double stiffness, damping;
    double low = -INFINITY, high = INFINITY;
    int side = 0;  // -1 or 1 at a limit

    double limited() const { return clamp(force, low, high); }
    int sideOf(double value) const { return value > high ? 1 : value < low ? -1 : 0; }
    // A further limit, which acts after the present one.
    void narrow(double least, double most) {
      low = clamp(low, least, most);
      high = clamp(high, least, most);
    }
  };

  void addActuators(WorldData& d, Arena& arena);
  void addSlackSprings();
  void limitActuator(int actuator, std::span<Servo> own) const;
  void limitTendons(Servo* outputs, Arena& arena) const;
  void limitJoints(std::span<Servo> outputs, Arena& arena);

  const Model& m_;
  const WorldData& d_;
  ArenaList<Servo> servos_;
};

}  // namespace supple
