// From the forces of one step to what the guards carry into the next.
#pragma once

#include "engine/constraint/block.h"
#include "engine/constraint/guards/guards.h"
#include "engine/constraint/guards/holding.h"
#include "engine/constraint/guards/island_loads.h"
#include "engine/constraint/kinds/attachment.h"
#include "engine/data/sleep.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/flex_points.h"

namespace supple {

inline bool isDryFriction(int type) {
  return type == mjCNSTR_FRICTION_DOF || type == mjCNSTR_FRICTION_TENDON;
}

// The offset of dry friction, or the hardening of an equality or a limit.
template <Scalar T>
T& carryOf(const Data<T>& d, int type, int id) {
  switch (type) {
    case mjCNSTR_EQUALITY: return d.eq_carry[id];
    case mjCNSTR_FRICTION_DOF: return d.dof_carry[id];
    case mjCNSTR_LIMIT_JOINT: return d.jnt_carry[id];
    default: return d.ten_carry[id][type == mjCNSTR_FRICTION_TENDON];
  }
}

// What the inverse inertia of an equality or a limit is divided by.
template <Scalar T>
T hardeningOfRow(const Data<T>& d, int type, int id) {
  return 1.0 + max(carryOf(d, type, id), 0.0);
}

inline double usualGive(bool both_move) { return both_move ? kMostGiveBetweenBodies : kMostGive; }

// A contact as it was solved.
template <Scalar T>
struct ContactTouch {
  CarryingSides<T> sides;
  T force;
  T usage;  // the share of its cone that its friction takes
  T steadiness;
  T pace;  // the squared speed of its sliding, in any unit
};

// The rest of it, which matters once a side has settled.
template <Scalar T>
struct ContactLoad {
  Vec3<T> pos, up;  // the second is its normal
  RowLoad<T> normal;
  MaskOf<T> hardens, holds;
  Motion<T> slip;   // its rate, in the directions that have friction
  bool has_torque;  // whether any of those is a rotation
  T friction_damping;
  double most_give = 0;  // m; if positive, it replaces the usual
};

// Takes each row and contact of a step once, and then writes the arrays.
template <Scalar T>
class NextCarry {
 public:
  // `islands` is as IslandLoads takes it.
  NextCarry(const Model& m, Data<T>& d, const auto* islands, Scratch& scratch)
      : m_(m),
        d_(d),
        own_(parameters(m, d)),
        loads_(m, d, islands, scratch.arena()),
        touches_(scratch.array<Touch<T>>(m.nbody)),
        tallies_(scratch.array<Tally>(m.nbody)),
        biases_(scratch.array<Motion<T>>(m.nbody)),
        touched_(scratch.filled<bool>(m.nbody)),
        tallied_(scratch.filled<bool>(m.nbody)),
        hardened_(scratch.arena(), m.neq * kMostBlockRows + 2 * (m.njnt + m.ntendon)) {}

  // One row of an equality, a limit or dry friction. Where it is absent, it must have no force.
  // tree() gives one that it acts on.
  void add(int type, int id, const RowLoad<T>& row, auto tree) {
    const T h = own_.opt.timestep;
    T& carried = carryOf(d_, type, id);
    if (isDryFriction(type)) {
      carried = nextFrictionOffset(row.give, row.reference, carried, h);
      if (m_.opt.noslip_iterations > 0) carried = 0.0;  // which leaves no give to make up for
      if (any(carried != 0.0)) carried = select(isLeftToUs(type, id), carried, T(0.0));
      return;
    }
    const MaskOf<T> pushes = row.give != 0.0;
    const auto load = [&] { return loads_.of(tree()); };
    Hardening<T> next;
    if (type == mjCNSTR_EQUALITY) {
      next = nextHardening(row.reversed(copysign(T(1.0), row.give)), pushes, carried,
                           kMostGiveOfEquality, followsMocap(id), h, load);
    } else {
      next = nextHardening(row, pushes, max(carried, 0.0), kMostGive, false, h, load);
      if (limitWaits(m_, type, id))
        next.wanted = select(pushes, nextCarryOfLimit(carried, next.wanted, row, h), T(0.0));
    }
    if (!any(next.wanted != 0.0 || next.borne < kMostHardening)) return;
    next.wanted = select(isLeftToUs(type, id), next.wanted, T(0.0));
    hardened_.push({&carried, next});
  }

