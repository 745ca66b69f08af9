#include "engine/solver/flex_rows.h"

#include <cstring>

#include "engine/constraint/rows.h"

namespace supple {
namespace {

// False if the row touches more than two quads. With only one, the second is the same and is zero.
bool loadPair(const JacobianRow& row, const int* place, int* quads, Quad* values) {
  const int first = quads[0] = place[row.columns[0]] / kQuad;
  const int last = quads[1] = place[row.columns[row.size - 1]] / kQuad;
  values[0] = values[1] = Quad{};
  for (int k : upTo(row.size)) {
    const unsigned at = place[row.columns[k]];
    const int quad = static_cast<int>(at / kQuad);
    if (quad != first && quad != last) return false;
    numbers(values + (quad != first))[at % kQuad] = row[k];
  }
  return true;
}

}  // namespace

FlexRows::FlexRows(const Model& m, const State& d, std::span<int> rows, const int* place,
                   int dof_quads, Arena& arena)
    : edge_quads_(arena.array<int>(2L * d.ne)),
      edge_values_(arena.array<Quad>(2L * d.ne)),
      others_(m, d, takeEdges(m, d, rows, place, arena), {place, dof_quads, false}, arena) {}

// Gives the other rows.
std::span<const int> FlexRows::takeEdges(const Model& m, const State& d, std::span<int> rows,
                                         const int* place, Arena& arena) {
  Scratch scratch(arena);
  int *others = scratch.array<int>(rows.size()), *end = others;
  for (int row : rows) {
    const bool is_edge = row < d.ne && m.eq_type[d.efc_id[row]] == mjEQ_FLEX &&
                         loadPair(JacobianRow(m, d, row), place, edge_quads_ + 2L * edge_count_,
                                  edge_values_ + 2L * edge_count_);
    (is_edge ? rows[edge_count_++] : *end++) = row;
  }
  std::copy(others, end, rows.begin() + edge_count_);
  return rows.subspan(edge_count_);
}

void FlexRows::multiply(const Quad* x, double* rows) const {
  const int* quads = edge_quads_;
  const Quad* values = edge_values_;
  const auto terms = [&](long i) {
    return values[2 * i] * x[quads[2 * i]] + values[2 * i + 1] * x[quads[2 * i + 1]];
  };
  long i = 0;
  for (; i + kQuad <= edge_count_; i += kQuad) {
    const Quad four = sums(terms(i), terms(i + 1), terms(i + 2), terms(i + 3));
    std::memcpy(rows + i, &four, sizeof four);
  }
  for (; i < edge_count_; i++) rows[i] = sum(terms(i));
  others_.multiply(x, rows + edge_count_);
}

void FlexRows::multiplyTransposed(const double* rows, Quad* result) const {
  others_.multiplyTransposed(rows + edge_count_, result);
  const int* quads = edge_quads_;
  const Quad* values = edge_values_;
  for (long i : upTo(edge_count_)) {
    const double force = rows[i];
    result[quads[2 * i]] += values[2 * i] * force;
    result[quads[2 * i + 1]] += values[2 * i + 1] * force;
  }
}

size_t FlexRows::size() const {
  size_t total = 2L * edge_count_;
  for (const TiledRows::Block& block : others_.blocks())
    total += static_cast<size_t>(block.rows) * block.width;
  return total;
}

}  // namespace supple
