// Cholesky factors of dense and band matrices. These work in place, in layouts and with rules for
// small pivots that no library offers.
#include <algorithm>
#include <limits>

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "engine/math/scalar/scalar.h"
#include "generated/api.h"

namespace supple::api {
namespace {

// The lower triangle of a band matrix. A dense matrix is one whose rows are all stored whole.
class Triangle {
 public:
  explicit Triangle(int size) : Triangle(size, 1, size) {}
  Triangle(int size, int width, int whole_rows)
      : size_(size), width_(width), narrow_rows_(size - whole_rows) {
    if (whole_rows < 0 || whole_rows > size)
      fail("ndense is {}, but the matrix has {} rows", whole_rows, size);
    if (width < 1 && narrow_rows_ > 0) fail("nband is {}, but it must count the diagonal", width);
  }

  int size() const { return size_; }
  // The first column that is stored.
  int first(int row) const { return row < narrow_rows_ ? std::max(0, row + 1 - width_) : 0; }
  // The stored columns before the diagonal.
  Counter<1> leftOf(int row) const { return {first(row), row}; }
  int64_t at(int64_t row, int64_t column) const {
    if (row < narrow_rows_) return (row + 1) * width_ - 1 - (row - column);
    return int64_t{narrow_rows_} * width_ + (row - narrow_rows_) * size_ + column;
  }

  // Calls visit(row, column, address) for each entry.
  template <class Visit>
  void forEach(Visit visit) const {
    for (int64_t i : upTo(size_)) {
      for (int64_t j = first(i); j <= i; j++) visit(i, j, at(i, j));
    }
  }

 private:
  int size_, width_, narrow_rows_;
};

// What is left of entry (i, j) once the factor's columns before j are taken out.
double remainder(const Triangle& shape, const double* mat, int i, int j) {
  const int first = std::max(shape.first(i), shape.first(j));
  return mat[shape.at(i, j)] -
         mju_dot(mat + shape.at(i, first), mat + shape.at(j, first), j - first);
}

void solve(const Triangle& shape, const double* factor, const double* vec, double* x) {
  for (int i : upTo(shape.size())) {
    const int first = shape.first(i);
    x[i] = (vec[i] - mju_dot(factor + shape.at(i, first), x + first, i - first)) /
           factor[shape.at(i, i)];
  }
  for (int i : downFrom(shape.size())) {
    const int first = shape.first(i);
    x[i] /= factor[shape.at(i, i)];
    mju_addToScl(x + first, factor + shape.at(i, first), -x[i], i - first);
  }
}

}  // namespace

int mju_cholFactor(mjtNum* mat, int n, mjtNum mindiag) {
  const Triangle shape(n);
  int rank = 0;
  for (int j : upTo(n)) {
    const double pivot = remainder(shape, mat, j, j);
    const bool lost = pivot < mindiag;
    const double root = mat[shape.at(j, j)] = sqrt(lost ? mindiag : pivot);
    for (int i = j + 1; i < n; i++)
      mat[shape.at(i, j)] = lost ? 0 : remainder(shape, mat, i, j) / root;
    rank += !lost;
  }
  return rank;
}

void mju_cholSolve(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int n) {
  solve(Triangle(n), mat, vec, res);
}

// One rotation per column, a hyperbolic one to subtract (Golub and Van Loan, 6.5.4).
int mju_cholUpdate(mjtNum* mat, mjtNum* x, int n, int flg_plus) {
  const Triangle shape(n);
  const double sign = flg_plus ? 1 : -1;
  int rank = n;
  for (int j : upTo(n)) {
    if (x[j] == 0) continue;
    const double old_root = mat[shape.at(j, j)];
    const double pivot = square(old_root) + sign * square(x[j]);
    rank -= pivot < mjMINVAL;
    const double root = mat[shape.at(j, j)] = sqrt(max(mjMINVAL, pivot));
    const double growth = root / old_root, mix = x[j] / old_root;
    for (int i = j + 1; i < n; i++) {
      double& entry = mat[shape.at(i, j)];
      entry = (entry + sign * mix * x[i]) / growth;
      x[i] = growth * x[i] - mix * entry;
    }
  }
  return rank;
}

mjtNum mju_cholFactorBand(mjtNum* mat, int ntotal, int nband, int ndense, mjtNum diagadd,
                          mjtNum diagmul) {
  const Triangle shape(ntotal, nband, ndense);
  double least = std::numeric_limits<double>::infinity();
  for (int i : upTo(ntotal)) {
    for (int j : shape.leftOf(i))
      mat[shape.at(i, j)] = remainder(shape, mat, i, j) / mat[shape.at(j, j)];
    double& diagonal = mat[shape.at(i, i)];
    const double pivot = remainder(shape, mat, i, i) + diagadd + diagmul * diagonal;
    if (!(pivot >= mjMINVAL)) return 0;
    diagonal = sqrt(pivot);
    least = min(least, diagonal);
  }
  return least;
}

void mju_cholSolveBand(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int ntotal, int nband,
                       int ndense) {
  solve(Triangle(ntotal, nband, ndense), mat, vec, res);
}

void mju_band2Dense(mjtNum* res, const mjtNum* mat, int ntotal, int nband, int ndense,
                    mjtBool flg_sym) {
  const Triangle shape(ntotal, nband, ndense);
  std::fill_n(res, int64_t{ntotal} * ntotal, 0.0);
  shape.forEach([&](int64_t i, int64_t j, int64_t k) {
    res[i * ntotal + j] = mat[k];
    if (flg_sym) res[j * ntotal + i] = mat[k];
  });
}

void mju_dense2Band(mjtNum* res, const mjtNum* mat, int ntotal, int nband, int ndense) {
  Triangle(ntotal, nband, ndense).forEach([&](int64_t i, int64_t j, int64_t k) {
    res[k] = mat[i * ntotal + j];
  });
}

void mju_bandMulMatVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int ntotal, int nband,
                       int ndense, int nvec, mjtBool flg_sym) {
  const Triangle shape(ntotal, nband, ndense);
  for (int64_t v : upTo(nvec)) {
    const double* x = vec + v * ntotal;
    double* product = res + v * ntotal;
    mju_zero(product, ntotal);
    shape.forEach([&](int64_t i, int64_t j, int64_t k) {
      product[i] += mat[k] * x[j];
      if (flg_sym && j < i) product[j] += mat[k] * x[i];
    });
  }
}

int mju_bandDiag(int i, int ntotal, int nband, int ndense) {
  return static_cast<int>(Triangle(ntotal, nband, ndense).at(i, i));
}

}  // namespace supple::api
