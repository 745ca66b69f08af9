// The second derivatives of constraints when qacc is zero.
#pragma once

#include "engine/data/view.h"

namespace supple {

// Of the equality or limit that starts at `row`. Its first three rows are the linear part.
Motion<double> curvature(const Model& m, const WorldData& d, int row);

// Of the place of a contact's second geom against its first.
Vec3d curvature(const Model& m, const WorldData& d, const mjContact& contact);

}  // namespace supple
