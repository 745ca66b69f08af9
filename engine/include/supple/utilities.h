// Vector, matrix and quaternion arithmetic. Matrices are row-major; quaternions put w first.
#ifndef SUPPLE_UTILITIES_H_
#define SUPPLE_UTILITIES_H_

#include <supple/types.h>

#ifdef __cplusplus
extern "C" {
#endif

// res = 0.
MJAPI void mju_zero3(mjtNum res[3]);
// res = data.
MJAPI void mju_copy3(mjtNum res[3], const mjtNum data[3]);
// res = vec scl.
MJAPI void mju_scl3(mjtNum res[3], const mjtNum vec[3], mjtNum scl);
// res = vec1 + vec2.
MJAPI void mju_add3(mjtNum res[3], const mjtNum vec1[3], const mjtNum vec2[3]);
// res = vec1 - vec2.
MJAPI void mju_sub3(mjtNum res[3], const mjtNum vec1[3], const mjtNum vec2[3]);
// res += vec.
MJAPI void mju_addTo3(mjtNum res[3], const mjtNum vec[3]);
// res -= vec.
MJAPI void mju_subFrom3(mjtNum res[3], const mjtNum vec[3]);
// res += vec scl.
MJAPI void mju_addToScl3(mjtNum res[3], const mjtNum vec[3], mjtNum scl);
// res = vec1 + vec2 scl.
MJAPI void mju_addScl3(mjtNum res[3], const mjtNum vec1[3], const mjtNum vec2[3], mjtNum scl);
// Scales to unit length, and gives the old length.
MJAPI mjtNum mju_normalize3(mjtNum vec[3]);
// Length.
MJAPI mjtNum mju_norm3(const mjtNum vec[3]);
// Dot product.
MJAPI mjtNum mju_dot3(const mjtNum vec1[3], const mjtNum vec2[3]);
// Distance.
MJAPI mjtNum mju_dist3(const mjtNum pos1[3], const mjtNum pos2[3]);
// res = mat vec.
MJAPI void mju_mulMatVec3(mjtNum res[3], const mjtNum mat[9], const mjtNum vec[3]);
// res = mat' vec.
MJAPI void mju_mulMatTVec3(mjtNum res[3], const mjtNum mat[9], const mjtNum vec[3]);
// Cross product.
MJAPI void mju_cross(mjtNum res[3], const mjtNum a[3], const mjtNum b[3]);

// res = 0.
// Sizes: res = n
MJAPI void mju_zero(mjtNum* res, int n);
// res = vec.
// Sizes: res = n; vec = n
MJAPI void mju_copy(mjtNum* res, const mjtNum* vec, int n);
// res = vec scl.
// Sizes: res = n; vec = n
MJAPI void mju_scl(mjtNum* res, const mjtNum* vec, mjtNum scl, int n);
// res = vec1 + vec2.
// Sizes: res = n; vec1 = n; vec2 = n
MJAPI void mju_add(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2, int n);
// res = vec1 - vec2.
// Sizes: res = n; vec1 = n; vec2 = n
MJAPI void mju_sub(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2, int n);
// res += vec.
// Sizes: res = n; vec = n
MJAPI void mju_addTo(mjtNum* res, const mjtNum* vec, int n);
// res -= vec.
// Sizes: res = n; vec = n
MJAPI void mju_subFrom(mjtNum* res, const mjtNum* vec, int n);
// res += vec scl.
// Sizes: res = n; vec = n
MJAPI void mju_addToScl(mjtNum* res, const mjtNum* vec, mjtNum scl, int n);
// Length.
// Sizes: res = n
MJAPI mjtNum mju_norm(const mjtNum* res, int n);
// Dot product.
// Sizes: vec1 = n; vec2 = n
MJAPI mjtNum mju_dot(const mjtNum* vec1, const mjtNum* vec2, int n);
// res = mat vec.
// Sizes: res = nr; mat = nr * nc; vec = nc
MJAPI void mju_mulMatVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int nr, int nc);
// res = mat' vec.
// Sizes: res = nc; mat = nr * nc; vec = nr
MJAPI void mju_mulMatTVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int nr, int nc);

// Scales to unit length, and gives the old length.
MJAPI mjtNum mju_normalize4(mjtNum vec[4]);
// Rotates a vector.
MJAPI void mju_rotVecQuat(mjtNum res[3], const mjtNum vec[3], const mjtNum quat[4]);
// The opposite rotation.
MJAPI void mju_negQuat(mjtNum res[4], const mjtNum quat[4]);
// res = quat1 quat2.
MJAPI void mju_mulQuat(mjtNum res[4], const mjtNum quat1[4], const mjtNum quat2[4]);
// The rotation by an angle about a unit axis.
MJAPI void mju_axisAngle2Quat(mjtNum res[4], const mjtNum axis[3], mjtNum angle);
// The angular velocity that makes this rotation in time dt.
MJAPI void mju_quat2Vel(mjtNum res[3], const mjtNum quat[4], mjtNum dt);
// The rotation vector from qb to qa, in qb's axes.
MJAPI void mju_subQuat(mjtNum res[3], const mjtNum qa[4], const mjtNum qb[4]);
// The matrix of a rotation.
MJAPI void mju_quat2Mat(mjtNum res[9], const mjtNum quat[4]);
// The quaternion of a rotation.
MJAPI void mju_mat2Quat(mjtNum quat[4], const mjtNum mat[9]);
// Turns about its own axes by vel scale.
MJAPI void mju_quatIntegrate(mjtNum quat[4], const mjtNum vel[3], mjtNum scale);
// The least rotation that takes z to vec.
MJAPI void mju_quatZ2Vec(mjtNum quat[4], const mjtNum vec[3]);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_UTILITIES_H_
