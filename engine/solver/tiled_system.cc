#include "engine/solver/tiled_system.h"

#include "engine/solver/ordering.h"

namespace supple {

TiledSystem::TiledSystem(const Model& m, const State& d, const Island& island, bool for_newton,
                         int* place, Arena& arena)
    : dofs_(eliminationOrder(m, d, island, for_newton || !island.stiffness.empty(), arena)),
      place_(numberDofs(place)),
      inertia_(inertiaPattern(m, island, arena), arena),
      rows_(m, d, island.rows, {place, dofQuads(), true}, arena) {
  loadInertia(m, d, island);
}

const int* TiledSystem::numberDofs(int* place) const {
  for (int i : upTo(std::ssize(dofs_))) place[dofs_[i]] = i;
  return place;
}

TilePattern TiledSystem::inertiaPattern(const Model& m, const Island& island, Arena& arena) const {
  TilePattern::Builder pattern(dofQuads(), arena);
  for (int i : upTo(pattern.needsCouplings() ? std::ssize(dofs_) : 0)) {
    // A dof's ancestors are its child's too, and elimination passes them on.
    if (i > 0 && m.dof_parentid[dofs_[i - 1]] == dofs_[i]) continue;
    for (int k : run(m.M_rowadr[dofs_[i]], m.M_rownnz[dofs_[i]])) {
      pattern.couple(i / kQuad, place_[m.M_colind[k]] / kQuad);
    }
  }
  for (const MetricEntry& entry : island.stiffness) {
    const auto [i, j] = std::minmax(place_[entry.row], place_[entry.column]);
    pattern.couple(i / kQuad, j / kQuad);
  }
  return pattern.finish();
}

void TiledSystem::loadInertia(const Model& m, const State& d, const Island& island) {
  inertia_.setZero();
  for (unsigned i = 0; i < dofs_.size(); i++) {
    for (int k : run(m.M_rowadr[dofs_[i]], m.M_rownnz[dofs_[i]])) {
      const unsigned j = place_[m.M_colind[k]];
      Tile& tile = inertia_.at(static_cast<int>(j / kQuad), static_cast<int>(i / kQuad));
      numbers(tile.columns)[i % kQuad * kQuad + j % kQuad] = d.M[k];
    }
  }
  for (const MetricEntry& entry : island.stiffness) {
    const auto [i, j] = std::minmax(place_[entry.row], place_[entry.column]);
    numbers(inertia_.at(j / kQuad, i / kQuad).columns)[i % kQuad * kQuad + j % kQuad] +=
        entry.value;
  }
  for (int q : upTo(dofQuads())) {
    double* tile = numbers(inertia_.at(q, q).columns);
    for (long i : upTo(kQuad)) {
      for (long j : upTo(i)) tile[i * kQuad + j] = tile[j * kQuad + i];
      if (long{q} * kQuad + i >= std::ssize(dofs_)) tile[i * kQuad + i] = 1;  // padding
    }
  }
}

TilePattern TiledSystem::hessianPattern(Arena& arena) const {
  TilePattern::Builder pattern(dofQuads(), arena);
  const TilePattern& base = inertia_.pattern;
  if (!pattern.needsCouplings()) return base;
  for (int column : upTo(base.size)) {
    for (int k = base.starts[column]; k < base.starts[column + 1]; k++)
      pattern.couple(column, base.rows[k]);
  }
  for (const TiledRows::Block& block : rows_.blocks()) {
    for (int q : run(1, block.width - 1)) pattern.couple(block.quads[0], block.quads[q]);
  }
  return pattern.finish();
}

Quad* TiledSystem::gather(const double* all, Arena& arena) const {
  Quad* own = arena.array<Quad>(dofQuads());
  own[dofQuads() - 1] = Quad{};
  for (size_t i = 0; i < dofs_.size(); i++) numbers(own)[i] = all[dofs_[i]];
  return own;
}

void TiledSystem::scatter(const Quad* own, double* all) const {
  for (size_t i = 0; i < dofs_.size(); i++) all[dofs_[i]] = numbers(own)[i];
}

}  // namespace supple
