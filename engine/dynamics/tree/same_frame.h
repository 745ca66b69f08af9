// The flags body_sameframe, geom_sameframe and site_sameframe. Each says that a frame coincides
// with its body's frame or inertial frame, wholly or in its axes. Kinematics then copies that frame
// and does not read the position or quaternion, so an edit of those counts only after mj_setConst.
#pragma once

#include "engine/data/parameters.h"

namespace supple {

constexpr double kSameFrameTolerance = 1e-6;  // m, and the sine of half an angle

inline bool samePoint(const Vec3d& a, const Vec3d& b) { return norm(a - b) < kSameFrameTolerance; }
inline bool sameAxes(const Quatd& a, const Quatd& b) {
  return norm((a.inverse() * b).vector()) < kSameFrameTolerance;
}

// The flags that the model's numbers call for.
inline mjtSameFrame sameFrameOfInertia(const Model& m, int body) {
  if (!sameAxes(m.body_iquat[body], Quatd::identity())) return mjSAMEFRAME_NONE;
  return samePoint(m.body_ipos[body], {}) ? mjSAMEFRAME_BODY : mjSAMEFRAME_BODYROT;
}

inline mjtSameFrame sameFrame(const Model& m, int body, const Vec3d& pos, const Quatd& quat) {
  if (sameAxes(quat, Quatd::identity()))
    return samePoint(pos, {}) ? mjSAMEFRAME_BODY : mjSAMEFRAME_BODYROT;
  if (!sameAxes(m.body_iquat[body], quat)) return mjSAMEFRAME_NONE;
  return samePoint(pos, m.body_ipos[body]) ? mjSAMEFRAME_INERTIA : mjSAMEFRAME_INERTIAROT;
}

template <Scalar T>
MaskOf<T> isTurned(const Quat<T>& q) {
  return q.w != 1.0 || isNonzero(q.vector());
}

template <Scalar T>
Quat<T> selectQuat(MaskOf<T> condition, const Quat<T>& yes, const Quat<T>& no) {
  return Quat<T>::of(select(condition, yes.w, no.w), select(condition, yes.vector(), no.vector()));
}

// A world whose frame is not turned has exactly the axes that it is fixed to.
template <Scalar T>
[[gnu::always_inline]] inline void keepUnturned(MaskOf<T> turned, const Mat3<T>& base,
                                                Mat3<T>& axes) {
  if (!any(!turned)) [[likely]]
    return;
  for (int i : upTo(3)) axes[i] = select(turned, axes[i], base[i]);
}

template <Scalar T>
[[gnu::always_inline]] inline void turnOnBody(const Data<T>& d, int body, const Quat<T>& quat,
                                              Mat3<T>& xmat) {
  const MaskOf<T> turned = isTurned(quat);
  if (any(turned)) {
    xmat = (d.xquat[body] * quat).matrix();
    keepUnturned(turned, d.xmat[body], xmat);
  } else {
    xmat = d.xmat[body];
  }
}

// Not inlined, so that a copy of ximat has the bits that computing it again would give.
template <Scalar T>
[[gnu::noinline]] void turnLanesOnBody(const Data<T>& d, int body, const Quat<T>& quat,
                                       Mat3<T>& xmat) {
  turnOnBody(d, body, quat, xmat);
}

// The world axes of a frame that is fixed to a body. Lanes take `quat` from `mounts`.
template <Scalar T>
[[gnu::always_inline]] inline void orientOnBody(const Data<T>& d, int body, int sameframe,
                                                const Quat<T>& quat, Mat3<T>& xmat) {
  if (sameframe != mjSAMEFRAME_NONE) {
    const bool of_body = sameframe == mjSAMEFRAME_BODY || sameframe == mjSAMEFRAME_BODYROT;
    xmat = of_body ? d.xmat[body] : d.ximat[body];
  } else {
    turnLanesOnBody(d, body, quat, xmat);
  }
}

// Its world position. Lanes take `pos` from `mounts` too.
template <Scalar T>
[[gnu::always_inline]] inline Vec3<T> pointOnBody(const Data<T>& d, int body, int sameframe,
                                                  const Vec3<T>& pos) {
  if (kOneWorld<T> && sameframe == mjSAMEFRAME_BODY) return d.xpos[body];
  if (kOneWorld<T> && sameframe == mjSAMEFRAME_INERTIA) return d.xipos[body];
  if (kOneWorld<T> && body == kWorld) return pos;
  return d.xpos[body] + d.xmat[body] * pos;
}

// For lanes, which do not place every geom.
template <Scalar T>
Vec3<T> centerOfGeom(const Model& m, const Data<T>& d, int geom) {
  return pointOnBody(d, m.geom_bodyid[geom], m.geom_sameframe[geom], mounts(m, d).geom_pos[geom]);
}

// Its whole pose. Only one world sets `xquat`, which no stage reads.
template <Scalar T>
[[gnu::always_inline]] inline void placeOnBody(const Data<T>& d, int body, int sameframe,
                                               const Vec3<T>& pos, const Quat<T>& quat,
                                               Vec3<T>& xpos, Mat3<T>& xmat, Quat<T>& xquat) {
  xpos = pointOnBody(d, body, sameframe, pos);
  if constexpr (!kOneWorld<T>) {
    orientOnBody(d, body, sameframe, quat, xmat);
  } else if (sameframe == mjSAMEFRAME_INERTIA || sameframe == mjSAMEFRAME_INERTIAROT) {
    xquat = d.xiquat[body];
    xmat = d.ximat[body];
  } else if (sameframe != mjSAMEFRAME_NONE || !any(isTurned(quat))) {
    xquat = d.xquat[body];
    xmat = d.xmat[body];
  } else {
    // A room has thousands of geoms on the world body.
    const Quat<T> turned = body == kWorld ? quat : d.xquat[body] * quat;
    xquat = turned;
    xmat = turned.matrix();
  }
}

}  // namespace supple
