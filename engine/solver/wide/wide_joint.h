// A connect is a ball and socket: one block of three rows. A weld adds three that stop the turn.
#pragma once

#include "engine/constraint/last_forces.h"
#include "engine/solver/wide/wide_bodies.h"

namespace supple {

struct JointBundle {
  struct Item {
    int bodies[2];
    int size;  // 1 for a connect and 2 for a weld
    int row;
  };

  void prestep(const Model& m, const WorldData& d, const LooseBodies& bodies,
               std::span<const Item> items, const LastForces& last, double substep);
  void warmStart(const LooseBodies& bodies) const;
  // Turns the arms with their bodies, and the warm start with them. A taut chain needs that.
  void follow(const LooseBodies& bodies);
  void sweep(const LooseBodies& bodies, double substep, bool last_of_substep);
  void publish(const Model& m, WorldData& d, std::span<const Item> items, const LastForces& last,
               double substep) const;

  BundleSide sides[2];
  Vec3<Pack> first_arms[2], arms[2];  // at the start of the step, and now
  Motion<Pack> first_error, bias;     // of the first body against the second
  Pack rate;
  // The compliance is share A + these, where A is the block's inverse inertia.
  Pack share, linear_compliance, angular_compliance;
  // Of A + compliance / (1 + share): the inverse of the angular part, that times the coupling, and
  // the inverse of what is then left of the linear part.
  Symmetric3<Pack> angular_mass;
  Mat3<Pack> coupling;
  Symmetric3<Pack> linear_mass;
  Force<Pack> impulse, total;  // on the first body, at its anchor
  bool welds;

 private:
  void findMasses();
  void push(Motion<Pack> (&velocities)[2], const Force<Pack>& change) const;
};

}  // namespace supple
