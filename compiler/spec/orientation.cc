#include "compiler/spec/orientation.h"

#include "engine/base/error.h"
#include "engine/base/range.h"

namespace supple {

Vec3d directionOf(const Vec3d& vector, const char* attribute) {
  if (!(norm(vector) > mjMINVAL) || std::isinf(norm(vector)))
    fail("{} has no direction", attribute);
  return normalized(vector);
}

Quatd fromEuler(const Vec3d& angles, const mjsCompiler& options) {
  Quatd total = Quatd::identity();
  for (int i : upTo(3)) {
    const char letter = options.eulerseq[i];
    const bool moving = letter >= 'a';
    const Quatd turn =
        rotationAbout(Vec3d::axis(letter - (moving ? 'x' : 'X')), angles[i] * angleUnit(options));
    total = moving ? total * turn : turn * total;
  }
  return total;
}

Quatd resolveOrientation(const double* quat, const mjsOrientation& alternative,
                         const mjsCompiler& options) {
  switch (alternative.type) {
    case mjORIENTATION_AXISANGLE:
      return rotationAbout(directionOf(Vec3d::load(alternative.axisangle), "axisangle"),
                           alternative.axisangle[3] * angleUnit(options));
    case mjORIENTATION_XYAXES: {
      const Vec3d x = directionOf(Vec3d::load(alternative.xyaxes), "the x of xyaxes");
      const Vec3d z =
          directionOf(cross(x, Vec3d::load(alternative.xyaxes + 3)), "the y of xyaxes, across x,");
      return fromMatrix(Mat3d::fromColumns(x, cross(z, x), z));
    }
    case mjORIENTATION_ZAXIS: return zAxisTo(directionOf(Vec3d::load(alternative.zaxis), "zaxis"));
    case mjORIENTATION_EULER: return fromEuler(Vec3d::load(alternative.euler), options);
    default:
      if (norm(Quatd::load(quat)) < mjMINVAL) fail("a quaternion cannot be all zeros");
      return normalized(Quatd::load(quat));
  }
}

}  // namespace supple
