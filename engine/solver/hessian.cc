#include "engine/solver/hessian.h"

namespace supple {
namespace {

constexpr int kMostRows = 10;  // the edges of a pyramid with rolling friction

// matrix += the sum over i of left[i]' right[i], for rows laid out as the block's.
void addProducts(TileMatrix& matrix, const TiledRows::Block& block, const Quad* const* left,
                 const Quad* right, int count) {
  const long width = block.width;
  for (int b : upTo(width)) {
    for (int a = b; a < width; a++) {
      Tile& target = matrix.at(block.quads[a], block.quads[b]);
      Tile total = target;
      for (int i : upTo(count)) total.addOuter(left[i][a], right[i * width + b]);
      target = total;
    }
  }
}

}  // namespace

Hessian::Hessian(const TiledSystem& system, const RowCosts& costs, Arena& arena)
    : system_(system),
      costs_(costs),
      quadratic_(system.hessianPattern(arena), arena),
      factor_(quadratic_.pattern, arena),
      included_weight_(arena.filled<double>(static_cast<size_t>(kQuad) * costs.quads())),
      weighted_(arena.array<Quad>(static_cast<size_t>(kMostRows) * system.dofQuads())) {
  quadratic_.assign(system.inertia());
}

void Hessian::updateQuadraticRows(const TiledRows::Block& block) {
  const Quad* changed[kMostRows];
  long count = 0;
  for (int i : upTo(block.rows)) {
    const double weight = costs_.weight()[block.first_row + i];
    const double change = weight - std::exchange(included_weight_[block.first_row + i], weight);
    if (change == 0) continue;
    for (int q : upTo(block.width)) weighted_[count * block.width + q] = block.row(i)[q] * change;
    changed[count++] = block.row(i);
    if (count < kMostRows) continue;  // only the cell of a flex has more
    addProducts(quadratic_, block, changed, weighted_, kMostRows);
    count = 0;
  }
  if (count > 0) addProducts(quadratic_, block, changed, weighted_, static_cast<int>(count));
}

void Hessian::addSlidingCone(const TiledRows::Block& block, const RowCosts::Cone& cone,
                             const Quad* excess) {
  double* hessian = cone.contact->H;
  costs_.lawOf(cone, numbers(excess) + cone.first_row).slidingHessian(hessian);
  const Quad* rows[kMostRows];
  for (long i : upTo(block.rows)) {
    rows[i] = block.row(i);
    for (int q : upTo(block.width)) {
      Quad total{};
      for (int j : upTo(block.rows)) total += block.row(j)[q] * hessian[i * block.rows + j];
      weighted_[i * block.width + q] = total;
    }
  }
  addProducts(factor_, block, rows, weighted_, block.rows);
}

void Hessian::refactor(const Quad* excess) {
  for (const TiledRows::Block& block : system_.rows().blocks()) updateQuadraticRows(block);
  factor_.assign(quadratic_);
  auto block = system_.rows().blocks().begin();
  for (const RowCosts::Cone& cone : costs_.cones()) {
    if (cone.zone != mjCNSTRSTATE_CONE) continue;
    while (block->first_row != cone.first_row) block++;
    addSlidingCone(*block, cone, excess);
  }
  factor_.factor();
}

}  // namespace supple
