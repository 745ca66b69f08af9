// Symmetric band matrices, whose last rows may be dense, and their Cholesky factors.
#include <limits>

#include "engine/api/algebra/rows.h"
#include "generated/kernel.h"

namespace supple::kernel {
namespace {

// Where the entries of the lower triangle are stored.
class Band {
 public:
  Band(int size, int width, int whole_rows)
      : size_(size), width_(width), narrow_rows_(size - whole_rows) {
    if (whole_rows < 0 || whole_rows > size)
      fail("ndense is {}, but the matrix has {} rows", whole_rows, size);
    if (width < 1 && narrow_rows_ > 0) fail("nband is {}, but it must count the diagonal", width);
  }

  // The first column that is stored.
  int64_t first(int64_t row) const {
    return row < narrow_rows_ ? std::max<int64_t>(0, row + 1 - width_) : 0;
  }
  // Where column 0 of a row is, or would be.
  int64_t origin(int64_t row) const {
    if (row < narrow_rows_) return (row + 1) * (width_ - 1);
    return narrow_rows_ * width_ + (row - narrow_rows_) * size_;
  }

  // Calls visit(its origin, the first column that both store) for each later row that stores the
  // diagonal's column of this one.
  template <class Visit>
  void forEachBelow(int64_t row, Visit visit) const {
    for (int64_t i = row + 1; i < std::min(row + width_, narrow_rows_); i++)
      visit((i + 1) * (width_ - 1), std::max<int64_t>(0, i + 1 - width_));
    const int64_t shared = first(row);
    for (int64_t i = std::max(row + 1, narrow_rows_); i < size_; i++) visit(origin(i), shared);
  }

 private:
  int64_t size_, width_, narrow_rows_;
};

// Calls visit(k) from `first` up to `end`. Most rows are so short that vectors would only wait for
// the numbers that were just stored. For a long one this gives false, and calls nothing.
template <class Visit>
[[gnu::always_inline]] inline bool visitIfShort(int64_t first, int64_t end, Visit visit) {
  constexpr int kShort = 8;
  if (end - first > kShort) return false;
  for (int k = 0; k < kShort && first + k < end; k++) visit(first + k);
  return true;
}

// Of the entries from `first` up to `end`.
[[gnu::always_inline]] inline double dot(const double* a, const double* b, int64_t first,
                                         int64_t end) {
  double sum = 0;
  if (visitIfShort(first, end, [&](int64_t k) { sum += a[k] * b[k]; })) return sum;
  return algebra::dot(a + first, b + first, end - first);
}

[[gnu::always_inline]] inline void addScaled(double* y, const double* x, double factor,
                                             int64_t first, int64_t end) {
  if (!visitIfShort(first, end, [&](int64_t k) { y[k] += x[k] * factor; }))
    algebra::addScaled(y + first, x + first, factor, end - first);
}

[[gnu::always_inline]] inline void copy(double* to, const double* from, int64_t first,
                                        int64_t end) {
  algebra::assign(
      to + first, end - first, [](auto x) { return x; }, from + first);
}

}  // namespace

mjtNum mju_cholFactorBand(mjtNum* mat, int ntotal, int nband, int ndense, mjtNum diagadd,
                          mjtNum diagmul) {
  const Band band(ntotal, nband, ndense);
  double least = std::numeric_limits<double>::infinity();
  for (int64_t j : upTo(ntotal)) {
    double* const row = mat + band.origin(j);
    const int64_t first = band.first(j);
    const double pivot = row[j] + diagadd + diagmul * row[j] - dot(row, row, first, j);
    if (!(pivot >= mjMINVAL)) return 0;
    row[j] = sqrt(pivot);
    least = min(least, row[j]);
    const double inverse = row[j] * (1 / pivot);  // which need not wait for the root
    band.forEachBelow(j, [&](int64_t origin, int64_t shared) {
      double* const below = mat + origin;
      below[j] = (below[j] - dot(below, row, shared, j)) * inverse;
    });
  }
  return least;
}

// The divisions do not wait for the rows before them.
void mju_cholSolveBand(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int ntotal, int nband,
                       int ndense) {
  const Band band(ntotal, nband, ndense);
  for (int64_t i : upTo(ntotal)) {
    const double* row = mat + band.origin(i);
    res[i] = (vec[i] - dot(row, res, band.first(i), i)) * (1 / row[i]);
  }
  for (int64_t i : downFrom(ntotal)) {
    const double* row = mat + band.origin(i);
    res[i] *= 1 / row[i];
    addScaled(res, row, -res[i], band.first(i), i);
  }
}

void mju_band2Dense(mjtNum* res, const mjtNum* mat, int ntotal, int nband, int ndense,
                    mjtBool flg_sym) {
  const Band band(ntotal, nband, ndense);
  std::fill_n(res, int64_t{ntotal} * ntotal, 0.0);
  for (int64_t i : upTo(ntotal)) {
    const double* row = mat + band.origin(i);
    const auto mirror = [&](int64_t j) { res[i * ntotal + j] = res[j * ntotal + i] = row[j]; };
    if (!flg_sym) {
      copy(res + i * ntotal, row, band.first(i), i + 1);
    } else if (!visitIfShort(band.first(i), i + 1, mirror)) {
      for (int64_t j = band.first(i); j <= i; j++) mirror(j);
    }
  }
}

void mju_dense2Band(mjtNum* res, const mjtNum* mat, int ntotal, int nband, int ndense) {
  const Band band(ntotal, nband, ndense);
  for (int64_t i : upTo(ntotal)) copy(res + band.origin(i), mat + i * ntotal, band.first(i), i + 1);
}

void mju_bandMulMatVec(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int ntotal, int nband,
                       int ndense, int nvec, mjtBool flg_sym) {
  const Band band(ntotal, nband, ndense);
  for (int64_t v : upTo(nvec)) {
    const double* x = vec + v * ntotal;
    double* product = res + v * ntotal;
    for (int64_t i : upTo(ntotal)) {
      const double* row = mat + band.origin(i);
      const int64_t first = band.first(i);
      if (!flg_sym) {
        product[i] = dot(row, x, first, i + 1);
        continue;
      }
      const double own = x[i];
      double sum = row[i] * own;
      const auto both = [&](int64_t k) {
        const double entry = row[k];
        sum += entry * x[k];
        product[k] += entry * own;
      };
      if (!visitIfShort(first, i, both)) {
        sum += algebra::dot(row + first, x + first, i - first);
        algebra::addScaled(product + first, row + first, own, i - first);
      }
      product[i] = sum;
    }
  }
}

int mju_bandDiag(int i, int ntotal, int nband, int ndense) {
  return static_cast<int>(Band(ntotal, nband, ndense).origin(i) + i);
}

}  // namespace supple::kernel
