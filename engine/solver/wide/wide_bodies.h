// The free bodies of the Wide solver, and their way into lanes and back.
#pragma once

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
    return cofactors * (1.0 / max(determinant, T(1e-200)));
  }
};

// Everything is about the center of mass, in world axes. Body 0 is whatever does not move.
struct LooseBodies {
  struct Moving {
    Motion<double> velocity;
    Motion<double> travel;  // since the step began; the turn is a rotation vector
  };
  struct Massive {
    Vec3d center;
    double inverse_mass;
    Symmetric3<double> inverse_inertia;
  };

  int indexOf(const Model& m, int body) const {
    return m.body_treeid[body] < 0 ? 0 : of_tree[m.body_treeid[body]];
  }

  int count;
  Moving* moving;
  Massive* massive;
  const int* of_tree;
};

// One of the two bodies of each constraint of a bundle.
struct BundleSide {
  void set(int i, const LooseBodies& bodies, int body) {
    const LooseBodies::Massive& massive = bodies.massive[index[i] = body];
    inverse_mass.setLane(i, massive.inverse_mass);
    setLane(inverse_inertia.diagonal, i, massive.inverse_inertia.diagonal);
    setLane(inverse_inertia.off, i, massive.inverse_inertia.off);
  }

  [[gnu::always_inline]] Motion<Pack> gather(const LooseBodies& bodies,
                                             Motion<double> LooseBodies::Moving::*member) const {
    const auto collect = [&](Vec3d Motion<double>::*part, double Vec3d::*axis) {
      double values[Pack::kLanes];
#pragma GCC unroll 8
      for (int i = 0; i < Pack::kLanes; i++)
        values[i] = bodies.moving[index[i]].*member.*part.*axis;
      return Pack::load(values);
    };
    const auto vector = [&](Vec3d Motion<double>::*part) {
      return Vec3<Pack>{collect(part, &Vec3d::x), collect(part, &Vec3d::y),
                        collect(part, &Vec3d::z)};
    };
    return {vector(&Motion<double>::angular), vector(&Motion<double>::linear)};
  }
  Motion<Pack> velocity(const LooseBodies& bodies) const {
    return gather(bodies, &LooseBodies::Moving::velocity);
  }
  Motion<Pack> travel(const LooseBodies& bodies) const {
    return gather(bodies, &LooseBodies::Moving::travel);
  }
  void scatter(const LooseBodies& bodies, const Motion<Pack>& velocity) const {
    for (int i : upTo(Pack::kLanes)) {
      if (index[i] == 0) continue;
      bodies.moving[index[i]].velocity = {lane(velocity.angular, i), lane(velocity.linear, i)};
    }
  }

  void push(Motion<Pack>& velocity, const Vec3<Pack>& linear, const Vec3<Pack>& angular) const {
    velocity.linear += linear * inverse_mass;
    velocity.angular += inverse_inertia * angular;
  }
  Pack turningEase(const Vec3<Pack>& axis) const { return dot(axis, inverse_inertia * axis); }

  Pack inverse_mass;
  Symmetric3<Pack> inverse_inertia;
  int index[Pack::kLanes];
};

// A row's spring K and damper C, integrated implicitly over a substep t, give the impulse p for
// which  v + compliance p = -rate x,  with  compliance = 1 / t (C + t K).  They are those of the
// soft model, D k d and D b, so a load sinks as far as it does under Newton.
struct Spring {
  // `stiffness` includes the impedance, and `softness` is R.
  Spring(const Model& m, double stiffness, double damping, double softness, double substep) {
    const double inverse = 1 / max(damping + substep * stiffness, mjMINVAL);
    rate = stiffness * inverse;
    compliance = enabled(m, mjENBL_HARD) ? 0 : softness * inverse / substep;
  }
  Spring(const Model& m, const WorldData& d, int row, double substep)
      : Spring(m, d.efc_KBIP[row][0] * d.efc_KBIP[row][2], d.efc_KBIP[row][1], d.efc_R[row],
               substep) {}

  // A warm start integrates the error once more. So that long chains and stacks do not swing up,
  // the compliance must exceed rate t times the row's inverse inertia. This is twice that share.
  static Pack leastShare(Pack rate, double substep) { return rate * (2 * substep); }

  double rate, compliance;
};

}  // namespace supple
