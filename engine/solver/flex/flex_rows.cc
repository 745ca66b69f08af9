#include "engine/solver/flex/flex_rows.h"

#include <cassert>

#include "engine/constraint/rows.h"

namespace supple {
namespace {

// Whether the row covers two particles whole, and nothing else.
bool joinsParticles(const JacobianRow& row, const int* place) {
  const auto isWhole = [&](int k) {
    const int first = place[row.columns[k]];
    return first % kQuad == 0 && place[row.columns[k + 2]] == first + 2 &&
           row.columns[k + 2] == row.columns[k] + 2;
  };
  return row.size == 6 && isWhole(0) && isWhole(3);
}

bool touchesTwoQuads(const JacobianRow& row, const int* place) {
  const auto quadOf = [&](int k) { return place[row.columns[k]] / kQuad; };
  for (int k : upTo(row.size)) {
    if (quadOf(k) != quadOf(0) && quadOf(k) != quadOf(row.size - 1)) return false;
  }
  return true;
}

// result += J' force(J x), for some rows of a band.
template <int kRows, class ForceOf>
void applyRows(const TiledRows::Band& band, int first, const Quad* x, Quad* result,
               ForceOf force_of) {
  const Quad* values = band.row(first);
  const int* quads = band.quads;
  const int64_t width = band.width;
  Quad rates[kRows] = {};
  for (int64_t q = 0; q < width; q++) {
    for (int64_t i = 0; i < kRows; i++) rates[i] += values[i * width + q] * x[quads[q]];
  }
  double forces[kRows];
  for (int i = 0; i < kRows; i++) forces[i] = force_of(band.first_row + first + i, sum(rates[i]));
  for (int64_t q = 0; q < width; q++) {
    Quad total = result[quads[q]];
    for (int64_t i = 0; i < kRows; i++) total += values[i * width + q] * forces[i];
    result[quads[q]] = total;
  }
}

}  // namespace

EqualityRows::EqualityRows(const Model& m, const WorldData& d, std::span<int> rows,
                           const int* place, int dof_quads, Arena& arena)
    : rows_(rows),
      edge_count_(sortEdgesFirst(m, d, place, arena)),
      edges_(arena.array<Edges>(quadsFor(edge_count_)), quadsFor(edge_count_)),
      slots_(arena.array<int>(edge_count_)),
      edge_excess_(arena.array<Quad>(edges_.size())),
      others_(m, d, rows.subspan(edge_count_), {place, dof_quads, false}, arena),
      stiffness_(arena.array<double>(rows.size() - edge_count_)),
      excess_(arena.array<double>(rows.size() - edge_count_)) {
  loadEdges(m, d, place);
  for (int i = 0; int row : rows.subspan(edge_count_)) {
    stiffness_[i] = d.efc_D[row];
    excess_[i++] = -d.efc_aref[row];
  }
}

// Gives how many there are.
int EqualityRows::sortEdgesFirst(const Model& m, const WorldData& d, const int* place,
                                 Arena& arena) {
  Scratch scratch(arena);
  int *others = scratch.array<int>(rows_.size()), *end = others, count = 0;
  for (int r : rows_) {
    assert(d.efc_type[r] == mjCNSTR_EQUALITY);
    const JacobianRow row(m, d, r);
    const bool is_edge = m.eq_type[d.efc_id[r]] == mjEQ_FLEX &&
                         (joinsParticles(row, place) || touchesTwoQuads(row, place));
    if (is_edge) {
      rows_[count++] = r;
    } else {
      *end++ = r;
    }
  }
  std::copy(others, end, rows_.begin() + count);
  return count;
}

void EqualityRows::loadEdges(const Model& m, const WorldData& d, const int* place) {
  for (int lane = 0, i = 0; lane < kQuad; lane++) {
    for (int g = 0; g < std::ssize(edges_); g++, i++) {
      Quad* values = edges_[g].values[lane];
      int* quads = edges_[g].quads[lane];
      double &stiffness = numbers(&edges_[g].stiffness)[lane],
             &excess = numbers(edge_excess_ + g)[lane];
      if (i >= edge_count_) {
        values[0] = values[1] = Quad{};
        quads[0] = quads[1] = 0;
        stiffness = excess = 0;
        continue;
      }
      const JacobianRow row(m, d, rows_[i]);
      slots_[i] = kQuad * g + lane;
      stiffness = d.efc_D[rows_[i]];
      excess = -d.efc_aref[rows_[i]];
      quads[0] = place[row.columns[0]] / kQuad;
      quads[1] = place[row.columns[row.size - 1]] / kQuad;
      if (joinsParticles(row, place)) {
        values[0] = Quad{row[0], row[1], row[2], 0};
        values[1] = Quad{row[3], row[4], row[5], 0};
        continue;
      }
      values[0] = values[1] = Quad{};  // with only one quad, the second is the same and stays zero
      for (int k : upTo(row.size)) {
        const int at = place[row.columns[k]];
        numbers(values + (at / kQuad != quads[0]))[at % kQuad] = row[k];
      }
    }
  }
}

template <bool kMoves>
void EqualityRows::apply(const Quad* x, Quad* result) const {
  Quad* excess = edge_excess_;
  for (const Edges& group : edges_) {
    const auto terms = [&](int k) {
      return group.values[k][0] * x[group.quads[k][0]] + group.values[k][1] * x[group.quads[k][1]];
    };
    Quad rates = sums(terms(0), terms(1), terms(2), terms(3));
    if constexpr (kMoves) {
      rates += *excess;
      *excess++ = rates;
    }
    const Quad forces = group.stiffness * rates;
#pragma GCC unroll 4
    for (int k = 0; k < kQuad; k++) {
      result[group.quads[k][0]] += group.values[k][0] * forces[k];
      result[group.quads[k][1]] += group.values[k][1] * forces[k];
    }
  }
  const auto forceOf = [&](int row, double rate) {
    if constexpr (kMoves) {
      rate += excess_[row];
      excess_[row] = rate;
    }
    return stiffness_[row] * rate;
  };
  for (const TiledRows::Band& band : others_.bands()) {
    int i = 0;
    for (; i + 6 <= band.rows; i += 6) applyRows<6>(band, i, x, result, forceOf);
    for (; i + 2 <= band.rows; i += 2) applyRows<2>(band, i, x, result, forceOf);
    if (i < band.rows) applyRows<1>(band, i, x, result, forceOf);
  }
}

void EqualityRows::addProduct(const Quad* x, Quad* result) const { apply<false>(x, result); }

void EqualityRows::move(const Quad* x, Quad* result) { apply<true>(x, result); }

size_t EqualityRows::quadsIn(const TiledRows& rows) {
  size_t total = 0;
  for (const TiledRows::Band& band : rows.bands()) {
    total += static_cast<size_t>(band.rows) * band.width;
  }
  return total;
}

}  // namespace supple
