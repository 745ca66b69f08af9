// Functions of single numbers.
#include <climits>
#include <cstdlib>

#include "engine/actuator/actuation.h"
#include "engine/base/error.h"
#include "engine/math/scalar/scalar.h"
#include "generated/api.h"

namespace supple::api {

mjtNum mju_min(mjtNum a, mjtNum b) { return supple::min(a, b); }
mjtNum mju_max(mjtNum a, mjtNum b) { return supple::max(a, b); }
mjtNum mju_clip(mjtNum x, mjtNum min, mjtNum max) { return x < min ? min : x > max ? max : x; }
mjtNum mju_sign(mjtNum x) { return (x > 0) - (x < 0); }
int mju_round(mjtNum x) {
  constexpr double kUnderHalf =
      0x1.fffffffffffffp-2;  // a half would carry the number before it to 1
  return static_cast<int>(clamp(x + copysign(kUnderHalf, x), INT_MIN, INT_MAX));
}
int mju_isBad(mjtNum x) { return isBad(x); }
mjtNum mju_sigmoid(mjtNum x) { return std::isnan(x) ? x : smootherstep(x); }

// The digits of the index, mirrored about the point.
mjtNum mju_Halton(int index, int base) {
  if (base < 2) fail("the base of a Halton sequence must be at least 2, not {}", base);
  double sum = 0, place = 1;
  for (; index > 0; index /= base) {
    place /= base;
    sum += place * (index % base);
  }
  return sum;
}

// Marsaglia's polar method. It draws from rand(), since programs seed it with srand().
mjtNum mju_standardNormal(mjtNum* num2) {
  const auto uniform = [] { return std::rand() * (2.0 / RAND_MAX) - 1; };
  while (true) {
    const double x = uniform(), y = uniform(), radius_squared = x * x + y * y;
    if (radius_squared >= 1 || radius_squared == 0) continue;
    const double stretch = sqrt(-2 * std::log(radius_squared) / radius_squared);
    if (num2) *num2 = y * stretch;
    return x * stretch;
  }
}

}  // namespace supple::api
