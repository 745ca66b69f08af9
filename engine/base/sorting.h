// Sorting in linear time, by small whole numbers.
#pragma once

#include <algorithm>
#include <cassert>
#include <numeric>
#include <span>

#include "engine/base/arena.h"

namespace supple {

// Stable. Gives where the items of each key end in `sorted`.
template <class T, class Key>
const int* countingSort(std::span<const T> items, T* sorted, int64_t bins, Key key, Arena& arena) {
  int* next = arena.filled<int>(bins + 1);
  for (const T& item : items) {
    const int64_t bin = key(item);
    assert(bin >= 0 && bin < bins);
    next[bin + 1]++;
  }
  std::inclusive_scan(next, next + bins, next);
  for (const T& item : items) sorted[next[key(item)]++] = item;
  return next;
}

}  // namespace supple
