// The flags body_sameframe, geom_sameframe and site_sameframe. Each says that a frame coincides
// with its body's frame or inertial frame, wholly or in its axes. Kinematics then copies that frame
// and does not read the position or quaternion, so an edit of those counts only after mj_setConst.
#pragma once

#include "engine/data/view.h"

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

// The offset from a body's origin that a flag leaves in effect.
inline Vec3d inertiaOffset(const Model& m, int body) {
  return m.body_sameframe[body] == mjSAMEFRAME_BODY ? Vec3d{} : m.body_ipos[body];
}
inline Vec3d offsetOnBody(const Model& m, int body, int sameframe, const Vec3d& pos) {
  if (sameframe == mjSAMEFRAME_BODY) return {};
  return sameframe == mjSAMEFRAME_INERTIA ? inertiaOffset(m, body) : pos;
}

// Whether a flag hides an edit of some quaternion.
inline bool hasHiddenTurn(const Model& m) {
  const auto hides = [&](int body, int sameframe, const Quatd& quat) {
    if (sameframe == mjSAMEFRAME_NONE) return false;
    const bool of_body = sameframe == mjSAMEFRAME_BODY || sameframe == mjSAMEFRAME_BODYROT;
    return !sameAxes(quat, of_body ? Quatd::identity() : m.body_iquat[body]);
  };
  bool found = false;
  for (int b : upTo(m.nbody)) found |= hides(b, m.body_sameframe[b], m.body_iquat[b]);
  for (int g : upTo(m.ngeom)) found |= hides(m.geom_bodyid[g], m.geom_sameframe[g], m.geom_quat[g]);
  for (int s : upTo(m.nsite)) found |= hides(m.site_bodyid[s], m.site_sameframe[s], m.site_quat[s]);
  return found;
}

// The world axes of a frame that is fixed to a body.
template <Scalar T>
[[gnu::always_inline]] inline void orientOnBody(const Data<T>& d, int body, int sameframe,
                                                const Quatd& quat, Mat3<T>& xmat) {
  if (sameframe != mjSAMEFRAME_NONE) {
    const bool of_body = sameframe == mjSAMEFRAME_BODY || sameframe == mjSAMEFRAME_BODYROT;
    xmat = of_body ? d.xmat[body] : d.ximat[body];
  } else if (kOneWorld<T> && body == kWorld) {  // a room has thousands of such geoms
    xmat = Quat<T>(quat).matrix();
  } else if (isIdentity(quat)) {
    xmat = d.xmat[body];
  } else {
    xmat = (d.xquat[body] * quat).matrix();
  }
}

// Its world pose. The flags of lanes may differ, so each lane's `pos` is the offset in effect.
template <Scalar T>
[[gnu::always_inline]] inline void placeOnBody(const Data<T>& d, int body, int sameframe,
                                               const auto& pos, const Quatd& quat, Vec3<T>& xpos,
                                               Mat3<T>& xmat) {
  if (kOneWorld<T> && sameframe == mjSAMEFRAME_BODY) {
    xpos = d.xpos[body];
  } else if (kOneWorld<T> && sameframe == mjSAMEFRAME_INERTIA) {
    xpos = d.xipos[body];
  } else if (kOneWorld<T> && body == kWorld) {
    xpos = pos;
  } else {
    xpos = d.xpos[body] + d.xmat[body] * pos;
  }
  orientOnBody(d, body, sameframe, quat, xmat);
}

}  // namespace supple
