#include "engine/flex/block_cholesky.h"

#include <numeric>

#include "engine/data/workspace.h"

namespace supple {

// Row i reaches the nodes on the paths from its neighbors up the elimination tree (Liu 1986).
FactorPattern::FactorPattern(const Graph& graph) : starts(graph.size() + 1, 1), row_starts{0} {
  const int count = size();
  std::vector<int> parents(count, -1), visited(count, -1);
  for (int row : upTo(count)) {
    visited[row] = row;
    for (int node : graph[row]) {
      for (; node < row && visited[node] != row; node = parents[node]) {
        visited[node] = row;
        if (parents[node] < 0) parents[node] = row;
        row_entries.push_back({node, starts[node]++});
      }
    }
    std::ranges::sort(row_entries.begin() + row_starts.back(), row_entries.end(), {},
                      &Entry::column);
    row_starts.push_back(static_cast<int>(row_entries.size()));
  }
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  rows.resize(starts.back());
  for (int row : upTo(count)) {
    rows[starts[row]] = row;
    for (int k = row_starts[row]; k < row_starts[row + 1]; k++) {
      Entry& entry = row_entries[k];
      entry.place += starts[entry.column];
      rows[entry.place] = row;
    }
  }
}

int FactorPattern::find(int row, int column) const {
  const int *end = rows.data() + starts[column + 1],
            *found = std::lower_bound(rows.data() + starts[column], end, row);
  return found != end && *found == row ? static_cast<int>(found - rows.data()) : -1;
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
    pivots[j] = blocks[starts[j]];
    const Block3 inverse = invertPivot(pivots[j]);
    blocks[starts[j]] = inverse;
    for (int k = starts[j] + 1; k < starts[j + 1]; k++) blocks[k] = blocks[k] * inverse;
  }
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
