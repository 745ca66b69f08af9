// Dense systems of a handful of unknowns.
#pragma once

#include <cassert>

#include "engine/base/range.h"
#include "engine/math/scalar/scalar.h"

namespace supple {

// LU without pivoting, which is safe when the symmetric part is positive definite.
template <Scalar T, int kRoom>
struct SmallLu {
  T entries[kRoom][kRoom];
  int size = kRoom;

  // Leaves the reciprocals of the pivots on the diagonal.
  void factor() {
    assert(size <= kRoom);
    for (int k : upTo(size)) {
      const T inverse = 1.0 / entries[k][k];
      entries[k][k] = inverse;
      for (int i = k + 1; i < size; i++) {
        const T ratio = entries[i][k] * inverse;
        entries[i][k] = ratio;
        for (int j = k + 1; j < size; j++) entries[i][j] -= ratio * entries[k][j];
      }
    }
  }

  void solve(T* x) const {
    for (int i : upTo(size)) {
      for (int j : upTo(i)) x[i] -= entries[i][j] * x[j];
    }
    for (int i : downFrom(size)) {
      for (int j = i + 1; j < size; j++) x[i] -= entries[i][j] * x[j];
      x[i] *= entries[i][i];
    }
  }
};

}  // namespace supple
