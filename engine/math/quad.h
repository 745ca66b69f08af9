// Four consecutive numbers of one world's vector. Unlike a Pack its width is fixed, so the layout
// of a matrix is the same everywhere; the compiler maps it to one register or to two.
#pragma once

namespace supple {

using Quad [[gnu::vector_size(32)]] = double;

constexpr int kQuad = 4;

constexpr int quadsFor(long count) { return static_cast<int>((count + kQuad - 1) / kQuad); }

inline double* numbers(Quad* quads) { return reinterpret_cast<double*>(quads); }
inline const double* numbers(const Quad* quads) { return reinterpret_cast<const double*>(quads); }

inline double sum(const Quad& q) { return (q[0] + q[2]) + (q[1] + q[3]); }

// The sums of four quads, as one.
inline Quad sums(const Quad& a, const Quad& b, const Quad& c, const Quad& d) {
  const Quad ab =
      __builtin_shufflevector(a, b, 0, 4, 2, 6) + __builtin_shufflevector(a, b, 1, 5, 3, 7);
  const Quad cd =
      __builtin_shufflevector(c, d, 0, 4, 2, 6) + __builtin_shufflevector(c, d, 1, 5, 3, 7);
  return __builtin_shufflevector(ab, cd, 0, 1, 4, 5) + __builtin_shufflevector(ab, cd, 2, 3, 6, 7);
}

inline double dot(const Quad* a, const Quad* b, int count) {
  Quad total{};
  for (int i = 0; i < count; i++) total += a[i] * b[i];
  return sum(total);
}

// y += factor x
inline void addScaled(Quad* y, const Quad* x, double factor, int count) {
  for (int i = 0; i < count; i++) y[i] += x[i] * factor;
}

// A 4x4 block of a matrix.
struct Tile {
  Quad columns[kQuad];

  Quad times(const double* x) const {
    return (columns[0] * x[0] + columns[1] * x[1]) + (columns[2] * x[2] + columns[3] * x[3]);
  }
  Quad transposedTimes(const Quad& x) const {
    return sums(columns[0] * x, columns[1] * x, columns[2] * x, columns[3] * x);
  }
  // this += left right'
  void addOuter(const Quad& left, const Quad& right) {
    const double* factors = numbers(&right);
    columns[0] += left * factors[0], columns[1] += left * factors[1];
    columns[2] += left * factors[2], columns[3] += left * factors[3];
  }
};

}  // namespace supple
