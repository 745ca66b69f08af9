// Friction resists only velocity, so under a force f it creeps at R f / b. To hold, it must
// remember something.
#pragma once

#include "engine/constraint/guards/island_loads.h"
#include "engine/constraint/guards/settling.h"
#include "engine/constraint/guards/sliding.h"

namespace supple {

// Dry friction adds its last R f to aref, which is the method of multipliers. One that is stopping
// by itself has an acceleration a well above R f, and needs none:
//   offset = R f, brought toward zero by |a| / 2
// It grows from nothing over some tens of milliseconds, so that a joint that turns back does not
// catch.
template <Scalar T>
T nextFrictionOffset(T give, T reference, T last, T h) {
  constexpr double kNegligible = 1e-12;  // m/s^2; spares the arithmetic of subnormal numbers
  constexpr double kOnset = 200;         // m/s^3
  constexpr double kGrowth = 20;         // 1/s
  const T most = abs(last) + h * (kOnset + kGrowth * abs(last));
  const T held = min(abs(give) - 0.5 * abs(reference - give), most);
  return select(held > kNegligible, copysign(held, give), T(0.0));
}

// A contact that sticks has a spring across it, as it has one along its normal (Cundall and Strack
// 1979). With x its slip since it stuck,
//   aref = -b v - k x
// and k damps critically, as far as a step h can bear.
template <Scalar T>
T springAcross(T damping, T h) {
  return 0.25 * min(square(damping), max(2.0 - h * damping, 0.0) / square(h));
}

// A cone whose friction has a solref of its own is left as soft as that says. `contact` is an
// mjContact or a ContactParameters.
template <Scalar T>
MaskOf<T> holdsFriction(const auto& contact, bool pyramid) {
  if (pyramid) return everywhere<T>(true);
  return !(contact.solreffriction[0] != 0.0 || contact.solreffriction[1] != 0.0);
}

// Between a motion and its rates along a contact's directions of friction, which are scaled by
// their coefficients and start at index 1.
template <Scalar T>
[[gnu::always_inline]] inline void ratesAcross(const Mat3<T>& frame, const T* friction, auto dim,
                                               const Motion<T>& motion, T* rates) {
  for (int i = 1; i < dim; i++)
    rates[i] = friction[i - 1] * dot(frame[i % 3], i < 3 ? motion.linear : motion.angular);
}
template <Scalar T>
[[gnu::always_inline]] inline Motion<T> motionAcross(const Mat3<T>& frame, const T* friction,
                                                     auto dim, const T* rates) {
  Motion<T> motion{};
  for (int i = 1; i < dim; i++)
    (i < 3 ? motion.linear : motion.angular) += frame[i % 3] * (rates[i] / friction[i - 1]);
  return motion;
}

// Contacts come and go, so x is kept by bodies: each has a small rigid displacement, and a
// contact's x is the difference of two. A row of mjData.body_carry.
template <Scalar T>
struct BodyCarry {
  Motion<T> slipAt(const Vec3<T>& offset) const { return {slip.angular, slip.at(offset - center)}; }

  T hardening;
  BodyClocks<T> clocks;  // in a mechanism
  T slipping;      // the mean squared speed of its stuck contacts; positive if `slip` is not zero
  Motion<T> slip;  // in world axes, about the center
  Vec3<T> center;  // of those contacts, from the body's origin
};

// The two sides of a contact. Each is the body that moves it, or -1.
template <Scalar T>
class CarryingSides {
 public:
  CarryingSides() = default;
  CarryingSides(const Model& m, const Data<T>& d, int body1, int body2)
      : bodies{lastDof(m, body1) < 0 ? -1 : m.body_weldid[body1],
               lastDof(m, body2) < 0 ? -1 : m.body_weldid[body2]},
        m_(&m),
        d_(&d) {}

  // A body's hardening is that of its most loaded contact, so the lesser of two suffices.
  T hardening() const {
    if (bodies[0] < 0) return carry(1).hardening;
    return bodies[1] < 0 ? carry(0).hardening : min(carry(0).hardening, carry(1).hardening);
  }

  // Whether either side is done with the wait of settling.h.
  MaskOf<T> isSettled() const {
    return anySide([&](int side) { return isSettled(side); });
  }
  MaskOf<T> isSettled(int side) const {
    return waits(side) ? carry(side).clocks.isSettled() : everywhere<T>(true);
  }
  // Whether a slide is kept down. It is not at its start, unless against another tree, nor while a
  // side tumbles too fast for its slip to be foreseen.
  MaskOf<T> isSteadied() const {
    return !anySide([&](int side) {
      if (!waits(side)) return tumblesFast(bodies[side]);
      return everywhere<T>(!joinsTrees()) && !carry(side).clocks.hasSlid();
    });
  }
  MaskOf<T> remembersSlip() const {
    return anySide([&](int side) { return carry(side).slipping != 0.0; });
  }

  bool anyMoves() const { return bodies[0] >= 0 || bodies[1] >= 0; }
  bool bothMove() const { return bodies[0] >= 0 && bodies[1] >= 0; }
  bool joinsTrees() const {
    return bothMove() && m_->body_treeid[bodies[0]] != m_->body_treeid[bodies[1]];
  }
  bool waits(int side) const {
    return bodies[side] >= 0 && (is_soft_solid || isInMechanism(*m_, bodies[side]));
  }

  // Of the second against the first.
  [[gnu::always_inline]] Motion<T> slipAt(const Vec3<T>& point) const {
    Motion<T> slip{};
    if (bodies[1] >= 0) slip = carry(1).slipAt(point - d_->xpos[bodies[1]]);
    if (bodies[0] >= 0) slip = slip - carry(0).slipAt(point - d_->xpos[bodies[0]]);
    return slip;
  }

  int bodies[2];
  // Its points sink as it lands. To push them out under the load of the rebound would add energy.
  bool is_soft_solid = false;

 private:
  const BodyCarry<T>& carry(int side) const {
    return reinterpret_cast<const BodyCarry<T>&>(d_->body_carry[bodies[side]]);
  }

  // A ball only spins.
  MaskOf<T> tumblesFast(int body) const {
    if (m_->body_dofnum[body] != 6) return everywhere<T>(false);
    const Vec3<T> turn = Vec3<T>::load(d_->qvel + m_->body_dofadr[body] + 3) * timestep(*m_, *d_);
    const MaskOf<T> fast = squaredNorm(turn) > square(kFastTurn);
    if (!any(fast)) return fast;
    const Vec3<T>& moments = parameters(*m_, *d_).body_inertia[body];
    return fast && largest(moments) > -1.1 * largest(-moments);
  }

  [[gnu::always_inline]] MaskOf<T> anySide(auto test) const {
    if (bodies[0] < 0) return test(1);
    return bodies[1] < 0 ? test(0) : test(0) || test(1);
  }

  const Model* m_;
  const Data<T>* d_;
};

static_assert(sizeof(BodyCarry<double>) == sizeof *WorldData().body_carry);

}  // namespace supple
