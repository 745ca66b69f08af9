// The distance of a convex shape that is over one face of a box, or of a hull with few faces.
#pragma once

#include "engine/collision/convex/convex.h"

namespace supple {

// That of the cores, without a search, or nothing if it takes one. A distance over `limit` is only
// a lower bound.
std::optional<Separation> separationOverFace(const Shape& first, const Shape& second, double limit);

}  // namespace supple
