// Matrices in compressed rows.
#include <algorithm>
#include <bit>

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "generated/api.h"

namespace supple::api {
namespace {

// By its bits, less the sign, which is quicker than a comparison that must allow for NaN.
bool isNonzero(mjtNum x) { return std::bit_cast<uint64_t>(x) << 1 != 0; }

[[noreturn, gnu::cold, gnu::noinline]] void failOnColumn(int column, int count) {
  fail("there is no column with id {}: the count is {}", column, count);
}

// Clears a dense matrix, and calls place(row, column, index) for each nonzero of a sparse one.
template <class Place>
void expand(mjtNum* dense, int rows, int columns, const int* rownnz, const int* rowadr,
            const int* colind, Place place) {
  if (rows > 0) std::fill_n(dense, int64_t{rows} * columns, 0.0);
  const auto limit = static_cast<unsigned>(std::max(columns, 0));
  for (int64_t row = 0; row < rows; row++) {
    const auto take = [&](int64_t k) {
      const auto column = static_cast<unsigned>(colind[k]);
      if (column >= limit) failOnColumn(static_cast<int>(column), columns);
      place(row, column, k);
    };
    int64_t k = rowadr[row];
    const int64_t end = k + rownnz[row];
    // Written out, a short row takes one jump.
    while (k < end) {
      take(k);
      if (k + 1 == end) break;
      take(k + 1);
      if (k + 2 == end) break;
      take(k + 2);
      if (k + 3 == end) break;
      take(k + 3);
      k += 4;
    }
  }
}

}  // namespace

int mju_dense2sparse(mjtNum* res, const mjtNum* mat, int nr, int nc, int* rownnz, int* rowadr,
                     int* colind, int nnz) {
  int count = 0;
  for (int64_t row : upTo(nr)) {
    const mjtNum* values = mat + row * nc;
    const int start = rowadr[row] = count;
#pragma GCC unroll 4
    for (int column = 0; column < nc; column++) {
      if (!isNonzero(values[column])) [[likely]]
        continue;
      if (count >= nnz) {
        rownnz[row] = count - start;
        return 1;
      }
      res[count] = values[column];
      colind[count++] = column;
    }
    rownnz[row] = count - start;
  }
  return 0;
}

void mju_sparse2dense(mjtNum* res, const mjtNum* mat, int nr, int nc, const int* rownnz,
                      const int* rowadr, const int* colind) {
  expand(res, nr, nc, rownnz, rowadr, colind,
         [=](int64_t row, int64_t column, int64_t k) { res[row * nc + column] = mat[k]; });
}

void mju_sym2dense(mjtNum* res, const mjtNum* mat, int n, const int* rownnz, const int* rowadr,
                   const int* colind) {
  expand(res, n, n, rownnz, rowadr, colind, [=](int64_t row, int64_t column, int64_t k) {
    if (column <= row) res[row * n + column] = res[column * n + row] = mat[k];
  });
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
