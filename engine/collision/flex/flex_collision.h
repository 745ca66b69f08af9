// Where flexes touch geoms, each other and themselves.
#pragma once

#include "engine/collision/manifold.h"
#include "engine/data/workspace.h"

namespace supple {

// A geom, or an element or a vertex of a flex. What does not apply is -1.
struct ContactSide {
  int geom = -1, flex = -1, element = -1, vertex = -1;
};

// A geom is always on the first side.
struct FlexContactPoint {
  ContactPoint point;
  ContactSide sides[2];
  double margin;
  bool frictionless;
};

// Sets up the tables that findFlexContacts keeps in the data.
void prepareFlexContacts(const Model& m, WorldData& d);
std::span<const FlexContactPoint> findFlexContacts(const Model& m, WorldData& d, Scratch& scratch);

// Elements that share a vertex or an edge each find the contact there. This moves the first of
// each to the front, in order, and gives their number.
size_t dropRepeats(std::span<FlexContactPoint> points, Arena& arena);

// Whether a contact is left to a spring and not to the solver.
inline bool isPassive(const Model& m, const FlexContactPoint& found) {
  const ContactSide& first = found.sides[0];
  const auto asks = [&](int flex) { return m.flex_passive[flex] && !m.flex_rigid[flex]; };
  if (first.geom < 0) return asks(first.flex) || asks(found.sides[1].flex);
  return asks(found.sides[1].flex) && m.body_weldid[m.geom_bodyid[first.geom]] == kWorld;
}

}  // namespace supple
