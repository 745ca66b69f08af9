// The constraint part of the primal cost for one island, four rows at a time.
//
// Every row outside an elliptic cone has the force f = clamp(-D x, low, high) at excess x, and the
// cost -f (x + R f / 2). Rows of cones get the bounds [0, 0] here, and are then handled by contact.
#pragma once

#include "engine/constraint/law.h"
#include "engine/solver/tiled_system.h"

namespace supple {

class RowCosts {
 public:
  struct Cone {
    int first_row;
    mjContact* contact;
    mjtConstraintState zone;
  };
  struct Derivatives {
    double slope, curvature;
  };

  RowCosts(const State& d, const Island& island, Arena& arena);

  int quads() const { return quads_; }
  // A vector over the rows, with zeros in its padding.
  Quad* makeVector(Arena& arena) const;

  // Sets forces, weights and zones, and gives the cost.
  double evaluate(const Quad* excess);

  // Of the cost at excess + t step, by t.
  Derivatives along(const Quad* excess, const Quad* step, double t) const;

  ConeLaw lawOf(const Cone& cone, const double* excess) const {
    return {*cone.contact, numbers(stiffness_) + cone.first_row, excess};
  }

  // Writes efc_force and efc_state.
  void publish(State& d, const Island& island) const;

  const double* force() const { return numbers(force_); }
  // D where the cost is quadratic in the row, and 0 elsewhere.
  const double* weight() const { return numbers(weight_); }
  std::span<const Cone> cones() const { return cones_; }

  // Of the last evaluation.
  int active_rows = 0, changed_rows = 0;

 private:
  int quads_;
  Quad *stiffness_, *softness_, *low_, *high_, *force_, *weight_, *last_weight_;
  ArenaList<Cone> cones_;
};

}  // namespace supple
