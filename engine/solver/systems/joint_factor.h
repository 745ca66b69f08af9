// M + J' H J as a matrix over the dofs, and its factor L' D L. Its cost is linear in the rows that
// couple bodies, where that of Woodbury's identity is cubic. Dofs are eliminated from the last, so
// the trees make no fill (Featherstone, ch. 6).
//
// An entry exists if it is needed in any lane, and is an exact zero in the others. Up to four dofs
// of a chain are eliminated together, as a panel. Each entry still takes its products one by one
// in the order of the dofs, so its bits do not depend on the panels.
#pragma once

#include "engine/constraint/sinks/packed_rows.h"
#include "engine/solver/systems/added_inertia.h"
#include "engine/solver/systems/articulation.h"

namespace supple {

template <class T>
class JointFactor {
 public:
  JointFactor(const Model& m, Articulation<T>& tree, const AddedInertia<T>& added, Arena& arena)
      : m_(m),
        tree_(tree),
        added_(added),
        nv_(static_cast<int>(std::min<mjtSize>(m.nv, kMostDofsInSet))),
        entries_(arena.array<T>(startOf(nv_))),
        inertia_(arena.filled<T>(startOf(nv_))),
        factors_(arena.array<T>(startOf(nv_))),
        products_(arena.array<T>(nv_ * std::max(kMostBlockRows, kMostBends))),
        columns_(arena.array<int>(startOf(nv_))),
        panels_(arena.array<Panel>(nv_)),
        ancestors_(arena.filled<DofSet>(nv_)),
        pattern_(arena.array<DofSet>(nv_)) {
    for (int i : upTo(nv_)) {
      if (const int parent = m.dof_parentid[i]; parent >= 0)
        ancestors_[i] = ancestors_[parent] | DofSet{1} << parent;
    }
    least_rows_ = m.nv <= kMostDofsInSet ? breakEvenRows() : INFINITY;
  }

  // With this many coupling rows, the factor costs less than an Articulation and Woodbury do.
  double leastRows() const { return least_rows_; }

  // Once for each pose, before its matrices. The armature comes with each of those.
  [[gnu::noinline, gnu::flatten]] void takeInertia(const Data<T>& d) {
    for (int i : upTo(nv_)) {
      T* const row = inertia_ + startOf(i);
      for (int k : run(m_.M_rowadr[i], m_.M_rownnz[i])) row[m_.M_colind[k]] = d.M[k];
      row[i] -= dofArmature(m_, parameters(m_, d), i);
    }
    forEachTendonInertia(
        m_, d, [&](int i, int k, T value) { inertia_[startOf(i) + m_.M_colind[k]] -= value; });
  }

  // A matrix is made by beginPattern, couple for each block, loadTree, and add for each block.
  void beginPattern() {
    assert(m_.nv <= kMostDofsInSet);
    for (int i : tree_.dofs()) pattern_[i] = ancestors_[i];
    if (!any(added_.couples())) return;
    for (int i : tree_.dofs()) pattern_[i] |= added_.columnsOf(i, tree_.dofs());
  }

  void couple(std::span<const int> dofs) {
    DofSet set = 0;
    for (int dof : dofs) set |= DofSet{1} << dof;
    passOn(set);
  }

  // M, with what the tree has been given for its diagonal and its links.
  [[gnu::noinline, gnu::flatten]] void loadTree() {
    listPanels();
    forEachPanel([&](const Panel& panel, auto width) {
      const int* const columns = panel.columns;
      const int count = panel.count;
      unrolled<width()>([&](int p) {
        const int i = panel.last - p;
        const T* const inertia = inertia_ + startOf(i);
        T* const target = row(i);
        for (int c : upTo(count)) target[columns[c]] = inertia[columns[c]];
        for (int q = p + 1; q < width(); q++) target[i + p - q] = inertia[i + p - q];
        target[i] = inertia[i] + tree_.diagonal[i];
      });
    });
    added_.forEachCoupling(tree_.dofs(), [&](int i, int j, T value) { row(i)[j] += value; });
    tree_.addStiffnessTo([&](int i) { return row(i); });
  }

  // Adds J' H J, where J is N x nv and has no columns but `dofs`.
  template <int N>
  [[gnu::noinline, gnu::flatten]] void add(const T* jacobian, std::span<const int> dofs,
                                           const Symmetric<T, N>& given) {
    const Symmetric<T, N> hessian = given;
    const int nv = nv_;
    T* const weighted = products_;  // -H J
    const int count = static_cast<int>(dofs.size());
    for (int k : upTo(count)) {
      T column[N];
      unrolled<N>([&](int r) { column[r] = jacobian[r * nv + dofs[k]]; });
      unrolled<N>([&](int r) {
        T sum = 0.0;
        unrolled<N>([&](int c) { sum -= hessian(r, c) * column[c]; });
        weighted[k * N + r] = sum;
      });
    }
    subtractProducts<N>(dofs.data(), count,
                        [&](int c, int r) { return jacobian[r * nv + dofs[c]]; });
  }

