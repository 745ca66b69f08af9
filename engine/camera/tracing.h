// What each ray of a pack meets first. As in OpenGL, only the front of a surface is seen.
#pragma once

#include "engine/camera/rays.h"

namespace supple::camera {

struct Hits {
  Floats t;              // the ray's reach if it meets nothing
  Floats object = -1.0;  // its index, which a float holds exactly
  // On a primitive, the normal in its frame, of any length. On a mesh, the weights of the corners.
  Vectors where;
  PerRay<int> triangle;
};

Hits trace(const Scenery& scenery, const Rays& rays);

// The rays that meet something which casts shadows.
Mask blocked(const Scenery& scenery, const Rays& rays);

inline RayOf<Floats> inFrameOf(const Object& object, const RayOf<Floats>& ray) {
  return {object.to_local * (ray.origin - object.pos), object.to_local * ray.direction};
}

}  // namespace supple::camera
