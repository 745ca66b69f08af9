// Dense matrices. A result must not be one of the inputs, except in mju_symmetrize.
#include <fmt/format.h>

#include <Eigen/Core>

#include "engine/base/range.h"
#include "engine/math/linear/symmetric_eigen.h"
#include "generated/api.h"

namespace supple::api {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<Matrix> matrix(mjtNum* p, int rows, int columns) { return {p, rows, columns}; }
Eigen::Map<const Matrix> matrix(const mjtNum* p, int rows, int columns) {
  return {p, rows, columns};
}

}  // namespace

void mju_mulMatVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int nr, int nc) {
  for (int64_t row : upTo(nr)) res[row] = mju_dot(mat + row * nc, vec, nc);
}
void mju_mulMatTVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int nr, int nc) {
  mju_zero(res, nc);
  for (int64_t row : upTo(nr)) mju_addToScl(res, mat + row * nc, vec[row], nc);
}
mjtNum mju_mulVecMatVec(const mjtNum* vec1, const mjtNum* mat, const mjtNum* vec2, int n) {
  mjtNum sum = 0;
  for (int64_t row : upTo(n)) sum += vec1[row] * mju_dot(mat + row * n, vec2, n);
  return sum;
}

void mju_transpose(mjtNum* res, const mjtNum* mat, int nr, int nc) {
  matrix(res, nc, nr) = matrix(mat, nr, nc).transpose();
}
void mju_symmetrize(mjtNum* res, const mjtNum* mat, int n) {
  for (int64_t i : upTo(n)) {
    for (int64_t j : upTo(i + 1))
      res[i * n + j] = res[j * n + i] = (mat[i * n + j] + mat[j * n + i]) / 2;
  }
}
void mju_eye(mjtNum* mat, int n) { matrix(mat, n, n).setIdentity(); }

void mju_mulMatMat(mjtNum* res, const mjtNum* mat1, const mjtNum* mat2, int r1, int c1, int c2) {
  matrix(res, r1, c2).noalias() = matrix(mat1, r1, c1) * matrix(mat2, c1, c2);
}
void mju_mulMatMatT(mjtNum* res, const mjtNum* mat1, const mjtNum* mat2, int r1, int c1, int r2) {
  matrix(res, r1, r2).noalias() = matrix(mat1, r1, c1) * matrix(mat2, r2, c1).transpose();
}
void mju_mulMatTMat(mjtNum* res, const mjtNum* mat1, const mjtNum* mat2, int r1, int c1, int c2) {
  matrix(res, c1, c2).noalias() = matrix(mat1, r1, c1).transpose() * matrix(mat2, r1, c2);
}
void mju_sqrMatTD(mjtNum* res, const mjtNum* mat, const mjtNum* diag, int nr, int nc) {
  Matrix weighted = matrix(mat, nr, nc);
  if (diag) weighted.array().colwise() *= Eigen::Map<const Eigen::ArrayXd>(diag, nr);
  mju_mulMatTMat(res, mat, weighted.data(), nr, nc, nc);
  mju_symmetrize(res, res, nc);  // the two triangles are rounded differently
}

int mju_eig3(mjtNum* eigval, mjtNum* eigvec, mjtNum* quat, const mjtNum* mat) {
  const auto [values, axes] = eigensystem(Mat3d::load(mat));
  values.store(eigval);
  axes.store(quat);
  axes.matrix().store(eigvec);
  return 0;
}

void mju_printMat(const mjtNum* mat, int nr, int nc) {
  for (int64_t row : upTo(nr)) {
    for (int column : upTo(nc)) fmt::print("{:.8f} ", mat[row * nc + column]);
    fmt::print("\n");
  }
  fmt::print("\n");
}

}  // namespace supple::api
