#include "engine/flex/block_cholesky.h"

#include <numeric>

#include "engine/base/sorting.h"
#include "engine/data/workspace.h"

namespace supple {

// Row i reaches the nodes on the paths from its neighbors up the elimination tree (Liu 1986).
FactorPattern::FactorPattern(int count, std::span<const Link> links, Arena& arena)
    : starts(arena.filled<int>(count + 1, 1), count + 1),
      row_starts(arena.filled<int>(count + 1), count + 1) {
  const auto rowOf = [](const Link& link) { return std::max(link.from, link.to); };
  Link* sorted = arena.array<Link>(links.size());
  const int* ends = countingSort(links, sorted, count, rowOf, arena);
  int* parents = arena.filled<int>(count, -1);
  int* visited = arena.array<int>(count);
  const auto forEachEntry = [&](auto visit) {
    for (int k = 0; int row : upTo(count)) {
      visited[row] = row;
      for (; k < ends[row]; k++) {
        for (int node = std::min(sorted[k].from, sorted[k].to); visited[node] != row;
             node = parents[node]) {
          visited[node] = row;
          if (parents[node] < 0) parents[node] = row;
          visit(row, node);
        }
      }
    }
  };

  forEachEntry([&](int row, int column) {
    starts[column]++;
    row_starts[row]++;
  });
  for (int length : starts.first(count)) products += 0.5 * length * (length - 1);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  std::exclusive_scan(row_starts.begin(), row_starts.end(), row_starts.begin(), 0);

  rows = {arena.array<int>(starts.back()), static_cast<size_t>(starts.back())};
  int* next = arena.copy(starts.data(), count);
  for (int column : upTo(count)) rows[next[column]++] = column;
  forEachEntry([&](int row, int column) { rows[next[column]++] = row; });

  row_entries = {arena.array<Entry>(row_starts.back()), static_cast<size_t>(row_starts.back())};
  std::copy_n(row_starts.data(), count, next);
  for (int column : upTo(count)) {
    for (int k = starts[column] + 1; k < starts[column + 1]; k++)
      row_entries[next[rows[k]]++] = {column, k};
  }
}

int FactorPattern::find(int row, int column) const {
  const auto end = rows.begin() + starts[column + 1];
  const auto found = std::lower_bound(rows.begin() + starts[column], end, row);
  return found != end && *found == row ? static_cast<int>(found - rows.begin()) : -1;
}

Block3 invertPivot(Block3& pivot) {
  const Vec3d a = toVec3(pivot.columns[0]), b = toVec3(pivot.columns[1]),
              c = toVec3(pivot.columns[2]);
  const Vec3d third = cross(a, b);
  const double determinant = dot(third, c);
  if (!(a.x > 0 && third.z > 0 && determinant > 0)) [[unlikely]] {
    const Quad sizes = Quad{abs(a.x), abs(b.y), abs(c.z), 1} + mjMINVAL;
    pivot = Block3::diagonal(sizes);
    return Block3::diagonal(1 / sizes);
  }
  return Block3{{toQuad(cross(b, c)), toQuad(cross(c, a)), toQuad(third)}} * (1 / determinant);
}

// Left-looking: each column gathers the updates of the columns to its left, and stays in the cache.
void factorBlocks(const FactorPattern& pattern, Block3* blocks, Arena& arena) {
  struct Target {
    Quad* columns;
  };
  Scratch scratch(arena);
  auto* pivots = scratch.array<Block3>(pattern.size());
  auto* targets = scratch.array<Target>(pattern.size());
  const int *starts = pattern.starts.data(), *rows = pattern.rows.data();
  for (int j : upTo(pattern.size())) {
    for (int k = starts[j]; k < starts[j + 1]; k++) targets[rows[k]] = {blocks[k].columns};
    for (int i = pattern.row_starts[j]; i < pattern.row_starts[j + 1]; i++) {
      const auto [column, place] = pattern.row_entries[i];
      const Block3 product = blocks[place] * pivots[column];
      double w[3][3];
      for (int k = 0; k < 9; k++) w[k / 3][k % 3] = product.at(k / 3, k % 3);
      for (int k = place, end = starts[column + 1]; k < end; k++) {
        const Quad a = blocks[k].columns[0], b = blocks[k].columns[1], c = blocks[k].columns[2];
        Quad* target = targets[rows[k]].columns;
        for (int n = 0; n < 3; n++) target[n] = target[n] - a * w[n][0] - b * w[n][1] - c * w[n][2];
      }
    }
    // Rounding leaves it unsymmetric, and along a chain that part would grow without bound.
    pivots[j] = transposed(blocks[starts[j]]) * 0.5;
    pivots[j] += blocks[starts[j]] * 0.5;
    const Block3 inverse = invertPivot(pivots[j]);
    blocks[starts[j]] = inverse;
    for (int k = starts[j] + 1; k < starts[j + 1]; k++) blocks[k] = blocks[k] * inverse;
  }
}

// Method C1 of Gill, Golub, Murray and Saunders (1974), by blocks. At each column j on the path
// from the first, with p = w_j, q = inverse(D_j) p and s = 1 + weight p . q,
//   weight /= s,   inverse(D_j) -= weight q q',   w_i -= L_ij p,   L_ij += weight w_i q'
bool updateBlocks(const FactorPattern& pattern, Block3* factor, Quad* w, int first, double weight) {
  // A removal cancels the digits that the addition did, a second time.
  constexpr double kLeastGrowth = 1e-6;
  constexpr double kMostGrowth = 1e10;
  const int *starts = pattern.starts.data(), *rows = pattern.rows.data();
  double total_growth = 1;
  for (int j = first; j >= 0; j = pattern.parent(j)) {
    const Quad p = std::exchange(w[j], Quad{});
    const Quad q = factor[starts[j]] * p;
    const double growth = 1 + weight * sum(p * q);
    total_growth *= max(growth, 0);
    weight /= max(growth, kLeastGrowth);
    const Quad gain = q * weight;
    factor[starts[j]].addOuter(-q, gain);
    for (int k = starts[j] + 1, end = starts[j + 1]; k < end; k++) {
      const auto [a, b, c] = factor[k].columns;
      const Quad rest = w[rows[k]] - a * p[0] - b * p[1] - c * p[2];
      w[rows[k]] = rest;
      factor[k] = {{a + rest * gain[0], b + rest * gain[1], c + rest * gain[2]}};
    }
  }
  return total_growth > kLeastGrowth && total_growth < kMostGrowth;
}

void solveBlocks(const FactorPattern& pattern, const Block3* factor, Quad* x) {
  const int *starts = pattern.starts.data(), *rows = pattern.rows.data();
  for (int j : upTo(pattern.size())) {
    const double a = x[j][0], b = x[j][1], c = x[j][2];
    for (int k = starts[j] + 1, end = starts[j + 1]; k < end; k++) {
      const Quad* columns = factor[k].columns;
      x[rows[k]] -= columns[0] * a + columns[1] * b + columns[2] * c;
    }
  }
  for (int j : downFrom(pattern.size())) {
    Quad a{}, b{}, c{};
    for (int k = starts[j + 1] - 1, diagonal = starts[j]; k > diagonal; k--) {
      const Quad *columns = factor[k].columns, below = x[rows[k]];
      a += columns[0] * below;
      b += columns[1] * below;
      c += columns[2] * below;
    }
    x[j] = factor[starts[j]] * x[j] - sums(a, b, c, Quad{});
  }
}

}  // namespace supple
