#include "engine/solver/systems/tiled_matrices.h"

#include "engine/solver/systems/ordering.h"

namespace supple {

TiledMatrices::TiledMatrices(const Model& m, const WorldData& d, const Island& island,
                             std::span<const int> dofs, bool trees_apart, Arena& arena)
    : dofs_(dofs),
      place_(arena.array<int>(m.nv)),
      quads_(numberDofs(m, trees_apart)),
      rows_(m, d, island.rows, {place_, quads_, true}, arena),
      inertia_(inertiaPattern(m, island, arena), arena) {
  loadInertia(m, d, island, arena);
}

// Gives the number of quads.
int TiledMatrices::numberDofs(const Model& m, bool trees_apart) {
  const int count = static_cast<int>(dofs_.size());
  if (!trees_apart) {
    for (int i : upTo(count)) place_[dofs_[i]] = i;
    return quadsFor(count);
  }
  int quads = 0;
  for (int i = 0; i < count;) {
    const int size = m.tree_dofnum[m.dof_treeid[dofs_[i]]];
    for (int k : upTo(size)) place_[dofs_[i++]] = kQuad * quads + k;
    quads += quadsFor(size);
  }
  return quads;
}

// In a small island, a second pattern would cost more than the zeros that it spares M.
bool TiledMatrices::sharesPattern() const { return std::ssize(dofs_) <= kSmallIsland; }

void TiledMatrices::coupleRows(TilePattern::Builder& pattern) const {
  for (const TiledRows::Band& band : rows_.bands()) {
    if (band.width > 1) pattern.couple(std::span(band.quads, band.width));
  }
}

TilePattern TiledMatrices::inertiaPattern(const Model& m, const Island& island,
                                          Arena& arena) const {
  TilePattern::Builder pattern(quads_, true, arena);
  if (!pattern.needsCouplings()) return pattern.finish();
  for (int child = -1; int dof : dofs_) {
    // A dof's ancestors are its child's too, and elimination passes them on.
    const bool covered = child >= 0 && m.dof_parentid[child] == dof;
    child = dof;
    if (covered) continue;
    for (int k : run(m.M_rowadr[dof], m.M_rownnz[dof] - 1)) {
      pattern.couple(place_[dof] / kQuad, place_[m.M_colind[k]] / kQuad);
    }
  }
  for (const MetricEntry& entry : island.stiffness) {
    const auto [i, j] = std::minmax(place_[entry.row], place_[entry.column]);
    pattern.couple(i / kQuad, j / kQuad);
  }
  if (sharesPattern()) coupleRows(pattern);
  return pattern.finish();
}

void TiledMatrices::loadInertia(const Model& m, const WorldData& d, const Island& island,
                                Arena& arena) {
  inertia_.setZero();
  const TilePattern pattern = inertia_.pattern;
  const auto entry = [&, all = numbers(inertia_.tiles->columns)](unsigned row, unsigned column) {
    const size_t tile =
        pattern.find(static_cast<int>(row / kQuad), static_cast<int>(column / kQuad));
    return all + (tile * kQuad + column % kQuad) * kQuad + row % kQuad;
  };
  for (int q : upTo(quads_)) {  // for the padding
    for (int i = 0; i < kQuad; i++) numbers(inertia_.tiles[pattern.starts[q]].columns + i)[i] = 1;
  }
  // A parent's entries lie beside those of its child, if the two share a quad.
  Scratch scratch(arena);
  double** targets = scratch.array<double*>(dofs_.size());
  for (int listed = -1, child = -1; int dof : dofs_) {
    const int column = place_[dof], count = m.M_rownnz[dof];
    const double* values = d.M + m.M_rowadr[dof];
    if (count == 1) {
      *entry(column, column) = *values;
      child = -1;
      continue;
    }
    if (child < 0 || m.dof_parentid[child] != dof || column / kQuad != listed / kQuad) {
      const int* ancestors = m.M_colind + m.M_rowadr[dof];
      for (int k : upTo(count)) targets[k] = entry(place_[ancestors[k]], column);
      listed = column;
    }
    const int64_t shift = int64_t{kQuad} * (column - listed);
    for (int k : upTo(count)) targets[k][shift] = values[k];
    child = dof;
  }
  for (const MetricEntry& added : island.stiffness) {
    const auto [i, j] = std::minmax(place_[added.row], place_[added.column]);
    *entry(j, i) += added.value;
  }
  for (int q : upTo(quads_)) {
    double* t = numbers(inertia_.tiles[pattern.starts[q]].columns);
    t[4] = t[1];
    t[8] = t[2];
    t[12] = t[3];
    t[9] = t[6];
    t[13] = t[7];
    t[14] = t[11];
  }
}

TilePattern TiledMatrices::hessianPattern(bool for_factor, Arena& arena) const {
  const TilePattern& base = inertia_.pattern;
  if (sharesPattern()) return base;
  TilePattern::Builder pattern(quads_, for_factor, arena);
  for (int column : upTo(base.size)) {
    for (int k = base.starts[column] + 1; k < base.starts[column + 1]; k++)
      pattern.couple(column, base.rows[k]);
  }
  coupleRows(pattern);
  return pattern.finish();
}

Quad* TiledMatrices::gather(const double* all, Arena& arena) const {
  Quad* own = arena.array<Quad>(quads_);
  if (quads_ > quadsFor(std::ssize(dofs_))) std::fill_n(own, quads_, Quad{});
  own[quads_ - 1] = Quad{};
  for (int dof : dofs_) numbers(own)[place_[dof]] = all[dof];
  return own;
}

void TiledMatrices::scatter(const Quad* own, double* all) const {
  for (int dof : dofs_) all[dof] = numbers(own)[place_[dof]];
}

}  // namespace supple
