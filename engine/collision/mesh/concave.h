// The colliders of concave meshes.
#pragma once

#include "engine/collision/convex/convex.h"

namespace supple {

// Either shape is concave. The other is any solid, or else the first is a height field.
void collideConcave(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold,
                    SeparatingAxisCache* cache = nullptr);
// Their nearest or deepest point, if that is within the limit.
std::optional<ContactPoint> closestOfConcave(const Shape& first, const Shape& second, double limit,
                                             Arena& scratch);

// These go straight to the triangles.
void surfaceConvex(const Shape& mesh, const Shape& convex, Arena& scratch, Manifold& manifold);
// Takes the second mesh as its hull. Gives false, with no points, if that is near a ridge.
bool hollowHull(const Shape& mesh, const Shape& hull, Arena& scratch, Manifold& manifold);
void surfaceSurface(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold);
void heightFieldSurface(const Shape& field, const Shape& mesh, Arena& scratch, Manifold& manifold);

}  // namespace supple
