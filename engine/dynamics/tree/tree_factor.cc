// The fill-free L'DL factorization of a matrix with M's pattern (Featherstone, ch. 6).
#include <atomic>
#include <cassert>

#include "engine/data/warning.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tree/adjoints/adjoints.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/deep_factor.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/math/scalar/quad.h"

namespace supple {
namespace {

// As much of a row as a register holds. Loads and stores stop at `end`.
template <Scalar T>
struct Strips {
  using Strip = T;
  static constexpr int kWidth = 1;
  static T load(const T* from, const T* /*end*/) { return *from; }
  static void store(T* to, const T* /*end*/, const T& strip) { *to = strip; }
};
template <>
struct Strips<double> {
  using Strip = Quad;
  static constexpr int kWidth = kQuad;
  static Quad load(const double* from, const double* end) {
    if (end - from >= kQuad) [[likely]]
      return loadQuad(from);
    return Quad{from[0], end - from > 1 ? from[1] : 0, end - from > 2 ? from[2] : 0, 0};
  }
  static void store(double* to, const double* end, const Quad& strip) {
    if (end - to >= kQuad) [[likely]]
      return storeQuad(to, strip);
    for (int k = 0; k < kQuad - 1; k++) {
      if (k < end - to) to[k] = strip[k];
    }
  }
};

// Each row is made at once from those of its descendants, which directly follow it, so its sums
// stay in registers. Rows are kept equally far apart, both as D L and as L.
template <Scalar T>
class TreeFactorization {
  using Strip = Strips<T>::Strip;
  static constexpr int kWidth = Strips<T>::kWidth;

 public:
  TreeFactorization(const Model& m, int tree, const T* matrix, Scratch& scratch)
      : m_(m),
        first_(m.tree_dofadr[tree]),
        count_(m.tree_dofnum[tree]),
        size_(diagonalOf(m, first_ + count_ - 1) + 1),
        half_(stripsFor(*std::max_element(m.M_rownnz + first_, m.M_rownnz + first_ + count_))),
        matrix_(matrix),
        rows_(scratch.array<Strip>(2 * half_ * count_)) {}

  // Gives a dof whose pivot was raised, or -1.
  int eliminate(T* inverse_diagonal, double least_pivot) {
    int singular = -1;
    for (int i : Counter<-1>(first_ + count_ - 1, first_ - 1)) {
      const int depth = m_.M_rownnz[i] - 1;
      const int64_t strips = stripsFor(depth + 1);
      Strip* row = rowOf(i);
      int64_t done = 0;
      for (; strips - done > 4; done += 4) reduce<4>(i, depth, row, done);
      switch (strips - done) {
        case 1: reduce<1>(i, depth, row, done); break;
        case 2: reduce<2>(i, depth, row, done); break;
        case 3: reduce<3>(i, depth, row, done); break;
        default: reduce<4>(i, depth, row, done);
      }
      T& pivot = entries(row)[depth];
      if (any(pivot < least_pivot)) [[unlikely]] {
        pivot = max(pivot, least_pivot);
        singular = i;
      }
      const T inverse = 1.0 / pivot;
      inverse_diagonal[i] = inverse;
#pragma GCC unroll 1
      for (int64_t s = 0; s < strips; s++) row[half_ + s] = row[s] * inverse;
    }
    return singular;
  }

  // In ascending order, so that each row overwrites what the last one spilled.
  void write(T* factor) const {
    for (int i : run(first_, count_)) {
      const int depth = m_.M_rownnz[i] - 1;
      Strip* row = rowOf(i);
      T* target = factor + m_.M_rowadr[i];
      for (int64_t s = 0; s * kWidth < depth; s++) {
        Strips<T>::store(target + s * kWidth, factor + size_, row[half_ + s]);
      }
      target[depth] = entries(row)[depth];
    }
  }

 private:
  static int64_t stripsFor(unsigned count) { return (count + kWidth - 1) / kWidth; }
  static T* entries(Strip* row) { return reinterpret_cast<T*>(row); }
  Strip* rowOf(int dof) const { return rows_ + 2 * half_ * (dof - first_); }

  // The nearest descendant comes last, since it has only just been finished.
  template <int kStrips>
  [[gnu::always_inline]] void reduce(int dof, int depth, Strip* row, int64_t start) const {
    const T* source = matrix_ + m_.M_rowadr[dof] + start * kWidth;
    Strip sums[kStrips];
    for (int64_t s = 0; s < kStrips; s++)
      sums[s] = Strips<T>::load(source + s * kWidth, matrix_ + size_);
    const int64_t stride = 2 * half_, descendants = m_.D_rownnz[dof] - depth - 1;
    for (Strip* other = row + stride * descendants; other != row; other -= stride) {
      const T ratio = entries(other + half_)[depth];
      for (int64_t s = 0; s < kStrips; s++) sums[s] -= other[start + s] * ratio;
    }
    for (int64_t s = 0; s < kStrips; s++) row[start + s] = sums[s];
  }

