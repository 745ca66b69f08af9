// Adds Z Z' to the system A of an Articulation, for the rows that couple its bodies. By Woodbury's
// identity,
//   inverse(A + Z Z') = inverse(A) - inverse(A) Z inverse(G) Z' inverse(A),   G = 1 + Z' inverse(A)
//   Z
// A column that a lane does not have is zero there, and changes none of its bits.
#pragma once

#include "engine/solver/systems/articulation.h"

namespace supple {

template <class T>
class Woodbury {
 public:
  Woodbury(Articulation<T>& tree, int nv) : tree_(tree), nv_(nv) {}

  void makeRoom(int most_columns, Scratch& scratch) {
    columns_ = scratch.array<T>((most_columns + 1) * nv_);
    gram_ = scratch.array<T>(most_columns * most_columns);
    row_ = scratch.array<T>(most_columns);
    weights_ = scratch.array<T>(most_columns);
    weighted_ = scratch.array<T>(nv_);
  }

  void clear() { count_ = 0; }
  bool empty() const { return count_ == 0; }

  // Adds J' H J in those lanes as the columns J' L, where H = L L' may be singular. J is N x nv.
  template <int N>
  [[gnu::noinline, gnu::flatten]] void add(const T* jacobian, const Symmetric<T, N>& hessian,
                                           MaskOf<T> lanes) {
    // Rounding leaves about this share of its diagonal entry in a pivot that should be zero.
    constexpr double kSingular = kSinglePrecision<T> ? 3e-6 : 1e-14;
    T factor[N][N];
    unrolled<N>([&](int j) {
      T pivot = hessian(j, j);
      for (int k : upTo(j)) pivot -= square(factor[j][k]);
      const MaskOf<T> kept = lanes && pivot > kSingular * hessian(j, j);
      const T inverse = select(kept, 1.0 / sqrt(pivot), T(0.0));
      for (int i = j; i < N; i++) {
        T entry = hessian(i, j);
        for (int k : upTo(j)) entry -= factor[i][k] * factor[j][k];
        factor[i][j] = entry * inverse;
      }
      if (!any(kept)) return;
      T* added = column(count_++);
      for (int k : tree_.dofs()) {
        T sum = jacobian[j * nv_ + k] * factor[j][j];
        for (int i = j + 1; i < N; i++) sum += jacobian[i * nv_ + k] * factor[i][j];
        added[k] = sum;
      }
    });
  }

  // Once the tree is eliminated. G = L D L' is made and factored a row at a time. gram_ holds L',
  // with 1 / D on its diagonal.
  [[gnu::noinline, gnu::flatten]] void factor() {
    const int count = count_;
    if (count % 2 == 1) {
      for (int k : tree_.dofs()) column(count)[k] = 0.0;
    }
    for (int a = 0; a < count; a += 2) tree_.carry(column(a), column(a + 1));
    for (int a : upTo(count)) {
      T* row = row_;
      for (int k : tree_.dofs()) weighted_[k] = column(a)[k] * tree_.inverse_pivot[k];
      multiplyColumns(weighted_, a + 1, row);
      for (int b : upTo(a)) {
        T* __restrict factors = gram_ + b * count;
        const T entry = row[b];
        factors[a] = entry * factors[b];
        for (int c = b + 1; c <= a; c++) row[c] -= entry * factors[c];
      }
      gram_[a * count + a] = 1.0 / (1.0 + max(row[a], 0.0));
    }
  }

  // `own` is the own_acceleration of a force f. Gives what the columns take off f' inverse(A) f.
  [[gnu::noinline, gnu::flatten]] T project(const T* own) {
    const int count = count_;
    multiplyColumns(own, count, weights_);
    T total = 0.0;
    for (int a : upTo(count)) {
      const T weight = weights_[a];
      for (int b = a + 1; b < count; b++) weights_[b] -= gram_[a * count + b] * weight;
      weights_[a] = weight * gram_[a * count + a];
      total += weight * weights_[a];
    }
    return total;
  }

  // Makes it the own_acceleration of the same force on A + Z Z'.
  [[gnu::noinline, gnu::flatten]] void correct(T* own) {
    const int count = count_;
    project(own);
    for (int a : downFrom(count)) {
      T weight = weights_[a];
      for (int b = a + 1; b < count; b++) weight -= gram_[a * count + b] * weights_[b];
      weights_[a] = weight;
    }
    for (int k : tree_.dofs()) weighted_[k] = 0.0;
    for (int a : upTo(count)) {
      for (int k : tree_.dofs()) weighted_[k] += column(a)[k] * weights_[a];
    }
    for (int k : tree_.dofs()) own[k] -= weighted_[k] * tree_.inverse_pivot[k];
  }

 private:
  T* column(int index) const { return columns_ + index * nv_; }

  // With the first `count` columns, four at a time so that no sum waits for the one before.
  void multiplyColumns(const T* vector, int count, T* products) const {
    for (int first = 0; first < count; first += 4) {
      const T* columns[4];
      T sums[4];
      unrolled<4>([&](int j) {
        columns[j] = column(std::min(first + j, count - 1));
        sums[j] = 0.0;
      });
      for (int k : tree_.dofs()) unrolled<4>([&](int j) { sums[j] += columns[j][k] * vector[k]; });
      unrolled<4>([&](int j) { products[std::min(first + j, count - 1)] = sums[j]; });
    }
  }

  Articulation<T>& tree_;
  const int nv_;
  int count_ = 0;
  T *columns_ = nullptr, *gram_ = nullptr, *row_ = nullptr, *weights_ = nullptr,
    *weighted_ = nullptr;
};

}  // namespace supple
