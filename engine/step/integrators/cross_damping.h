// Dampers and servos that span branches or trees. Their J'J does not fit the pattern of M, and a
// part of it would act as inertia that is not there. So they are explicit, unless they are too
// stiff for that. Those join M - h D whole, as Z Z', where a column of Z is sqrt(h b) J' for the
// damping b.
#pragma once

#include "engine/data/workspace.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {

template <Scalar T>
class CrossDamping {
 public:
  CrossDamping(const Model& m, Arena& arena) : nv_(m.nv), arena_(arena), columns_(arena, 0) {}

  // Gives nv zeros.
  T* addColumn() {
    columns_.push(arena_.filled<T>(nv_));
    return columns_[columns_.size() - 1];
  }

  const ArenaList<T*>& columns() const { return columns_; }

  // total += Z Z' x
  void addProduct(const T* x, T* total) const {
    for (const T* column : columns_) addScaled(total, column, product(column, x));
  }

  // Turns the solution x of A x = f into that of (A + Z Z') x = f, one column z at a time (Sherman
  // and Morrison):
  //   x -= y z' x / (1 + z' y),     y = inverse(A) z
  // solve(y) overwrites y with inverse(A) y. A lane in which a column is zero keeps its bits.
  template <class Solve>
  void correct(T* x, Solve solve) const {
    const Scratch scratch(arena_);
    const int count = static_cast<int>(columns_.size());
    T* responses = arena_.array<T>(count * nv_);
    const auto response = [&](int a) { return responses + a * nv_; };
    for (int a : upTo(count)) {
      std::copy_n(columns_[a], nv_, response(a));
      solve(response(a));
    }
    // A column that has joined A corrects the responses of the later ones, as it does x.
    for (int a : upTo(count)) {
      const T gain = -1.0 / (1.0 + product(columns_[a], response(a)));
      addScaled(x, response(a), gain * product(columns_[a], x));
      for (int b : run(a + 1, count - a - 1))
        addScaled(response(b), response(a), gain * product(columns_[a], response(b)));
    }
  }

 private:
  T product(const T* a, const T* b) const {
    T sum = 0.0;
    for (int i : upTo(nv_)) sum += a[i] * b[i];
    return sum;
  }
  void addScaled(T* total, const T* vector, T factor) const {
    for (int i : upTo(nv_)) total[i] += vector[i] * factor;
  }

  const int64_t nv_;
  Arena& arena_;
  ArenaList<T*> columns_;
};

}  // namespace supple
