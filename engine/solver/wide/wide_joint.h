// A connect is a ball and socket. With x_i the center of mass of body i and r_i its arm to the
// anchor,
//   C = (x_0 + r_0) - (x_1 + r_1),     J v = (v_0 + w_0 x r_0) - (v_1 + w_1 x r_1).
// A weld adds three rows that stop the turn:
//   C = log(q_0 q_1^-1),               J v = w_0 - w_1.
// All the rows of a joint are solved at once for the change dp of their impulse p (see Spring):
//   (A + compliance) dp = -rate C - J v - compliance p,     A = J M^-1 J'.
#pragma once

#include "engine/solver/last_forces.h"
#include "engine/solver/wide/wide_bodies.h"

namespace supple {

struct JointBundle {
  struct Item {
    int bodies[2];
    int size;  // 1 for a connect and 2 for a weld
    int row;
  };

  void prestep(const Model& m, const WorldData& d, const FreeBodies& bodies,
               std::span<const Item> items, const LastForces& last, double substep);
  void warmStart(const FreeBodies& bodies) const;
  // Turns the arms with their bodies, and the warm start with them. A taut chain needs that.
  void updateArms(const FreeBodies& bodies);
  void solve(const FreeBodies& bodies, double substep, bool last_of_substep);
  void publish(const Model& m, WorldData& d, std::span<const Item> items, const LastForces& last,
               double substep) const;

  BodyLanes sides[2];
  Vec3<Pack> initial_arms[2], arms[2];  // at the start of the step, and now
  Motion<Pack> initial_error, bias;     // of the first body against the second
  Pack rate;
  // The compliance is compliance_ratio A + these.
  Pack compliance_ratio, linear_compliance, angular_compliance;
  // Of (A + compliance) / (1 + compliance_ratio): the inverse of the angular part, that times the
  // coupling, and the inverse of what is then left of the linear part.
  Symmetric3<Pack> angular_mass;
  Mat3<Pack> coupling;
  Symmetric3<Pack> linear_mass;
  Force<Pack> impulse, total;  // on the first body, at its anchor
  bool welds;

 private:
  void computeEffectiveMass();
  void applyImpulse(Motion<Pack> (&velocities)[2], const Force<Pack>& change) const;
};

}  // namespace supple
