// Axis-aligned boxes in single precision, laid out to be tested eight at a time.
#pragma once

#include <bit>
#include <cstring>
#include <span>

#include "engine/base/arena.h"
#include "engine/base/range.h"
#include "engine/math/scalar/point_quad.h"

namespace supple {

struct IndexPair {
  int first, second;
};

class BoxSet {
 public:
  static constexpr int kGroup = 8;
  static constexpr double kFloatSlack = 1e-6;  // relative: several roundings of a float

  // Bit k of `members` stands for box start + k.
  struct Group {
    int start;
    unsigned members;
  };
  // A box and some of those that follow it.
  struct Row {
    int box;
    Group others;
  };

  BoxSet(int size, Arena& arena);

  void set(int i, const Quad& low, const Quad& high) {
    const auto [from, to] = rounded(low, high);
    for (int axis = 0; axis < 3; axis++) {
      low_[axis][i] = from[axis];
      high_[axis][i] = to[axis];
    }
  }

  // Calls visit(i) for the boxes that overlap a given one.
  template <class Visit>
  void forEachOverlap(const Quad& low, const Quad& high, Visit visit) const {
    const Corners box = rounded(low, high);
    const auto from = [&](int axis) { return box.low[axis]; };
    const auto to = [&](int axis) { return box.high[axis]; };
    for (int start = 0; start < size_; start += kGroup)
      forEachBit(overlapping(from, to, start), [&](int k) { visit(start + k); });
  }

  // Calls visit(i) for the members that reach into the half space dot(p, normal) <= level.
  template <class Visit>
  void forEachUnder(std::span<const Group> groups, const Vec3d& normal, double level,
                    Visit visit) const {
    const float *x = (normal.x > 0 ? low_ : high_)[0], *y = (normal.y > 0 ? low_ : high_)[1],
                *z = (normal.z > 0 ? low_ : high_)[2];
    const auto up = Vec3<float>::load(&normal.x);
    const auto limit = static_cast<float>(level + kFloatSlack * abs(level));
    for (const auto [start, members] : groups) {
      const Octet heights =
          load(x + start) * up.x + load(y + start) * up.y + load(z + start) * up.z;
      forEachBit(members & bitsOf(heights <= limit),
                 [&, first = start](int k) { visit(first + k); });
    }
  }

  // The pairs of these rows that overlap, in their order.
  std::span<IndexPair> overlapsAmong(std::span<const Row> rows, Arena& arena) const;

  class Sweep;

 private:
  using Octet [[gnu::vector_size(32)]] = float;
  using OctetMask = decltype(Octet{} < Octet{});

  using Floats [[gnu::vector_size(16)]] = float;
  struct Corners {
    Floats low, high;
  };

  // Outward, far enough to cover the rounding of the tests too.
  static Corners rounded(const Quad& low, const Quad& high) {
    const Quad slack = greater(high, -low) * kFloatSlack;
    return {__builtin_convertvector(low - slack, Floats),
            __builtin_convertvector(high + slack, Floats)};
  }

  static Octet load(const float* source) {
    Octet values;
    std::memcpy(&values, source, sizeof values);
    return values;
  }
  static unsigned bitsOf(const OctetMask& mask) {
#ifdef __AVX__
    return __builtin_ia32_movmskps256(reinterpret_cast<Octet>(mask));
#else
    unsigned bits = 0;
    for (int k = 0; k < kGroup; k++) bits |= mask[k] & 1U << k;
    return bits;
#endif
  }

  // With the group from `start` on.
  unsigned overlapping(auto low, auto high, int start) const {
    const auto along = [&](int axis) {
      return (load(low_[axis] + start) <= high(axis)) & (load(high_[axis] + start) >= low(axis));
    };
    return bitsOf(along(0) & along(1) & along(2));
  }
  unsigned overlapping(int box, int start) const {
    return overlapping([&](int axis) { return low_[axis][box]; },
                       [&](int axis) { return high_[axis][box]; }, start);
  }

  struct SweepLayout;
  SweepLayout chooseLayout() const;
  std::span<const int> orderAlong(int axis, Arena& arena) const;

  int size_;
  float *low_[3], *high_[3];  // past the end lies a group of boxes that overlap nothing
};

// How to sweep. Boxes that are spread over a plane or a volume have many others beside them on any
// axis, so they are first sorted into stripes across a second one.
struct BoxSet::SweepLayout {
  // Space is cut into cells, and stripe s has the cells s, s + stripes and so on. So a few far
  // boxes do not make the others share a stripe.
  int cellAt(float x) const {
    constexpr double kCells = 1e9;  // centered on the origin; an int can count them
    return static_cast<int>(clamp<double>(x * density + kCells / 2, 0, kCells));
  }

  int axis, across;
  int stripes = 1;    // a power of two
  float density = 0;  // cells per length
};

// Sweep and prune: in order along an axis, a box can overlap only those that start before it ends.
class BoxSet::Sweep {
 public:
  Sweep(const BoxSet& boxes, Arena& arena);

  int size() const { return sorted_.size_; }
  // The overlapping pairs that begin at these places of the sweep, in no useful order.
  std::span<IndexPair> overlapsFrom(Counter<1> places, Arena& arena) const;

 private:
  struct Entry {
    int box;  // a group of those that overlap nothing ends each stripe
    int first_cell, stripe;
  };

  std::span<const Entry> assignStripes(const BoxSet& boxes, Arena& arena);

  SweepLayout layout_;
  std::span<const Entry> entries_;
  BoxSet sorted_;
};

}  // namespace supple
