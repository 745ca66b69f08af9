#pragma once

#include "engine/data/view.h"

namespace supple {

struct Shape;

// Values of mjContact.exclude.
enum Exclusion { kActive = 0, kInGap = 1, kImmovable = 3, kPassive = 4 };

// Fills mjData.contact, and drops the constraint rows, which refer to it.
void collide(const Model& m, WorldData& d);

// These two finish the contacts from `first` on, in this order. One turns their tangents as
// directional_friction.h describes. The other fills surfacevel, if any surface or mocap body moves,
// and takes a mocap body's pending depth off includemargin.
void alignFriction(const Model& m, WorldData& d, int first);
void setSurfaceVelocities(const Model& m, WorldData& d, int first);

// The signed distance of two geoms, at most `limit`. `from_to`, which may be null, gets the nearest
// point on each, or zeros.
double geomDistance(const Model& m, const WorldData& d, int geom1, int geom2, double limit,
                    double* from_to);
// The same for shapes that are not distance fields.
double shapeDistance(const WorldData& d, const Shape& a, const Shape& b, double limit,
                     double* from_to);

}  // namespace supple
