#include "engine/solver/tiled_system.h"

#include "engine/constraint/rows.h"
#include "engine/solver/ordering.h"

namespace supple {

TiledSystem::TiledSystem(const Model& m, const State& d, const Island& island, bool for_newton,
                         int* place, Arena& arena)
    : dofs_(eliminationOrder(m, d, island, for_newton, arena)),
      place_(numberDofs(place)),
      inertia_(inertiaPattern(m, arena), arena),
      blocks_(arena, island.rows.size()) {
  loadInertia(m, d);
  for (int i = 0; i < std::ssize(island.rows); i += blockSize(d, island.rows[i])) {
    blocks_.push(loadBlock(m, d, island.rows[i], i, arena));
  }
}

const int* TiledSystem::numberDofs(int* place) const {
  for (int i : upTo(std::ssize(dofs_))) place[dofs_[i]] = i;
  return place;
}

TilePattern TiledSystem::inertiaPattern(const Model& m, Arena& arena) const {
  TilePattern::Builder pattern(dofQuads(), arena);
  for (int i : upTo(pattern.needsCouplings() ? std::ssize(dofs_) : 0)) {
    // A dof's ancestors are its child's too, and elimination passes them on.
    if (i > 0 && m.dof_parentid[dofs_[i - 1]] == dofs_[i]) continue;
    for (int k : run(m.M_rowadr[dofs_[i]], m.M_rownnz[dofs_[i]])) {
      pattern.couple(i / kQuad, place_[m.M_colind[k]] / kQuad);
    }
  }
  return pattern.finish();
}

void TiledSystem::loadInertia(const Model& m, const State& d) {
  inertia_.setZero();
  for (unsigned i = 0; i < dofs_.size(); i++) {
    for (int k : run(m.M_rowadr[dofs_[i]], m.M_rownnz[dofs_[i]])) {
      const unsigned j = place_[m.M_colind[k]];
      Tile& tile = inertia_.at(static_cast<int>(j / kQuad), static_cast<int>(i / kQuad));
      numbers(tile.columns)[i % kQuad * kQuad + j % kQuad] = d.M[k];
    }
  }
  for (int q : upTo(dofQuads())) {
    double* tile = numbers(inertia_.at(q, q).columns);
    for (long i : upTo(kQuad)) {
      for (long j : upTo(i)) tile[i * kQuad + j] = tile[j * kQuad + i];
      if (long{q} * kQuad + i >= std::ssize(dofs_)) tile[i * kQuad + i] = 1;  // padding
    }
  }
}

TiledSystem::Block TiledSystem::loadBlock(const Model& m, const State& d, int row, int first_row,
                                          Arena& arena) const {
  const JacobianRow lead(m, d, row);
  const int rows = blockSize(d, row);
  int* quads = arena.array<int>(2L * lead.size);
  int* slots = quads + lead.size;

  // Within a tree, places ascend as columns descend. Only rows across trees need sorting.
  int width = 0;
  bool sorted = true;
  for (int k : downFrom(lead.size)) {
    const int place = place_[lead.columns[k]], quad = place / kQuad;
    if (width == 0 || quad != quads[width - 1]) {
      sorted &= width == 0 || quad > quads[width - 1];
      quads[width++] = quad;
    }
    slots[k] = (width - 1) * kQuad + place % kQuad;
  }
  if (!sorted) {
    std::sort(quads, quads + width);
    width = static_cast<int>(std::unique(quads, quads + width) - quads);
    for (int k : upTo(lead.size)) {
      const int place = place_[lead.columns[k]];
      slots[k] = static_cast<int>(std::find(quads, quads + width, place / kQuad) - quads) * kQuad +
                 place % kQuad;
    }
  }

  Quad* values = arena.array<Quad>(static_cast<size_t>(rows) * width);
  for (long i : upTo(rows)) {
    const JacobianRow source(m, d, row + static_cast<int>(i));
    for (int q : upTo(width)) values[i * width + q] = Quad{};
    for (int k : upTo(lead.size)) numbers(values + i * width)[slots[k]] = source[k];
  }
  return {first_row, rows, width, quads, values};
}

TilePattern TiledSystem::hessianPattern(Arena& arena) const {
  TilePattern::Builder pattern(dofQuads(), arena);
  const TilePattern& base = inertia_.pattern;
  if (!pattern.needsCouplings()) return base;
  for (int column : upTo(base.size)) {
    for (int k = base.starts[column]; k < base.starts[column + 1]; k++)
      pattern.couple(column, base.rows[k]);
  }
  for (const Block& block : blocks_) {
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

void TiledSystem::multiply(const Quad* x, double* rows) const {
  for (const Block& block : blocks_) {
    double* out = rows + block.first_row;
    int i = 0;
    for (; i + 1 < block.rows; i += 2) {
      Quad first{}, second{};
      for (int q : upTo(block.width)) {
        first += block.row(i)[q] * x[block.quads[q]];
        second += block.row(i + 1)[q] * x[block.quads[q]];
      }
      out[i] = sum(first), out[i + 1] = sum(second);
    }
    if (i == block.rows) continue;
    Quad last{};
    for (int q : upTo(block.width)) last += block.row(i)[q] * x[block.quads[q]];
    out[i] = sum(last);
  }
}

void TiledSystem::multiplyTransposed(const double* rows, Quad* result) const {
  std::fill_n(result, dofQuads(), Quad{});
  for (const Block& block : blocks_) {
    const double* factors = rows + block.first_row;
    for (int q : upTo(block.width)) {
      Quad total = block.values[q] * factors[0];
      for (int i = 1; i < block.rows; i++) total += block.row(i)[q] * factors[i];
      result[block.quads[q]] += total;
    }
  }
}

}  // namespace supple
