// A patch is up to four contacts of one pair of geoms with one normal. Each pushes on its own. They
// share one friction force, at their center of pressure, and one torque against twisting.
#pragma once

#include "engine/constraint/last_forces.h"
#include "engine/solver/wide/wide_bodies.h"

namespace supple {

struct ContactBundle {
  static constexpr int kMostPoints = 4;

  struct Item {
    int bodies[2];
    int size;  // contacts
    int contacts[kMostPoints];
  };

  static void prefetch(const WorldData& d, std::span<const Item> items, const LastForces& last);
  void prestep(const Model& m, const WorldData& d, const LooseBodies& bodies,
               std::span<const Item> items, const LastForces& last, double substep);
  void warmStart(const LooseBodies& bodies) const;
  void sweep(const LooseBodies& bodies, double substep, bool last_of_substep);
  // The mean forces of the step, in the contacts, and the last substep's in `last`.
  void publish(const Model& m, WorldData& d, std::span<const Item> items, const LastForces& last,
               double substep) const;

  struct Point {
    Vec3<Pack> turning[2];  // the angular Jacobians: arm x normal
    Pack gap, rate, compliance, mass;
    Pack grip;  // the torque against twisting that each unit of its impulse allows
    Pack impulse, total;
  };
  // An impulse in the tangent plane.
  struct Planar {
    Pack mass, friction, impulse[2], total[2];
  };

  BundleSide sides[2];
  Vec3<Pack> normal, tangents[2];
  Vec3<Pack> arms[2];  // to the center of pressure
  Pack belt[2];        // how fast the surfaces move over their bodies
  Pack fastest_recovery;
  Planar sliding, rolling;
  Pack twist_mass, twist, twist_total;
  int size;  // of its largest patch
  bool rolls;
  Point points[kMostPoints];

 private:
  void load(int i, const Model& m, const WorldData& d, const LooseBodies& bodies, const Item& item,
            const LastForces& last, double substep);
  void push(Motion<Pack> (&velocities)[2], const Vec3<Pack>& linear,
            const Vec3<Pack>& angular) const;
  Vec3<Pack> inPlane(const Pack (&parts)[2]) const {
    return tangents[0] * parts[0] + tangents[1] * parts[1];
  }
  template <int kKinds>
  void resist(Motion<Pack> (&velocities)[2], Pack pressure, Pack grip);
};

}  // namespace supple
