#include "engine/solver/systems/few_rows.h"

#include "engine/dynamics/tree/deep_factor.h"

namespace supple {

bool FewRowsHessian::suits(const Model& m, const WorldData& d, const Island& island) {
  // A row costs a solve with M, and the Hessian's factor as much as one for every so many levels.
  constexpr int64_t kLevelsPerRow = 3;
  if (m.nv < kLeastDeepDofs) return false;
  int64_t dofs = 0;
  int64_t entries = 0;
  for (int tree : island.trees) {
    const int first = m.tree_dofadr[tree];
    dofs += m.tree_dofnum[tree];
    entries += diagonalOf(m, first + m.tree_dofnum[tree] - 1) + 1 - m.M_rowadr[first];
  }
  const auto isDiagonal = [](const MetricEntry& entry) { return entry.row == entry.column; };
  return entries >
             dofs * std::max<int64_t>(kLeastDeepDofs, kLevelsPerRow * std::ssize(island.rows)) &&
         std::ranges::all_of(island.stiffness, isDiagonal) && !hasCapstan(m, d, island);
}

FewRowsHessian::FewRowsHessian(const Model& m, const WorldData& d, const Island& island,
                               const TiledMatrices& matrices, const RowCosts& costs, Arena& arena)
    : m_(m),
      island_(island),
      matrices_(matrices),
      costs_(costs),
      arena_(arena),
      factor_(arena.copy(d.M, m.nC)),
      inverse_diagonal_(arena.array<double>(m.nv)),
      responses_(arena.filled<const Quad*>(island.rows.size())),
      couplings_(arena.array<const double*>(island.rows.size())),
      stiff_(arena.array<StiffRow>(island.rows.size())),
      system_(arena.array<double>(island.rows.size() * island.rows.size())),
      exchanges_(arena.array<int>(island.rows.size())) {
  for (const MetricEntry& entry : island.stiffness)
    factor_[diagonalOf(m, entry.row)] += entry.value;
  for (int tree : island.trees) {
    factorLikeInertia<double>(m, d, 1, factor_, factor_, inverse_diagonal_, m.tree_dofadr[tree],
                              m.tree_dofnum[tree], mjMINVAL);
  }
}

double FewRowsHessian::StiffRow::times(const double* of_rows) const {
  double total = 0;
  for (int k : upTo(width)) total += stiffness[k] * of_rows[first + k];
  return total;
}

void FewRowsHessian::solveMetric(Quad* x) const {
  Scratch scratch(arena_);
  double* all = scratch.array<double>(m_.nv);
  matrices_.scatter(x, all);
  for (int tree : island_.trees)
    solveTree(m_, factor_, inverse_diagonal_, all, m_.tree_dofadr[tree], m_.tree_dofnum[tree]);
  std::copy_n(matrices_.gather(all, arena_), matrices_.dofQuads(), x);
}

void FewRowsHessian::respondTo(int row) {
  Quad* response = arena_.array<Quad>(matrices_.dofQuads());
  double* of_rows = numbers(costs_.makeVector(arena_));
  std::fill_n(of_rows, island_.rows.size(), 0.0);
  of_rows[row] = 1;
  matrices_.rows().multiplyTransposed(of_rows, response);
  solveMetric(response);
  matrices_.rows().multiply(response, of_rows);
  responses_[row] = response;
  couplings_[row] = of_rows;
}

void FewRowsHessian::listStiffRows(const Quad* excess) {
  stiff_count_ = 0;
  for (int row : upTo(std::ssize(island_.rows))) {
    if (costs_.weight()[row] != 0) stiff_[stiff_count_++] = {row, row, 1, {costs_.weight()[row]}};
  }
  for (const RowCosts::Cone& cone : costs_.cones()) {
    if (cone.zone != mjCNSTRSTATE_CONE) continue;
    const int dim = cone.contact->dim;
    double hessian[6 * 6];
    cone.rows.writeHessian(numbers(excess) + cone.first_row, hessian);
    for (int i : upTo(dim)) {
      StiffRow& added = stiff_[stiff_count_++] = {cone.first_row + i, cone.first_row, dim, {}};
      std::copy_n(hessian + int64_t{i} * dim, dim, added.stiffness.begin());
    }
  }
}

void FewRowsHessian::update(const Quad* excess) {
  listStiffRows(excess);
  const int64_t size = stiff_count_;
  for (int j : upTo(size)) {
    const int row = stiff_[j].row;
    if (!responses_[row]) respondTo(row);
    for (int i : upTo(size)) system_[i * size + j] = (i == j) + stiff_[i].times(couplings_[row]);
  }
  // Gaussian elimination with partial pivoting.
  for (int k : upTo(size)) {
    int best = k;
    for (int i : run(k, size - k)) {
      if (abs(system_[i * size + k]) > abs(system_[best * size + k])) best = i;
    }
    exchanges_[k] = best;
    double* pivot_row = system_ + k * size;
    if (best != k) std::swap_ranges(pivot_row, pivot_row + size, system_ + best * size);
    for (int i : run(k + 1, size - k - 1)) {
      double* row = system_ + i * size;
      row[k] /= pivot_row[k];
      for (int j : run(k + 1, size - k - 1)) row[j] -= row[k] * pivot_row[j];
    }
  }
}

void FewRowsHessian::solve(Quad* x) const {
  solveMetric(x);
  Scratch scratch(arena_);
  const int64_t size = stiff_count_;
  double* motion = numbers(costs_.makeVector(arena_));
  double* force = scratch.array<double>(size);
  matrices_.rows().multiply(x, motion);
  for (int i : upTo(size)) force[i] = stiff_[i].times(motion);
  for (int i : upTo(size)) std::swap(force[i], force[exchanges_[i]]);
  for (int i : upTo(size)) {
    for (int j : upTo(i)) force[i] -= system_[i * size + j] * force[j];
  }
  for (int i : downFrom(size)) {
    for (int j : run(i + 1, size - i - 1)) force[i] -= system_[i * size + j] * force[j];
    force[i] /= system_[i * size + i];
    addScaled(x, responses_[stiff_[i].row], -force[i], matrices_.dofQuads());
  }
}

}  // namespace supple
