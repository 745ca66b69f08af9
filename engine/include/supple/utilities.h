// Arithmetic and small helpers. Matrices are row-major; quaternions put w first.
//
// A "Sizes" line gives the length of each array, or its rows x columns. One marked ? may be null.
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
// Sets every entry to val.
// Sizes: res = n
MJAPI void mju_fill(mjtNum* res, mjtNum val, int n);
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
// res = vec1 + vec2 scl.
// Sizes: res = n; vec1 = n; vec2 = n
MJAPI void mju_addScl(mjtNum* res, const mjtNum* vec1, const mjtNum* vec2, mjtNum scl, int n);
// Scales to unit length, and gives the old length. Zero becomes the first axis.
// Sizes: res = n
MJAPI mjtNum mju_normalize(mjtNum* res, int n);
// The sum of the entries.
// Sizes: vec = n
MJAPI mjtNum mju_sum(const mjtNum* vec, int n);
// The sum of the entries' magnitudes.
// Sizes: vec = n
MJAPI mjtNum mju_L1(const mjtNum* vec, int n);
// Whether every entry is zero.
// Sizes: vec = n
MJAPI int mju_isZero(const mjtNum* vec, int n);
// Length.
// Sizes: res = n
MJAPI mjtNum mju_norm(const mjtNum* res, int n);
// Dot product.
// Sizes: vec1 = n; vec2 = n
MJAPI mjtNum mju_dot(const mjtNum* vec1, const mjtNum* vec2, int n);
// Converts from float.
// Sizes: res = n; vec = n
MJAPI void mju_f2n(mjtNum* res, const float* vec, int n);
// Converts to float.
// Sizes: res = n; vec = n
MJAPI void mju_n2f(float* res, const mjtNum* vec, int n);
// Converts from double.
// Sizes: res = n; vec = n
MJAPI void mju_d2n(mjtNum* res, const double* vec, int n);
// Converts to double.
// Sizes: res = n; vec = n
MJAPI void mju_n2d(double* res, const mjtNum* vec, int n);
// Sorts, least first.
// Sizes: list = n
MJAPI void mju_insertionSort(mjtNum* list, int n);
// Sorts, least first.
// Sizes: list = n
MJAPI void mju_insertionSortInt(int* list, int n);

// res = mat vec.
// Sizes: res = nr; mat = nr * nc; vec = nc
MJAPI void mju_mulMatVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int nr, int nc);
// res = mat' vec.
// Sizes: res = nc; mat = nr * nc; vec = nr
MJAPI void mju_mulMatTVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int nr, int nc);
// Gives vec1' mat vec2.
// Sizes: vec1 = n; mat = n x n; vec2 = n
MJAPI mjtNum mju_mulVecMatVec(const mjtNum* vec1, const mjtNum* mat, const mjtNum* vec2, int n);
// res = mat'.
// Sizes: res = nc x nr; mat = nr x nc
MJAPI void mju_transpose(mjtNum* res, const mjtNum* mat, int nr, int nc);
// res = (mat + mat') / 2.
// Sizes: res = n x n; mat = n x n
MJAPI void mju_symmetrize(mjtNum* res, const mjtNum* mat, int n);
// The identity matrix.
// Sizes: mat = n x n
MJAPI void mju_eye(mjtNum* mat, int n);
// res = mat1 mat2.
// Sizes: res = r1 x c2; mat1 = r1 x c1; mat2 = c1 x c2
MJAPI void mju_mulMatMat(mjtNum* res, const mjtNum* mat1, const mjtNum* mat2, int r1, int c1,
                         int c2);
// res = mat1 mat2'.
// Sizes: res = r1 x r2; mat1 = r1 x c1; mat2 = r2 x c1
MJAPI void mju_mulMatMatT(mjtNum* res, const mjtNum* mat1, const mjtNum* mat2, int r1, int c1,
                          int r2);
// res = mat1' mat2.
// Sizes: res = c1 x c2; mat1 = r1 x c1; mat2 = r1 x c2
MJAPI void mju_mulMatTMat(mjtNum* res, const mjtNum* mat1, const mjtNum* mat2, int r1, int c1,
                          int c2);
