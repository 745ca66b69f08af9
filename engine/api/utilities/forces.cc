// Muscles, friction pyramids and springs, apart from any model.
#include <numeric>

#include "engine/actuator/muscle.h"
#include "engine/base/range.h"
#include "generated/api.h"

namespace supple::api {

mjtNum mju_muscleGain(mjtNum len, mjtNum vel, const mjtNum* lengthrange, mjtNum acc0,
                      const mjtNum* prm) {
  return Muscle(prm, lengthrange, acc0).gain(len, vel);
}
mjtNum mju_muscleBias(mjtNum len, const mjtNum* lengthrange, mjtNum acc0, const mjtNum* prm) {
  return Muscle(prm, lengthrange, acc0).bias(len);
}
mjtNum mju_muscleDynamics(mjtNum ctrl, mjtNum act, const mjtNum* prm) {
  return MuscleActivation<double>{prm[0], prm[1], prm[2]}.rate(ctrl, act);
}

// Each direction of friction has two edges, normal + mu tangent and normal - mu tangent.
void mju_encodePyramid(mjtNum* pyramid, const mjtNum* force, const mjtNum* mu, int dim) {
  for (int i : upTo(dim - 1)) {
    const double sum = force[0] / (dim - 1), difference = min(sum, force[i + 1] / mu[i]);
    pyramid[2 * i] = (sum + difference) / 2;
    pyramid[2 * i + 1] = (sum - difference) / 2;
  }
}
void mju_decodePyramid(mjtNum* force, const mjtNum* pyramid, const mjtNum* mu, int dim) {
  force[0] = dim == 1 ? pyramid[0] : std::accumulate(pyramid, pyramid + 2 * (dim - 1), 0.0);
  for (int i : upTo(dim - 1)) force[i + 1] = mu[i] * (pyramid[2 * i] - pyramid[2 * i + 1]);
}

// x = exp(-decay t) (x0 cos(w t) + (v0 + decay x0) sin(w t) / w), where w^2 = Kp - decay^2.
mjtNum mju_springDamper(mjtNum pos0, mjtNum vel0, mjtNum Kp, mjtNum Kv, mjtNum dt) {
  const double decay = Kv / 2, push = vel0 + decay * pos0;
  const double w_squared = Kp - square(decay), w = sqrt(abs(w_squared));
  if (w_squared >= 0) {
    return std::exp(-decay * dt) * (pos0 * cos(w * dt) + push * (w > 0 ? sin(w * dt) / w : dt));
  }
  // Overdamped. The slower mode is factored out, since cosh and sinh would overflow.
  const double gap = -std::expm1(-2 * w * dt) / 2;
  return std::exp((w - decay) * dt) * (pos0 * (1 - gap) + push * gap / w);
}

}  // namespace supple::api
