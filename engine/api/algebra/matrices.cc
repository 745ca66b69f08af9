// Dense matrices. A result must not be one of the inputs, except in mju_symmetrize. Eigen's
// products would allocate, which a control loop must not.
#include "engine/api/algebra/rows.h"
#include "generated/kernel.h"

namespace supple::kernel {
namespace {

using algebra::kCount;
using algebra::Wide;

// result(i, j) = the sum over k of left(i, k) right(k, j). Both of those have `columns` columns.
template <class Left>
struct Product {
  double* result;
  Left left;
  const double* right;
  int64_t depth, columns;

  // A block stays in registers. Its rows have kWide of T each.
  template <int kRows, int kWide, class T>
  void block(int64_t row, int64_t column) const {
    T sums[kRows][kWide] = {};
    for (int64_t k = 0; k < depth; k++) {
      const double* from = right + k * columns + column;
      unrolled<kRows>([&](int i) {
        const double factor = left(row + i, k);
        unrolled<kWide>(
            [&](int j) { sums[i][j] += algebra::load<T>(from + j * kCount<T>) * factor; });
      });
    }
    unrolled<kRows>([&](int i) {
      double* to = result + (row + i) * columns + column;
      unrolled<kWide>([&](int j) { algebra::store(to + j * kCount<T>, sums[i][j]); });
    });
  }

  // The first `end` columns of some rows. The last block may overlap the one before it.
  template <int kRows, int kWide, class T = Wide>
  void strip(int64_t row, int64_t end, int64_t column = 0) const {
    constexpr int64_t kColumns = kWide * kCount<T>;
    for (; column + kColumns <= end; column += kColumns) block<kRows, kWide, T>(row, column);
    if (column >= end) return;
    if (end >= kColumns && end - column > kColumns - kCount<T>) {
      block<kRows, kWide, T>(row, end - kColumns);
    } else if constexpr (kWide > 1) {
      strip<kRows, kWide - 1, T>(row, end, column);
    } else if constexpr (kCount<T> > kQuad) {
      strip<kRows, 1, Quad>(row, end);
    } else if constexpr (kCount<T> > 1) {
      strip<kRows, 1, double>(row, end);
    }
  }

  // With `lower`, some of the entries above the diagonal are left out.
  void fill(int64_t rows, bool lower = false) const {
    constexpr int kTall = 4, kWide = 3, kWideAlone = 6;  // for 16 registers
    int64_t row = 0;
    for (; row + kTall <= rows; row += kTall)
      strip<kTall, kWide>(row, lower ? row + kTall : columns);
    for (; row < rows; row++) strip<1, kWideAlone>(row, columns);
  }
};
template <class Left>
Product(double*, Left, const double*, int64_t, int64_t) -> Product<Left>;

struct Transposed {
  const double* matrix;
  int64_t columns;
  double operator()(int64_t i, int64_t k) const { return matrix[k * columns + i]; }
};

// Calls visit(the index of an entry below the diagonal, that of its mirror image).
template <class Visit>
void forEachMirroredPair(int64_t size, Visit visit) {
  for (int64_t i = 0; i < size; i++) {
    for (int64_t j = 0; j < i; j++) visit(i * size + j, j * size + i);
  }
}

// Of its four rows.
Tile blockAt(const double* corner, int64_t stride) {
  return {loadQuad(corner), loadQuad(corner + stride), loadQuad(corner + 2 * stride),
          loadQuad(corner + 3 * stride)};
}

[[gnu::always_inline]] inline Tile transposed(const Tile& block) {
  const auto& [a, b, c, d] = block.columns;
  const Quad even_ab = __builtin_shufflevector(a, b, 0, 4, 2, 6);
  const Quad odd_ab = __builtin_shufflevector(a, b, 1, 5, 3, 7);
  const Quad even_cd = __builtin_shufflevector(c, d, 0, 4, 2, 6);
  const Quad odd_cd = __builtin_shufflevector(c, d, 1, 5, 3, 7);
  return {__builtin_shufflevector(even_ab, even_cd, 0, 1, 4, 5),
          __builtin_shufflevector(odd_ab, odd_cd, 0, 1, 4, 5),
          __builtin_shufflevector(even_ab, even_cd, 2, 3, 6, 7),
          __builtin_shufflevector(odd_ab, odd_cd, 2, 3, 6, 7)};
}

// Calls visit(row, column) at the corners of 4x4 blocks that cover a matrix, and may overlap.
template <class Visit>
void forEachBlock(int64_t rows, int64_t columns, Visit visit) {
  for (int64_t i = 0; i < rows; i += kQuad) {
    for (int64_t j = 0; j < columns; j += kQuad)
      visit(std::min(i, rows - kQuad), std::min(j, columns - kQuad));
  }
}

// The vector stays in kQuads registers, of which the last may overlap the one before it.
template <int kQuads>
void multiplyNarrow(double* result, const double* matrix, const double* vector, int64_t rows,
                    int64_t columns) {
  const int64_t last = columns - kQuad;
  const QuadBits is_new = QuadBits{0, 1, 2, 3} >= kQuads * kQuad - columns;
  Quad x[kQuads];
  unrolled<kQuads - 1>([&](int64_t k) { x[k] = loadQuad(vector + k * kQuad); });
  x[kQuads - 1] = loadQuad(vector + last);
  const auto products = [&](int64_t row) {
    const double* entries = matrix + row * columns;
    Quad parts = masked(loadQuad(entries + last) * x[kQuads - 1], is_new);
    unrolled<kQuads - 1>([&](int64_t k) { parts += loadQuad(entries + k * kQuad) * x[k]; });
    return parts;
  };
  int64_t i = 0;
  for (; i + kQuad <= rows; i += kQuad)
    storeQuad(result + i, sums(products(i), products(i + 1), products(i + 2), products(i + 3)));
  for (; i < rows; i++) result[i] = sum(products(i));
}

[[gnu::noinline]] void multiplyAny(double* result, const double* matrix, const double* vector,
                                   int64_t rows, int64_t columns) {
  int64_t i = 0;
  for (; i + kQuad <= rows; i += kQuad)
    storeQuad(result + i, algebra::fourDots(matrix + i * columns, columns, vector, columns));
  for (; i < rows; i++) result[i] = algebra::dot(matrix + i * columns, vector, columns);
}

}  // namespace

void mju_mulMatVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int nr, int nc) {
  if (nc <= kQuad || nc > 5 * kQuad) return multiplyAny(res, mat, vec, nr, nc);
  if (nc <= 2 * kQuad) return multiplyNarrow<2>(res, mat, vec, nr, nc);
  if (nc <= 3 * kQuad) return multiplyNarrow<3>(res, mat, vec, nr, nc);
  if (nc <= 4 * kQuad) return multiplyNarrow<4>(res, mat, vec, nr, nc);
  multiplyNarrow<5>(res, mat, vec, nr, nc);
}

