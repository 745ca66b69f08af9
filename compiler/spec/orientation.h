#pragma once

#include <supple/spec.h>

#include "engine/math/spatial/quat.h"

namespace supple {

// The unit vector along a given one. Fails, naming the attribute, if there is none.
Vec3d directionOf(const Vec3d& vector, const char* attribute);

Quatd fromEuler(const Vec3d& angles, const mjsCompiler& options);

// The quaternion, unless the orientation was given in another form.
Quatd resolveOrientation(const double* quat, const mjsOrientation& alternative,
                         const mjsCompiler& options);

// One of a model's angles, in radians.
inline double angleUnit(const mjsCompiler& options) { return options.degree ? kPi / 180 : 1; }

}  // namespace supple
