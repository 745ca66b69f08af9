// A 3-vector in a Quad, whose fourth number is spare, and a 3x3 matrix in three.
#pragma once

#include <cstring>

#include "engine/math/scalar/quad.h"
#include "engine/math/spatial/vec3.h"

namespace supple {

inline Quad toQuad(const Vec3d& v) { return Quad{v.x, v.y, v.z, 0}; }
inline Vec3d toVec3(const Quad& q) { return {q[0], q[1], q[2]}; }

// Faster than toQuad, but the spare number is whatever follows in memory, which must be readable.
inline Quad loadPadded(const Vec3d* v) {
  Quad q;
  std::memcpy(&q, v, sizeof q);
  return q;
}

// The spare numbers are zero.
struct Block3 {
  Quad columns[3];

  static Block3 diagonal(const Quad& d) {
    return {{Quad{d[0], 0, 0, 0}, Quad{0, d[1], 0, 0}, Quad{0, 0, d[2], 0}}};
  }

  double at(int row, int column) const { return numbers(columns + column)[row]; }

  // `x` should be in memory, from where its numbers are broadcast at no cost.
  Quad operator*(const Quad& x) const {
    const double* v = numbers(&x);
    return columns[0] * v[0] + columns[1] * v[1] + columns[2] * v[2];
  }
  Block3 operator*(const Block3& b) const {
    return {{*this * b.columns[0], *this * b.columns[1], *this * b.columns[2]}};
  }
  Block3 operator*(double s) const { return {{columns[0] * s, columns[1] * s, columns[2] * s}}; }
  Block3& operator+=(const Block3& b) {
    for (int j = 0; j < 3; j++) columns[j] += b.columns[j];
    return *this;
  }
  // this += left right'
  void addOuter(const Quad& left, const Quad& right) {
    for (int j = 0; j < 3; j++) columns[j] += left * numbers(&right)[j];
  }
};

inline Block3 transposed(const Block3& a) {
  Block3 result;
  for (int j = 0; j < 3; j++) result.columns[j] = Quad{a.at(j, 0), a.at(j, 1), a.at(j, 2), 0};
  return result;
}

inline Block3 toBlock(const Mat3d& a) {
  return {{toQuad(a.column(0)), toQuad(a.column(1)), toQuad(a.column(2))}};
}

}  // namespace supple