// res = mat' diag mat. A null diag is the identity.
// Sizes: res = nc x nc; mat = nr x nc; diag? = nr
MJAPI void mju_sqrMatTD(mjtNum* res, const mjtNum* mat, const mjtNum* diag, int nr, int nc);
// Prints a matrix.
// Sizes: mat = nr x nc
MJAPI void mju_printMat(const mjtNum* mat, int nr, int nc);

// A sparse row r has rownnz[r] nonzeros from rowadr[r] on, and colind holds their columns.

// Compresses a matrix. Gives 0, or 1 if it has more than nnz nonzeros.
// Sizes: res = nnz; mat = nr x nc; rownnz = nr; rowadr = nr; colind = nnz
MJAPI int mju_dense2sparse(mjtNum* res, const mjtNum* mat, int nr, int nc, int* rownnz, int* rowadr,
                           int* colind, int nnz);
// Expands a sparse matrix.
// Sizes: res = nr x nc; mat = nonzeros; rownnz = nr; rowadr = nr; colind = nonzeros
MJAPI void mju_sparse2dense(mjtNum* res, const mjtNum* mat, int nr, int nc, const int* rownnz,
                            const int* rowadr, const int* colind);
// Expands a symmetric matrix from its sparse lower triangle.
// Sizes: res = n x n; mat = nonzeros; rownnz = n; rowadr = n; colind = nonzeros
MJAPI void mju_sym2dense(mjtNum* res, const mjtNum* mat, int n, const int* rownnz,
                         const int* rowadr, const int* colind);
// Prints a sparse matrix.
// Sizes: mat = nonzeros; rownnz = nr; rowadr = nr; colind = nonzeros
MJAPI void mju_printMatSparse(const mjtNum* mat, int nr, const int* rownnz, const int* rowadr,
                              const int* colind);

// Replaces the lower triangle by L, where mat = L L', and gives the rank. A pivot under mindiag is
// raised to it, and its column is cleared.
// Sizes: mat = n x n
MJAPI int mju_cholFactor(mjtNum* mat, int n, mjtNum mindiag);
// Solves L L' res = vec, where mat holds L.
// Sizes: res = n; mat = n x n; vec = n
MJAPI void mju_cholSolve(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int n);
// Turns L into the factor of L L' + x x', or of L L' - x x', and gives the rank. Overwrites x.
// Sizes: mat = n x n; x = n
MJAPI int mju_cholUpdate(mjtNum* mat, mjtNum* x, int n, int flg_plus);
// Eigenvalues of a symmetric matrix, greatest first. The eigenvectors are the columns of eigvec,
// which is the rotation quat. Gives 0.
MJAPI int mju_eig3(mjtNum eigval[3], mjtNum eigvec[9], mjtNum quat[4], const mjtNum mat[9]);
// Minimizes x' H x / 2 + g' x between the bounds, starting from res. Gives how many entries are
// free of their bounds, or -1 if H is not positive definite on them. Lists them in index, and puts
// the Cholesky factor of their block of H in R. Only the lower triangle of H is read.
// Sizes: res = n; R = n * (n + 7); index? = n; H = n x n; g = n; lower? = n; upper? = n
MJAPI int mju_boxQP(mjtNum* res, mjtNum* R, int* index, const mjtNum* H, const mjtNum* g, int n,
                    const mjtNum* lower, const mjtNum* upper);
// Allocates the arrays of mju_boxQP, for mju_free. index, lower and upper may be null.
MJAPI void mju_boxQPmalloc(mjtNum** res, mjtNum** R, int** index, mjtNum** H, mjtNum** g, int n,
                           mjtNum** lower, mjtNum** upper);
