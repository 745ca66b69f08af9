// A contact's rows, whichever the cone.
#pragma once

#include "engine/collision/collision.h"
#include "engine/constraint/rows.h"

namespace supple {

// Once the rows are made: whether a contact acts without any, as kRowlessContacts allows.
inline bool hasNoRows(const mjContact& contact) {
  return contact.exclude == kActive && contact.efc_address < 0;
}

class ContactRows {
 public:
  ContactRows(const WorldData& d, const mjContact& contact)
      : first(contact.efc_address),
        size(blockSize(d, first)),
        pushing(d.efc_type[first] == mjCNSTR_CONTACT_PYRAMIDAL ? size : 1),
        contact_(contact) {}

  // These take a velocity or an acceleration, given for all rows.
  double normal(const double* rates) const {
    return pushing > 1 ? 0.5 * (rates[first] + rates[first + 1]) : rates[first];
  }
  double across(const double* rates, int direction) const {
    if (pushing == 1) return rates[first + 1 + direction];
    const int edge = first + 2 * direction;
    return 0.5 * (rates[edge] - rates[edge + 1]) / contact_.friction[direction];
  }
  // The friction coefficient times the rate of sliding, in the norm that is dual to the cone's.
  double slip(const double* rates) const {
    double total = 0;
    for (int i : upTo(contact_.dim - 1)) {
      const double part = square(contact_.friction[i] * across(rates, i));
      total = pushing > 1 ? max(total, part) : total + part;
    }
    return sqrt(total);
  }

  const int first, size;
  const int pushing;  // how many rows, from the first, have a part along the normal

 private:
  const mjContact& contact_;
};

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

inline double cappedRecovery(const Model& m, double speed) {
  return m.opt.maxrecovery > 0 ? min(speed, m.opt.maxrecovery) : speed;
}

// The share of its violation that a row's spring and damper undo in a second, if they are
// integrated implicitly over `step` and carry no mass.
inline double recoveryRate(const WorldData& d, int row, double step) {
  const auto [stiffness, damping, impedance, slope] = d.efc_KBIP[row];
  return stiffness * impedance / max(damping + step * stiffness * impedance, mjMINVAL);
}

}  // namespace supple
