#pragma once

#include <optional>
#include <span>

#include "viewer/render/assets.h"
#include "viewer/render/view.h"

namespace supple::viewer {

// The narrowest view from a light that holds the casters which matter to `camera`, so that the
// shadow map is spent on them alone. Those within `reach` of what it looks at always matter.
// Empty if there are none.
std::optional<View> shadowView(const mjvLight& light, std::span<const Sphere> casters,
                               const View& camera, double reach);

}  // namespace supple::viewer
