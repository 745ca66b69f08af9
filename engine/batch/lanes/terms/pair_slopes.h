// The derivatives of the joint forces of contacts, at a fixed acceleration. A pair's depend only on
// the dofs that move its two bodies, so only those get lanes, and only those bodies are placed.
#pragma once

#include "engine/batch/lanes/sloped_collision.h"
#include "engine/batch/lanes/terms/slope_matrix.h"

namespace supple::lanes {

class PairSlopes {
 public:
  PairSlopes(const Model& m, Data<DualPack>& d, PlacedGeoms<DualPack>& geoms,
             SlopedCollision<DualPack>& collision);

  // The data must have the state and qacc. The forces themselves go to column Inputs::qacc.
  void add(const StepLog& log, SlopeMatrix& slopes);

 private:
  // What moves one of the two geoms.
  struct Side {
    int last_dof;
    Motion<Pack> shift;  // by the directions of the pass
    Motion<DualPack> velocity, acceleration;
  };

  void addAlike(std::span<const TouchingPair> pairs, SlopeMatrix& slopes);
  void listInputs();
  void move(Side& side, int first_lane);
  void place(int body, const Side& side);

  const Model& m_;
  Data<DualPack>& d_;
  const Model contacts_alone_;  // for the rows
  PackedRows<DualPack> rows_;
  PlacedGeoms<DualPack>& geoms_;
  SlopedCollision<DualPack>& collision_;
  const Data<Pack>* values_ = nullptr;
  Side sides_[2];
  std::vector<int> inputs_;  // of the pairs in hand, first the positions
  int moving_dofs_ = 0;      // how many of those are positions
  std::vector<int> lanes_;   // of each position and velocity, counted over all the passes
};

}  // namespace supple::lanes
