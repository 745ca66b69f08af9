// A patch is up to four contacts of one pair of geoms, with one normal n from body 0 to body 1.
//
// Each point has its own normal row. With r_i from the center of mass of body i to the point,
//   C = gap + J (displacement since the step began) >= 0
//   J = [-n, -(r_0 x n), n, r_1 x n]
//   dp = max((bias - compliance p - J v) / (J M^-1 J' + compliance), -p)
// where p is its impulse, and the bias is -C / t across a gap and -rate C in an overlap (see
// Spring).
//
// The points share their friction, which acts at their center of pressure: an impulse s against
// sliding, w against twisting about n, and r against rolling. With P the sum of their p,
//   |s|^2 / (mu P)^2 + w^2 / (sum of radius p)^2 + |r|^2 / (mu_rolling P)^2 <= 1,
// the ellipsoid that stands for a patch's limit surface (Howe and Cutkosky 1996). A point's radius
// is mu times its distance from the center, plus the spinning friction.
#pragma once

#include "engine/solver/last_forces.h"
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
  void prestep(const Model& m, const WorldData& d, const FreeBodies& bodies,
               std::span<const Item> items, const LastForces& last, double substep);
  void warmStart(const FreeBodies& bodies) const;
  void solve(const FreeBodies& bodies, double substep, bool last_of_substep);
  // The mean forces of the step, in the contacts, and the last substep's in `last`.
  void publish(const Model& m, WorldData& d, std::span<const Item> items, const LastForces& last,
               double substep) const;

  struct Point {
    Vec3<Pack> angular_jacobian[2];  // r x n
    Pack gap, rate, compliance, effective_mass;
    Pack mocap_rate;  // at which a mocap body opens the gap
    Pack twist_radius;
    Pack impulse, total;  // of this substep, and of all so far
  };
  // An impulse in the tangent plane.
  struct TangentFriction {
    Pack mass, friction, impulse[2], total[2];
  };

  BodyLanes sides[2];
  Vec3<Pack> normal, tangents[2];
  Vec3<Pack> arms[2];        // to the center of pressure
  Pack surface_velocity[2];  // how fast the surfaces move over their bodies
  Pack surface_spin;
  Pack max_push_speed;
  TangentFriction sliding, rolling;
  Pack twist_mass, twist, twist_total;
  int size;  // of its largest patch
  bool rolls;
  Point points[kMostPoints];

 private:
  void load(int i, const Model& m, const WorldData& d, const FreeBodies& bodies, const Item& item,
            const LastForces& last, double substep);
  void applyImpulse(Motion<Pack> (&velocities)[2], const Vec3<Pack>& linear,
                    const Vec3<Pack>& angular) const;
  Vec3<Pack> inPlane(const Pack (&parts)[2]) const {
    return tangents[0] * parts[0] + tangents[1] * parts[1];
  }
  template <int kKinds>
  void solveFriction(Motion<Pack> (&velocities)[2], Pack normal_impulse, Pack twist_limit);
};

}  // namespace supple
