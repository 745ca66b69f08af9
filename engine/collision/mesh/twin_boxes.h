// The distance of oriented boxes, two pairs at a time.
#pragma once

#include <cstring>

#include "engine/collision/mesh/surface.h"

namespace supple {

// Two boxes side by side in one register, so that both children of a node are tested at once.
class TwinBoxes {
 public:
  using Numbers = std::array<float, 16>;  // as in a row of mesh_obb

  TwinBoxes(const Numbers& first, const Numbers& second) {
    using Half [[gnu::vector_size(16)]] = float;
    for (int i : upTo(4)) {
      Half a;
      Half b;
      std::memcpy(&a, &first[size_t{4} * i], sizeof a);
      std::memcpy(&b, &second[size_t{4} * i], sizeof b);
      rows_[i] = __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7);
    }
  }
  TwinBoxes(const Surface& surface, const std::array<int, 2>& nodes)
      : TwinBoxes(surface.orientedBoxOf(nodes[0]), surface.orientedBoxOf(nodes[1])) {}

  // The same box twice. With no size, it is a pose.
  static TwinBoxes around(const Mat3d& axes, const Vec3d& center, const Vec3d& half) {
    Numbers numbers{};
    for (int i : upTo(3)) {
      axes.column(i).store(&numbers[size_t{4} * i]);
      numbers[4 * i + 3] = static_cast<float>(half[i]);
    }
    center.store(&numbers[12]);
    return {numbers, numbers};
  }

  TwinBoxes movedBy(const TwinBoxes& pose) const {
    TwinBoxes moved = *this;
    for (int i : upTo(4)) {
      moved.rows_[i] =
          __builtin_shufflevector(times(pose.rows_, rows_[i]), rows_[i], 0, 1, 2, 11, 4, 5, 6, 15);
    }
    moved.rows_[3] += pose.rows_[3];
    return moved;
  }

  // At most the squares of the distances of first from first, and second from second: those of
  // either box from the one that lies along its own axes and holds the other.
  [[gnu::always_inline]] friend std::array<float, 2> squaredGaps(const TwinBoxes& a,
                                                                 const TwinBoxes& b) {
    const Rows to_a = transposed(a.rows_);  // and then its half sizes
    const Rows turn{times(to_a, b.rows_[0]), times(to_a, b.rows_[1]), times(to_a, b.rows_[2]),
                    Twin{}};
    const Rows turn_back = transposed(turn);
    const Twin half_a = to_a[3];
    const Twin half_b = transposed(b.rows_)[3];
    const Twin between = times(to_a, b.rows_[3] - a.rows_[3]);
    const Twin in_a = positive(abs(between) - half_a - times(abs(turn), half_b));
    const Twin in_b =
        positive(abs(times(turn_back, between)) - half_b - times(abs(turn_back), half_a));
    const Twin of_a = sumOf(in_a * in_a);
    const Twin of_b = sumOf(in_b * in_b);
    const Twin most = of_a > of_b ? of_a : of_b;
    return {most[0], most[4]};
  }

 private:
  using Twin [[gnu::vector_size(32)]] = float;  // two 3-vectors, each with a fourth number
  using TwinBits = decltype(Twin{} < Twin{});
  struct Rows {
    Twin& operator[](int i) { return items[i]; }
    const Twin& operator[](int i) const { return items[i]; }
    Twin items[4];
  };

  template <int I>
  static Twin spread(const Twin& v) {
    return __builtin_shufflevector(v, v, I, I, I, I, I + 4, I + 4, I + 4, I + 4);
  }
  static Twin times(const Rows& columns, const Twin& v) {
    return columns[0] * spread<0>(v) + columns[1] * spread<1>(v) + columns[2] * spread<2>(v);
  }
  static Twin sumOf(const Twin& v) { return v + spread<1>(v) + spread<2>(v); }
  static Twin positive(const Twin& v) { return v > 0 ? v : Twin{}; }
  static Twin abs(const Twin& v) {
    return reinterpret_cast<Twin>(reinterpret_cast<TwinBits>(v) & INT32_MAX);
  }
  static Rows abs(const Rows& rows) { return {abs(rows[0]), abs(rows[1]), abs(rows[2]), Twin{}}; }

  // Of the first three rows.
  static Rows transposed(const Rows& rows) {
    const Twin low = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
    const Twin high = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
    return {__builtin_shufflevector(low, rows[2], 0, 1, 8, 8, 4, 5, 12, 12),
            __builtin_shufflevector(low, rows[2], 2, 3, 9, 9, 6, 7, 13, 13),
            __builtin_shufflevector(high, rows[2], 0, 1, 10, 10, 4, 5, 14, 14),
            __builtin_shufflevector(high, rows[2], 2, 3, 11, 11, 6, 7, 15, 15)};
  }

  Rows rows_;
};

}  // namespace supple
