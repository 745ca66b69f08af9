// M and its factor. A row of an ancestor is a prefix of its descendant's.
#include "engine/dynamics/tree/inertia.h"

#include "engine/dynamics/tree/adjoints/adjoints.h"
#include "engine/dynamics/tree/adjoints/spatial_adjoints.h"

namespace supple::adjoints {
namespace {

Counter<1> leftOfDiagonal(const Model& m, int dof) {
  return run(m.M_rowadr[dof], m.M_rownnz[dof] - 1);
}

// (crb, M) from (S, I):  M(i, j) = S_j . crb_i S_i
struct CompositeInertia {
  void forward(Numbers x, Numbers y, Arena& /*arena*/) const {
    const auto* axes = x.take<Motion<Pack>>(m.nv);
    auto* composites = y.take<Inertia<Pack>>(m.nbody);
    Pack* matrix = y.take(m.nC);
    std::copy_n(x.take<Inertia<Pack>>(m.nbody), m.nbody, composites);
    for (int b : leavesToRoot(m)) {
      if (m.body_parentid[b] != kWorld) composites[m.body_parentid[b]] += composites[b];
    }
    for (int i : upTo(m.nv)) {
      const Force<Pack> momentum = composites[m.dof_bodyid[i]] * axes[i];
      for (int k : run(m.M_rowadr[i], m.M_rownnz[i]))
        matrix[k] = dot(axes[m.M_colind[k]], momentum);
    }
  }

  void backward(Numbers x, Numbers y, Numbers by_y, Numbers by_x, Arena& /*arena*/) const {
    const auto* axes = x.take<Motion<Pack>>(m.nv);
    const auto* composites = y.take<Inertia<Pack>>(m.nbody);
    auto* by_composites = by_y.take<Inertia<Pack>>(m.nbody);
    const Pack* by_matrix = by_y.take(m.nC);
    auto* by_axes = by_x.take<Force<Pack>>(m.nv);
    auto* by_inertias = by_x.take<Inertia<Pack>>(m.nbody);
    for (int i : upTo(m.nv)) {
      const int body = m.dof_bodyid[i];
      const Force<Pack> momentum = composites[body] * axes[i];
      Motion<Pack> by_momentum{};
      for (int k : run(m.M_rowadr[i], m.M_rownnz[i])) {
        const int j = m.M_colind[k];
        by_momentum += axes[j] * by_matrix[k];
        by_axes[j] += momentum * by_matrix[k];
      }
      by_axes[i] += composites[body] * by_momentum;
      by_composites[body] += byInertia(by_momentum, axes[i]);
    }
    for (int b : rootToLeaves(m)) {
      by_inertias[b] = by_composites[b];
      by_inertias[b] += by_inertias[m.body_parentid[b]];
    }
  }

  const Model& m;
};

// (L with D on its diagonal, 1 / D) from A. From the last dof i, for its ancestors j >= k,
//   D_i = A_ii,    L_ij = A_ij / D_i,    A_jk -= L_ij D_i L_ik
struct Factor {
  void forward(Numbers x, Numbers y, Arena& arena) const {
    Pack* factor = y.take(m.nC);
    supple::factorTree(m, x.take(m.nC), factor, y.take(m.nv), 0, static_cast<int>(m.nv),
                       least_pivot, arena);
  }

