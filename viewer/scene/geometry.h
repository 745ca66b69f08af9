// Vectors and rotations, read from the rows of the public arrays.
#pragma once

#include "engine/base/range.h"
#include "engine/math/spatial/quat.h"

namespace supple::viewer {

constexpr double kDegree = kPi / 180;

template <class T>
Vec3d vectorAt(const T* rows, int64_t row = 0) {
  return Vec3d::load(rows + 3 * row);
}

template <class T>
Quatd quatAt(const T* rows, int64_t row = 0) {
  return Quatd::load(rows + 4 * row);
}

template <class T>
Mat3d matrixAt(const T* rows, int64_t row = 0) {
  return {vectorAt(rows, 3 * row), vectorAt(rows, 3 * row + 1), vectorAt(rows, 3 * row + 2)};
}

inline Pose bodyPose(const auto& d, int body) {
  return {vectorAt(d.xpos, body), quatAt(d.xquat, body)};
}

// For an output that the caller may not want.
inline void storeIfWanted(const Vec3d& value, double* out) {
  if (out) value.store(out);
}

// Where an eye is and how it is turned.
struct Eye {
  Vec3d pos, forward, up;

  Vec3d right() const { return cross(forward, up); }
};

}  // namespace supple::viewer
