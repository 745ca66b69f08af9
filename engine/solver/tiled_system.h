// An island's M and J, renumbered for elimination and laid out in quads.
#pragma once

#include "engine/data/workspace.h"
#include "engine/math/tile_matrix.h"
#include "engine/solver/island.h"
#include "engine/solver/tiled_rows.h"

namespace supple {

class TiledSystem {
 public:
  // `place` has room for nv entries.
  TiledSystem(const Model& m, const State& d, const Island& island, bool for_newton, int* place,
              Arena& arena);

  int dofQuads() const { return quadsFor(std::ssize(dofs_)); }
  const TiledRows& rows() const { return rows_; }
  const TileMatrix& inertia() const { return inertia_; }

  // The pattern of M + J'DJ.
  TilePattern hessianPattern(Arena& arena) const;

  // Between vectors over all dofs and vectors over this island's.
  Quad* gather(const double* all, Arena& arena) const;
  void scatter(const Quad* own, double* all) const;

  void multiplyMetric(const Quad* x, Quad* result) const { inertia_.multiply(x, result); }

 private:
  const int* numberDofs(int* place) const;
  TilePattern inertiaPattern(const Model& m, const Island& island, Arena& arena) const;
  void loadInertia(const Model& m, const State& d, const Island& island);

  std::span<const int> dofs_;
  const int* place_;
  TileMatrix inertia_;
  TiledRows rows_;
};

}  // namespace supple
