#include "engine/solver/tiled_rows.h"

#include <cstring>

#include "engine/constraint/rows.h"

namespace supple {

namespace {

template <int kRows>
void addTransposed(const TiledRows::Block& block, const double* factors, Quad* result) {
  std::array<double, kRows> own;
  std::copy_n(factors, kRows, own.begin());
  for (int q : upTo(block.width)) {
    Quad total = block.values[q] * own[0];
    for (int i = 1; i < kRows; i++) total += block.row(i)[q] * own[i];
    result[block.quads[q]] += total;
  }
}

}  // namespace

TiledRows::TiledRows(const Model& m, const State& d, std::span<const int> rows,
                     const Layout& layout, Arena& arena)
    : layout_(layout), blocks_(arena, rows.size()) {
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
    const int place = layout_.place[lead.columns[k]], quad = place / kQuad;
    if (width == 0 || quad != quads[width - 1]) {
      sorted &= width == 0 || quad > quads[width - 1];
      quads[width++] = quad;
    }
    slots[k] = (width - 1) * kQuad + place % kQuad;
  }
  if (!sorted && layout_.ascending) {
    std::sort(quads, quads + width);
    width = static_cast<int>(std::unique(quads, quads + width) - quads);
    for (int k : upTo(lead.size)) {
      const int place = layout_.place[lead.columns[k]];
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
    for (; i + kQuad <= block.rows; i += kQuad) {
      Quad totals[kQuad] = {};
      for (int q : upTo(block.width)) {
        for (int k = 0; k < kQuad; k++) totals[k] += block.row(i + k)[q] * x[block.quads[q]];
      }
      const Quad four = sums(totals[0], totals[1], totals[2], totals[3]);
      std::memcpy(out + i, &four, sizeof four);
    }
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
  std::fill_n(result, layout_.quads, Quad{});
  for (const Block& block : blocks_) {
    const double* factors = rows + block.first_row;
    if (block.rows == 4 || block.rows == 2) {  // a pyramid, or the vertex of a sheet
      block.rows == 4 ? addTransposed<4>(block, factors, result)
                      : addTransposed<2>(block, factors, result);
      continue;
    }
    for (int q : upTo(block.width)) {
      Quad total = block.values[q] * factors[0];
      for (int i = 1; i < block.rows; i++) total += block.row(i)[q] * factors[i];
      result[block.quads[q]] += total;
    }
  }
}

}  // namespace supple
