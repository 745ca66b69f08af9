// Masses and inertias of shapes, and of shapes put together.
#pragma once

#include <supple/spec.h>

#include "compiler/assets/mesh.h"
#include "engine/math/spatial/quat.h"

namespace supple {

struct MassProperties {
  double mass = 0;
  Pose frame;       // the center of mass and the principal axes
  Vec3d moments{};  // about those axes

  MassProperties scaled(double factor) const { return {mass * factor, frame, moments * factor}; }
  MassProperties placed(const Pose& pose) const { return {mass, pose * frame, moments}; }
};

// When moments of inertia count as equal, so that the axes which they were given in are kept.
struct Sameness {
  double share = 1e-6;  // of the larger one: the rounding of a few floats
  double product = 0;   // a product of inertia below this is taken as zero, whatever the moments
};

// The moments come in descending order.
MassProperties fromTensor(double mass, const Vec3d& center, const Mat3d& tensor,
                          const Sameness& same = {});

// One part is kept as it is.
MassProperties combine(std::span<const MassProperties> parts);

// With each point moved by `map`, and each mass multiplied by `factor`.
MassProperties stretched(const MassProperties& shape, const Mat3d& map, double factor);

// At unit density, by volume or, for a shell, by area.
MassProperties primitiveMass(mjtGeom type, const Vec3d& size, bool shell);
MassProperties meshMass(std::span<const Vec3d> vertices, std::span<const Triangle> faces,
                        mjtMeshInertia method, const Sameness& same);

// The half sizes of the solid box with the same mass and moments.
Vec3d equivalentBox(const MassProperties& shape);

}  // namespace supple
