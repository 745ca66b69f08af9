// Sites as convex shapes. A mesh counts as its hull.
#pragma once

#include "engine/collision/shape/shape.h"

namespace supple {

// Unlike a geom, a site keeps the frame of its mesh's file, and so its shape has another.
Shape siteShape(const Model& m, const WorldData& d, int site);

// No point of the site is farther than this from its origin.
double siteReach(const Model& m, int site);

// Whether a point, in the site's frame, is in its mesh.
bool meshSiteContains(const Model& m, int site, const Vec3d& point);
// Whether a ray from that point meets it.
bool meshSiteIsHit(const Model& m, int site, const Vec3d& point, const Vec3d& direction);

// The greatest signed distance from `outer` of a point of `inner`.
double protrusion(const WorldData& d, const Shape& inner, const Shape& outer);

}  // namespace supple
