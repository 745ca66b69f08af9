// What the surfaces that a pack of rays has met are like.
#pragma once

#include "engine/camera/sampling.h"
#include "engine/camera/tracing.h"

namespace supple::camera {

// The normal is of unit length, and on the ray's side.
struct Spot {
  Vectors point, normal;
};

struct Surfaces : Spot {
  Mask on_mesh;
  std::array<Spot, 3> corners;  // of the triangle, for the rays that are on a mesh
  Vectors weights;              // of those corners, or else 1, 0 and 0
  Vectors color;                // that lights act on
  Vectors pattern;              // that multiplies the lit color: the texture and the tint
  Floats opacity, emission, specular, shininess, reflectance;
  Floats unlit, hazy;  // 0 or 1
};

// `pixel` is the width of each ray's pixel where it ends. Rays that met nothing get zeros.
Surfaces surfacesAt(const Scenery& scenery, const Rays& rays, const Hits& hits, Floats pixel);

}  // namespace supple::camera
