// Loops over the user's arrays, which have any length and no padding or alignment.
#pragma once

#include "engine/base/range.h"
#include "engine/math/scalar/quad.h"

namespace supple::algebra {

// The most doubles that one register holds.
#ifdef __AVX512F__
using Wide [[gnu::vector_size(64)]] = double;
inline Quad folded(const Wide& w) {
  return __builtin_shufflevector(w, w, 0, 1, 2, 3) + __builtin_shufflevector(w, w, 4, 5, 6, 7);
}
#else
using Wide = Quad;
inline Quad folded(const Wide& w) { return w; }
#endif

// How many doubles a double, a Quad or a Wide holds.
template <class T>
constexpr int64_t kCount = sizeof(T) / sizeof(double);  // NOLINT(bugprone-sizeof-expression)

template <class T>
T load(const double* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return value;
}
template <class T>
void store(double* target, const T& value) {
  std::memcpy(target, &value, sizeof value);
}

// result[i] = formula(inputs[i]...), which must take vectors too. The result may be an input.
template <class Formula, class... Input>
[[gnu::always_inline]] inline void assign(double* result, int64_t count, Formula formula,
                                          const Input*... inputs) {
  int64_t i = 0;
  for (; i + 2 * kQuad <= count; i += 2 * kQuad) {
    for (int64_t k = 0; k < 2 * kQuad; k += kCount<Wide>)
      store(result + i + k, formula(load<Wide>(inputs + i + k)...));
  }
  if (i + kQuad <= count) {
    store(result + i, formula(load<Quad>(inputs + i)...));
    i += kQuad;
  }
  if (i >= count) return;
  unrolled<kQuad - 1>([&](int k) {
    if (i + k < count) result[i + k] = formula(inputs[i + k]...);
  });
}

// The sum of term(inputs[i]...). Several partial sums hide the latency of an addition.
template <class Term, class... Input>
[[gnu::always_inline]] inline double total(int64_t count, Term term, const Input*... inputs) {
  constexpr int kParts = 4;
  constexpr int64_t kStride = kParts * kCount<Wide>;
  int64_t i = 0;
  Quad quads{};
  if (count >= kStride) [[unlikely]] {
    Wide parts[kParts] = {};
    for (; i + kStride <= count; i += kStride)
      unrolled<kParts>(
          [&](int k) { parts[k] += term(load<Wide>(inputs + i + k * kCount<Wide>)...); });
    quads = folded((parts[0] + parts[1]) + (parts[2] + parts[3]));
  }
  for (; i + kQuad <= count; i += kQuad) quads += term(load<Quad>(inputs + i)...);
  double result = sum(quads);
  if (i >= count) return result;
  unrolled<kQuad - 1>([&](int k) {
    if (i + k < count) result += term(inputs[i + k]...);
  });
  return result;
}

[[gnu::always_inline]] inline double dot(const double* a, const double* b, int64_t count) {
  return total(
      count, [](auto x, auto y) { return x * y; }, a, b);
}

// y += factor x
[[gnu::always_inline]] inline void addScaled(double* y, const double* x, double factor,
                                             int64_t count) {
  assign(
      y, count, [=](auto old, auto more) { return old + more * factor; }, y, x);
}

// y += four rows, which lie `stride` apart, each times its factor.
[[gnu::always_inline]] inline void addFourRows(double* y, const double* rows, int64_t stride,
                                               const Quad& factors, int64_t count) {
  const auto added = [=](auto sum, auto first, auto second, auto third, auto fourth) {
    return sum + fourth * factors[3] + third * factors[2] + second * factors[1] +
           first * factors[0];
  };
  assign(y, count, added, y, rows, rows + stride, rows + 2 * stride, rows + 3 * stride);
}

// The dot products of x and four rows, which lie `stride` apart. They share each load of x, and the
// work of adding up.
[[gnu::always_inline]] inline Quad fourDots(const double* rows, int64_t stride, const double* x,
                                            int64_t count) {
  constexpr int64_t kLeastForWides = 32;
  Quad parts[kQuad] = {};
  int64_t j = 0;
  if (count >= kLeastForWides) {
    Wide wides[kQuad] = {};
    for (; j + kCount<Wide> <= count; j += kCount<Wide>)
      unrolled<kQuad>(
          [&](int k) { wides[k] += load<Wide>(rows + k * stride + j) * load<Wide>(x + j); });
    unrolled<kQuad>([&](int k) { parts[k] = folded(wides[k]); });
  }
  for (; j + kQuad <= count; j += kQuad)
    unrolled<kQuad>([&](int k) { parts[k] += loadQuad(rows + k * stride + j) * loadQuad(x + j); });
  if (j < count && j > 0) {
    // The last four entries, but for those that are done.
    const int64_t last = count - kQuad;
    const QuadBits is_new = QuadBits{0, 1, 2, 3} >= j - last;
    const Quad tail = masked(loadQuad(x + last), is_new);
    unrolled<kQuad>(
        [&](int k) { parts[k] += masked(loadQuad(rows + k * stride + last), is_new) * tail; });
    j = count;
  }
  Quad dots = sums(parts[0], parts[1], parts[2], parts[3]);
  if (j > 0) return dots;
  unrolled<kQuad - 1>([&](int k) {
    if (k < count)
      dots += Quad{rows[k], rows[stride + k], rows[2 * stride + k], rows[3 * stride + k]} * x[k];
  });
  return dots;
}

}  // namespace supple::algebra