void mju_mulMatTVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int nr, int nc) {
  constexpr int kMostInRegisters = 96;  // a wider matrix is better read in order
  if (nc <= kMostInRegisters) return mju_mulMatMat(res, vec, mat, 1, nr, nc);
  std::fill_n(res, nc, 0.0);
  int64_t row = 0;
  for (; row + kQuad <= nr; row += kQuad)
    algebra::addFourRows(res, mat + row * nc, nc, loadQuad(vec + row), nc);
  for (; row < nr; row++) algebra::addScaled(res, mat + row * nc, vec[row], nc);
}

mjtNum mju_mulVecMatVec(const mjtNum* vec1, const mjtNum* mat, const mjtNum* vec2, int n) {
  Quad parts{};
  int64_t row = 0;
  for (; row + kQuad <= n; row += kQuad)
    parts += loadQuad(vec1 + row) * algebra::fourDots(mat + row * n, n, vec2, n);
  double total = sum(parts);
  for (; row < n; row++) total += vec1[row] * algebra::dot(mat + row * n, vec2, n);
  return total;
}

void mju_mulMatMat(mjtNum* res, const mjtNum* mat1, const mjtNum* mat2, int r1, int c1, int c2) {
  const auto left = [=](int64_t i, int64_t k) { return mat1[i * c1 + k]; };
  Product{res, left, mat2, c1, c2}.fill(r1);
}

void mju_mulMatMatT(mjtNum* res, const mjtNum* mat1, const mjtNum* mat2, int r1, int c1, int r2) {
  for (int64_t row : upTo(r1)) mju_mulMatVec(res + row * r2, mat2, mat1 + row * c1, r2, c1);
}

void mju_mulMatTMat(mjtNum* res, const mjtNum* mat1, const mjtNum* mat2, int r1, int c1, int c2) {
  Product{res, Transposed{mat1, c1}, mat2, r1, c2}.fill(c1);
}

void mju_sqrMatTD(mjtNum* res, const mjtNum* mat, const mjtNum* diag, int nr, int nc) {
  const auto weighted = [=](int64_t i, int64_t k) { return mat[k * nc + i] * diag[k]; };
  if (diag) {
    Product{res, weighted, mat, nr, nc}.fill(nc, true);
  } else {
    Product{res, Transposed{mat, nc}, mat, nr, nc}.fill(nc, true);
  }
  forEachMirroredPair(nc, [=](int64_t below, int64_t above) { res[above] = res[below]; });
}

void mju_transpose(mjtNum* res, const mjtNum* mat, int nr, int nc) {
  if (std::min(nr, nc) < kQuad) {
    for (int64_t i : upTo(nr)) {
      for (int64_t j : upTo(nc)) res[j * nr + i] = mat[i * nc + j];
    }
    return;
  }
  forEachBlock(nc, nr, [=](int64_t j, int64_t i) {
    const Tile block = transposed(blockAt(mat + i * nc + j, nc));
    unrolled<kQuad>([&](int k) { storeQuad(res + (j + k) * nr + i, block.columns[k]); });
  });
}

// In place, the mean of two means that are equal is that again, so blocks may overlap.
void mju_symmetrize(mjtNum* res, const mjtNum* mat, int n) {
  if (n < kQuad) {
    for (int i : upTo(n)) res[i * n + i] = mat[i * n + i];
    forEachMirroredPair(n, [=](int64_t below, int64_t above) {
      res[below] = res[above] = (mat[below] + mat[above]) / 2;
    });
    return;
  }
  const int64_t stride = n;
  const auto meanAt = [=](int64_t own, int64_t mirrored) {
    Tile mean = transposed(blockAt(mat + mirrored, stride));
    unrolled<kQuad>([&](int64_t k) {
      mean.columns[k] = (mean.columns[k] + loadQuad(mat + own + k * stride)) * 0.5;
    });
    return mean;
  };
  const auto store = [=](int64_t corner, const Tile& block) {
    unrolled<kQuad>([&](int64_t k) { storeQuad(res + corner + k * stride, block.columns[k]); });
  };
  for (int64_t row = 0; row < n; row += kQuad) {
    const int64_t i = std::min(row, stride - kQuad);
    for (int64_t j = 0; j < row; j += kQuad) {
      const Tile lower = meanAt(i * stride + j, j * stride + i);
      store(i * stride + j, lower);
      store(j * stride + i, transposed(lower));
    }
    store(i * stride + i, meanAt(i * stride + i, i * stride + i));
  }
}

}  // namespace supple::kernel
