// Moving numbers between one world and one lane.
#pragma once

#include <span>

#include "engine/base/range.h"
#include "engine/math/scalar/pack.h"

namespace supple::lanes {

// Lane i takes its numbers from source(i). Those past `worlds` repeat the first.
template <class T, class Source>
void gather(T* packs, int64_t count, int64_t worlds, Source source) {
  if (count == 0) return;
  for (int i : upTo(T::kLanes)) {
    const double* numbers = source(i < worlds ? i : 0);
    for (int k : upTo(count)) setLane(packs[k], i, numbers[k]);
  }
}

// Adding zero drops the sign of a zero, which can depend on the other lanes.
template <class T>
void scatter(const T* packs, int64_t count, int i, double* numbers) {
  for (int k : upTo(count)) numbers[k] = lane(packs[k], i) + 0.0;
}

}  // namespace supple::lanes
