// The contact sensor reduces the contacts that suit it to a fixed number, and reports chosen
// fields.
#pragma once

#include <span>

#include "engine/data/view.h"

namespace supple {

template <Scalar T>
struct ContactMatch {
  // Swapping the sides negates the force, the velocity, the normal and the first tangent. So of the
  // components of the first two, only the last changes sign.
  void swapSides() {
    for (int i : upTo(2)) frame[i] = -frame[i];
    for (Vec3<T>* part : {&load.linear, &load.angular, &velocity.linear, &velocity.angular})
      part->z = -part->z;
  }

  MaskOf<T> present;
  Force<T> load;  // in the axes of `frame`
  T distance;
  Vec3<T> pos;
  Mat3<T> frame;       // rows: the normal and two tangents
  Motion<T> velocity;  // of the second side against the first, in the same axes
};

inline bool wantsContactVelocity(const Model& m, int sensor) {
  return m.sensor_intprm[sensor][0] & (1 << mjCONDATA_LINVEL | 1 << mjCONDATA_ANGVEL);
}

// 1 if a contact suits the sensor as it is, -1 if it does with its sides swapped, and 0 if it does
// not. body_of(side) gives a side's body. A site suits all; the caller tests what is inside it.
template <class BodyOf>
int contactDirection(const Model& m, int sensor, const int (&geoms)[2], BodyOf body_of) {
  const auto suits = [&](int side, int type, int id) {
    if (type == mjOBJ_UNKNOWN || type == mjOBJ_SITE) return true;
    if (type == mjOBJ_GEOM) return geoms[side] == id;
    int body = body_of(side);
    while (type != mjOBJ_BODY && body > id) body = m.body_parentid[body];
    return body == id;
  };
  const auto matchesFrom = [&](int side) {
    return suits(side, m.sensor_objtype[sensor], m.sensor_objid[sensor]) &&
           suits(1 - side, m.sensor_reftype[sensor], m.sensor_refid[sensor]);
  };
  return matchesFrom(0) ? 1 : matchesFrom(1) ? -1 : 0;
}

// The matches are seen from the sensor's first object toward its second, and are used up.
template <Scalar T>
void reportContacts(const Model& m, int sensor, std::span<ContactMatch<T>> matches, T* out);

}  // namespace supple
