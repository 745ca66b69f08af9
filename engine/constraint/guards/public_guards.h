// The guards on the rows of one world.
#pragma once

#include "engine/constraint/guards/guards.h"
#include "engine/constraint/guards/holding.h"
#include "engine/constraint/guards/sliding.h"
#include "engine/constraint/kinds/contact.h"

namespace supple {

// What the inverse inertia of a contact between geoms is divided by.
[[gnu::always_inline]] inline double hardeningOf(const CarryingSides<double>& sides,
                                                 const mjContact& contact) {
  const double carried = sides.hardening();
  return carried != 0 && isBuiltIn(contact.solref, contact.solimp) ? 1 + carried : 1;
}

// The same for any contact. A flex keeps its hardening in the bodies of its points.
double hardeningOf(const Model& m, const WorldData& d, const mjContact& contact);

// Sets the heading of a pyramid, if it needs one.
void turnPyramid(const Model& m, const WorldData& d, const CarryingSides<double>& sides,
                 const Softness& softness, mjContact& contact);

// Divides the efc_diagA of the rows before the contacts and, if asked, of the contacts too.
void hardenRows(const Model& m, WorldData& d, bool with_contacts);

// Shifts efc_aref.
void guardReferences(const Model& m, WorldData& d);

// Once the step's forces are known, and whether they stopped an impact.
void carryForward(const Model& m, WorldData& d, bool impact);

}  // namespace supple
