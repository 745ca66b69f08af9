// Cholesky factors of dense matrices. These work in place, and with a rule for small pivots that no
// library offers. They take four columns at a time, so that each row is read a quarter as often.
#include "engine/api/algebra/rows.h"
#include "generated/kernel.h"

namespace supple::kernel {
namespace {

// Solves L x = b, where L is the 4x4 block at a corner on the factor's diagonal.
class CornerSolver {
 public:
  CornerSolver(const double* corner, int64_t stride, const Quad& inverse_pivots)
      : inverse_pivots_(inverse_pivots) {
    const double *second = corner + stride, *third = second + stride, *fourth = third + stride;
    columns_[0] = Quad{0, second[0], third[0], fourth[0]} * inverse_pivots;
    columns_[1] = Quad{0, 0, third[1], fourth[1]} * inverse_pivots;
    columns_[2] = Quad{0, 0, 0, fourth[2]} * inverse_pivots;
  }

  Quad solve(const Quad& b) const {
    Quad x = b * inverse_pivots_;
    unrolled<kQuad - 1>([&](int k) { x -= columns_[k] * x[k]; });
    return x;
  }

 private:
  Quad inverse_pivots_;
  Quad columns_[kQuad - 1];  // below the diagonal, with each row divided by its pivot
};

Quad inversePivots(const double* corner, int64_t stride) {
  return 1 / Quad{corner[0], corner[stride + 1], corner[2 * stride + 2], corner[3 * stride + 3]};
}

}  // namespace

// L(i, j) = (A(i, j) - the sum over k < j of L(i, k) L(j, k)) / L(j, j)
int mju_cholFactor(mjtNum* mat, int n, mjtNum mindiag) {
  int rank = 0;
  for (int64_t first = 0; first < n; first += kQuad) {
    const int64_t count = std::min<int64_t>(kQuad, n - first);
    double* const rows = mat + first * n;
    double* const corner = rows + first;
    for (int64_t i = 0; i < count && first > 0; i++) {
      for (int64_t j : upTo(i + 1))
        corner[i * n + j] -= algebra::dot(rows + i * n, rows + j * n, first);
    }

    Quad inverse_pivots{};
    unrolled<kQuad>([&](int64_t j) {
      if (j >= count) return;
      const auto remainder = [&](int64_t i) {
        double rest = corner[i * n + j];
        for (int64_t k = 0; k < j; k++) rest -= corner[i * n + k] * corner[j * n + k];
        return rest;
      };
      const double pivot = remainder(j);
      const bool lost = pivot < mindiag;
      rank += !lost;
      corner[j * n + j] = sqrt(lost ? mindiag : pivot);
      inverse_pivots[j] = lost ? 0 : 1 / corner[j * n + j];
      for (int64_t i = j + 1; i < count; i++) corner[i * n + j] = remainder(i) * inverse_pivots[j];
    });

    if (first + kQuad >= n) break;
    const CornerSolver solver(corner, n, inverse_pivots);
    for (int64_t i = first + kQuad; i < n; i++) {
      double* const row = mat + i * n;
      Quad rest = loadQuad(row + first);
      if (first > 0) rest -= algebra::fourDots(rows, n, row, first);
      storeQuad(row + first, solver.solve(rest));
    }
  }
  return rank;
}

void mju_cholSolve(mjtNum* res, const mjtNum* mat, const mjtNum* vec, int n) {
  const int64_t stride = n, in_blocks = n - n % kQuad;
  // L y = vec
  for (int64_t i = 0; i < in_blocks; i += kQuad) {
    const double* rows = mat + i * stride;
    const CornerSolver solver(rows + i, stride, inversePivots(rows + i, stride));
    Quad rest = loadQuad(vec + i);
    if (i > 0) rest -= algebra::fourDots(rows, stride, res, i);
    storeQuad(res + i, solver.solve(rest));
  }
  for (int64_t i = in_blocks; i < n; i++)
    res[i] = (vec[i] - algebra::dot(mat + i * stride, res, i)) / mat[i * stride + i];

  // L' res = y
  for (int64_t i = n - 1; i >= in_blocks; i--) {
    res[i] /= mat[i * stride + i];
    algebra::addScaled(res, mat + i * stride, -res[i], i);
  }
  for (int64_t i = in_blocks - kQuad; i >= 0; i -= kQuad) {
    const double *first = mat + i * stride, *second = first + stride;
    const double *third = second + stride, *fourth = third + stride;
    const Quad inverses = inversePivots(first + i, stride);
    const double d = res[i + 3] * inverses[3];
    const double c = (res[i + 2] - fourth[i + 2] * d) * inverses[2];
    const double b = (res[i + 1] - fourth[i + 1] * d - third[i + 1] * c) * inverses[1];
    const double a = (res[i] - fourth[i] * d - third[i] * c - second[i] * b) * inverses[0];
    storeQuad(res + i, Quad{a, b, c, d});
    algebra::addFourRows(res, first, stride, -Quad{a, b, c, d}, i);
  }
}

// One rotation per column, a hyperbolic one to subtract (Golub and Van Loan, 6.5.4).
int mju_cholUpdate(mjtNum* mat, mjtNum* x, int n, int flg_plus) {
  const double sign = flg_plus ? 1 : -1;
  int rank = n;
  for (int64_t j : upTo(n)) {
    if (x[j] == 0) continue;
    const double old_root = mat[j * n + j];
    const double pivot = square(old_root) + sign * square(x[j]);
    rank -= pivot < mjMINVAL;
    const double root = mat[j * n + j] = sqrt(max(mjMINVAL, pivot));
    const double growth = root / old_root, shrinking = old_root / root, mix = x[j] / old_root;
    for (int64_t i = j + 1; i < n; i++) {
      double& entry = mat[i * n + j];
      entry = (entry + sign * mix * x[i]) * shrinking;
      x[i] = growth * x[i] - mix * entry;
    }
  }
  return rank;
}

}  // namespace supple::kernel
