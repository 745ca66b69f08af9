// Differences of functions that are smooth, but for a few jumps.
#pragma once

#include <span>

#include "engine/base/range.h"
#include "engine/math/scalar/scalar.h"

namespace supple {

// From the values at -step, 0 and step. The centered difference, unless the two sides disagree so
// much that one must hold a jump: then the lesser. A side that has no values is null.
inline void slopesAround(const double* back, const double* middle, const double* ahead, double step,
                         std::span<double> slopes) {
  constexpr double kJump = 10;  // times the other side's change
  const auto changeTo = [&](const double* side) {
    if (!side) return double{INFINITY};
    double squares = 0;
    for (int k : upTo(std::ssize(slopes))) squares += square(side[k] - middle[k]);
    return squares;
  };
  const double behind = changeTo(back);
  const double before = changeTo(ahead);
  const bool takes_back = back && !(behind > square(kJump) * before);
  const bool takes_ahead = ahead && !(before > square(kJump) * behind);
  const double* from = takes_back ? back : middle;
  const double* to = takes_ahead ? ahead : middle;
  const double distance = takes_back && takes_ahead ? 2 * step : step;
  for (int k : upTo(std::ssize(slopes))) slopes[k] = (to[k] - from[k]) / distance;
}

}  // namespace supple
