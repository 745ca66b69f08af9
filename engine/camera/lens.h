// From a point of the image to its ray, by undoing the distortion of the lens. The models are
// OpenCV's, whose x runs right, y down and z ahead.
#pragma once

#include "engine/camera/rays.h"

namespace supple::camera {

// Rays from the near plane to the far one, or for a fisheye between spheres of those radii.
struct Sight {
  Rays rays;
  Floats depth_rate;  // the depth of a point is (near + t) times this
  Mask in_view;       // false where the lens shows nothing
};

class Optics {
 public:
  explicit Optics(const Lens& lens) : lens_(lens), distorts_(lens.isCurved()) {}

  // x and y are between the lens's edges, with y upward.
  Sight sightOf(Floats x, Floats y, Mask in_image) const {
    Vectors origin = lens_.eye;
    Vectors local{x, -y, 1.0};
    if (lens_.projection == mjPROJ_ORTHOGRAPHIC) {
      origin += lens_.right * x + lens_.up * y;
      local = Vectors::axis(2);
    } else if (lens_.projection == mjPROJ_FISHEYE) {
      in_image = undoFisheye(local) && in_image;
    } else if (distorts_) {
      in_image = undoBrownConrady(local) && in_image;
    }
    local = select(in_image, local, Vectors::axis(2));
    const Vectors direction = lens_.right * local.x - lens_.up * local.y + lens_.forward * local.z;
    const Floats reach = select(in_image, lens_.far - lens_.near, -1.0);
    return {{{origin + direction * Floats(lens_.near), direction}, reach}, local.z, in_image};
  }

 private:
  static constexpr int kMostIterations = 20;
  // In focal lengths: a hundredth of a pixel, if the focal length is a thousand.
  static constexpr double kTolerance = 1e-5;

  // Kannala and Brandt (2006): a ray at the angle a from the axis lands at the radius
  //   r = a (1 + k1 a^2 + k2 a^4 + k3 a^6 + k4 a^8)
  // The lens ends where r stops growing, or at a = pi.
  Mask undoFisheye(Vectors& point) const {
    const auto& k = lens_.distortion;
    const Floats radius = sqrt(square(point.x) + square(point.y));
    Floats angle = min(radius, 1.0);
    Mask found = everywhere<Floats>(false);
    for (int i = 0; i < kMostIterations && any(!found); i++) {
      const Floats s = square(angle);
      const Floats error = angle * (1.0 + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3])))) - radius;
      const Floats slope = 1.0 + s * (3 * k[0] + s * (5 * k[1] + s * (7 * k[2] + s * 9 * k[3])));
      found = abs(error) < kTolerance && slope > 0.0;
      const Floats next = select(slope > 0.0, angle - error / slope, angle * 0.75);
      angle = select(found, angle, clamp(next, 0.0, kPi));
    }
    Floats sine;
    sinCos(angle, sine, point.z);
    point.x *= sine / max(radius, kTiny);
    point.y *= sine / max(radius, kTiny);
    return found;
  }

  // With q = x^2 + y^2, the ray (x, y, 1) lands at
  //   x' = s x + 2 p1 x y + p2 (q + 2 x^2)     s = (1 + k1 q + k2 q^2 + k3 q^3) /
  //   y' = s y + 2 p2 x y + p1 (q + 2 y^2)         (1 + k4 q + k5 q^2 + k6 q^3)
  // Newton's method inverts that. The lens ends where the image folds over.
  Mask undoBrownConrady(Vectors& point) const {
    const auto [k1, k2, p1, p2, k3, k4, k5, k6] = lens_.distortion;
    const Vectors landed = point;
    Floats& x = point.x;
    Floats& y = point.y;
    Mask found = everywhere<Floats>(false);
    for (int i = 0; i < kMostIterations && any(!found); i++) {
      const Floats q = x * x + y * y;
      const Floats below = 1.0 / (1.0 + q * (k4 + q * (k5 + q * k6)));
      const Floats s = (1.0 + q * (k1 + q * (k2 + q * k3))) * below;
      const Floats s_by_q =
          (k1 + q * (2 * k2 + q * 3 * k3) - s * (k4 + q * (2 * k5 + q * 3 * k6))) * below;
      const Floats error_x = s * x + 2 * p1 * x * y + p2 * (q + 2.0 * x * x) - landed.x;
      const Floats error_y = s * y + 2 * p2 * x * y + p1 * (q + 2.0 * y * y) - landed.y;

      // The Jacobian is symmetric.
      const Floats xx = s + 2.0 * x * x * s_by_q + 2 * p1 * y + 6 * p2 * x;
      const Floats yy = s + 2.0 * y * y * s_by_q + 2 * p2 * x + 6 * p1 * y;
      const Floats xy = 2.0 * (x * y * s_by_q + p1 * x + p2 * y);
      const Floats determinant = xx * yy - xy * xy;
      const Mask unfolded = determinant > 0.0 && xx > 0.0;
      found = unfolded && max(abs(error_x), abs(error_y)) < kTolerance;
      const Floats next_x = x - (yy * error_x - xy * error_y) / determinant;
      const Floats next_y = y - (xx * error_y - xy * error_x) / determinant;
      x = select(found, x, select(unfolded, next_x, x * 0.75));
      y = select(found, y, select(unfolded, next_y, y * 0.75));
    }
    return found;
  }

  const Lens& lens_;
  bool distorts_;
};

}  // namespace supple::camera
