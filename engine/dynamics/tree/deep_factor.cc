// Below its diagonal, M has the entries F_i . S_j, with the axis S_j of the ancestor j and the
// momentum F_i = crb_i S_i. Elimination keeps that form, which is the articulated-body recursion
// (Featherstone, ch. 7). With W_i the sum of U_k U_k' / D_k over the descendants k of i,
//   U_i = F_i - W_i S_i,    D_i = M_ii - S_i . W_i S_i,    L_ij = U_i . S_j / D_i
// whatever the diagonal holds.
#include "engine/dynamics/tree/deep_factor.h"

#include "engine/math/scalar/pack.h"

namespace supple {
namespace {

using Six = std::array<double, 6>;

// The axes of a dof and its ancestors, by depth. Dofs must enter in ascending order.
class Path {
 public:
  Path(int longest, Scratch& scratch) {
    for (double*& part : parts_) part = scratch.array<double>(longest);
  }

  void enter(int depth, const Motion<double>& axis) {
    const auto numbers = std::bit_cast<Six>(axis);
    for (int k : upTo(6)) parts_[k][depth] = numbers[k];
  }

  // row_j = force . S_j
  void project(Six force, int count, double* row) const {
    int j = 0;
    for (; j + Pack::kLanes <= count; j += Pack::kLanes) {
      Pack sum = 0.0;
      for (int k = 0; k < 6; k++) sum += Pack::load(parts_[k] + j) * force[k];
      sum.store(row + j);
    }
    for (; j < count; j++) {
      double sum = 0;
      for (int k = 0; k < 6; k++) sum += parts_[k][j] * force[k];
      row[j] = sum;
    }
  }

 private:
  double* parts_[6];
};

class DeepFactorization {
 public:
  DeepFactorization(const Model& m, const WorldData& d, int tree, Scratch& scratch)
      : m_(m),
        d_(d),
        first_(m.tree_dofadr[tree]),
        count_(m.tree_dofnum[tree]),
        path_(count_, scratch),
        row_(scratch.array<double>(count_)),
        momenta_(scratch.array<Six>(count_)),
        pivots_(scratch.array<double>(count_)),
        released_(scratch.filled<std::array<Six, 6>>(count_)) {}

  // Gives false if the matrix lacks the form, as when a tendon or the user has added to it.
  bool read(const double* matrix, double scale) {
    constexpr double kRounding = 4e-15;  // as a share of the products that make an entry
    double longest_axis = 0;
    for (int i : run(first_, count_)) {
      const int depth = m_.M_rownnz[i] - 1;
      const Inertia<double>& subtree = d_.crb[m_.dof_bodyid[i]];
      const double* given = matrix + m_.M_rowadr[i];
      momenta_[i - first_] = std::bit_cast<Six>(subtree * d_.cdof[i] * scale);
      pivots_[i - first_] = given[depth];
      path_.enter(depth, d_.cdof[i]);
      path_.project(momenta_[i - first_], depth, row_);
      longest_axis = max(longest_axis, norm(d_.cdof[i].linear));
      const double tolerance =
          kRounding * scale * (largest(subtree.diagonal) + subtree.mass * square(longest_axis));
      int64_t agreeing = 0;
      for (int64_t j = 0; j < depth; j++) agreeing += abs(row_[j] - given[j]) <= tolerance;
      if (agreeing < depth) return false;
    }
    return true;
  }

  // Turns each F into U / D. Gives a dof whose pivot was raised, or -1.
  int eliminate(double least_pivot) {
    int singular = -1;
    for (int i : downFrom(count_)) {
      const auto axis = std::bit_cast<Six>(d_.cdof[first_ + i]);
      const std::array<Six, 6>& released = released_[i];
      Six lost{};
      for (int a : upTo(6)) {
        for (int b : upTo(6)) lost[b] += released[a][b] * axis[a];
      }
      Six felt = momenta_[i];
      for (int a : upTo(6)) {
        felt[a] -= lost[a];
        pivots_[i] -= axis[a] * lost[a];
      }
      if (pivots_[i] < least_pivot) {
        pivots_[i] = least_pivot;
        singular = first_ + i;
      }
      const double inverse = 1 / pivots_[i];
      for (int a : upTo(6)) momenta_[i][a] = felt[a] * inverse;
      if (i == 0) break;
      std::array<Six, 6>& parent = released_[m_.dof_parentid[first_ + i] - first_];
      for (int a : upTo(6)) {
        for (int b : upTo(6)) parent[a][b] += released[a][b] + felt[a] * felt[b] * inverse;
      }
    }
    return singular;
  }

