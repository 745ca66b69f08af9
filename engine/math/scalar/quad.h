// Four consecutive numbers of one world's vector. Unlike a Pack its width is fixed, so the layout
// of a matrix is the same everywhere; the compiler maps it to one register or to two.
#pragma once

#ifdef __AVX__
#include <immintrin.h>
#endif

#include <cstring>

#include "engine/math/scalar/scalar.h"

namespace supple {

using Quad [[gnu::vector_size(32)]] = double;

constexpr int kQuad = 4;

constexpr int quadsFor(int64_t count) { return static_cast<int>((count + kQuad - 1) / kQuad); }

inline double* numbers(Quad* quads) { return reinterpret_cast<double*>(quads); }
inline const double* numbers(const Quad* quads) { return reinterpret_cast<const double*>(quads); }

// From and to numbers that need not be aligned.
inline Quad loadQuad(const double* source) {
  Quad q;
  std::memcpy(&q, source, sizeof q);
  return q;
}
inline Quad loadQuad(const float* source) {
#ifdef __AVX__
  return _mm256_cvtps_pd(_mm_loadu_ps(source));  // GCC would convert the halves apart
#else
  return Quad{source[0], source[1], source[2], source[3]};
#endif
}
inline void storeQuad(double* target, const Quad& q) {
  using Unaligned [[gnu::vector_size(32), gnu::aligned(8)]] = double;
  *reinterpret_cast<Unaligned*>(target) =
      q;  // unlike memcpy, it cannot be taken to change a pointer
}

// What comparing two quads gives: all ones where it holds, and zero elsewhere.
using QuadBits = decltype(Quad{} < Quad{});

inline QuadBits bitsOf(const Quad& q) { return reinterpret_cast<QuadBits>(q); }
inline Quad masked(const Quad& q, const QuadBits& mask) {
  return reinterpret_cast<Quad>(bitsOf(q) & mask);
}
inline Quad abs(const Quad& q) { return masked(q, ~bitsOf(-Quad{})); }

// GCC does not find the one instruction for these by itself.
#ifdef __AVX__
inline Quad lesser(const Quad& a, const Quad& b) { return _mm256_min_pd(a, b); }
inline Quad greater(const Quad& a, const Quad& b) { return _mm256_max_pd(a, b); }
inline Quad sqrt(const Quad& q) { return _mm256_sqrt_pd(q); }
#else
inline Quad lesser(const Quad& a, const Quad& b) { return a < b ? a : b; }
inline Quad greater(const Quad& a, const Quad& b) { return a > b ? a : b; }
inline Quad sqrt(const Quad& q) { return Quad{sqrt(q[0]), sqrt(q[1]), sqrt(q[2]), sqrt(q[3])}; }
#endif

// The names that a kernel uses, so that a formula over the scalar can take four numbers at once.
inline Quad min(const Quad& a, const Quad& b) { return lesser(a, b); }
inline Quad max(const Quad& a, const Quad& b) { return greater(a, b); }
inline Quad select(const QuadBits& condition, const Quad& yes, const Quad& no) {
  return reinterpret_cast<Quad>((bitsOf(yes) & condition) | (bitsOf(no) & ~condition));
}

inline double largest(const Quad& q) { return max(max(q[0], q[2]), max(q[1], q[3])); }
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
    columns[0] += left * factors[0];
    columns[1] += left * factors[1];
    columns[2] += left * factors[2];
    columns[3] += left * factors[3];
  }
};

}  // namespace supple
