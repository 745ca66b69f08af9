// Vectors of three numbers, and copies of longer ones. A result may be one of the inputs.
#include <algorithm>

#include "engine/math/spatial/vec3.h"
#include "generated/api.h"

namespace supple::api {
namespace {

Vec3d vec3(const mjtNum* p) { return Vec3d::load(p); }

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
void mju_copy(mjtNum* res, const mjtNum* vec, int n) { std::copy_n(vec, n, res); }
int mju_isZero(const mjtNum* vec, int n) {
  return std::all_of(vec, vec + std::max(n, 0), [](mjtNum x) { return x == 0; });
}

void mju_d2n(mjtNum* res, const double* vec, int n) { std::copy_n(vec, n, res); }
void mju_n2d(double* res, const mjtNum* vec, int n) { std::copy_n(vec, n, res); }

// NaNs have no order, so they go last.
void mju_insertionSort(mjtNum* list, int n) {
  constexpr int kMostForInsertion = 24;
  if (n > kMostForInsertion)
    return std::sort(list, std::partition(list, list + n, [](mjtNum x) { return !std::isnan(x); }));
  for (int i = 1; i < n; i++) {
    const mjtNum x = list[i];
    if (std::isnan(x)) continue;
    mjtNum* place = list + i;
    for (; place > list && !std::islessequal(place[-1], x); place--) *place = place[-1];
    *place = x;
  }
}
void mju_insertionSortInt(int* list, int n) { std::sort(list, list + n); }

}  // namespace supple::api
