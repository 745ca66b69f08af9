// Differences of functions that are smooth, but for a few jumps and kinks.
#pragma once

#include <array>
#include <optional>

#include "engine/base/range.h"
#include "engine/math/scalar/scalar.h"

namespace supple {

// at(k) gives the function's numbers at k steps from the middle, or nothing. This is the centered
// difference if the two sides agree, and else that of the side which is the straighter. It is
// nothing if neither is straight, to within the `noise` of the numbers.
template <size_t N, class At>
std::optional<std::array<double, N>> slopesAround(const std::array<double, N>& middle, double step,
                                                  double noise, At at) {
  using Sample = std::optional<std::array<double, N>>;
  constexpr double kAgreement = 1e-3;  // as a share of the change
  const auto bendOf = [&](const Sample& first, const Sample& second, const Sample& third) {
    if (!first || !second || !third) return double{INFINITY};
    double bend = 0;
    double change = square(noise / kAgreement) + kTiny;
    for (int k : upTo(N)) {
      bend += square((*first)[k] - 2 * (*second)[k] + (*third)[k]);
      change += square((*third)[k] - (*first)[k]);
    }
    return sqrt(bend / change);
  };
  Sample from = at(-1);
  Sample to = at(1);
  double distance = 2 * step;
  if (bendOf(from, middle, to) > kAgreement) {
    const double behind = bendOf(at(-2), from, middle);
    const double ahead = bendOf(middle, to, at(2));
    if (min(behind, ahead) > kAgreement) return {};
    (behind < ahead ? to : from) = middle;
    distance = step;
  }
  if (!from || !to) return {};
  std::array<double, N> slopes;
  for (int k : upTo(N)) slopes[k] = ((*to)[k] - (*from)[k]) / distance;
  return slopes;
}

}  // namespace supple
