// Colors: red, green, blue and opacity, each from 0 to 1.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/base/range.h"

namespace supple::viewer {

using Color = std::array<float, 4>;

constexpr Color kWhite{1, 1, 1, 1};
constexpr Color kAxisColors[] = {{0.9f, 0, 0, 1}, {0, 0.9f, 0, 1}, {0, 0, 0.9f, 1}};

inline Color colorAt(const float* rows, int64_t row = 0) {
  return {rows[4 * row], rows[4 * row + 1], rows[4 * row + 2], rows[4 * row + 3]};
}

inline Color opaque(const float* rgb) { return {rgb[0], rgb[1], rgb[2], 1}; }

inline Color withOpacity(Color color, float opacity) {
  color[3] = opacity;
  return color;
}

inline Color mix(Color from, const Color& to, float share) {
  for (int i : upTo(4)) from[i] += share * (to[i] - from[i]);
  return from;
}

// Hues a golden angle apart, so that no two neighbors look alike.
inline Color distinctColor(int index) {
  constexpr double kGoldenTurn = 0.381966, kSaturation = 0.65, kValue = 0.95;
  const auto channel = [&](double phase) {
    const double sector = 6 * std::fmod(index * kGoldenTurn + phase, 1.0);
    const double pure = std::clamp(std::abs(sector - 3) - 1, 0.0, 1.0);
    return static_cast<float>(kValue * (1 - kSaturation * (1 - pure)));
  };
  return {channel(0), channel(2.0 / 3), channel(1.0 / 3), 1};
}

}  // namespace supple::viewer
