// Moving numbers between worlds, which hold them side by side, and lanes.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "engine/base/range.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple::lanes {

// As many numbers of each world as there are lanes, in the compiler's own vectors.
template <class T>
class Square {
 public:
  static constexpr int kSide = T::kLanes;

  // The numbers from `first` on.
  [[gnu::always_inline]] static void gather(const double* const* sources, int64_t first, T* packs) {
    Square square;
#pragma GCC unroll 16
    for (int i = 0; i < kSide; i++) {
      Doubles numbers;
      std::memcpy(&numbers, sources[i] + first, sizeof numbers);
      square.rows_[i] = __builtin_convertvector(numbers, Row);
    }
    square.transpose<1>();
#pragma GCC unroll 16
    for (int k = 0; k < kSide; k++) packs[first + k] = std::bit_cast<T>(square.rows_[k]);
  }

  [[gnu::always_inline]] static void scatter(const T* packs, int64_t first,
                                             std::span<double* const> targets) {
    Square square;
#pragma GCC unroll 16
    for (int k = 0; k < kSide; k++) square.rows_[k] = std::bit_cast<Row>(packs[first + k] + 0.0);
    square.transpose<1>();
#pragma GCC unroll 16
    for (int i = 0; i < kSide; i++) {
      if (i >= std::ssize(targets) || !targets[i]) continue;
      const Doubles numbers = __builtin_convertvector(square.rows_[i], Doubles);
      std::memcpy(targets[i] + first, &numbers, sizeof numbers);
    }
  }

 private:
  // NOLINTBEGIN(modernize-use-using): GCC drops the attribute from an alias
  typedef typename T::Number Row __attribute__((vector_size(sizeof(T))));
  typedef double Doubles __attribute__((vector_size(kSide * sizeof(double))));
  // NOLINTEND(modernize-use-using)

  template <int kBit, int... kColumn>
  [[gnu::always_inline]] static void exchange(Row& a, Row& b,
                                              std::integer_sequence<int, kColumn...> /*all*/) {
    const Row low =
        __builtin_shufflevector(a, b, (kColumn & kBit ? kSide + kColumn - kBit : kColumn)...);
    b = __builtin_shufflevector(a, b, (kColumn & kBit ? kSide + kColumn : kColumn + kBit)...);
    a = low;
  }

  // Swaps each bit of the row's index with the same bit of the column's.
  template <int kBit>
  [[gnu::always_inline]] void transpose() {
#pragma GCC unroll 16
    for (int i = 0; i < kSide; i++) {
      if (!(i & kBit))
        exchange<kBit>(rows_[i], rows_[i | kBit], std::make_integer_sequence<int, kSide>());
    }
    if constexpr (2 * kBit < kSide) transpose<2 * kBit>();
  }

  Row rows_[kSide];
};

// Lane i takes its numbers from sources[i]. The last square may overlap the one before.
template <class T>
[[gnu::noinline]] void gather(T* packs, int64_t count, const double* const (&sources)[T::kLanes]) {
  if (count >= T::kLanes) {
    for (int64_t first = 0; first < count; first += T::kLanes)
      Square<T>::gather(sources, std::min<int64_t>(first, count - T::kLanes), packs);
    return;
  }
  for (int k : upTo(count)) {
#pragma GCC unroll 16
    for (int i = 0; i < T::kLanes; i++) setLane(packs[k], i, sources[i][k]);
  }
}

// As constants.
template <class T>
requires kSloped<T>
void gather(T* packs, int64_t count, const double* const (&sources)[T::kLanes]) {
  if (std::ranges::count(sources, sources[0]) == T::kLanes) {
    std::copy_n(sources[0], count, packs);
    return;
  }
  for (int k : upTo(count)) {
    Pack value;
    for (int i : upTo(T::kLanes)) value.setLane(i, sources[i][k]);
    packs[k] = value;
  }
}

// The same from source(i). The lanes past `worlds` repeat the first.
template <class T, class Source>
void gather(T* packs, int64_t count, int64_t worlds, Source source) {
  if (count == 0) return;
  const double* sources[T::kLanes];
  for (int i : upTo(T::kLanes)) sources[i] = source(i < worlds ? i : 0);
  gather(packs, count, sources);
}

// Of lane i. Adding zero drops the sign of a zero, which can depend on the other lanes.
template <class T>
void scatter(const T* packs, int64_t count, int i, double* numbers) {
  for (int k : upTo(count)) numbers[k] = lane(packs[k], i) + 0.0;
}

// The same for rows of packs, such as vectors, into the same rows of doubles.
template <class T, class Row>
void scatterRows(const Row* rows, int64_t count, int i, void* target) {
  scatter(reinterpret_cast<const T*>(rows), count * (sizeof(Row) / sizeof(T)), i,
          static_cast<double*>(target));
}

// The same for each lane that has a target, which may be null.
template <class T>
[[gnu::noinline]] void scatter(const T* packs, int64_t count, std::span<double* const> targets) {
  if constexpr (!kSloped<T>) {
    if (count >= T::kLanes) {
      for (int64_t first = 0; first < count; first += T::kLanes)
        Square<T>::scatter(packs, std::min<int64_t>(first, count - T::kLanes), targets);
      return;
    }
  }
  for (int i : upTo(std::ssize(targets))) {
    if (targets[i]) scatter(packs, count, i, targets[i]);
  }
}

}  // namespace supple::lanes
