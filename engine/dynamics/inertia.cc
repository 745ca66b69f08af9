// The composite rigid body algorithm and the fill-free L'DL factorization (Featherstone, ch. 6).
#include "engine/dynamics/inertia.h"

#include "engine/data/sleep.h"
#include "engine/data/warning.h"
#include "engine/dynamics/drive.h"
#include "engine/dynamics/jacobian.h"
#include "engine/math/pack.h"

namespace supple {

template <Scalar T>
void compositeInertia(const Model& m, Data<T>& d) {
  std::copy_n(d.cinert, m.nbody, d.crb);
  for (int b : leavesToRoot(m)) {
    const Inertia<T> subtree = d.crb[b];
    if (m.body_parentid[b] != kWorld) d.crb[m.body_parentid[b]] += subtree;
    if (bodyAsleep(d, b)) continue;
    for (int i : dofsOf(m, b)) {
      const Force<T> momentum = subtree * d.cdof[i];
      for (int k : run(m.M_rowadr[i], m.M_rownnz[i])) d.M[k] = dot(d.cdof[m.M_colind[k]], momentum);
      d.M[diagonalOf(m, i)] += dofArmature(m, parameters(m, d), i);
    }
  }
}
SUPPLE_INSTANTIATE(compositeInertia);

// M += armature J'J, where M's pattern has room.
template <Scalar T>
void addTendonInertia(const Model& m, Data<T>& d) {
  for (int t : upTo(m.ntendon)) {
    const double armature = tendonArmature(m, t);
    if (armature == 0) continue;
    const SparseRow<T> row = tendonRow(m, d, t);
    for (int a : upTo(row.size)) {
      const int i = row.columns[a];
      if (treeAsleep(d, m.dof_treeid[i])) continue;
      for (int b : upTo(a + 1)) {
        const int* stored = m.M_colind + m.M_rowadr[i];
        const int* found = std::lower_bound(stored, stored + m.M_rownnz[i], row.columns[b]);
        if (*found != row.columns[b]) continue;
        d.M[found - m.M_colind] += armature * row.values[a] * row.values[b];
      }
    }
  }
}
SUPPLE_INSTANTIATE(addTendonInertia);

template <Scalar T>
int factorTree(const Model& m, T* matrix, T* inverse_diagonal, int first_dof, int dof_count) {
  int singular = -1;
  for (int i : Counter<-1>(first_dof + dof_count - 1, first_dof - 1)) {
    T* __restrict row = matrix + m.M_rowadr[i];
    const int* ancestors = m.M_colind + m.M_rowadr[i];
    const int depth = m.M_rownnz[i] - 1;
    if (any(row[depth] < mjMINVAL)) [[unlikely]] {
      row[depth] = max(row[depth], mjMINVAL);
      singular = i;
    }
    const T inverse = inverse_diagonal[i] = 1.0 / row[depth];

    // Two ancestors at a time halve the loop overhead of these short rows.
    int k = depth - 1;
    for (; k >= 1; k -= 2) {
      T* __restrict near = matrix + m.M_rowadr[ancestors[k]];
      T* __restrict far = matrix + m.M_rowadr[ancestors[k - 1]];
      const T near_ratio = row[k] * inverse, far_ratio = row[k - 1] * inverse;
      near[k] -= near_ratio * row[k];
      for (int c : upTo(k)) {
        near[c] -= near_ratio * row[c];
        far[c] -= far_ratio * row[c];
      }
      row[k] = near_ratio;
      row[k - 1] = far_ratio;
    }
    if (k == 0) {
      const T ratio = row[0] * inverse;
      matrix[m.M_rowadr[ancestors[0]]] -= ratio * row[0];
      row[0] = ratio;
    }
  }
  return singular;
}
SUPPLE_INSTANTIATE(factorTree);

template <Scalar T>
void factorInertia(const Model& m, Data<T>& d) {
  forEachAwakeRun(m, d, [&](int first, int count) {
    if (count == 0) return;
    std::copy(d.M + m.M_rowadr[first], d.M + diagonalOf(m, first + count - 1) + 1,
              d.qLD + m.M_rowadr[first]);
    [[maybe_unused]] const int singular = factorTree(m, d.qLD, d.qLDiagInv, first, count);
    if constexpr (kOneWorld<T>) {
      if (singular >= 0) warnAbout(*raw(m), *raw(d), mjWARN_INERTIA, singular);
    }
  });
}
SUPPLE_INSTANTIATE(factorInertia);

template <Scalar T>
void solveTree(const Model& m, const T* factor, const T* inverse_diagonal, T* x, int first_dof,
               int dof_count) {
  for (int i : Counter<-1>(first_dof + dof_count - 1, first_dof)) {
    const T value = x[i];
    for (int k : run(m.M_rowadr[i], m.M_rownnz[i] - 1)) x[m.M_colind[k]] -= factor[k] * value;
  }
  for (int i : run(first_dof, dof_count)) {
    T value = x[i] * inverse_diagonal[i];
    for (int k : run(m.M_rowadr[i], m.M_rownnz[i] - 1)) value -= factor[k] * x[m.M_colind[k]];
    x[i] = value;
  }
}
SUPPLE_INSTANTIATE(solveTree);

template <Scalar T>
void multiplyTree(const Model& m, const T* matrix, const T* x, T* result) {
  for (int i : upTo(m.nv)) {
    const T value = x[i];
    T sum = matrix[diagonalOf(m, i)] * value;
    for (int k : run(m.M_rowadr[i], m.M_rownnz[i] - 1)) {
      sum += matrix[k] * x[m.M_colind[k]];
      result[m.M_colind[k]] += matrix[k] * value;
    }
    result[i] = sum;
  }
}
SUPPLE_INSTANTIATE(multiplyTree);

}  // namespace supple
