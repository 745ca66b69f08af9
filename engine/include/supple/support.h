// Conveniences that are built on the rest of the API.
#ifndef SUPPLE_SUPPORT_H_
#define SUPPLE_SUPPORT_H_

#include <supple/data.h>

#ifdef __cplusplus
extern "C" {
#endif

// Opens a frame of the data's stack of temporary arrays. The stack grows as needed.
MJAPI void mj_markStack(mjData* d);
// Closes the last frame, and frees what was allocated in it.
MJAPI void mj_freeStack(mjData* d);
// Uninitialized bytes in the open frame. `alignment` is a power of two.
MJAPI void* mj_stackAllocByte(mjData* d, size_t bytes, size_t alignment);
// Uninitialized numbers in the open frame.
MJAPI mjtNum* mj_stackAllocNum(mjData* d, size_t size);
// Uninitialized integers in the open frame.
MJAPI int* mj_stackAllocInt(mjData* d, size_t size);

// Fills in the default parameters of a constraint.
// Sizes: solref? = mjNREF; solimp? = mjNIMP
MJAPI void mj_defaultSolRefImp(mjtNum* solref, mjtNum* solimp);
// Resets, then fills the real arrays that a reset leaves at zero and a step computes with a byte.
MJAPI void mj_resetDataDebug(const mjModel* m, mjData* d, mjtByte debug_value);
// Takes some of the parts out of a vector made by mj_getState.
// Sizes: src = mj_stateSize(m, srcsig); dst = mj_stateSize(m, dstsig)
MJAPI void mj_extractState(const mjModel* m, const mjtNum* src, int srcsig, mjtNum* dst,
                           int dstsig);
// Copies the parts of the state in `sig`.
MJAPI void mj_copyState(const mjModel* m, const mjData* src, mjData* dst, int sig);
// Appends a contact, and drops the constraint rows until mj_makeConstraint. Gives 0.
MJAPI int mj_addContact(const mjModel* m, mjData* d, const mjContact* con);

// The Jacobians of a point and of a direction, both fixed in a body and given in the world.
// Sizes: jacPoint? = 3 x m->nv; jacAxis? = 3 x m->nv
MJAPI void mj_jacPointAxis(const mjModel* m, mjData* d, mjtNum* jacPoint, mjtNum* jacAxis,
                           const mjtNum point[3], const mjtNum axis[3], int body);
// The matrix that takes qvel to a subtree's angular momentum about its center of mass.
// Sizes: mat = 3 x m->nv
MJAPI void mj_angmomMat(const mjModel* m, mjData* d, mjtNum* mat, int body);
// With M = L'DL, multiplies by sqrt(D) L.
// Sizes: res = m->nv; vec = m->nv
MJAPI void mj_mulM2(const mjModel* m, const mjData* d, mjtNum* res, const mjtNum* vec);
// Multiplies n vectors by the inverse of L', and then by the diagonal `sqrtInvD`.
// Sizes: x = n * m->nv; y = n * m->nv; sqrtInvD = m->nv
MJAPI void mj_solveM2(const mjModel* m, mjData* d, mjtNum* x, const mjtNum* y,
                      const mjtNum* sqrtInvD, int n);
// Adds M's lower triangle to a matrix: a dense one if the last three are null, or else a sparse one
// whose sorted rows have room for the new entries.
MJAPI void mj_addM(const mjModel* m, mjData* d, mjtNum* dst, int* rownnz, int* rowadr, int* colind);
// From the rows' J qacc - aref, sets efc_force, efc_state and qfrc_constraint, and if asked the
// cost. Sizes: jar = d->nefc; cost? = 1
MJAPI void mj_constraintUpdate(const mjModel* m, mjData* d, const mjtNum* jar, mjtNum* cost);
// A pose in a body as a pose in the world. `sameframe` is an mjtSameFrame. Either half may be null.
MJAPI void mj_local2Global(mjData* d, mjtNum xpos[3], mjtNum xmat[9], const mjtNum pos[3],
                           const mjtNum quat[4], int body, mjtByte sameframe);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_SUPPORT_H_
