// The functions of dense matrices that gain nothing from an instruction set.
#include <fmt/format.h>

#include "engine/base/range.h"
#include "engine/math/linear/symmetric_eigen.h"
#include "generated/api.h"

namespace supple::api {

void mju_eye(mjtNum* mat, int n) {
  std::fill_n(mat, int64_t{n} * std::max(n, 0), 0.0);
  for (int64_t i : upTo(n)) mat[i * n + i] = 1;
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
