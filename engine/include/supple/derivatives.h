// Derivatives of the dynamics, and of quaternion arithmetic.
//
// Changes of position are tangent vectors, as in mj_integratePos. Every output may be null.
#ifndef SUPPLE_DERIVATIVES_H_
#define SUPPLE_DERIVATIVES_H_

#include <supple/data.h>

#ifdef __cplusplus
extern "C" {
#endif

// Flags for what mjd_transition had to take by differences: how some contact points move with their
// geoms, the rows of some sensors, what callbacks give, or all of the step.
typedef enum mjtDifferenced_ {
  mjDIFF_CONTACTS = 1 << 0,
  mjDIFF_SENSORS = 1 << 1,
  mjDIFF_CALLBACKS = 1 << 2,
  mjDIFF_STEP = 1 << 3
} mjtDifferenced;

// The matrices of mjd_transitionFD, exact to rounding, for the step whose solver has converged. It
// leaves the data as it was. Gives mjtDifferenced flags, which are 0 if all is exact. An extension.
// Sizes: A? = 2 * m->nv + m->na x 2 * m->nv + m->na; B? = 2 * m->nv + m->na x m->nu;
// C? = m->nsensordata x 2 * m->nv + m->na; D? = m->nsensordata x m->nu
MJAPI int mjd_transition(const mjModel* m, mjData* d, mjtNum* A, mjtNum* B, mjtNum* C, mjtNum* D);
// Linearizes one step by finite differences: dx_next = A dx + B dctrl, dsensordata = C dx + D
// dctrl, where x is position, velocity and activation. Controls are nudged only inside their
// ranges. The state and warm start are restored; other results are stale until mj_forward. Sizes:
// A? = 2 * m->nv + m->na x 2 * m->nv + m->na; B? = 2 * m->nv + m->na x m->nu; C? = m->nsensordata x
// 2 * m->nv + m->na; D? = m->nsensordata x m->nu
MJAPI void mjd_transitionFD(const mjModel* m, mjData* d, mjtNum eps, mjtBool flg_centered,
                            mjtNum* A, mjtNum* B, mjtNum* C, mjtNum* D);
// Forward differences of qfrc_inverse (f), sensordata (s) and M (m) by position (q), velocity (v)
// and acceleration (a), with one row per input. `flg_actuation` takes qfrc_actuator out of f.
// Sizes: DfDq? = m->nv x m->nv; DfDv? = m->nv x m->nv; DfDa? = m->nv x m->nv;
// DsDq? = m->nv x m->nsensordata; DsDv? = m->nv x m->nsensordata; DsDa? = m->nv x m->nsensordata;
// DmDq? = m->nv x m->nC
MJAPI void mjd_inverseFD(const mjModel* m, mjData* d, mjtNum eps, mjtBool flg_actuation,
                         mjtNum* DfDq, mjtNum* DfDv, mjtNum* DfDa, mjtNum* DsDq, mjtNum* DsDv,
                         mjtNum* DsDa, mjtNum* DmDq);
// Jacobians of mju_subQuat by qa and by qb.
// Sizes: Da? = 9; Db? = 9
MJAPI void mjd_subQuat(const mjtNum qa[4], const mjtNum qb[4], mjtNum Da[9], mjtNum Db[9]);
// Jacobians of mju_quatIntegrate by the quaternion, by the product vel scale, and by scale.
// Sizes: Dquat? = 9; Dvel? = 9; Dscale? = 3
MJAPI void mjd_quatIntegrate(const mjtNum vel[3], mjtNum scale, mjtNum Dquat[9], mjtNum Dvel[9],
                             mjtNum Dscale[3]);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_DERIVATIVES_H_
