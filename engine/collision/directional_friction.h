// Friction that differs between the two tangents needs them to mean something. The first then
// follows a capsule's axis, so that a pair can make the capsule a skate.
#pragma once

#include "engine/data/quirks.h"
#include "engine/data/view.h"

namespace supple {

// Only an explicit pair and the override have a coefficient for each tangent.
inline bool mayAlignFriction(const Model& m) {
  return (m.npair > 0 || enabled(m, mjENBL_OVERRIDE)) &&
         !hasQuirk(m.opt, quirk::kSkatesOnPlanesOnly);
}

// `contact` is an mjContact or a ContactParameters.
auto hasDirectionalFriction(const auto& contact) {
  const auto& friction = contact.friction;
  const auto slides_unevenly = friction[0] != friction[1];
  return contact.dim == 6 ? slides_unevenly || friction[3] != friction[4] : slides_unevenly;
}

// The geom whose axis the friction follows, or -1. Of two capsules it is the one that can move, or
// else the one whose joints come later in the model.
inline int bladeOf(const Model& m, int geom1, int geom2) {
  const auto isCapsule = [&](int geom) { return geom >= 0 && m.geom_type[geom] == mjGEOM_CAPSULE; };
  if (!isCapsule(geom2)) return isCapsule(geom1) ? geom1 : -1;
  if (!isCapsule(geom1)) return geom2;
  return lastDof(m, m.geom_bodyid[geom1]) > lastDof(m, m.geom_bodyid[geom2]) ? geom1 : geom2;
}

}  // namespace supple
