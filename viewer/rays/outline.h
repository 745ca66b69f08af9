// Where in a picture an object can be seen, through a lens that keeps lines straight.
#pragma once

#include <optional>

#include "engine/camera/scenery.h"
#include "engine/math/spatial/box_tree.h"

namespace supple::viewer {

// `box` is in the object's frame. Gives nothing if it is out of view.
std::optional<camera::Outline> outlineOf(const camera::Scenery& scenery, int object,
                                         const Bounds& box, const camera::Film& film);

}  // namespace supple::viewer