  void write(double* factor, double* inverse_diagonal) {
    for (int i : run(first_, count_)) {
      const int depth = m_.M_rownnz[i] - 1;
      path_.enter(depth, d_.cdof[i]);
      path_.project(momenta_[i - first_], depth, factor + m_.M_rowadr[i]);
      factor[diagonalOf(m_, i)] = pivots_[i - first_];
      inverse_diagonal[i] = 1 / pivots_[i - first_];
    }
  }

 private:
  const Model& m_;
  const WorldData& d_;
  const int first_, count_;
  Path path_;
  double* const row_;
  Six* const momenta_;
  double* const pivots_;
  std::array<Six, 6>* const released_;  // W
};

// Calls packed(k, j) for entries k of a row whose columns are j, j + 1 and so on through a pack,
// and single(k, j) for the rest. It leaves out the diagonal.
template <class Packed, class Single>
void forEachAncestor(const Model& m, int dof, Packed packed, Single single) {
  const int* columns = m.M_colind;
  const int64_t end = diagonalOf(m, dof);
  for (int64_t k = m.M_rowadr[dof]; k < end;) {
    const int64_t last = k + Pack::kLanes - 1;
    if (last < end && columns[last] - columns[k] == Pack::kLanes - 1) {
      packed(k, columns[k]);
      k += Pack::kLanes;
    } else {
      single(k, columns[k]);
      k++;
    }
  }
}

}  // namespace

void solveDeepTrees(const Model& m, const double* factor, const double* inverse_diagonal, double* x,
                    int first_dof, int dof_count) {
  for (int i : Counter<-1>(first_dof + dof_count - 1, first_dof)) {
    const double value = x[i];
    if (value == 0) continue;
    forEachAncestor(
        m, i,
        [&](int64_t k, int j) {
          (Pack::load(x + j) - Pack::load(factor + k) * value).store(x + j);
        },
        [&](int64_t k, int j) { x[j] -= factor[k] * value; });
  }
  for (int i : run(first_dof, dof_count)) {
    Pack sums = 0.0;
    double value = x[i] * inverse_diagonal[i];
    forEachAncestor(
        m, i, [&](int64_t k, int j) { sums += Pack::load(factor + k) * Pack::load(x + j); },
        [&](int64_t k, int j) { value -= factor[k] * x[j]; });
    for (int k : upTo(Pack::kLanes)) value -= lane(sums, k);
    x[i] = value;
  }
}

int factorDeepTrees(const Model& m, const WorldData& d, double scale, const double* matrix,
                    double* factor, double* inverse_diagonal, int first_dof, int dof_count,
                    double least_pivot) {
  const int end = first_dof + dof_count;
  int singular = -1;
  int done = first_dof;
  const auto factorPlainlyUpTo = [&](int dof) {
    singular = std::max(singular, factorTree(m, matrix, factor, inverse_diagonal, done, dof - done,
                                             least_pivot, scratchArena(d)));
  };
  // A deep tree has at least one of these dofs.
  for (int dof = first_dof; dof < end; dof += kLeastDeepDofs) {
    const int tree = m.dof_treeid[dof];
    if (!areDeep(m, m.tree_dofadr[tree], m.tree_dofnum[tree])) continue;
    const int first = m.tree_dofadr[tree], last = first + m.tree_dofnum[tree] - 1;
    dof = last;
    Scratch scratch(d);
    DeepFactorization deep(m, d, tree, scratch);
    if (!deep.read(matrix, scale)) continue;
    factorPlainlyUpTo(first);
    singular = std::max(singular, deep.eliminate(least_pivot));
    deep.write(factor, inverse_diagonal);
    done = last + 1;
  }
  factorPlainlyUpTo(end);
  return singular;
}

}  // namespace supple
