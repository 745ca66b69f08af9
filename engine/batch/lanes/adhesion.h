// What pulls on the contacts of a pack of worlds, from the records of its rows: surfaces that
// stick, as in constraint/kinds/surface.h, and the actuators of bodies.
#pragma once

#include "engine/constraint/sinks/packed_rows.h"
#include "engine/dynamics/passive/passive.h"

namespace supple::lanes {

// Adds the joint forces of drawing a contact's two sides together.
template <class T>
void addPull(const Model& m, const Data<T>& d, const typename PackedRows<T>::ContactRecord& contact,
             T pull, T* qfrc) {
  const Vec3<T> force = contact.frame[0] * pull;
  const Force<T> sides[2] = {forceAt(m, d, contact.bodies[0], contact.pos, force),
                             forceAt(m, d, contact.bodies[1], contact.pos, -force)};
  forEachDofBetween(m, contact.bodies[0], contact.bodies[1],
                    [&](int i, int side) { qfrc[i] += dot(d.cdof[i], sides[side]); });
}

template <class T>
void addAdhesionForces(const Model& m, Data<T>& d, const PackedRows<T>& rows) {
  std::fill_n(d.qfrc_adhesion, m.nv, T(0.0));
  if (passiveDisabled(m)) return;
  for (const auto& contact : rows.contacts()) {
    if (any(contact.adhesion != 0.0)) addPull(m, d, contact, contact.adhesion, d.qfrc_adhesion);
  }
  for (int i : upTo(m.nv)) d.qfrc_passive[i] += d.qfrc_adhesion[i];
}

// The moment of an actuator that pulls equally on all of a body's contacts, and its velocity.
template <class T>
void transmitAdhesion(const Model& m, Data<T>& d, const PackedRows<T>& rows, int actuator) {
  const int body = m.actuator_trnid[actuator][0];
  const int output = m.actuator_outadr[actuator];
  T* moment = d.actuator_moment + d.moment_rowadr[output];
  T count = 0.0;
  for (const auto& contact : rows.contacts()) {
    const auto [first, second] = contact.bodies;
    if ((first != body && second != body) || lastDof(m, first) == lastDof(m, second)) continue;
    const T share = select(contact.present, T(1.0), T(0.0));
    addPull(m, d, contact, share, moment);
    count += share;
  }
  const T each = 1.0 / max(count, 1.0);
  for (int i : upTo(m.nv)) moment[i] *= each;
  if (!disabled(m, mjDSBL_ACTUATION))
    d.actuator_velocity[output] = momentRow(d, output).dot(d.qvel);
}

}  // namespace supple::lanes