  void backward(Numbers /*x*/, Numbers y, Numbers by_y, Numbers by_x, Arena& arena) const {
    const Pack* factor = y.take(m.nC);
    const Pack* inverses = y.take(m.nv);
    const Pack* by_factor = by_y.take(m.nC);
    const Pack* by_inverses = by_y.take(m.nv);
    Pack* by_matrix = by_x.take(m.nC);
    Pack* by_products = arena.array<Pack>(m.nv);  // the gradient by L_ij of the sum over A_jk
    for (int i : upTo(m.nv)) {
      const int start = m.M_rowadr[i];
      const int count = m.M_rownnz[i] - 1;
      const Pack* row = factor + start;
      for (int a : upTo(count)) {
        const Pack* by_above = by_matrix + m.M_rowadr[m.M_colind[start + a]];
        const Pack own = row[a];
        Pack sum = 2.0 * by_above[a] * own;
        for (int b : upTo(a)) {
          sum += by_above[b] * row[b];
          by_products[b] += by_above[b] * own;
        }
        by_products[a] = sum;
      }
      Pack by_pivot = by_factor[start + count] - by_inverses[i] * square(inverses[i]);
      for (int a : upTo(count)) {
        by_matrix[start + a] = by_factor[start + a] * inverses[i] - by_products[a];
        by_pivot -= (0.5 * by_products[a] + by_matrix[start + a]) * row[a];
      }
      by_matrix[start + count] = select(row[count] > least_pivot, by_pivot, 0.0);
    }
  }

  const Model& m;
  double least_pivot;
};

// x from (L, 1 / D, b), where  L' D L x = b.  With z solved likewise from the gradient by x, that
// by the matrix is -z x'.
struct Solve {
  void solve(const Pack* factor, const Pack* inverses, const Pack* given, Pack* x) const {
    std::copy_n(given, m.nv, x);
    supple::solveTree(m, factor, inverses, x, 0, static_cast<int>(m.nv));
  }

  void forward(Numbers x, Numbers y, Arena& /*arena*/) const {
    const Pack* factor = x.take(m.nC);
    const Pack* inverses = x.take(m.nv);
    solve(factor, inverses, x.take(m.nv), y.take(m.nv));
  }

  void backward(Numbers x, Numbers y, Numbers by_y, Numbers by_x, Arena& /*arena*/) const {
    const Pack* factor = x.take(m.nC);
    const Pack* inverses = x.take(m.nv);
    const Pack* solution = y.take(m.nv);
    Pack* by_factor = by_x.take(m.nC);
    Pack* by_inverses = by_x.take(m.nv);
    Pack* z = by_x.take(m.nv);
    solve(factor, inverses, by_y.take(m.nv), z);
    for (int i : upTo(m.nv)) {
      Pack of_solution = solution[i];  // D L x
      Pack of_z = z[i];
      for (int k : leftOfDiagonal(m, i)) {
        of_solution += factor[k] * solution[m.M_colind[k]];
        of_z += factor[k] * z[m.M_colind[k]];
      }
      const Pack pivot = factor[diagonalOf(m, i)];
      of_solution *= pivot;
      of_z *= pivot;
      by_inverses[i] = of_solution * of_z;
      for (int k : leftOfDiagonal(m, i))
        by_factor[k] = -(of_z * solution[m.M_colind[k]] + of_solution * z[m.M_colind[k]]);
    }
  }

  const Model& m;
};

}  // namespace

void compositeInertia(const Model& m, Data<Taped>& d) {
  Tape::current().apply(CompositeInertia{m},
                        {numbersOf(d.cdof, m.nv), numbersOf(d.cinert, m.nbody)},
                        {numbersOf(d.crb, m.nbody), numbersOf(d.M, m.nC)});
}

void factorTree(const Model& m, const Taped* matrix, Taped* factor, Taped* inverse_diagonal,
                double least_pivot) {
  Tape::current().apply(Factor{m, least_pivot}, {numbersOf(matrix, m.nC)},
                        {numbersOf(factor, m.nC), numbersOf(inverse_diagonal, m.nv)});
}

void solveTree(const Model& m, const Taped* factor, const Taped* inverse_diagonal, Taped* x) {
  Tape::current().apply(
      Solve{m}, {numbersOf(factor, m.nC), numbersOf(inverse_diagonal, m.nv), numbersOf(x, m.nv)},
      {numbersOf(x, m.nv)});
}

}  // namespace supple::adjoints
