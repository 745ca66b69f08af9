// The mju_ functions, over the engine's own types. A result may be one of the inputs.
#include <algorithm>

#include "engine/base/range.h"
#include "engine/math/quat.h"
#include "generated/api.h"

namespace supple::api {
namespace {

Vec3d vec3(const mjtNum* p) { return Vec3d::load(p); }
Quatd quat4(const mjtNum* p) { return Quatd::load(p); }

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
void mju_addToScl(mjtNum* res, const mjtNum* vec, mjtNum scl, int n) {
  assign(res, n, [&](int i) { return res[i] + vec[i] * scl; });
}
mjtNum mju_norm(const mjtNum* res, int n) { return sqrt(mju_dot(res, res, n)); }
mjtNum mju_dot(const mjtNum* vec1, const mjtNum* vec2, int n) {
  mjtNum sum = 0;
  for (int i : upTo(n)) sum += vec1[i] * vec2[i];
  return sum;
}
void mju_mulMatVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int nr, int nc) {
  assign(res, nr, [&](long row) { return mju_dot(mat + row * nc, vec, nc); });
}
void mju_mulMatTVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int nr, int nc) {
  mju_zero(res, nc);
  for (long row : upTo(nr)) mju_addToScl(res, mat + row * nc, vec[row], nc);
}

mjtNum mju_normalize4(mjtNum* vec) {
  const Quatd given = quat4(vec);
  normalized(given).store(vec);
  return norm(given);
}
void mju_rotVecQuat(mjtNum* res, const mjtNum* vec, const mjtNum* quat) {
  (quat4(quat) * vec3(vec)).store(res);
}
void mju_negQuat(mjtNum* res, const mjtNum* quat) { quat4(quat).inverse().store(res); }
void mju_mulQuat(mjtNum* res, const mjtNum* quat1, const mjtNum* quat2) {
  (quat4(quat1) * quat4(quat2)).store(res);
}
void mju_axisAngle2Quat(mjtNum* res, const mjtNum* axis, mjtNum angle) {
  rotationAbout(vec3(axis), angle).store(res);
}
void mju_quat2Vel(mjtNum* res, const mjtNum* quat, mjtNum dt) {
  (toRotationVector(quat4(quat)) / dt).store(res);
}
void mju_subQuat(mjtNum* res, const mjtNum* qa, const mjtNum* qb) {
  rotationBetween(quat4(qb), quat4(qa)).store(res);
}
void mju_quat2Mat(mjtNum* res, const mjtNum* quat) { quat4(quat).matrix().store(res); }
void mju_mat2Quat(mjtNum* quat, const mjtNum* mat) { fromMatrix(Mat3d::load(mat)).store(quat); }
void mju_quatIntegrate(mjtNum* quat, const mjtNum* vel, mjtNum scale) {
  (normalized(quat4(quat)) * fromRotationVector(vec3(vel) * scale)).store(quat);
}
void mju_quatZ2Vec(mjtNum* quat, const mjtNum* vec) {
  (norm(vec3(vec)) < mjMINVAL ? Quatd::identity() : zAxisTo(vec3(vec))).store(quat);
}

}  // namespace supple::api
