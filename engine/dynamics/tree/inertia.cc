// The composite rigid body algorithm (Featherstone, ch. 6).
#include "engine/dynamics/tree/inertia.h"

#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tendon/armature.h"
#include "engine/dynamics/tree/adjoints/adjoints.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

bool isFree(const Model& m, int dof) { return m.jnt_type[m.dof_jntid[dof]] == mjJNT_FREE; }

// The row of a dof whose motion gives its subtree this momentum.
template <Scalar T>
[[gnu::always_inline]] inline void fillRow(const Model& m, Data<T>& d, int dof,
                                           const Force<T>& momentum) {
  const int* ancestors = m.M_colind + m.M_rowadr[dof];
  T* row = d.M + m.M_rowadr[dof];
  const int64_t last = m.M_rownnz[dof] - 1;
  int64_t k = 0;
  // A free joint's first dofs move along the world's axes.
  if (last >= 3 && isFree(m, ancestors[0])) {
    momentum.linear.store(row);
    k = 3;
  }
  for (; k < last; k++) row[k] = dot(d.cdof[ancestors[k]], momentum);
  row[last] = dot(d.cdof[dof], momentum) + dofArmature(m, parameters(m, d), dof);
}

}  // namespace

template <Scalar T>
[[gnu::flatten]] void composeRun(const Model& m, Data<T>& d, const BodyRun& bodies) {
  if (bodies.first == kWorld + 1) d.crb[kWorld] = d.cinert[kWorld];
  for (int b : bodies.rootToLeaves()) {
    if (!bodyAsleep(d, b)) d.crb[b] = d.cinert[b];
  }
  for (int b : bodies.leavesToRoot()) {
    bodies.pace();
    const Inertia<T>& subtree = d.crb[b];
    const int parent = m.body_parentid[b];
    if (parent != kWorld && !bodyAsleep(d, parent)) d.crb[parent] += subtree;
    if (bodyAsleep(d, b)) continue;
    if constexpr (kOneWorld<T>) {
      if (spinsAboutItsAxes(m, b)) {
        const int first = m.body_dofadr[b];
        for (int k = 0; k < 6; k++) {
          d.M[m.M_rowadr[first] + k] =
              (k < 3 ? subtree.mass : m.body_inertia[b][k - 3]) + dofArmature(m, m, first + k);
        }
        continue;
      }
    }
    // The slides of a particle or a free joint are square to each other.
    const int first = m.body_dofadr[b], count = m.body_dofnum[b];
    const int slides = isParticle(m, b) ? count : count == 6 && isFree(m, first) ? 3 : 0;
    for (int i : run(first, slides)) {
      T* row = d.M + m.M_rowadr[i];
      const int last = m.M_rownnz[i] - 1;
      row[0] = row[last / 2] = 0.0;
      row[last] =
          subtree.mass * squaredNorm(d.cdof[i].linear) + dofArmature(m, parameters(m, d), i);
    }
    for (int i : run(first + slides, count - slides)) fillRow(m, d, i, subtree * d.cdof[i]);
  }
}
SUPPLE_INSTANTIATE(composeRun);

template <Scalar T>
void compositeInertia(const Model& m, Data<T>& d) {
  if constexpr (std::is_same_v<T, Taped>) {
    adjoints::compositeInertia(m, d);
    for (int i : upTo(m.nv)) d.M[diagonalOf(m, i)] += dofArmature(m, parameters(m, d), i);
  } else {
    forEachBodyRun(m, d, [&](const BodyRun& bodies) { composeRun(m, d, bodies); });
  }
}
SUPPLE_INSTANTIATE(compositeInertia);

template <Scalar T>
void addTendonInertia(const Model& m, Data<T>& d) {
  forEachTendonInertia(m, d, [&](int /*row*/, int k, T value) { d.M[k] += value; });
}
SUPPLE_INSTANTIATE(addTendonInertia);

template <Scalar T>
void multiplyTrees(const Model& m, const T* matrix, const T* x, T* result, Counter<1> dofs) {
  for (int i : dofs) {
    const T value = x[i];
    T sum = matrix[diagonalOf(m, i)] * value;
    for (int k : run(m.M_rowadr[i], m.M_rownnz[i] - 1)) {
      sum += matrix[k] * x[m.M_colind[k]];
      result[m.M_colind[k]] += matrix[k] * value;
    }
    result[i] = sum;
  }
}
SUPPLE_INSTANTIATE(multiplyTrees);

}  // namespace supple
