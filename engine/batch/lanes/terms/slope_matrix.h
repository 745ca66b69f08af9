// Derivatives with a column for each input of a step, in rows of whole packs.
#pragma once

#include <vector>

#include "engine/data/view.h"
#include "engine/math/scalar/pack.h"

namespace supple::lanes {

// The inputs are numbered as the columns of [A B]. The accelerations follow, which are inputs only
// of what comes after the solver.
struct Inputs {
  explicit Inputs(const Model& m)
      : qvel(static_cast<int>(m.nv)),
        act(2 * qvel),
        ctrl(act + static_cast<int>(m.na)),
        qacc(ctrl + static_cast<int>(m.nu)),
        end(qacc + qvel) {}

  int qvel, act, ctrl, qacc, end;  // where each starts. The positions come first.
};

// The slope of an input in a pass that gives it this lane, which may be out of range.
inline Pack unitIn(int lane) {
  static constexpr auto kOneAmidZeros = [] {
    std::array<double, 2 * Pack::kLanes> numbers{};
    numbers[Pack::kLanes] = 1;
    return numbers;
  }();
  const bool is_lane = lane >= 0 && lane < Pack::kLanes;
  return Pack::load(kOneAmidZeros.data() + (is_lane ? Pack::kLanes - lane : 0));
}

inline int packsFor(int64_t count) {
  return static_cast<int>((count + Pack::kLanes - 1) / Pack::kLanes);
}

class SlopeMatrix {
 public:
  SlopeMatrix(int64_t rows, int columns) : width_(packsFor(columns)), packs_(rows * width_) {}

  int width() const { return width_; }
  Pack* row(int64_t i) { return packs_.data() + i * width_; }
  const Pack* row(int64_t i) const { return packs_.data() + i * width_; }
  double* operator[](int64_t i) { return reinterpret_cast<double*>(row(i)); }
  const double* operator[](int64_t i) const { return reinterpret_cast<const double*>(row(i)); }

  void clear() { std::ranges::fill(packs_, 0.0); }
  void addToRow(int i, const Pack* source, Pack factor) {
    Pack* const target = row(i);
    for (int p = 0, width = width_; p < width; p++) target[p] += source[p] * factor;
  }
  void setRow(int i, const Pack* source, Pack factor) {
    Pack* const target = row(i);
    for (int p = 0, width = width_; p < width; p++) target[p] = source[p] * factor;
  }

 private:
  int width_;
  std::vector<Pack> packs_;
};

}  // namespace supple::lanes
