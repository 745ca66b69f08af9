// A large scene does not fit in the caches. The processor foresees a few arrays that are walked in
// order, but a stage walks dozens, and would wait for memory two or three times as long as it must.
#pragma once

#include <cstddef>

#include "engine/base/arena.h"
#include "engine/base/range.h"

namespace supple {

// For writing, it also takes the memory out of the caches of other cores.
enum Access { kToRead, kToWrite };

template <Access kAccess = kToRead>
[[gnu::always_inline]] inline void prefetch(const void* start, size_t bytes = 1) {
  for (size_t i = 0; i < bytes; i += kAlignment)
    __builtin_prefetch(static_cast<const std::byte*>(start) + i, kAccess);
  // Or GCC finds that a function of prefetches has no effect, and drops its calls.
  asm volatile("");
}

// Of each array, kCount items from `first` on. They need not exist.
template <int kCount, Access kAccess = kToRead, class... Item>
[[gnu::always_inline]] inline void prefetchItems(int64_t first, const Item*... arrays) {
  (prefetch<kAccess>(arrays + first, kCount * sizeof(Item)), ...);
}

// Fetches what the next piece of work will need, a little at each turn of the present one.
class ReadAhead {
 public:
  template <class... Item>
  void add(Counter<1> items, const Item*... arrays) {
    (addBytes(arrays + *items.begin(), arrays + *items.end()), ...);
  }
  void spreadOver(int64_t turns) { bytes_per_turn_ = total_ / turns + kLine; }

  void turn() {
    for (int64_t left = bytes_per_turn_; left > 0 && count_ > 0;) {
      auto& [next, end] = ranges_[count_ - 1];
      const std::byte* at = next;
      for (; left > 0 && at < end; left -= kLine, at += kLine) __builtin_prefetch(at);
      next = at;
      count_ -= at >= end;
    }
  }

 private:
  static constexpr int64_t kLine = kAlignment;

  void addBytes(const void* first, const void* end) {
    const Range range{static_cast<const std::byte*>(first), static_cast<const std::byte*>(end)};
    if (range.next >= range.end || count_ == std::ssize(ranges_)) return;
    ranges_[count_++] = range;
    total_ += range.end - range.next;
  }

  struct Range {
    const std::byte *next, *end;
  } ranges_[48];
  int64_t count_ = 0, total_ = 0, bytes_per_turn_ = 0;
};

}  // namespace supple
