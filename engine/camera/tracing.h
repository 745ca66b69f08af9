// What each ray of a pack meets first. As in OpenGL, only the front of a surface is seen.
#pragma once

#include "engine/camera/rays.h"

namespace supple::camera {

struct Hits {
  Floats t;              // the ray's reach if it meets nothing
  Floats object = -1.0;  // its index, which a float holds exactly
  // On a primitive, the normal in its frame. On a mesh, the weights of the corners. Both are only
  // in proportion.
  Vectors where;
  Floats triangle;  // its tag
};

// Floats cannot count all the triangles of a large mesh, so a tag has the bits of the index, moved
// past those of the subnormal numbers.
constexpr int kFirstTag = 1 << 23;
inline float tagOf(int triangle) { return std::bit_cast<float>(triangle + kFirstTag); }
inline int triangleOf(float tag) { return std::bit_cast<int>(tag) - kFirstTag; }

Hits trace(const Scenery& scenery, const Rays& rays);

// The same for the rays of some columns of pixels, given the outlines that reach into their rows.
Hits traceFromEye(const Scenery& scenery, const Rays& rays, std::span<const Outline> outlines,
                  int left, int right);

// The rays that meet something which casts shadows.
Mask blocked(const Scenery& scenery, const Rays& rays);

inline RayOf<Floats> inFrameOf(const Object& object, const RayOf<Floats>& ray) {
  return {object.to_local * (ray.origin - object.pos), object.to_local * ray.direction};
}

}  // namespace supple::camera