  // Factors the matrix, and sets step = -inverse(it) gradient. Gives the least pivot.
  [[gnu::noinline, gnu::flatten]] T solve(const T* gradient, T* step) {
    T least = INFINITY;
    forEachPanel(
        [&](const Panel& panel, auto width) { least = min(least, factorPanel<width()>(panel)); });
    for (int i : tree_.dofs()) step[i] = -gradient[i];
    eliminate(step);
    substitute(step);
    return least;
  }

  // x = inverse(D) inverse(L') x. Gives x' inverse(the matrix) x, for x as it was.
  [[gnu::noinline, gnu::flatten]] T eliminate(T* x) const {
    T product = 0.0;
    forEachPanel([&](const Panel panel, auto width) {
      T own[width()];
      unrolled<width()>([&](int p) {
        const int i = panel.last - p;
        own[p] = x[i];
        for (int q = 0; q < p; q++) own[p] -= row(panel.last - q)[i] * own[q];
        x[i] = own[p] * row(i)[i];
        product += own[p] * x[i];
      });
      for (int c : upTo(panel.count)) {
        T sum = x[panel.columns[c]];
        unrolled<width()>([&](int p) { sum -= panel.factors[c * width() + p] * own[p]; });
        x[panel.columns[c]] = sum;
      }
    });
    return product;
  }

 private:
  static constexpr int kWidest = 4;

  // The dofs last, last - 1 and so on. Their own triangle of L stays in the matrix, with 1 / D on
  // its diagonal.
  struct Panel {
    int last, width;
    int count;           // of the earlier dofs that these are coupled with
    const int* columns;  // which ascend
    T* factors;          // L: for each of those, `width` numbers
  };

  // Measured. Arms and hands have short chains and couple often. What walks has its contacts on
  // single links, which an Articulation takes almost free.
  double breakEvenRows() const {
    constexpr double kProductsPerRow = 20;  // and per dof, in Woodbury's identity
    constexpr double kAlways = 4;           // rows; if it pays with fewer, it is always used
    // With fewer rows, a pack would often need both methods. But a small model's factor costs
    // little and rounds less, and a large robot that touches itself does so in many places.
    constexpr int kSmall = 20, kLarge = 32;  // dofs
    const double least = nv_ > kSmall && nv_ <= kLarge ? 10 : 4;
    double products = 0;
    for (int i : upTo(nv_)) products += 0.5 * square(std::popcount(ancestors_[i]) + 1);
    const double rows = products / (kProductsPerRow * std::max(nv_, 1));
    bool walks = false;
    for (int t : upTo(m_.ntree)) {
      const int root = m_.tree_bodyadr[t];
      const int type = m_.jnt_type[m_.body_jntadr[root]];
      walks |=
          m_.tree_dofnum[t] > m_.body_dofnum[root] && (type == mjJNT_FREE || type == mjJNT_SLIDE);
    }
    return walks || rows > kAlways ? max(rows, least) : 0;
  }

  static int startOf(int row) { return row * (row + 1) / 2; }
  T* row(int i) const { return entries_ + startOf(i); }

  // Elimination passes what the last dof is coupled with on to the rest.
  void passOn(DofSet dofs) {
    if (dofs == 0) return;
    const int last = static_cast<int>(std::bit_width(dofs)) - 1;
    pattern_[last] |= dofs & ~(DofSet{1} << last);
  }

  template <class Visit>
  static void withWidth(int width, Visit visit) {
    switch (width) {
      case 1: return visit(Exactly<1>());
      case 2: return visit(Exactly<2>());
      case 3: return visit(Exactly<3>());
      default: return visit(Exactly<kWidest>());
    }
  }

  template <class Visit>
  void forEachPanel(Visit visit) const {
    for (const Panel& panel : std::span(panels_, panel_count_))
      withWidth(panel.width, [&](auto width) { visit(panel, width); });
  }

