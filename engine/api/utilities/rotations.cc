// Quaternions, poses and spatial vectors. A result may be one of the inputs.
#include <algorithm>
#include <optional>
#include <string_view>

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "engine/math/spatial/spatial.h"
#include "generated/api.h"

namespace supple::api {
namespace {

Vec3d vec3(const mjtNum* p) { return Vec3d::load(p); }
Quatd quat4(const mjtNum* p) { return Quatd::load(p); }
Pose pose(const mjtNum* pos, const mjtNum* quat) { return {vec3(pos), quat4(quat)}; }

// Most are of unit length already, and need no root and no division.
[[gnu::always_inline]] inline Quatd unit(const Quatd& q) {
  constexpr double kRounding = 1e-15;
  return abs(q.w * q.w + squaredNorm(q.vector()) - 1) < kRounding ? q : normalized(q);
}

// Newton's step for the turn w that best aligns some axes with a target. With S the symmetric part
// of target axes', it solves (trace(S) I - S) w = torque. There is none far from the optimum.
std::optional<Vec3d> newtonTurn(const Mat3d& axes, const Mat3d& target, const Vec3d& torque,
                                double trace) {
  constexpr double kFurthest = 1;  // radians
  Mat3d h;
  for (int i : upTo(3)) {
    for (int j : upTo(3)) h[i][j] = -0.5 * (dot(target[i], axes[j]) + dot(target[j], axes[i]));
    h[i][i] += trace;
  }
  const Mat3d adjugate{{cross(h[1], h[2]), cross(h[2], h[0]), cross(h[0], h[1])}};
  const double determinant = dot(h[0], adjugate[0]);
  const Vec3d scaled = adjugate * torque;
  constexpr double kSingular = 1e-6;
  const bool definite =
      h[0].x > 0 && adjugate[2].z > 0 && determinant > kSingular * trace * square(trace);
  if (!definite || squaredNorm(scaled) >= square(kFurthest * determinant)) return std::nullopt;
  return scaled * (1 / determinant);
}

}  // namespace

void mju_zero4(mjtNum* res) { Quatd{}.store(res); }
void mju_unit4(mjtNum* res) { Quatd::identity().store(res); }
void mju_copy4(mjtNum* res, const mjtNum* data) { quat4(data).store(res); }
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
void mju_quat2Mat(mjtNum* res, const mjtNum* quat) {
  // A quaternion that is not of unit length scales the rotation by its squared length.
  Mat3d matrix = quat4(quat).matrix();
  const double excess = square(quat[0]) + squaredNorm(vec3(quat + 1)) - 1;
  for (int i : upTo(3)) matrix[i][i] += excess;
  matrix.store(res);
}
void mju_mat2Quat(mjtNum* quat, const mjtNum* mat) { fromMatrix(Mat3d::load(mat)).store(quat); }
void mju_quatIntegrate(mjtNum* quat, const mjtNum* vel, mjtNum scale) {
  (unit(quat4(quat)) * fromRotationVector(vec3(vel) * scale)).store(quat);
}
void mju_quatZ2Vec(mjtNum* quat, const mjtNum* vec) {
  (norm(vec3(vec)) < mjMINVAL ? Quatd::identity() : zAxisTo(vec3(vec))).store(quat);
}
void mju_mulQuatAxis(mjtNum* res, const mjtNum* quat, const mjtNum* axis) {
  (quat4(quat) * Quatd::of(0, vec3(axis))).store(res);
}
void mju_derivQuat(mjtNum* res, const mjtNum* quat, const mjtNum* vel) {
  (Quatd::of(0, vec3(vel) * 0.5) * quat4(quat)).store(res);
}

// Each column of the matrix pulls on an axis of the frame, which turns with the torque (Müller et
// al. 2016), until Newton's method can take over. Where the matrix is singular and gives no torque,
// the frame stays as it was.
int mju_mat2Rot(mjtNum* quat, const mjtNum* mat) {
  constexpr int kMostIterations = 500;
  constexpr double kLeastTurn = 1e-9;
  const Mat3d target = Mat3d::load(mat);
  for (int iteration : upTo(kMostIterations)) {
    const Mat3d axes = quat4(quat).matrix();
    Vec3d torque{};
    double alignment = 0;
    for (int i : upTo(3)) {
      torque += cross(axes.column(i), target.column(i));
      alignment += dot(axes.column(i), target.column(i));
    }
    const Vec3d pulled = torque / (abs(alignment) + mjMINVAL);
    if (squaredNorm(pulled) < square(kLeastTurn)) return iteration;
    const std::optional<Vec3d> turn = newtonTurn(axes, target, torque, alignment);
    const Quatd change = turn ? Quatd::of(1, *turn * 0.5) : fromRotationVector(pulled);
    normalized(change * quat4(quat)).store(quat);
  }
  return kMostIterations;
}

void mju_euler2Quat(mjtNum* quat, const mjtNum* euler, const char* seq) {
  const char* const letters = seq ? seq : "";
  const auto isAxis = [](char c) { return (c >= 'x' && c <= 'z') || (c >= 'X' && c <= 'Z'); };
  if (!isAxis(letters[0]) || !isAxis(letters[1]) || !isAxis(letters[2]) || letters[3] != 0)
    fail("the Euler sequence '{}' should be three letters from xyzXYZ", letters);
  double sines[3], cosines[3];
  for (int i : upTo(3)) sinCos(0.5 * euler[i], sines[i], cosines[i]);
  Quatd total = Quatd::identity();
#pragma GCC unroll 3
  for (int i = 0; i < 3; i++) {
    const double c = cosines[i], s = sines[i];
    // Turning about a fixed axis multiplies from the left, which reverses the cross product.
    const double t = letters[i] >= 'x' ? s : -s;
    const auto [w, x, y, z] = total;
    switch (letters[i]) {
      case 'x':
      case 'X': total = {c * w - s * x, c * x + s * w, c * y + t * z, c * z - t * y}; break;
      case 'y':
      case 'Y': total = {c * w - s * y, c * x - t * z, c * y + s * w, c * z + t * x}; break;
      default: total = {c * w - s * z, c * x + t * y, c * y - t * x, c * z + s * w};
    }
  }
  total.store(quat);
}

void mju_mulPose(mjtNum* posres, mjtNum* quatres, const mjtNum* pos1, const mjtNum* quat1,
                 const mjtNum* pos2, const mjtNum* quat2) {
  const Pose product = pose(pos1, quat1) * pose(pos2, quat2);
  product.pos.store(posres);
  unit(product.quat).store(quatres);
}
void mju_negPose(mjtNum* posres, mjtNum* quatres, const mjtNum* pos, const mjtNum* quat) {
  const Pose inverse = pose(pos, quat).inverse();
  inverse.pos.store(posres);
  inverse.quat.store(quatres);
}
void mju_trnVecPose(mjtNum* res, const mjtNum* pos, const mjtNum* quat, const mjtNum* vec) {
  (pose(pos, quat) * vec3(vec)).store(res);
}

void mju_transformSpatial(mjtNum* res, const mjtNum* vec, int flg_force, const mjtNum* newpos,
                          const mjtNum* oldpos, const mjtNum* rotnew2old) {
  const Vec3d offset = vec3(newpos) - vec3(oldpos), angular = vec3(vec), linear = vec3(vec + 3);
  const Mat3d axes = rotnew2old ? Mat3d::load(rotnew2old) : Mat3d::identity();
  axes.toLocal(flg_force ? Force<double>{angular, linear}.about(offset) : angular).store(res);
  axes.toLocal(flg_force ? linear : Motion<double>{angular, linear}.at(offset)).store(res + 3);
}

}  // namespace supple::api