  const Model& m_;
  const int first_, count_;
  const int64_t size_;  // where the tree's rows end in the matrix
  const int64_t half_;  // strips in the longest row
  const T* const matrix_;
  Strip* const rows_;
};

// How many dofs from this one on have nothing in their rows and columns but the diagonal.
int countDiagonal(const Model& m, int dof, int end) {
  return std::min(m.dof_simplenum[dof], end - dof);
}

}  // namespace

template <Scalar T>
int factorTree(const Model& m, const T* matrix, T* factor, T* inverse_diagonal, int first_dof,
               int dof_count, double least_pivot, Arena& arena) {
  if constexpr (std::is_same_v<T, Taped>) {
    if (dof_count == m.nv) {
      adjoints::factorTree(m, matrix, factor, inverse_diagonal, least_pivot);
      return -1;  // lanes raise no warnings
    }
  }
  assert(dof_count == 0 || m.tree_dofadr[m.dof_treeid[first_dof]] == first_dof);
  int singular = -1;
  for (int i = first_dof, end = first_dof + dof_count; i < end;) {
    if (const int diagonal = countDiagonal(m, i, end); diagonal > 0) {
      for (int k : run(m.M_rowadr[i], diagonal)) {
        if (any(matrix[k] < least_pivot)) singular = i;
        const T pivot = max(matrix[k], least_pivot);
        factor[k] = pivot;
        inverse_diagonal[i++] = 1.0 / pivot;
      }
      continue;
    }
    Scratch scratch(arena);
    TreeFactorization<T> tree(m, m.dof_treeid[i], matrix, scratch);
    singular = std::max(singular, tree.eliminate(inverse_diagonal, least_pivot));
    tree.write(factor);
    i += m.tree_dofnum[m.dof_treeid[i]];
  }
  return singular;
}
SUPPLE_INSTANTIATE(factorTree);

namespace {

void listInertias(const Model& m, const WorldData& d, const BodyRun& bodies, ReadAhead& ahead) {
  ahead.add(bodies.rootToLeaves(), m.body_dofadr, m.body_dofnum, d.cinert, d.crb);
  ahead.add(bodies.dofs(), m.M_rowadr, m.M_rownnz, m.dof_jntid, m.dof_armature, m.dof_simplenum,
            d.cdof, d.qLDiagInv);
  ahead.add(bodies.byDof(m, m.M_rowadr, m.nC), m.M_colind, d.M, d.qLD);
}

void factorRuns(const Model& m, WorldData& d, bool composing) {
  std::atomic<int> singular = -1;
  forEachBodyRun(
      m, d,
      [&](const BodyRun& bodies) {
        if (composing) composeRun(m, d, bodies);
        forEachAwakeStretch(m, d, bodies, [&](const BodyRun& awake) {
          const int found = factorLikeInertia<double>(m, d, 1, d.M, d.qLD, d.qLDiagInv,
                                                      awake.first_dof, awake.dofCount(), mjMINVAL);
          for (int seen = -1; found > seen && !singular.compare_exchange_weak(seen, found);)
            continue;
        });
      },
      {1, composing ? listInertias : nullptr});
  if (singular >= 0) warnAbout(*raw(m), *raw(d), mjWARN_INERTIA, singular);
}

}  // namespace

void factorInertia(const Model& m, WorldData& d) { factorRuns(m, d, false); }

void makeFactoredInertia(const Model& m, WorldData& d) {
  bool coupled = false;
  for (int t : upTo(m.ntendon)) coupled |= tendonArmature(m, t) != 0;
  if (coupled) {
    compositeInertia(m, d);
    addTendonInertia(m, d);
  }
  factorRuns(m, d, !coupled);
}

// A dof's parent is the next to be solved, so its entry comes first on the way down and last on the
// way up. Two entries at a time halve the overhead of these short loops.
template <Scalar T>
void solveTree(const Model& m, const T* factor, const T* inverse_diagonal, T* x, int first_dof,
               int dof_count) {
  if constexpr (std::is_same_v<T, Taped>) {
    if (dof_count == m.nv) return adjoints::solveTree(m, factor, inverse_diagonal, x);
  }
  if constexpr (kOneWorld<T>) {
    if (areDeep(m, first_dof, dof_count))
      return solveDeepTrees(m, factor, inverse_diagonal, x, first_dof, dof_count);
  }
  const int *columns = m.M_colind, end = first_dof + dof_count;
  if (dof_count > 0 && countDiagonal(m, first_dof, end) == dof_count) {
    for (int i : run(first_dof, dof_count)) x[i] *= inverse_diagonal[i];
    return;
  }
  for (int64_t i = end - 1; i > first_dof; i--) {
    const T value = x[i];
    const int64_t first = m.M_rowadr[i];
    int64_t k = first + m.M_rownnz[i] - 2;
    for (; k > first; k -= 2) {
      x[columns[k]] -= factor[k] * value;
      x[columns[k - 1]] -= factor[k - 1] * value;
    }
    if (k == first) x[columns[k]] -= factor[k] * value;
  }
  for (int64_t i = first_dof; i < end; i++) {
    T value = x[i] * inverse_diagonal[i];
    int64_t k = m.M_rowadr[i];
    const int64_t parent = k + m.M_rownnz[i] - 2;
    for (; k < parent; k += 2) {
      value -= factor[k] * x[columns[k]];
      value -= factor[k + 1] * x[columns[k + 1]];
    }
    if (k == parent) value -= factor[k] * x[columns[k]];
    x[i] = value;
  }
}
SUPPLE_INSTANTIATE(solveTree);

}  // namespace supple
