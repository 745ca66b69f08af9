// The colliders of closed_forms.h, for one world.
#include "engine/collision/colliders.h"

namespace supple {

bool settleInClosedForm(const Shape& first, const Shape& second, Manifold& manifold) {
  const bool patches = !disabled(first.model, mjDSBL_MULTICCD);
  return !primitives::collide(first.type, first, second.type, second, patches, manifold);
}

void closedForm(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold) {
  if (!settleInClosedForm(first, second, manifold)) convexConvex(first, second, scratch, manifold);
}

}  // namespace supple
