// The laws of constraint/law.h for one island's rows, four at a time.
//
// Equalities and dry friction come first, and the rest only push. Rows of elliptic cones get D = 0
// among those, and are then handled by contact.
#pragma once

#include "engine/constraint/row_laws.h"
#include "engine/solver/systems/tiled_matrices.h"

namespace supple {

class RowCosts {
 public:
  struct Cone {
    ConeRows rows;
    int first_row;
    mjtConstraintState zone;
    mjContact* contact;
    const double* stiffness;  // efc_D
  };

  // The rows of a tendon's bends have bounds of zero among the first, and so no force there.
  struct Capstan {
    CapstanLaw<double> law;
    CapstanResponse response;
    int first_row, size;
  };

  RowCosts(const Model& m, const WorldData& d, const Island& island, Arena& arena);

  int quads() const { return quads_; }
  // A vector over the rows, with zeros in its padding and room for one more quad.
  Quad* makeVector(Arena& arena) const;

  // Sets forces, weights and zones, and gives the cost.
  double evaluate(const Quad* excess);

  // Chooses the line excess + t step, and then gives the derivatives of the cost by t.
  void aim(const Quad* excess, const Quad* step);
  LineDerivatives<double> along(double t) const;

  // Writes efc_force and efc_state.
  void publish(WorldData& d, const Island& island) const;

  const double* force() const { return numbers(force_); }
  // D where the cost is quadratic in the row, and 0 elsewhere.
  const double* weight() const { return numbers(weight_); }
  std::span<const Cone> cones() const { return cones_; }
  std::span<const Capstan> capstans() const { return capstans_; }

  // Of the last evaluation.
  int active_rows = 0, changed_rows = 0, sliding_cones = 0;

 private:
  struct FourCones {
    ConeLaw<Quad> law;
    ConeLine<Quad> line;
  };

  void listCones(const WorldData& d, const Island& island, Arena& arena);
  double evaluateCones(const Quad* excess);
  void listCapstans(const Model& m, const WorldData& d, const Island& island, Arena& arena);
  double evaluateCapstans(const Quad* excess);

  const WorldData& d_;
  int quads_, bounded_quads_;
  Quad *stiffness_, *force_, *weight_, *last_weight_;
  RowLaw<Quad>* bounded_;  // the laws of the first quads
  std::span<Cone> cones_;
  std::span<Capstan> capstans_;
  FourCones* packed_cones_ = nullptr;
  const Quad *origin_ = nullptr, *step_ = nullptr;
};

}  // namespace supple
