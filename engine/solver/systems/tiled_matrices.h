// An island's M and J, renumbered for elimination and laid out in quads.
#pragma once

#include "engine/data/workspace.h"
#include "engine/math/linear/tile_matrix.h"
#include "engine/solver/island.h"
#include "engine/solver/systems/tiled_rows.h"

namespace supple {

class TiledMatrices {
 public:
  // With `trees_apart`, each tree has quads of its own. That shortens the rows but pads a factor.
  TiledMatrices(const Model& m, const WorldData& d, const Island& island, std::span<const int> dofs,
                bool trees_apart, Arena& arena);

  int dofQuads() const { return quads_; }
  const TiledRows& rows() const { return rows_; }
  // Its pattern is fit for a factor.
  const TileMatrix& inertia() const { return inertia_; }

  // The pattern of M + J'DJ.
  TilePattern hessianPattern(bool for_factor, Arena& arena) const;

  // Between vectors over all dofs and vectors over this island's.
  Quad* gather(const double* all, Arena& arena) const;
  void scatter(const Quad* own, double* all) const;

  void multiplyMetric(const Quad* x, Quad* result) const { inertia_.multiply(x, result); }

 private:
  int numberDofs(const Model& m, bool trees_apart);
  bool sharesPattern() const;
  void coupleRows(TilePattern::Builder& pattern) const;
  TilePattern inertiaPattern(const Model& m, const Island& island, Arena& arena) const;
  void loadInertia(const Model& m, const WorldData& d, const Island& island, Arena& arena);

  std::span<const int> dofs_;
  int* place_;  // of each dof
  int quads_;
  TiledRows rows_;
  TileMatrix inertia_;
};

}  // namespace supple
