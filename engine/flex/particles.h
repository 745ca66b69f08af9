// What follows from the topology of a model's flexes, worked out once for each mjData.
//
// A particle is a body that carries a point of a flex, only slides, and has no dofs below it, or
// else the twist of a rod. In the solver's vectors each particle has a Quad, in the order of
// elimination. Other dofs follow, three to a Quad, with the leaves of each tree first.
#pragma once

#include <optional>

#include "engine/data/workspace.h"
#include "engine/flex/block_cholesky.h"

namespace supple {

// A symmetric matrix over the nodes of one flex, stored whole by rows. Blocks are stored
// transposed, since a product is faster with their rows.
struct Stencil {
  Stencil() = default;
  // Each element joins `size` points. Off the diagonal, pairs that `host` has are left to it.
  Stencil(int point_count, const std::vector<int>& elements, int size,
          const Stencil* host = nullptr);

  // The entry of a pair, or -1.
  int find(int row, int column) const;

  std::vector<int> starts, columns, diagonals;
  std::vector<int> mirrors;  // of each entry, across the diagonal
  // For each element, the entry of each pair of its points, or the complement of the host's.
  std::vector<int> slots;
};

class Particles : public Cache {
 public:
  static Particles& of(const Model& m, const WorldData& d);
  explicit Particles(const Model& m);

  int count() const { return static_cast<int>(bodies.size()); }
  // It couples the particles that a flex's stiffness or equality does.
  const FactorPattern& pattern();

  struct Stencils {
    std::vector<int> bodies;   // of the nodes, as rod.h has them
    Stencil stretch, bending;  // all of a rod is in the first
  };

  int quads = 0;
  std::vector<int> bodies;       // of each particle
  std::vector<int> particle_of;  // each body, or -1
  std::vector<int> places;       // of each dof in a vector
  std::vector<bool> flexible;    // whether each tree carries a point of a flex that deforms
  std::vector<Stencils> stencils;
  Elimination elimination;

  // The factor of a metric that does not change with the state, and the numbers that it came from.
  std::vector<double> constant_inputs;
  std::vector<Block3> constant_factor;

 private:
  std::vector<Vec3d> findParticles(const Model& m);
  void coupleParticles(const Model& m);
  void placeDofs(const Model& m);

  const void* model_;
  bool elastic_;  // whether stiffness is in the metric
  Graph graph_;
  Arena arena_{size_t{1} << 16};
  std::optional<FactorPattern> pattern_;
  // For the other value of `elastic_`, since a flex that rings takes single steps implicitly.
  std::unique_ptr<Particles> other_;
};

}  // namespace supple