// Minimizes x' H x / 2 + g' x with x between lower and upper, and A x between alower and aupper.
// H may be singular, and only its lower triangle is read. A bound of mjMAXVAL or more in size is
// none. Gives how many constraints are active, or -1 if H is not positive semidefinite, -2 if
// nothing is feasible, -3 if the cost has no floor, and -4 if it ran out of iterations.
// The constraints are the n bounds, then the m rows. One with a positive compliance is soft: it is
// passed by its compliance times the excess of its multiplier's size over its threshold.
// `dual` gets the multipliers, which are positive at upper bounds. `active` is a guess, and gets
// the states: 0 if inactive, 1 if it holds and 2 if it yields, with the sign of the multiplier.
// Sizes: res = n; dual? = n + m; active? = n + m; work? = n * n + (n + m) * (2 * n + m + 13);
// H = n x n; g = n; lower? = n; upper? = n; A? = m x n; alower? = m; aupper? = m;
// threshold? = n + m; compliance? = n + m
MJAPI int mju_QP(mjtNum* res, mjtNum* dual, int* active, mjtNum* work, const mjtNum* H,
                 const mjtNum* g, int n, const mjtNum* lower, const mjtNum* upper, const mjtNum* A,
                 const mjtNum* alower, const mjtNum* aupper, int m, const mjtNum* threshold,
                 const mjtNum* compliance);

// A band matrix is the lower triangle of a symmetric one with ntotal rows. The last ndense rows are
// stored whole. Each row before them has nband numbers, which end at the diagonal.

// Adds diagadd + diagmul times itself to the diagonal, then replaces the matrix by its Cholesky
// factor. Gives the least of its diagonal, or 0 if the matrix is not positive definite.
// Sizes: mat = (ntotal - ndense) * nband + ndense * ntotal
MJAPI mjtNum mju_cholFactorBand(mjtNum* mat, int ntotal, int nband, int ndense, mjtNum diagadd,
                                mjtNum diagmul);
// Solves L L' res = vec, where mat holds the band factor L.
// Sizes: res = ntotal; mat = (ntotal - ndense) * nband + ndense * ntotal; vec = ntotal
MJAPI void mju_cholSolveBand(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int ntotal,
                             int nband, int ndense);
// Expands a band matrix, with its upper triangle if `flg_sym`.
// Sizes: res = ntotal x ntotal; mat = (ntotal - ndense) * nband + ndense * ntotal
MJAPI void mju_band2Dense(mjtNum* res, const mjtNum* mat, int ntotal, int nband, int ndense,
                          mjtBool flg_sym);
// Picks a band matrix out of a dense one.
// Sizes: res = (ntotal - ndense) * nband + ndense * ntotal; mat = ntotal x ntotal
MJAPI void mju_dense2Band(mjtNum* res, const mjtNum* mat, int ntotal, int nband, int ndense);
// Multiplies nvec vectors by a band matrix, with its upper triangle if `flg_sym`.
// Sizes: res = nvec * ntotal; mat = (ntotal - ndense) * nband + ndense * ntotal;
// vec = nvec * ntotal
MJAPI void mju_bandMulMatVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int ntotal,
                             int nband, int ndense, int nvec, mjtBool flg_sym);
// Where a band matrix stores the diagonal entry of row i.
MJAPI int mju_bandDiag(int i, int ntotal, int nband, int ndense);

// res = 0.
MJAPI void mju_zero4(mjtNum res[4]);
// res = (1, 0, 0, 0).
MJAPI void mju_unit4(mjtNum res[4]);
// res = data.
MJAPI void mju_copy4(mjtNum res[4], const mjtNum data[4]);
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
// res = quat (0, axis).
MJAPI void mju_mulQuatAxis(mjtNum res[4], const mjtNum quat[4], const mjtNum axis[3]);
// The rate of change of quat, at an angular velocity in the parent's axes.
MJAPI void mju_derivQuat(mjtNum res[4], const mjtNum quat[4], const mjtNum vel[3]);
// Turns quat to the rotation nearest any matrix, and gives the count of iterations.
MJAPI int mju_mat2Rot(mjtNum quat[4], const mjtNum mat[9]);
// Three turns, in radians. Each letter of seq is a moving axis (xyz) or a fixed one (XYZ).
MJAPI void mju_euler2Quat(mjtNum quat[4], const mjtNum euler[3], const char* seq);

// Composes two poses; the second is given in the frame of the first.
MJAPI void mju_mulPose(mjtNum posres[3], mjtNum quatres[4], const mjtNum pos1[3],
                       const mjtNum quat1[4], const mjtNum pos2[3], const mjtNum quat2[4]);
// The inverse of a pose.
MJAPI void mju_negPose(mjtNum posres[3], mjtNum quatres[4], const mjtNum pos[3],
                       const mjtNum quat[4]);
