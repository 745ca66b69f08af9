// A contact's rows, whichever the cone.
#pragma once

#include "engine/collision/collision.h"
#include "engine/constraint/rows.h"

namespace supple {

// Once the rows are made: whether a contact acts without any, as kRowlessContacts allows.
inline bool hasNoRows(const mjContact& contact) {
  return contact.exclude == kActive && contact.efc_address < 0;
}

template <Scalar T>
struct ContactRowsOf {
  // Of one row, or of an elliptic cone.
  explicit ContactRowsOf(int first, int dim = 1, const T* friction = nullptr)
      : first(first), size(dim), pushing(1), dim(dim), friction(friction) {}
  ContactRowsOf(const WorldData& d, const mjContact& contact)
      : first(contact.efc_address),
        size(blockSize(d, first)),
        pushing(d.efc_type[first] == mjCNSTR_CONTACT_PYRAMIDAL ? size : 1),
        dim(contact.dim),
        friction(contact.friction) {}

  Counter<1> all() const { return run(first, size); }

  // These take a velocity or an acceleration, given for all rows.
  T normal(const T* rates) const {
    return pushing > 1 ? 0.5 * (rates[first] + rates[first + 1]) : rates[first];
  }
  T across(const T* rates, int direction) const {
    if (pushing == 1) return rates[first + 1 + direction];
    const int edge = first + 2 * direction;
    return 0.5 * (rates[edge] - rates[edge + 1]) / friction[direction];
  }
  // The friction coefficient times the rate of sliding, in the norm that is dual to the cone's.
  T slip(const T* rates) const {
    T total = 0.0;
    for (int i : upTo(dim - 1)) {
      const T part = square(friction[i] * across(rates, i));
      total = pushing > 1 ? max(total, part) : total + part;
    }
    return sqrt(total);
  }

  int first, size;
  int pushing;  // how many rows, from the first, have a part along the normal
  int dim;
  const T* friction;
};

using ContactRows = ContactRowsOf<double>;

// The acceleration along a contact's normal that brings it to maxrecovery in a step. `own` is
// parameters(m, d).
template <Scalar T>
T fastestRecovery(const auto& own, T velocity) {
  return (own.opt.maxrecovery - velocity) / own.opt.timestep;
}

// Lowers efc_aref where it would undo an overlap faster than maxrecovery.
inline void capRecovery(const Model& m, WorldData& d) {
  for (int c : upTo(d.ncon)) {
    const mjContact& contact = d.contact[c];
    if (contact.efc_address < 0 || contact.dist >= contact.includemargin) continue;
    const ContactRows rows(d, contact);
    const double most = fastestRecovery(m, rows.normal(d.efc_vel));
    const double excess = max(rows.normal(d.efc_aref) - most, 0);
    for (int r : run(rows.first, rows.pushing)) d.efc_aref[r] -= excess;
  }
}

template <Scalar T>
T cappedRecovery(const auto& own, T speed) {
  return select(own.opt.maxrecovery > 0.0, min(speed, own.opt.maxrecovery), speed);
}

// The share of its violation that a row's spring and damper undo in a second, if they are
// integrated implicitly over `step` and carry no mass.
template <Scalar T>
T recoveryRate(const Data<T>& d, int row, T step) {
  const auto [stiffness, damping, impedance, slope] = d.efc_KBIP[row];
  return stiffness * impedance / max(damping + step * stiffness * impedance, mjMINVAL);
}

}  // namespace supple
