#include "engine/solver/tiled_rows.h"

#include "engine/constraint/rows.h"

namespace supple {

TiledRows::TiledRows(const Model& m, const State& d, std::span<const int> rows, const int* place,
                     int dof_quads, Arena& arena)
    : place_(place), dof_quads_(dof_quads), blocks_(arena, rows.size()) {
  for (int i = 0; i < std::ssize(rows); i += blockSize(d, rows[i])) {
    blocks_.push(loadBlock(m, d, rows[i], i, arena));
  }
}

TiledRows::Block TiledRows::loadBlock(const Model& m, const State& d, int row, int first_row,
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

void TiledRows::multiply(const Quad* x, double* rows) const {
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

void TiledRows::multiplyTransposed(const double* rows, Quad* result) const {
  std::fill_n(result, dof_quads_, Quad{});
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
