// The colliders of primitives.h, for one world.
#include "engine/collision/colliders.h"
#include "engine/collision/primitives.h"

namespace supple {

void closedForm(const Shape& first, const Shape& second, Arena& /*scratch*/, Touches& touches) {
  primitives::collide(first.type, first, second.type, second, touches);
}

}  // namespace supple
