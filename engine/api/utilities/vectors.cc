// Vectors of three numbers, and of any length. A result may be one of the inputs.
#include <algorithm>
#include <numeric>

#include "engine/base/range.h"
#include "engine/math/spatial/vec3.h"
#include "generated/api.h"

namespace supple::api {
namespace {

Vec3d vec3(const mjtNum* p) { return Vec3d::load(p); }

template <class Element>
void assign(mjtNum* res, int n, Element element) {
  for (int i : upTo(n)) res[i] = element(i);
}

}  // namespace

void mju_zero3(mjtNum* res) { Vec3d{}.store(res); }
void mju_copy3(mjtNum* res, const mjtNum* data) { vec3(data).store(res); }
void mju_scl3(mjtNum* res, const mjtNum* vec, mjtNum scl) { (vec3(vec) * scl).store(res); }
void mju_add3(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2) {
  (vec3(vec1) + vec3(vec2)).store(res);
}
void mju_sub3(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2) {
  (vec3(vec1) - vec3(vec2)).store(res);
}
void mju_addTo3(mjtNum* res, const mjtNum* vec) { mju_add3(res, res, vec); }
void mju_subFrom3(mjtNum* res, const mjtNum* vec) { mju_sub3(res, res, vec); }
void mju_addToScl3(mjtNum* res, const mjtNum* vec, mjtNum scl) { mju_addScl3(res, res, vec, scl); }
void mju_addScl3(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2, mjtNum scl) {
  (vec3(vec1) + vec3(vec2) * scl).store(res);
}
mjtNum mju_normalize3(mjtNum* vec) {
  const Vec3d given = vec3(vec);
  normalized(given).store(vec);
  return norm(given);
}
mjtNum mju_norm3(const mjtNum* vec) { return norm(vec3(vec)); }
mjtNum mju_dot3(const mjtNum* vec1, const mjtNum* vec2) { return dot(vec3(vec1), vec3(vec2)); }
mjtNum mju_dist3(const mjtNum* pos1, const mjtNum* pos2) { return norm(vec3(pos1) - vec3(pos2)); }
void mju_mulMatVec3(mjtNum* res, const mjtNum* mat, const mjtNum* vec) {
  (Mat3d::load(mat) * vec3(vec)).store(res);
}
void mju_mulMatTVec3(mjtNum* res, const mjtNum* mat, const mjtNum* vec) {
  Mat3d::load(mat).toLocal(vec3(vec)).store(res);
}
void mju_cross(mjtNum* res, const mjtNum* a, const mjtNum* b) {
  cross(vec3(a), vec3(b)).store(res);
}

void mju_zero(mjtNum* res, int n) { std::fill_n(res, n, 0.0); }
void mju_fill(mjtNum* res, mjtNum val, int n) { std::fill_n(res, n, val); }
void mju_copy(mjtNum* res, const mjtNum* vec, int n) { std::copy_n(vec, n, res); }
void mju_scl(mjtNum* res, const mjtNum* vec, mjtNum scl, int n) {
  assign(res, n, [&](int i) { return vec[i] * scl; });
}
void mju_add(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2, int n) {
  assign(res, n, [&](int i) { return vec1[i] + vec2[i]; });
}
void mju_sub(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2, int n) {
  assign(res, n, [&](int i) { return vec1[i] - vec2[i]; });
}
void mju_addTo(mjtNum* res, const mjtNum* vec, int n) { mju_add(res, res, vec, n); }
void mju_subFrom(mjtNum* res, const mjtNum* vec, int n) { mju_sub(res, res, vec, n); }
void mju_addScl(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2, mjtNum scl, int n) {
  assign(res, n, [&](int i) { return vec1[i] + vec2[i] * scl; });
}
void mju_addToScl(mjtNum* res, const mjtNum* vec, mjtNum scl, int n) {
  mju_addScl(res, res, vec, scl, n);
}
mjtNum mju_norm(const mjtNum* res, int n) { return sqrt(mju_dot(res, res, n)); }
mjtNum mju_dot(const mjtNum* vec1, const mjtNum* vec2, int n) {
  mjtNum sum = 0;
  for (int i : upTo(n)) sum += vec1[i] * vec2[i];
  return sum;
}
mjtNum mju_normalize(mjtNum* res, int n) {
  const mjtNum length = mju_norm(res, n);
  assign(res, n, [&](int i) { return length < mjMINVAL ? i == 0 : res[i] / length; });
  return length;
}
mjtNum mju_sum(const mjtNum* vec, int n) { return std::accumulate(vec, vec + n, 0.0); }
mjtNum mju_L1(const mjtNum* vec, int n) {
  return std::accumulate(vec, vec + n, 0.0, [](mjtNum sum, mjtNum x) { return sum + abs(x); });
}
int mju_isZero(const mjtNum* vec, int n) { return std::count(vec, vec + n, 0.0) == n; }

void mju_f2n(mjtNum* res, const float* vec, int n) { std::copy_n(vec, n, res); }
void mju_n2f(float* res, const mjtNum* vec, int n) { std::copy_n(vec, n, res); }
void mju_d2n(mjtNum* res, const double* vec, int n) { std::copy_n(vec, n, res); }
void mju_n2d(double* res, const mjtNum* vec, int n) { std::copy_n(vec, n, res); }

void mju_insertionSort(mjtNum* list, int n) {
  // NaNs have no order, so they go last.
  std::sort(list, std::partition(list, list + n, [](mjtNum x) { return !std::isnan(x); }));
}
void mju_insertionSortInt(int* list, int n) { std::sort(list, list + n); }

}  // namespace supple::api
