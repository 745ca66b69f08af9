// The color that a pack of rays brings to the eye.
#pragma once

#include "engine/camera/tracing.h"

namespace supple::camera {

// A pixel is width + t * growth wide, at t along its ray (Akenine-Moller et al. 2019).
struct Cone {
  Floats width, growth;
};

// `hits` are the rays' first. The color is from 0 to 1.
Vectors shade(const Scenery& scenery, Rays rays, Hits hits, Cone cone);

}  // namespace supple::camera
