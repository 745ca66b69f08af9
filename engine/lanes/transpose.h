// Moving numbers between one world and one lane.
#pragma once

#include <span>

#include "engine/base/range.h"
#include "engine/math/pack.h"
#include "engine/math/vec3.h"

namespace supple::lanes {

using supple::lane, supple::setLane;

template <class T>
Vec3d lane(const Vec3<T>& v, int i) {
  return {lane(v.x, i), lane(v.y, i), lane(v.z, i)};
}
template <class T>
Mat3d lane(const Mat3<T>& m, int i) {
  return {lane(m[0], i), lane(m[1], i), lane(m[2], i)};
}
template <class T>
void setLane(Vec3<T>& v, int i, const Vec3d& value) {
  setLane(v.x, i, value.x), setLane(v.y, i, value.y), setLane(v.z, i, value.z);
}

// Lane i takes its numbers from source(i). Those past `worlds` repeat the first.
template <class T, class Source>
void gather(T* packs, long count, long worlds, Source source) {
  for (int i : upTo(count > 0 ? T::kLanes : 0)) {
    const double* numbers = source(i < worlds ? i : 0);
    for (int k : upTo(count)) setLane(packs[k], i, numbers[k]);
  }
}

// Adding zero drops the sign of a zero, which can depend on the other lanes.
template <class T>
void scatter(const T* packs, long count, int i, double* numbers) {
  for (int k : upTo(count)) numbers[k] = lane(packs[k], i) + 0.0;
}

}  // namespace supple::lanes
