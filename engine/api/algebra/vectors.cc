// Vectors of any length. A result may be one of the inputs.
#include "engine/api/algebra/rows.h"
#include "generated/kernel.h"

namespace supple::kernel {

using algebra::assign;
using algebra::total;

void mju_fill(mjtNum* res, mjtNum val, int n) { std::fill_n(res, n, val); }
void mju_scl(mjtNum* res, const mjtNum* vec, mjtNum scl, int n) {
  assign(
      res, n, [=](auto x) { return x * scl; }, vec);
}
void mju_add(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2, int n) {
  assign(res, n, std::plus(), vec1, vec2);
}
void mju_sub(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2, int n) {
  assign(res, n, std::minus(), vec1, vec2);
}
void mju_addTo(mjtNum* res, const mjtNum* vec, int n) { assign(res, n, std::plus(), res, vec); }
void mju_subFrom(mjtNum* res, const mjtNum* vec, int n) { assign(res, n, std::minus(), res, vec); }
void mju_addScl(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2, mjtNum scl, int n) {
  assign(
      res, n, [=](auto x, auto y) { return x + y * scl; }, vec1, vec2);
}
void mju_addToScl(mjtNum* res, const mjtNum* vec, mjtNum scl, int n) {
  algebra::addScaled(res, vec, scl, n);
}

mjtNum mju_dot(const mjtNum* vec1, const mjtNum* vec2, int n) {
  return algebra::dot(vec1, vec2, n);
}
mjtNum mju_norm(const mjtNum* res, int n) { return sqrt(algebra::dot(res, res, n)); }
mjtNum mju_sum(const mjtNum* vec, int n) {
  return total(
      n, [](auto x) { return x; }, vec);
}
mjtNum mju_L1(const mjtNum* vec, int n) {
  return total(
      n, [](auto x) { return x < 0 ? -x : x; }, vec);
}

mjtNum mju_normalize(mjtNum* res, int n) {
  const mjtNum length = mju_norm(res, n);
  if (length < mjMINVAL) {
    for (int i : upTo(n)) res[i] = i == 0;
  } else {
    mju_scl(res, res, 1 / length, n);
  }
  return length;
}

void mju_f2n(mjtNum* res, const float* vec, int n) { std::copy_n(vec, n, res); }
void mju_n2f(float* res, const mjtNum* vec, int n) { std::copy_n(vec, n, res); }

}  // namespace supple::kernel
