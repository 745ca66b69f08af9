// A contact. With n its normal, and p1, p2 the points of the two bodies that are at it,
//   C = n . (p2 - p1) >= margin
// Its directions are n, two tangents, and the rotations about those three, of which `dim` are in
// use. The Jacobian of a direction is the motion along it of the second body against the first:
//   J = [-e, -(r1 x e), e, r2 x e]  along an axis e,   J = [0, -e, 0, e]  about it
// where r1 and r2 lead from the bodies' origins to the contact.
//
// An elliptic cone has a row for each direction. A pyramid has a row for each of its edges, which
// are the normal plus or minus another direction times that one's friction coefficient.
//
// `contact` is an mjContact or a ContactParameters, and `own` is parameters(m, d). A sink forms J
// as it likes, from the bodies.
#pragma once

#include "engine/constraint/rows.h"
#include "engine/constraint/softness.h"

namespace supple {

inline mjtConstraint contactType(const Model& m, int dim) {
  if (dim == 1) return mjCNSTR_CONTACT_FRICTIONLESS;
  return isPyramidal(m) ? mjCNSTR_CONTACT_PYRAMIDAL : mjCNSTR_CONTACT_ELLIPTIC;
}

template <Scalar T>
struct ContactBlock {
  // `inverse_mass` is that of the two bodies together.
  [[gnu::always_inline]] ContactBlock(const Model& m, const auto& own, const auto& contact,
                                      T distance, T inverse_mass)
      : violation(distance - contact.includemargin),
        softness(SoftnessOf<T>(m, own, contact.solref, contact.solimp, violation, true)
                     .withoutRebound(m, own.opt.timestep, contact.solref)),
        inverse_inertia(inverse_mass) {
    // The first edge stands for all.
    if (contactType(m, contact.dim) == mjCNSTR_CONTACT_PYRAMIDAL)
      inverse_inertia += square(contact.friction[0]) * inverse_mass;
  }

  // Of the directions other than the normal. Only an elliptic cone can give them their own solref.
  SoftnessOf<T> frictionSoftness(const Model& m, const auto& own, const auto& contact) const {
    SoftnessOf<T> friction = softness.damperAlone();
    if (isPyramidal(m)) return friction;
    const MaskOf<T> apart = contact.solreffriction[0] != 0.0 || contact.solreffriction[1] != 0.0;
    if (!any(apart)) return friction;
    const T damping = softness.withDamper(m, own, contact.solreffriction, contact.solimp).damping;
    friction.damping = select(apart, damping, friction.damping);
    return friction;
  }

  T violation;
  SoftnessOf<T> softness;  // of the normal, or of each edge
  T inverse_inertia;
};

// The rows of a cone must be soft in proportion, or its force has no closed form (Todorov 2014).
// From the compliance R of the normal, with mu = friction[0] / sqrt(impratio):
//   an edge of a pyramid has 2 R mu^2, and a direction of a cone has R mu^2 / its friction^2.
template <Scalar T>
struct ConeCompliance {
  ConeCompliance(const Model& m, const auto& own, const auto& contact, T of_normal)
      : mu(contact.friction[0] * frictionScale(own.opt.impratio)),
        scaled(of_normal * square(mu) * (isPyramidal(m) ? 2.0 : 1.0)) {}

  static T frictionScale(T impratio) {
    return any(impratio != 1.0) ? sqrt(1.0 / max(impratio, mjMINVAL)) : T(1.0);
  }

  T mu;
  T scaled;  // of an edge, or of a direction that is scaled as law.h describes
};

}  // namespace supple