  [[gnu::always_inline]] void add(const ContactTouch<T>& contact) {
    const MaskOf<T> pushes = contact.force > 0.0;
    for (int side : upTo(2)) {
      if (!contact.sides.waits(side)) continue;
      const int body = contact.sides.bodies[side];
      Touch<T>& touch = touches_[body];
      if (!std::exchange(touched_[body], true)) touch = {};
      touch.touches = touch.touches || pushes;
      touch.sticks = touch.sticks || (pushes && contact.usage < kSliding);
      if (contact.sides.joinsTrees()) touch.cannot_wait = touch.cannot_wait || pushes;
      touch.steadiness += select(pushes, contact.force * contact.steadiness, T(0.0));
      touch.pace = max(touch.pace, select(pushes, contact.pace, T(0.0)));
    }
  }

  [[gnu::always_inline]] void add(const ContactTouch<T>& touch, const ContactLoad<T>& contact) {
    // m. A slip in rotation counts as that of a point so far from the axis.
    constexpr double kArm = 0.01;
    const CarryingSides<T>& sides = touch.sides;
    const MaskOf<T> pushes = touch.force > 0.0 && sides.isSettled();
    const MaskOf<T> rubs = pushes && contact.holds;
    const bool both_move = sides.bothMove();
    const T carried = sides.hardening();
    const Hardening<T> next = nextHardening(
        contact.normal, pushes && contact.hardens, carried,
        contact.most_give > 0 ? contact.most_give : usualGive(both_move), false, own_.opt.timestep,
        [&] { return loads_.of(m_.body_treeid[std::max(sides.bodies[0], sides.bodies[1])]); });
    const T stuck = clamp((kSliding - touch.usage) * (1 / (kSliding - kFullyStuck)), 0.0, 1.0);
    const T weight = select(rubs, touch.force * stuck, T(0.0));
    for (int body : sides.bodies) {
      if (body < 0 || std::exchange(tallied_[body], true)) continue;
      tallies_[body] = {};
      biases_[body] = biasAcceleration(m_, d_, body);
    }
    const Vec3<T> slip = contact.slip.linear - curvatureOf(sides, contact);
    const Vec3<T> turning = contact.slip.angular * square(kArm);
    const T squares = squaredNorm(slip) + dot(contact.slip.angular, turning);
    const double share = both_move ? 0.5 : 1;
    const Vec3<T> spin = both_move ? slowerSpin(sides.bodies) * weight : Vec3<T>{};
    for (int side : upTo(2)) {
      const int body = sides.bodies[side];
      if (body < 0) continue;
      Tally& tally = tallies_[body];
      const Vec3<T> offset = contact.pos - d_.xpos[body];
      tally.hardening.wanted = max(tally.hardening.wanted, next.wanted);
      tally.hardening.borne = select(d_.body_carry[body][0] > carried, tally.hardening.borne,
                                     min(tally.hardening.borne, next.borne));
      tally.fastest = max(tally.fastest, select(rubs, max(squares, kTiny), T(0.0)));
      tally.weight += weight;
      tally.offset += offset * weight;
      tally.spread += weight * (squaredNorm(offset) + (contact.has_torque ? square(kArm) : 0));
      tally.slip += Force<T>::acting(offset, slip, turning) * (weight * (side ? share : -share));
      if (both_move) tally.spin += spin;
      tally.squares += weight * squares;
      tally.damping += weight * contact.friction_damping;
    }
  }

