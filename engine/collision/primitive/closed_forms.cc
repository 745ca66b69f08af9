// The colliders of closed_forms.h, for one world.
#include "engine/collision/colliders.h"

namespace supple {

bool settleInClosedForm(const Shape& first, const Shape& second, Manifold& manifold) {
  const auto manner = primitives::Manner::of(first.model);
  return !primitives::collide(first.type, first, second.type, second, manner, manifold);
}

void closedForm(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold) {
  if (!settleInClosedForm(first, second, manifold)) solidSolid(first, second, scratch, manifold);
}

}  // namespace supple
