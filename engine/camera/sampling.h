// The color of a texture, filtered trilinearly as by OpenGL. Only the rays in `wanted` get one.
#pragma once

#include "engine/camera/rays.h"

namespace supple::camera {

struct Colors {
  Vectors rgb;
  Floats opacity;
};

// The image repeats. `blur_u` and `blur_v` are how much u and v change across a pixel.
Colors sampleFlat(const Texture& texture, Floats u, Floats v, Floats blur_u, Floats blur_v,
                  Mask wanted);

// `blur` is how much the direction changes across a pixel.
Colors sampleCube(const Texture& texture, const Vectors& direction, Floats blur, Mask wanted);

}  // namespace supple::camera
