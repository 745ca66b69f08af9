// The matrix that the solver weighs accelerations by, on vectors laid out by Particles.
//
// Backward Euler on the elastic force f, with stiffness K and Rayleigh damping c K, gives
//   (M + (h^2 + h c) K) a = f + other forces - h K v.
// Where elasticity is explicit, the metric is M alone.
#pragma once

#include "engine/data/flex_mesh.h"
#include "engine/data/quirks.h"
#include "engine/flex/particles.h"

namespace supple {

// The c of a flex. Negative damping stays explicit, so that the metric stays positive definite.
inline double implicitDamping(const Model& m, int flex) {
  return hasQuirk(m.opt, quirk::kImplicitNegativeFlexDamping) ? m.flex_damping[flex]
                                                              : max(m.flex_damping[flex], 0);
}

class Metric {
 public:
  // An entry of M below its diagonal, with the same entry of the factor L.
  struct Coupling {
    int row, column;
    double inertia, factor;
  };

  // The stiffness of one flex, over its nodes and in world axes.
  struct Part {
    // The velocity that one dof gives a point.
    struct Column {
      Quad velocity;
      int point, place;
    };

    int nodeCount() const { return static_cast<int>(stencils->bodies.size()); }

    int flex;
    const Particles::Stencils* stencils;
    Block3* stretch;  // either may be null
    double* bending;
    // For each point, the particle whose Quad is its velocity, or -1. The rest use the columns.
    const int* direct;
    std::span<const Column> columns;
  };

  // A passive contact or an edge, with its row laid out in quads.
  struct Spring {
    std::span<const int> quads;
    const Quad* row;
    double stiffness, damping;
  };

  // Assembles K into efm_K_val, unless that has been done since the rows were last made. Only a
  // discrete step takes the springs and dampers of edges implicitly.
  Metric(const Model& m, WorldData& d, Arena& arena, bool with_edges = false);

  // The rest of a discrete step's metric. Each entry has a row, a column and a value, over the
  // dofs.
  void add(const auto& entries, Arena& arena) {
    if (entries.empty()) return;
    added_diagonal = zeros(arena);
    Coupling *const first = arena.array<Coupling>(entries.size()), *next = first;
    for (const auto& [i, j, value] : entries) {
      const int row = particles.places[i];
      if (i != j) {
        *next++ = {row, particles.places[j], value, 0};
        continue;
      }
      numbers(added_diagonal)[row] += value;
      numbers(diagonal_)[row] += value;
    }
    added_couplings = {first, next};
  }

  int quads() const { return particles.quads; }
  Quad* zeros(Arena& arena) const;
  Quad* gather(const double* by_dof, Arena& arena) const;

  void multiply(const Quad* x, Quad* result) const;
  // result += (elastic + viscous c) K x
  void addStiffness(const Quad* x, double elastic, double viscous, Quad* result) const;

  // The factors of K and of c K in the metric.
  double elasticWeight() const { return disabled(m_, mjDSBL_SPRING) ? 0 : square(m_.opt.timestep); }
  double viscousWeight() const { return disabled(m_, mjDSBL_DAMPER) ? 0 : m_.opt.timestep; }
  double weightOf(const Part& part) const {
    return elasticWeight() + viscousWeight() * implicitDamping(m_, part.flex);
  }
  double weightOf(const Spring& spring) const {
    return elasticWeight() * spring.stiffness + viscousWeight() * spring.damping;
  }

  // Of M and of what was added.
  const Quad* diagonal() const { return diagonal_; }

  // Of one multiplication, in products of a block and a vector.
  double cost() const;

  Particles& particles;
  std::span<const Coupling> couplings, added_couplings;
  std::span<const Part> parts;
  std::span<const Spring> springs;
  Quad* added_diagonal = nullptr;

 private:
  void loadInertia(const WorldData& d, Arena& arena);
  void loadStiffness(WorldData& d, Arena& arena);
  void loadSprings(const WorldData& d, bool with_edges, Arena& arena);
  Part linkPoints(const WorldData& d, const FlexMesh& mesh, Arena& arena) const;

  const Model& m_;
  WorldData& d_;
  Quad* diagonal_;
  Quad *velocities_ = nullptr, *forces_ = nullptr;  // of the points of one part
};

}  // namespace supple
