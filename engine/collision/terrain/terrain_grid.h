// The cells of a height field, for one world or with a field in each lane.
#pragma once

#include "engine/collision/terrain/terrain.h"
#include "engine/math/scalar/pack.h"

namespace supple {

template <class T>
class TerrainGrid {
 public:
  // At the cell's lower corner, a column on, a row on, and both.
  struct Heights {
    T first, by_column, by_row, last;
  };

  // With one flat cell of no size.
  TerrainGrid() {
    static constexpr float kFlat[2] = {};
    std::ranges::fill(samples_, kFlat);
  }

  void set(int i, const Terrain& terrain) {
    setLane(half, i, {terrain.half_width, terrain.half_length, terrain.height});
    setLane(base, i, terrain.base);
    setLane(per_meter[0], i, terrain.per_dx);
    setLane(per_meter[1], i, terrain.per_dy);
    setLane(last_cell[0], i, terrain.columns - 2);
    setLane(last_cell[1], i, terrain.rows - 2);
    samples_[i] = terrain.samples();
    columns_[i] = terrain.columns;
  }

  // Along x or y, in cells from the field's lower corner.
  T placeOf(int axis, T coordinate) const { return (coordinate + half[axis]) * per_meter[axis]; }
  // A place on the line between two cells may be given either.
  T cellAt(int axis, T place) const {
    return min(select(place > 0.0, nearbyint(place - 0.5), T(0.0)), last_cell[axis]);
  }

  // Of cells that cellAt gave. To read all the lanes costs less than a loop over some.
  Heights heightsOf(T column, T row) const {
    Heights found;
#pragma GCC unroll 16
    for (int i = 0; i < kLanes<T>; i++) {
      const float* first = sampleAt(i, column, row);
      setLane(found.first, i, first[0]);
      setLane(found.by_column, i, first[1]);
      setLane(found.by_row, i, first[columns_[i]]);
      setLane(found.last, i, first[columns_[i] + 1]);
    }
    return {found.first * half.z, found.by_column * half.z, found.by_row * half.z,
            found.last * half.z};
  }

  // Of the cells under a box.
  T highestUnder(MaskOf<T> lanes, const Vec3<T>& low, const Vec3<T>& high) const {
    const T column = cellAt(0, placeOf(0, low.x));
    const T row = cellAt(1, placeOf(1, low.y));
    const T width = cellAt(0, placeOf(0, high.x)) - column;
    const T length = cellAt(1, placeOf(1, high.y)) - row;
    T highest = 0.0;
    forEachLane(lanes, [&](int i) {
      setLane(highest, i,
              Terrain::highestSample(sampleAt(i, column, row), columns_[i],
                                     static_cast<int>(lane(width, i)),
                                     static_cast<int>(lane(length, i))));
    });
    return highest * half.z;
  }

  Vec3<T> half{};  // but its z is the whole height above the origin
  T base{}, per_meter[2]{}, last_cell[2]{};

 private:
  const float* sampleAt(int i, const T& column, const T& row) const {
    return samples_[i] + static_cast<int64_t>(lane(row, i)) * columns_[i] +
           static_cast<int64_t>(lane(column, i));
  }

  const float* samples_[kLanes<T>];
  int columns_[kLanes<T>]{};
};

}  // namespace supple
