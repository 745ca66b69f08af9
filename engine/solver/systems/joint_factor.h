// M + J' H J as a matrix over the dofs, and its factor L' D L, for lanes in which many rows couple
// bodies. Its cost is linear in those rows, where that of Woodbury's identity is cubic. Dofs are
// eliminated from the last, so the trees make no fill (Featherstone, ch. 6). An entry exists if it
// is needed in any lane, and is an exact zero in the others.
#pragma once

#include "engine/constraint/sinks/packed_rows.h"
#include "engine/solver/systems/articulation.h"

namespace supple {

template <class T>
class JointFactor {
 public:
  // The model must have at most kMostDofsInSet dofs, or else this must not be used.
  JointFactor(const Model& m, Articulation<T>& tree, Arena& arena)
      : m_(m),
        tree_(tree),
        nv_(static_cast<int>(std::min<mjtSize>(m.nv, kMostDofsInSet))),
        entries_(arena.array<T>(nv_ * (nv_ + 1) / 2)),
        inertia_(arena.array<T>(nv_ * (nv_ + 1) / 2)),
        ancestors_(arena.filled<DofSet>(nv_)),
        pattern_(arena.array<DofSet>(nv_)) {
    for (int i : upTo(nv_)) {
      if (const int parent = m.dof_parentid[i]; parent >= 0)
        ancestors_[i] = ancestors_[parent] | DofSet{1} << parent;
    }
  }

  // Once for each island, before its matrices.
  [[gnu::noinline, gnu::flatten]] void takeInertia() {
    tree_.forEachInertiaEntry([&](int i, int j, T value) { inertia_[startOf(i) + j] = value; });
  }

  // A matrix is made by beginPattern, couple for each block, loadTree, and add for each block.
  void beginPattern() {
    assert(m_.nv <= kMostDofsInSet);
    island_ = 0;
    for (int i : tree_.dofs()) {
      pattern_[i] = ancestors_[i];
      island_ |= DofSet{1} << i;
    }
  }

  // Elimination passes what the last dof is coupled with on to the rest.
  void couple(DofSet dofs) { passOn(dofs & island_); }

  // M, with what the tree has been given for its diagonal and its links.
  [[gnu::noinline, gnu::flatten]] void loadTree() {
    for (int i : tree_.dofsFromLast()) {
      passOn(pattern_[i]);
      forEachBit(pattern_[i] & ~ancestors_[i], [&](int j) { row(i)[j] = 0.0; });
      const T* const inertia = inertia_ + startOf(i);
      forEachBit(ancestors_[i], [&](int j) { row(i)[j] = inertia[j]; });
      row(i)[i] = inertia[i] + tree_.diagonal[i];
    }
    tree_.forEachStiffnessEntry([&](int i, int j, T value) { row(i)[j] += value; });
  }

  // Adds J' H J, where J is N x nv and has no columns but `dofs`.
  template <int N>
  [[gnu::noinline, gnu::flatten]] void add(const T* jacobian, DofSet dofs,
                                           const Symmetric<T, N>& hessian) {
    int listed[kMostDofsInSet];
    T weighted[kMostDofsInSet][N];
    int count = 0;
    forEachBit(dofs & island_, [&](int i) {
      T column[N];
      unrolled<N>([&](int r) { column[r] = jacobian[r * nv_ + i]; });
      unrolled<N>([&](int r) {
        T sum = hessian(r, 0) * column[0];
        unrolled<N - 1>([&](int c) { sum += hessian(r, c + 1) * column[c + 1]; });
        weighted[count][r] = sum;
      });
      listed[count++] = i;
      T* const target = row(i);
      for (int k : upTo(count)) {
        T sum = target[listed[k]];
        unrolled<N>([&](int r) { sum += column[r] * weighted[k][r]; });
        target[listed[k]] = sum;
      }
    });
  }

  // Leaves L below the diagonal, and 1 / D on it. Gives the least pivot.
  [[gnu::noinline, gnu::flatten]] T factor() {
    T least = INFINITY;
    for (int k : tree_.dofsFromLast()) {
      T* const own = row(k);
      least = min(least, own[k]);
      const T inverse = 1.0 / own[k];
      own[k] = inverse;
      int listed[kMostDofsInSet];
      T values[kMostDofsInSet];
      int count = 0;
      forEachBit(pattern_[k], [&](int i) {
        listed[count] = i;
        values[count++] = own[i];
        const T ratio = own[i] * inverse;
        own[i] = ratio;
        T* const target = row(i);
        for (int c : upTo(count)) target[listed[c]] -= ratio * values[c];
      });
    }
    return least;
  }

  // x = inverse(D) inverse(L') x. Gives x' inverse(the matrix) x, for x as it was.
  [[gnu::noinline, gnu::flatten]] T eliminate(T* x) const {
    T product = 0.0;
    for (int k : tree_.dofsFromLast()) {
      const T own = x[k];
      forEachBit(pattern_[k], [&](int i) { x[i] -= row(k)[i] * own; });
      x[k] = own * row(k)[k];
      product += own * x[k];
    }
    return product;
  }

  // x = inverse(L) x
  [[gnu::noinline, gnu::flatten]] void substitute(T* x) const {
    for (int k : tree_.dofs()) {
      T sum = x[k];
      forEachBit(pattern_[k], [&](int i) { sum -= row(k)[i] * x[i]; });
      x[k] = sum;
    }
  }

 private:
  static int startOf(int row) { return row * (row + 1) / 2; }
  T* row(int i) const { return entries_ + startOf(i); }

  void passOn(DofSet dofs) {
    if (dofs == 0) return;
    const int last = static_cast<int>(std::bit_width(dofs)) - 1;
    pattern_[last] |= dofs & ~(DofSet{1} << last);
  }

  const Model& m_;
  Articulation<T>& tree_;
  const int nv_;
  T *entries_, *inertia_;         // the lower triangles of the matrix and of M
  DofSet *ancestors_, *pattern_;  // of each row, left of the diagonal
  DofSet island_ = 0;
};

}  // namespace supple
