// The constraint part of the primal cost for one island, four rows at a time.
//
// Every row outside an elliptic cone has the force f = clamp(-D x, low, high) at excess x, and the
// cost -f (x + R f / 2). Equalities and dry friction come first, and the rest have the bounds 0 and
// infinity. Rows of cones get D = 0 here, and are then handled by contact.
#pragma once

#include "engine/constraint/law.h"
#include "engine/solver/systems/tiled_system.h"

namespace supple {

class RowCosts {
 public:
  struct Cone {
    int first_row;
    mjtConstraintState zone;
    mjContact* contact;
    const double* stiffness;

    ConeLaw law(const Quad* excess) const {
      return {*contact, stiffness, numbers(excess) + first_row};
    }
  };
  struct Derivatives {
    double slope, curvature;
  };

  RowCosts(const Model& m, const WorldData& d, const Island& island, Arena& arena);

  int quads() const { return quads_; }
  // A vector over the rows, with zeros in its padding and room for one more quad.
  Quad* makeVector(Arena& arena) const;

  // Sets forces, weights and zones, and gives the cost.
  double evaluate(const Quad* excess);

  // Chooses the line excess + t step, and then gives the derivatives of the cost by t.
  void aim(const Quad* excess, const Quad* step);
  Derivatives along(double t) const;

  // Writes efc_force and efc_state.
  void publish(WorldData& d, const Island& island) const;

  const double* force() const { return numbers(force_); }
  // D where the cost is quadratic in the row, and 0 elsewhere.
  const double* weight() const { return numbers(weight_); }
  std::span<const Cone> cones() const { return cones_; }

  // Of the last evaluation.
  int active_rows = 0, changed_rows = 0, sliding_cones = 0;

 private:
  // Four cones along the line. The scaled excess has the normal part N = normal + t normal_rate,
  // and a tangential part of squared length T^2 = least + spread (t - nearest)^2.
  struct ConeLines {
    Quad mu, sliding_stiffness;
    Quad normal, normal_rate, least, spread, nearest;
    Quad stuck_slope, stuck_curvature;  // at t = 0
  };
  // Of the first quads.
  struct Bounds {
    Quad low, high, softness;
  };

  void listCones(const WorldData& d, const Island& island, Arena& arena);
  double evaluateCones(const Quad* excess);

  int quads_, bounded_quads_;
  Quad *stiffness_, *force_, *weight_, *last_weight_;
  Bounds* bounds_;
  std::span<Cone> cones_;
  ConeLines* lines_ = nullptr;
  const Quad *origin_ = nullptr, *step_ = nullptr;
};

}  // namespace supple