  void writeRows() {
    std::copy_n(d_.qacc, m_.nv, d_.qacc_carry);
    for (int e : upTo(m_.neq)) d_.eq_carry[e] = fadedHardening(d_.eq_carry[e]);
    for (int j : upTo(m_.njnt)) d_.jnt_carry[j] = fadedHardening(d_.jnt_carry[j]);
    for (int t : upTo(m_.ntendon)) d_.ten_carry[t][0] = fadedHardening(d_.ten_carry[t][0]);
    for (const auto& [carried, next] : hardened_) {
      const T most = max(*carried, next.wanted);
      *carried = select(most > 0.0, most, min(*carried, next.wanted));
    }
    for (const auto& [carried, next] : hardened_) *carried = min(*carried, next.borne);
  }

  // What an `impact` has stopped does not wait to settle, since it may be driven through.
  void writeBodies(Counter<1> bodies, bool impact) {
    for (int body : bodies) {
      auto& carry = reinterpret_cast<BodyCarry<T>&>(d_.body_carry[body]);
      if (m_.body_dofnum[body] == 0) continue;
      if (touched_[body] || any(carry.clocks.isRunning())) {
        if (bodyAsleep(d_, body)) continue;
        if (!touched_[body]) touches_[body] = {};
        if (impact) touches_[body].cannot_wait = touches_[body].touches;
        advanceClocks(touches_[body], carry);
      }
      if (!tallied_[body]) {
        if (!any(carry.hardening != 0.0 || carry.slipping != 0.0) || bodyAsleep(d_, body)) continue;
        tallies_[body] = {};
      }
      update(tallies_[body], carry);
    }
  }

 private:
  // A contact counts less from this share of its cone on, and not at all once it slides.
  static constexpr double kFullyStuck = 0.95;
  static constexpr double kSliding = 0.999;

  // Of a body's contacts. The sums are weighted by the forces of those that stick.
  struct Tally {
    Hardening<T> hardening;
    T fastest;  // the greatest squared slip
    T weight;
    Vec3<T> offset, spin;  // the slip turns with the second
    T spread;
    Force<T> slip;  // with its moment
    T squares, damping;
  };
  struct Hardened {
    T* carried;
    Hardening<T> next;
  };

  // Points move along curves, so over the last step h they slipped by h (v - h a / 2), where a is
  // their acceleration when qacc is zero. Without that, a load would spiral in on a turntable.
  [[gnu::always_inline]] Vec3<T> curvatureOf(const CarryingSides<T>& sides,
                                             const ContactLoad<T>& contact) const {
    Vec3<T> relative{};
    if (m_.opt.integrator == mjINT_RK4) return relative;
    for (int side : upTo(2)) {
      const int body = sides.bodies[side];
      if (body >= 0 && !(m_.nflex > 0 && isCarriedFreely(m_, body)))  // which steps in a line
        relative += pointAcceleration(m_, d_, body, contact.pos, biases_[body]) * (side - 0.5);
    }
    return (relative - contact.up * dot(contact.up, relative)) * own_.opt.timestep;
  }

  Vec3<T> slowerSpin(const int (&bodies)[2]) const {
    const Vec3<T>&first = d_.cvel[bodies[0]].angular, &second = d_.cvel[bodies[1]].angular;
    return select(squaredNorm(first) < squaredNorm(second), first, second);
  }

  bool followsMocap(int equality) const {
    const auto is_mocap = [&](int side) {
      return m_.body_mocapid[m_.body_rootid[attachedBody(m_, equality, side)]] >= 0;
    };
    return m_.nmocap > 0 && isAttachment(m_.eq_type[equality]) && (is_mocap(0) || is_mocap(1));
  }

  MaskOf<T> isLeftToUs(int type, int id) const {
    const auto of = [&](const auto* solref, const auto* solimp) {
      return isBuiltIn<T>(solref[id].data(), solimp[id].data());
    };
    switch (type) {
      case mjCNSTR_EQUALITY: return of(own_.eq_solref, own_.eq_solimp);
      case mjCNSTR_FRICTION_DOF: return of(own_.dof_solref, own_.dof_solimp);
      case mjCNSTR_FRICTION_TENDON: return of(own_.tendon_solref_fri, own_.tendon_solimp_fri);
      case mjCNSTR_LIMIT_JOINT: return of(own_.jnt_solref, own_.jnt_solimp);
      default: return of(own_.tendon_solref_lim, own_.tendon_solimp_lim);
    }
  }