  // A dof that is coupled with the one before passes all its other couplings on to that one, so
  // the first dof of a panel has the columns of all.
  void listPanels() {
    int* columns = columns_;
    T* factors = factors_;
    Panel* panel = panels_;
    int width = 0;
    DofSet passed = 0;
    for (int i : tree_.dofsFromLast()) {
      const DofSet own = pattern_[i] | passed;
      const DofSet previous = DofSet{1} << i >> 1;
      const bool is_chained = own & previous;
      passed = is_chained ? own & ~previous : 0;
      if (!is_chained) passOn(own);
      width++;
      if (is_chained && width < kWidest) continue;
      const int count = std::popcount(own);
      *panel++ = {i + width - 1, width, count, columns, factors};
      forEachBit(own, [&](int j) { *columns++ = j; });
      factors += count * std::exchange(width, 0);
    }
    panel_count_ = static_cast<int>(panel - panels_);
  }

  // x = inverse(L) x
  [[gnu::noinline, gnu::flatten]] void substitute(T* x) const {
    for (int index : downFrom(panel_count_)) {
      const Panel panel = panels_[index];
      withWidth(panel.width, [&](auto width) {
        T own[width()];
        unrolled<width()>([&](int p) { own[p] = x[panel.last - p]; });
        for (int c : upTo(panel.count)) {
          const T known = x[panel.columns[c]];
          unrolled<width()>([&](int p) { own[p] -= panel.factors[c * width() + p] * known; });
        }
        unrolled<width()>([&](int done) {
          const int q = width() - 1 - done;
          x[panel.last - q] = own[q];
          for (int p = 0; p < q; p++) own[p] -= row(panel.last - p)[panel.last - q] * own[q];
        });
      });
    }
  }

  template <int N>
  T factorPanel(const Panel panel) {
    T least = INFINITY;
    T* rows[N];
    T inverses[N];
    T ratios[N][N];
    T values[N][N];
    unrolled<N>([&](int p) {
      rows[p] = row(panel.last - p);
      for (int q = p; q < N; q++) {
        values[p][q] = rows[p][panel.last - q];
        for (int r = 0; r < p; r++) values[p][q] -= ratios[r][p] * values[r][q];
      }
      least = min(least, values[p][p]);
      rows[p][panel.last - p] = inverses[p] = 1.0 / values[p][p];
      for (int q = p + 1; q < N; q++)
        rows[p][panel.last - q] = ratios[p][q] = values[p][q] * inverses[p];
    });
    T* const products = products_;
    for (int c : upTo(panel.count)) {
      const int column = panel.columns[c];
      T own[N];
      unrolled<N>([&](int p) {
        own[p] = rows[p][column];
        for (int r = 0; r < p; r++) own[p] -= ratios[r][p] * own[r];
        products[c * N + p] = own[p];
        panel.factors[c * N + p] = own[p] * inverses[p];
      });
    }
    subtractProducts<N>(panel.columns, panel.count,
                        [&](int c, int p) { return panel.factors[c * N + p]; });
    return least;
  }

  // Entry (a, b) of these columns loses the sum over r of left(a, r) times products_ (b, r).
  template <int N, class Left>
  void subtractProducts(const int* columns, int count, Left left) {
    constexpr int kTogether = 3;  // rows, which share their loads
    const int odd = count % kTogether;
    if (odd == 1) subtractInRows<N, 1>(columns, 0, left);
    if (odd == 2) subtractInRows<N, 2>(columns, 0, left);
    for (int a = odd; a < count; a += kTogether) subtractInRows<N, kTogether>(columns, a, left);
  }

  template <int N, int kRows, class Left>
  void subtractInRows(const int* columns, int first, Left left) {
    const T* const products = products_;
    T* rows[kRows];
    T factors[kRows][N];
    unrolled<kRows>([&](int a) {
      rows[a] = row(columns[first + a]);
      unrolled<N>([&](int r) { factors[a][r] = left(first + a, r); });
    });
    const auto subtractInColumn = [&](int b, int first_row) {
      const int column = columns[b];
      T right[N];
      unrolled<N>([&](int r) { right[r] = products[b * N + r]; });
      unrolled<kRows>([&](int a) {
        if (a < first_row) return;
        T sum = rows[a][column];
        unrolled<N>([&](int r) { sum -= factors[a][r] * right[r]; });
        rows[a][column] = sum;
      });
    };
    for (int b : upTo(first)) subtractInColumn(b, 0);
    unrolled<kRows>([&](int a) { subtractInColumn(first + a, a); });
  }

  const Model& m_;
  Articulation<T>& tree_;
  const AddedInertia<T>& added_;
  const int nv_;
  T *const entries_, *const inertia_;  // the lower triangles of the matrix and of M
  T *const factors_, *const products_;
  int* const columns_;
  Panel* const panels_;
  int panel_count_ = 0;
  double least_rows_;
  DofSet *const ancestors_, *const pattern_;  // of each row, left of the diagonal
};

}  // namespace supple