// Takes a point from a pose's frame to its parent's.
MJAPI void mju_trnVecPose(mjtNum res[3], const mjtNum pos[3], const mjtNum quat[4],
                          const mjtNum vec[3]);
// Moves a motion or a force, angular part first, to a new origin and optionally to new axes.
// Sizes: rotnew2old? = 9
MJAPI void mju_transformSpatial(mjtNum res[6], const mjtNum vec[6], int flg_force,
                                const mjtNum newpos[3], const mjtNum oldpos[3],
                                const mjtNum rotnew2old[9]);

// A muscle's force per unit of activation. prm is its gainprm.
MJAPI mjtNum mju_muscleGain(mjtNum len, mjtNum vel, const mjtNum lengthrange[2], mjtNum acc0,
                            const mjtNum prm[9]);
// A muscle's passive force. prm is its biasprm.
MJAPI mjtNum mju_muscleBias(mjtNum len, const mjtNum lengthrange[2], mjtNum acc0,
                            const mjtNum prm[9]);
// The rate of a muscle's activation. prm is its dynprm.
MJAPI mjtNum mju_muscleDynamics(mjtNum ctrl, mjtNum act, const mjtNum prm[3]);
// Shares a contact force among the edges of its friction pyramid.
// Sizes: pyramid = 2 * dim - 2; force = dim; mu = dim - 1
MJAPI void mju_encodePyramid(mjtNum* pyramid, const mjtNum* force, const mjtNum* mu, int dim);
// The contact force that the edges of a friction pyramid add up to. If dim is 1, there is one edge.
// Sizes: force = dim; pyramid = mjMAX(1, 2 * dim - 2); mu = dim - 1
MJAPI void mju_decodePyramid(mjtNum* force, const mjtNum* pyramid, const mjtNum* mu, int dim);
// The exact position after dt of a unit mass on a spring Kp and a damper Kv.
MJAPI mjtNum mju_springDamper(mjtNum pos0, mjtNum vel0, mjtNum Kp, mjtNum Kv, mjtNum dt);

// The lesser.
MJAPI mjtNum mju_min(mjtNum a, mjtNum b);
// The greater.
MJAPI mjtNum mju_max(mjtNum a, mjtNum b);
// The number from min to max that is nearest x.
MJAPI mjtNum mju_clip(mjtNum x, mjtNum min, mjtNum max);
// -1, 0 or 1.
MJAPI mjtNum mju_sign(mjtNum x);
// The nearest int. Halves go away from zero.
MJAPI int mju_round(mjtNum x);
// Whether x is past mjMAXVAL in magnitude, or not a number.
MJAPI int mju_isBad(mjtNum x);
// Rises from 0 to 1 over [0, 1], with two continuous derivatives.
MJAPI mjtNum mju_sigmoid(mjtNum x);
// A term of the Halton sequence, which fills [0, 1) evenly.
MJAPI mjtNum mju_Halton(int index, int base);
// A standard normal sample drawn with rand(), and a second one in num2 unless it is null.
MJAPI mjtNum mju_standardNormal(mjtNum* num2);

// The word for an mjtObj, or null.
MJAPI const char* mju_type2Str(int type);
// The mjtObj of a word, or mjOBJ_UNKNOWN.
MJAPI int mju_str2Type(const char* str);
// A size as MJCF writes it, such as "16M". The text lasts until the thread's next call.
MJAPI const char* mju_writeNumBytes(size_t nbytes);
// Describes an mjtWarning. The text lasts until the thread's next call.
MJAPI const char* mju_warningText(int warning, size_t info);
// As strncpy, but the copy always ends with a null.
MJAPI char* mju_strncpy(char* dst, const char* src, int n);

MJAPI extern void* (*mju_user_malloc)(size_t size);  // if set, serves mju_malloc
MJAPI extern void (*mju_user_free)(void* ptr);       // if set, serves mju_free

// Allocates memory aligned to 64 bytes. Gives null for a size of 0.
MJAPI void* mju_malloc(size_t size);
// Frees what mju_malloc gave.
MJAPI void mju_free(void* ptr);
// Clears every mju_user_ hook.
MJAPI void mju_clearHandlers(void);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_UTILITIES_H_
