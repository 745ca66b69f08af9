// The colliders of primitives.h, for one world.
#include "engine/collision/colliders.h"
#include "engine/collision/primitive/primitives.h"

namespace supple {

void closedForm(const Shape& first, const Shape& second, Arena& /*scratch*/, Manifold& manifold) {
  primitives::collide(first.type, first, second.type, second, manifold);
}

}  // namespace supple
