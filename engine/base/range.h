// Counting loops as ranges.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace supple {

template <int kStride>
class Counter {
 public:
  struct Iterator {
    int value;
    int operator*() const { return value; }
    void operator++() { value += kStride; }
    bool operator!=(Iterator end) const {
      return kStride > 0 ? value < end.value : value > end.value;
    }
  };

  Counter(int64_t first, int64_t stop)
      : first_(static_cast<int>(first)), stop_(static_cast<int>(stop)) {}
  Iterator begin() const { return {first_}; }
  Iterator end() const { return {stop_}; }
  bool contains(int i) const requires(kStride == 1) { return i >= first_ && i < stop_; }

 private:
  int first_, stop_;
};

// 0, 1, ... count - 1
inline Counter<1> upTo(int64_t count) { return {0, count}; }
// start, start + 1, ... for `count` values
inline Counter<1> run(int64_t start, int64_t count) { return {start, start + count}; }
// count - 1, ... 1, 0
inline Counter<-1> downFrom(int64_t count) { return {count - 1, -1}; }

// A count that the compiler knows.
template <int kCount>
using Exactly = std::integral_constant<int, kCount>;

// Calls visit(i) for each i below kCount, unrolled.
template <int kCount, class Visit>
[[gnu::always_inline]] inline void unrolled(Visit visit) {
#pragma GCC unroll 8
  for (int i = 0; i < kCount; i++) visit(i);
}

// Calls visit(i) for each bit i that is set, from the lowest.
template <std::unsigned_integral Bits, class Visit>
void forEachBit(Bits bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

}  // namespace supple