  void advanceClocks(const Touch<T>& touch, BodyCarry<T>& carry) const {
    carry.clocks.advance(touch, carry.hardening > 0.0, own_.opt.timestep);
  }

  // The body's displacement grows by the rigid motion that fits the slip of its stuck contacts. It
  // starts to only once that slip fades at less than half the rate of their dampers, so a body that
  // stops by itself remembers nothing. Not inlined, so that a lane always rounds the same way.
  [[gnu::noinline]] void update(const Tally& tally, BodyCarry<T>& carry) const {
    constexpr double kLeastRadius = 1e-3;  // m, of the patch of contacts
    constexpr double kMemory = 1e-3;       // m of sliding, after which it has forgotten
    constexpr double kNegligible = 1e-10;  // m or radians
    const T h = own_.opt.timestep;
    carry.hardening =
        min(max(tally.hardening.wanted, fadedHardening(carry.hardening)), tally.hardening.borne);

    const MaskOf<T> sticks = tally.weight > kTiny;
    const T per_weight = select(sticks, 1.0 / max(tally.weight, kTiny), T(0.0));
    const Vec3<T> center = tally.offset * per_weight;
    const T spread = max(tally.spread * per_weight - squaredNorm(center), square(kLeastRadius));
    const Motion<T> rate{tally.slip.about(center) * (per_weight / spread),
                         tally.slip.linear * per_weight};

    const T slipping = tally.squares * per_weight;
    const T fading = square(1.0 - 0.5 * h * tally.damping * per_weight);
    const MaskOf<T> remembers =
        squaredNorm(carry.slip.linear) + squaredNorm(carry.slip.angular) > square(kNegligible);
    const MaskOf<T> persists = carry.slipping > 0.0 && slipping > fading * carry.slipping;
    const T unstuck = select(tally.fastest > 0.0,
                             max(1.0 - h * sqrt(tally.fastest) * (1 / kMemory), 0.0), T(0.5));
    const T kept = select(remembers, select(sticks, T(1.0), unstuck), T(0.0));
    const Vec3<T> turn = tally.spin * (h * per_weight);
    carry.slip = {cayleyTurn(turn, carry.slip.angular), cayleyTurn(turn, carry.slip.linear)};
    carry.slip = carry.slip * kept + rate * select(remembers || persists, h, T(0.0));
    carry.center = select(sticks || !remembers, center, carry.center);
    carry.slipping = select(sticks || remembers, max(slipping, kTiny), T(0.0));
  }

  const Model& m_;
  Data<T>& d_;
  decltype(parameters(m_, d_)) own_;
  IslandLoads<T> loads_;
  Touch<T>* touches_;
  Tally* tallies_;
  Motion<T>* biases_;
  bool *touched_, *tallied_;
  ArenaList<Hardened> hardened_;
};

// The share of its cone that a contact's friction takes, from the forces of its scaled rows.
template <Scalar T>
[[gnu::always_inline]] inline T coneUsage(T normal, const T* forces, auto dim, bool pyramid) {
  T total = 0.0;
  for (int i = 1; i < dim; i++) total += pyramid ? abs(forces[i]) : square(forces[i]);
  return (pyramid ? total : sqrt(total)) / max(normal, kTiny);
}

// From the rates of its scaled rows.
template <Scalar T>
[[gnu::always_inline]] inline T paceOf(const T* rates, auto dim) {
  T total = 0.0;
  for (int i = 1; i < dim; i++) total += square(rates[i]);
  return total;
}

// R f of a contact, with R that of all its rows along the normal. As its friction grows, fewer
// edges of a pyramid bear the force, and a cone softens by 1 + mu^2.
template <Scalar T>
T giveOfContact(T compliance, T force, T usage, int dim, bool pyramid, T mu) {
  return compliance * force * (1.0 + square(usage) * (pyramid ? T(2.0 * dim - 3) : square(mu)));
}

}  // namespace supple
