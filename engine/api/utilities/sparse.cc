// Matrices in compressed rows.
#include "engine/base/error.h"
#include "engine/base/range.h"
#include "generated/api.h"

namespace supple::api {

int mju_dense2sparse(mjtNum* res, const mjtNum* mat, int nr, int nc, int* rownnz, int* rowadr,
                     int* colind, int nnz) {
  int count = 0;
  for (int64_t row : upTo(nr)) {
    rowadr[row] = count;
    rownnz[row] = 0;
    for (int column : upTo(nc)) {
      const mjtNum value = mat[row * nc + column];
      if (value == 0) continue;
      if (count >= nnz) return 1;
      res[count] = value;
      colind[count++] = column;
      rownnz[row]++;
    }
  }
  return 0;
}

void mju_sparse2dense(mjtNum* res, const mjtNum* mat, int nr, int nc, const int* rownnz,
                      const int* rowadr, const int* colind) {
  for (int64_t row : upTo(nr)) {
    mju_zero(res + row * nc, nc);
    for (int k : run(rowadr[row], rownnz[row])) {
      checkId(colind[k], nc, "column");
      res[row * nc + colind[k]] = mat[k];
    }
  }
}

void mju_sym2dense(mjtNum* res, const mjtNum* mat, int n, const int* rownnz, const int* rowadr,
                   const int* colind) {
  mju_sparse2dense(res, mat, n, n, rownnz, rowadr, colind);
  for (int64_t i : upTo(n)) {
    for (int64_t j : upTo(i)) res[j * n + i] = res[i * n + j];
  }
}

void mju_printMatSparse(const mjtNum* mat, int nr, const int* rownnz, const int* rowadr,
                        const int* colind) {
  for (int row : upTo(nr)) {
    for (int k : run(rowadr[row], rownnz[row]))
      fmt::print("({} {}): {:9.6f}  ", row, colind[k], mat[k]);
    fmt::print("\n");
  }
  fmt::print("\n");
}

}  // namespace supple::api
