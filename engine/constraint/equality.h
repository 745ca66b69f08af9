// The geometry of connect and weld constraints.
#pragma once

#include "engine/dynamics/kinematics.h"

namespace supple {

// Two frames that are to coincide. The residual is the first's position less the second's, then,
// for a weld, the vector part of second^-1 first, scaled by a length.
struct Attachment {
  Attachment(const Model& m, const State& d, int equality);

  // The rate of the rotational residual, for an angular velocity of the first against the second.
  Vec3d twistRate(const Vec3d& spin) const { return sandwich(Quatd::of(0, spin)); }
  // The torque on the first body from the forces of the rotational rows: twistRate transposed.
  Vec3d torque(const Vec3d& row_forces) const;
  // The second derivative of the residual when qacc is zero.
  Motion<double> bias(const Model& m, const State& d) const;

  Vec3d sandwich(const Quatd& q) const {
    return (quats[1].inverse() * q * quats[0]).vector() * (0.5 * length);
  }

  bool weld;
  double length;
  int bodies[2];
  Vec3d points[2];
  Quatd quats[2];
};

inline bool isAttachment(int equality_type) {
  return equality_type == mjEQ_CONNECT || equality_type == mjEQ_WELD;
}

// The slope of the polynomial that couples two joints or tendons.
double couplingSlope(const Model& m, const State& d, int equality);

}  // namespace supple
