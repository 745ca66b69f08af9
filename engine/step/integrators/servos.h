// The stiff forces that have limits, as the discrete integrator sees them: actuators whose force
// varies with length or velocity, and tendon springs that go slack.
// The limits apply to the force at the end of the step h. Along a row J, with stiffness k and
// damping b, that is
//   clamp(force - k h J (v + h a) - b h J a, low, high).
// Which are at a limit is found by an active-set method: solve, revise, and solve again.
#pragma once

#include <climits>

#include "engine/step/integrators/stiffness.h"

namespace supple {

template <Scalar T>
MaskOf<T> canGoSlack(const Model& m, const Data<T>& d, int tendon) {
  const auto [shortest, longest] = parameters(m, d).tendon_lengthspring[tendon];
  return shortest < longest;
}

// A servo that has no slopes in some lane does nothing there.
template <Scalar T>
class Servos {
 public:
  // Each starts saturated if its present force is.
  Servos(const Model& m, Data<T>& d, Arena& arena);

  void addTo(Stiffness<T>& stiffness) const;

  // Saturates those that pass a limit at this acceleration, and may release those that do not.
  // Gives true if any has changed.
  MaskOf<T> revise(const T* acceleration, bool may_release);

 private:
  struct Servo {
    SparseRow<T> row;
    T force;  // before the limits
    T stiffness, damping;
    T low = -INFINITY, high = INFINITY;
    T side = 0.0;  // -1 or 1 at a limit

    MaskOf<T> hasSlopes() const { return stiffness + damping > 0.0; }
    void dropSlopes(MaskOf<T> where) {
      stiffness = select(where, T(0.0), stiffness);
      damping = select(where, T(0.0), damping);
    }
    T limited() const { return clamp(force, low, high); }
    T sideOf(T value) const {
      return select(value > high, T(1.0), select(value < low, T(-1.0), T(0.0)));
    }
    // A further limit, which acts after the present one.
    void narrow(T least, T most) {
      low = clamp(low, least, most);
      high = clamp(high, least, most);
    }
  };

  void addActuators(Data<T>& d, Arena& arena);
  void addSlackSprings();
  void limitActuator(int actuator, std::span<Servo> own) const;
  void limitTendons(Servo* outputs, Arena& arena) const;
  void limitJoints(std::span<Servo> outputs, Arena& arena);

  const Model& m_;
  const Data<T>& d_;
  ArenaList<Servo> servos_;
};

// A servo at its limit has no stiffness, and which ones are depends on the solution. The first
// guess is nearly always right. solve(stiffness, arena) gives the acceleration, and must give the
// same again for a lane whose servos have not changed. Gives in which of the `lanes`
// `most_passes` were too few.
template <Scalar T, class Solve>
MaskOf<T> solveWithServos(const Model& m, Data<T>& d, Solve solve, int most_passes = INT_MAX,
                          MaskOf<T> lanes = everywhere<T>(true)) {
  Scratch scratch(d);
  Arena& arena = scratch.arena();
  Stiffness<T> stiffness = gatherStiffness(m, d, scratch);
  Servos<T> servos(m, d, arena);
  const size_t fixed_entries = stiffness.entries.size();
  const T* fixed_shift = scratch.copy(stiffness.shift, m.nv);

  constexpr int kPassesThatRelease = 32;  // after these, servos only saturate, so the loop ends
  for (int pass = 1;; pass++) {
    servos.addTo(stiffness);
    const Scratch of_pass(arena);
    const MaskOf<T> changed =
        servos.revise(solve(stiffness, arena), pass <= kPassesThatRelease) && lanes;
    if (!any(changed) || pass == most_passes) return changed;
    stiffness.entries.resize(fixed_entries);
    std::copy_n(fixed_shift, m.nv, stiffness.shift);
  }
}

}  // namespace supple
