// The free bodies of the Wide solver, and their way into lanes and back.
#pragma once

#include <cassert>

#include "engine/base/prefetch.h"
#include "engine/constraint/contact_rows.h"
#include "engine/math/scalar/pack.h"

namespace supple {

template <Scalar T>
struct Symmetric3 {
  Vec3<T> diagonal, off;  // off holds yz, xz and xy

  static Symmetric3 of(const Mat3<T>& a) {
    return {{a[0].x, a[1].y, a[2].z}, {a[1].z, a[0].z, a[0].y}};
  }
  static Symmetric3 scalar(T x) { return {{x, x, x}, {0.0, 0.0, 0.0}}; }

  Vec3<T> operator*(const Vec3<T>& v) const {
    return {diagonal.x * v.x + off.z * v.y + off.y * v.z,
            off.z * v.x + diagonal.y * v.y + off.x * v.z,
            off.y * v.x + off.x * v.y + diagonal.z * v.z};
  }
  Symmetric3 operator*(T s) const { return {diagonal * s, off * s}; }
  Symmetric3 operator+(const Symmetric3& b) const { return {diagonal + b.diagonal, off + b.off}; }

  // By cofactors. It must be positive definite, or zero.
  Symmetric3 inverse() const {
    const Vec3<T>& g = diagonal;
    const Symmetric3 cofactors{
        {g.y * g.z - off.x * off.x, g.x * g.z - off.y * off.y, g.x * g.y - off.z * off.z},
        {off.y * off.z - g.x * off.x, off.x * off.z - g.y * off.y, off.x * off.y - g.z * off.z}};
    const T determinant =
        g.x * cofactors.diagonal.x + off.z * cofactors.off.z + off.y * cofactors.off.y;
    constexpr double kLeastDeterminant = 1e-200;  // only so that zero, in an idle lane, stays zero
    return cofactors * (1.0 / max(determinant, T(kLeastDeterminant)));
  }
};

// Everything is about the center of mass, in world axes. Body 0 is whatever does not move.
struct FreeBodies {
  struct BodyMotion {
    Motion<double> velocity;
    Motion<double> displacement;  // since the step began; the turn is a rotation vector
  };
  struct MassProperties {
    Vec3d center;
    double inverse_mass;
    Symmetric3<double> inverse_inertia;
  };

  int indexOf(const Model& m, int body) const {
    return m.body_treeid[body] < 0 ? 0 : of_tree[m.body_treeid[body]];
  }

  int count;
  BodyMotion* motions;
  MassProperties* masses;
  const int* of_tree;
};

// One of the two bodies of each constraint of a bundle.
struct BodyLanes {
  void set(int i, const FreeBodies& bodies, int body) {
    assert(body >= 0 && body < bodies.count);
    index[i] = body;
    const FreeBodies::MassProperties& properties = bodies.masses[body];
    inverse_mass.setLane(i, properties.inverse_mass);
    setLane(inverse_inertia.diagonal, i, properties.inverse_inertia.diagonal);
    setLane(inverse_inertia.off, i, properties.inverse_inertia.off);
  }

  [[gnu::always_inline]] Motion<Pack> gather(const FreeBodies& bodies,
                                             Motion<double> FreeBodies::BodyMotion::*member) const {
    const auto collect = [&](Vec3d Motion<double>::*part, double Vec3d::*axis) {
      double values[Pack::kLanes];
#pragma GCC unroll 8
      for (int i = 0; i < Pack::kLanes; i++)
        values[i] = bodies.motions[index[i]].*member.*part.*axis;
      return Pack::load(values);
    };
    const auto vector = [&](Vec3d Motion<double>::*part) {
      return Vec3<Pack>{collect(part, &Vec3d::x), collect(part, &Vec3d::y),
                        collect(part, &Vec3d::z)};
    };
    return {vector(&Motion<double>::angular), vector(&Motion<double>::linear)};
  }
  Motion<Pack> velocity(const FreeBodies& bodies) const {
    return gather(bodies, &FreeBodies::BodyMotion::velocity);
  }
  Motion<Pack> displacement(const FreeBodies& bodies) const {
    return gather(bodies, &FreeBodies::BodyMotion::displacement);
  }
  void scatter(const FreeBodies& bodies, const Motion<Pack>& velocity) const {
    for (int i : upTo(Pack::kLanes)) {
      if (index[i] == 0) continue;
      bodies.motions[index[i]].velocity = {lane(velocity.angular, i), lane(velocity.linear, i)};
    }
  }

  void applyImpulse(Motion<Pack>& velocity, const Vec3<Pack>& linear,
                    const Vec3<Pack>& angular) const {
    velocity.linear += linear * inverse_mass;
    velocity.angular += inverse_inertia * angular;
  }
  Pack inverseInertiaAbout(const Vec3<Pack>& axis) const {
    return dot(axis, inverse_inertia * axis);
  }

  Pack inverse_mass;
  Symmetric3<Pack> inverse_inertia;
  int index[Pack::kLanes];
};

// A soft constraint (Catto 2011). A spring K and a damper B on the error C, integrated implicitly
// over a substep t, give the impulse p for which the velocity v after it satisfies
//   J v + compliance p = -rate C,     compliance = 1 / (t (B + t K)),     rate = K / (B + t K).
// K = k d / R and B = b / R, from the row's stiffness k, damping b, impedance d and regularizer R,
// so a load sinks as far as it does under Newton.
struct Spring {
  // `stiffness` includes the impedance, and `softness` is R.
  Spring(const Model& m, double stiffness, double damping, double softness, double substep) {
    const double inverse = 1 / max(damping + substep * stiffness, mjMINVAL);
    rate = stiffness * inverse;
    compliance = needs(m, kRigidRows) ? 0 : softness * inverse / substep;
  }
  Spring(const Model& m, const WorldData& d, int row, double substep)
      : Spring(m, d.efc_KBIP[row][0] * d.efc_KBIP[row][2], d.efc_KBIP[row][1], d.efc_R[row],
               substep) {}

  // A warm start integrates the error once more. So that long chains and stacks do not swing up,
  // the compliance over J M^-1 J' must exceed rate t. This is twice that ratio.
  static Pack leastComplianceRatio(Pack rate, double substep) { return rate * (2 * substep); }

  double rate, compliance;
};

}  // namespace supple
