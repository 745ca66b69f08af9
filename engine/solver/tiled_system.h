// An island's M and J, renumbered for elimination and laid out in quads.
#pragma once

#include "engine/data/workspace.h"
#include "engine/math/tile_matrix.h"
#include "engine/solver/island.h"

namespace supple {

class TiledSystem {
 public:
  // Rows that share their columns. Only the quads that hold a nonzero are stored.
  struct Block {
    int first_row, rows, width;
    const int* quads;    // ascending
    const Quad* values;  // rows x width

    const Quad* row(long i) const { return values + i * width; }
  };

  // `place` has room for nv entries.
  TiledSystem(const Model& m, const State& d, const Island& island, bool for_newton, int* place,
              Arena& arena);

  int dofQuads() const { return quadsFor(std::ssize(dofs_)); }
  std::span<const Block> blocks() const { return blocks_; }
  const TileMatrix& inertia() const { return inertia_; }

  // The pattern of M + J'DJ.
  TilePattern hessianPattern(Arena& arena) const;

  // Between vectors over all dofs and vectors over this island's.
  Quad* gather(const double* all, Arena& arena) const;
  void scatter(const Quad* own, double* all) const;

  // rows = J x
  void multiply(const Quad* x, double* rows) const;
  // result = J' rows
  void multiplyTransposed(const double* rows, Quad* result) const;

 private:
  const int* numberDofs(int* place) const;
  TilePattern inertiaPattern(const Model& m, Arena& arena) const;
  void loadInertia(const Model& m, const State& d);
  Block loadBlock(const Model& m, const State& d, int row, int first_row, Arena& arena) const;

  std::span<const int> dofs_;
  const int* place_;
  TileMatrix inertia_;
  ArenaList<Block> blocks_;
};

}  // namespace supple
