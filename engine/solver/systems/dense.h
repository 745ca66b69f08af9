// The system of several small islands of one world, one in each lane. For a few dofs, laying out
// tiles costs far more than the arithmetic, so here the matrices are dense and of a fixed size. The
// islands have no elliptic cones. descent.h and newton.h describe the members.
#pragma once

#include "engine/base/arena.h"
#include "engine/base/prefetch.h"
#include "engine/constraint/row_laws.h"
#include "engine/math/linear/tile_factor.h"
#include "engine/solver/island.h"

namespace supple {

template <int kSize>
using PackVector = std::array<Pack, kSize>;

template <size_t kSize>
[[gnu::always_inline]] inline Pack dot(const std::array<Pack, kSize>& a,
                                       const std::array<Pack, kSize>& b) {
  Pack total = a[0] * b[0];
  for (size_t i = 1; i < kSize; i++) total += a[i] * b[i];
  return total;
}

template <int kSize>
struct SymmetricPackMatrix {
  Pack& at(int row, int column) { return lower[row * (row + 1) / 2 + column]; }
  const Pack& at(int row, int column) const { return lower[row * (row + 1) / 2 + column]; }

  PackVector<kSize> operator*(const PackVector<kSize>& x) const {
    PackVector<kSize> result;
#pragma GCC unroll 12
    for (int i = 0; i < kSize; i++) {
      result[i] = at(i, i) * x[i];
      for (int j = 0; j < i; j++) {
        result[i] += at(i, j) * x[j];
        result[j] += at(i, j) * x[i];
      }
    }
    return result;
  }

  // Overwrites x with the solution, and the matrix with its factor.
  void eliminate(PackVector<kSize>& x) {
    for (int k = 0; k < kSize; k++) at(k, k) *= 1 + kDiagonalRaise;
#pragma GCC unroll 12
    for (int k = kSize - 1; k >= 0; k--) {
      const Pack inverse = 1.0 / max(at(k, k), mjMINVAL);
#pragma GCC unroll 12
      for (int i = k - 1; i >= 0; i--) {
        const Pack ratio = at(k, i) * inverse;
        for (int j = 0; j <= i; j++) at(i, j) -= ratio * at(k, j);
        x[i] -= ratio * x[k];
        at(k, i) = ratio;
      }
      x[k] *= inverse;
    }
#pragma GCC unroll 12
    for (int k = 1; k < kSize; k++) {
      for (int i = 0; i < k; i++) x[k] -= at(k, i) * x[i];
    }
  }

  std::array<Pack, kSize*(kSize + 1) / 2> lower;
};

template <int kDofs>
class DenseSystem {
 public:
  using Real = Pack;

  DenseSystem(const Model& m, WorldData& d, std::span<const Island* const> islands, Arena& arena)
      : m_(m), d_(d), islands_(islands), size_(static_cast<int>(islands.size())) {
    assert(size_ <= Pack::kLanes);
    size_t rows = 0;
    for (const Island* island : islands) rows = std::max(rows, island->rows.size());
    rows_ = {arena.array<Row>(rows), rows};

    // What a lane does not use has unit inertia and no force. The compiler would fill in a constant
    // zero with a slow string instruction.
    const Pack zero = std::min(size_, 0);
    for (Row& row : rows_) {
      row.jacobian.fill(zero);
      row.law.stiffness = row.law.low = row.excess = zero;
      row.law.high = INFINITY;
    }
    inertia_.lower.fill(zero);
    smooth_.fill(zero);
    offset_.fill(zero);
    for (int k : upTo(kDofs)) inertia_.at(k, k) = 1.0;
    for (int lane : upTo(size_)) {
      if (rowsAreFar(d)) prefetchAfter(*islands_[lane]);
      loadDofs(lane);
      loadRows(lane);
    }
  }

  Pack costAtSmooth() {
    Pack cost = 0.0;
    for (Row& row : rows_) {
      row.law.compliance = 1.0 / max(row.law.stiffness, kTiny);
      row.excess += dot(row.jacobian, smooth_);
      row.step = row.excess;
      cost += row.law.cost(row.excess);
    }
    for (int lane : upTo(size_)) {
      for (const Row* own = rows_.data(); int r : islands_[lane]->rows)
        d_.efc_b[r] = own++->excess.lane(lane);
    }
    inertial_ = offset_;  // so that it has a value if no lane tries its warm start
    return cost;
  }

  // Until the start is chosen, each row's `step` holds its excess there.
  Pack costAtWarmStart() {
    for (int k : upTo(kDofs)) offset_[k] -= smooth_[k];
    inertial_ = inertia_ * offset_;
    Pack cost = 0.5 * dot(offset_, inertial_);
    for (Row& row : rows_) {
      row.step += dot(row.jacobian, offset_);
      cost += row.law.cost(row.step);
    }
    return cost;
  }

  Iterate<Pack> startFrom(Pack::Mask warm) {
    for (Row& row : rows_) row.excess = select(warm, row.step, row.excess);
    for (int k : upTo(kDofs)) {
      offset_[k] = select(warm, offset_[k], 0.0);
      inertial_[k] = select(warm, inertial_[k], 0.0);
    }
    return updateGradient();
  }

  Pack newtonStep(Pack::Mask /*lanes*/) {
    SymmetricPackMatrix<kDofs> hessian;
    for (Row& row : rows_) row.hessian = row.law.hessian(row.excess);
      // The sums of one line of the Hessian fit in the registers. All of them would not.
#pragma GCC unroll 12
    for (int i = 0; i < kDofs; i++) {
      PackVector<kDofs> line;
      for (int j = 0; j <= i; j++) line[j] = inertia_.at(i, j);
      for (const Row& row : rows_) {
        const Pack weighted = row.jacobian[i] * row.hessian;
#pragma GCC unroll 12
        for (int j = 0; j <= i; j++) line[j] += weighted * row.jacobian[j];
      }
      for (int j = 0; j <= i; j++) hessian.at(i, j) = line[j];
    }
    PackVector<kDofs> step;
    for (int k : upTo(kDofs)) step[k] = -gradient_[k];
    hessian.eliminate(step);
    step_ = step;
    return dot(step, gradient_);
  }

  // With no cones, a Hessian is the last one unless a row has changed.
  Pack slopeByLastHessian() { return newtonStep(everywhere<Pack>(true)); }

  Line<Pack> aim() {
    const PackVector<kDofs> step = step_;
    inertial_step_ = inertia_ * step;
    for (Row& row : rows_) row.step = dot(row.jacobian, step);
    return {dot(step, gradient_), dot(step, inertial_), dot(step, inertial_step_),
            sqrt(dot(step, step))};
  }

  LineDerivatives<Pack> along(Pack t) const {
    LineDerivatives<Pack> total{};
    for (const Row& row : rows_) total += row.law.along(row.excess + row.step * t, row.step);
    return total;
  }

  Iterate<Pack> move(Pack::Mask lanes, Pack t) {
    const auto advance = [&](Pack& x, Pack rate) { x = select(lanes, x + rate * t, x); };
    for (int k : upTo(kDofs)) {
      advance(offset_[k], step_[k]);
      advance(inertial_[k], inertial_step_[k]);
    }
    active_rows_ = changed_rows_ = 0.0;
    for (Row& row : rows_) {
      advance(row.excess, row.step);
      active_rows_ += select(row.law.force(row.excess) != 0.0, 1.0, Pack(0.0));
      changed_rows_ += select(row.law.hessian(row.excess) != row.hessian, 1.0, Pack(0.0));
    }
    return updateGradient();
  }

  void record(Pack::Mask lanes, const IterationStats<Pack>& stats) {
    for (int i : upTo(size_)) {
      if (islands_[i]->id >= mjNISLAND || !(lanes.bits() >> i & 1)) continue;
      const auto count = [&](Pack tally) { return static_cast<int>(tally.lane(i)); };
      recordIteration(d_, *islands_[i],
                      statOfLane(stats, i, count(active_rows_), count(changed_rows_)));
      d_.solver_nnz[islands_[i]->id] = kDofs * kDofs;
    }
  }

  // Writes the islands' parts of qacc, qfrc_constraint, efc_force and efc_state.
  void publish(Pack::Mask unbalanced) {
    for (int k : upTo(kDofs)) {
      offset_[k] += smooth_[k];
      constraint_[k] = select(unbalanced, inertial_[k], constraint_[k]);
    }
    for (Row& row : rows_) row.step = row.law.force(row.excess);
    for (int lane : upTo(size_)) {
      forEachDof(lane, [&](int k, int dof) {
        d_.qacc[dof] = offset_[k].lane(lane);
        d_.qfrc_constraint[dof] = constraint_[k].lane(lane);
      });
      for (const Row* own = rows_.data(); int r : islands_[lane]->rows) {
        d_.efc_force[r] = own->step.lane(lane);
        d_.efc_state[r] =
            stateOf(d_.efc_force[r], own->law.low.lane(lane), own->law.high.lane(lane));
        own++;
      }
    }
  }

 private:
  struct Row {
    PackVector<kDofs> jacobian;
    RowLaw<Pack> law;
    Pack excess, step, hessian;
  };

  // Calls visit(place in the lane, dof).
  template <class Visit>
  void forEachDof(int lane, Visit visit) const {
    for (int k = 0; int tree : islands_[lane]->trees) {
      for (int dof : run(m_.tree_dofadr[tree], m_.tree_dofnum[tree])) visit(k++, dof);
    }
  }

  // Islands that are alike tend to follow each other, so this is what a later pack will need.
  void prefetchAfter(const Island& island) const {
    constexpr int64_t kIslandsAhead = int64_t{2} * Pack::kLanes;
    const int row = island.rows[0];
    const int dof = m_.tree_dofadr[island.trees[0]];
    const int64_t rows = kIslandsAhead * std::ssize(island.rows);
    const int64_t dofs = kIslandsAhead * kDofs;
    prefetchItems<kQuad>(row + rows, d_.map_iefc2efc, d_.efc_J_rowadr, d_.efc_J_rownnz, d_.efc_D,
                         d_.efc_aref, d_.efc_b, d_.efc_force, d_.efc_state);
    prefetchItems<kQuad * kDofs>(d_.efc_J_rowadr[row] + rows * kDofs, d_.efc_J);
    prefetchItems<kDofs>(dof + dofs, m_.M_rowadr, m_.M_rownnz, d_.qacc_smooth, d_.qacc_warmstart,
                         d_.qacc, d_.qfrc_constraint);
    prefetchItems<kDofs>(m_.M_rowadr[dof] + dofs, d_.M);
  }

  void loadDofs(int lane) {
    forEachDof(lane, [&](int k, int dof) {
      assert(k < kDofs);
      dofs_[lane][k] = dof;
      smooth_[k].setLane(lane, d_.qacc_smooth[dof]);
      offset_[k].setLane(lane, d_.qacc_warmstart[dof]);
      const int first = m_.M_rowadr[dof];
      const int last = first + m_.M_rownnz[dof] - 1;
      for (int e = first; e < last; e++)
        inertia_.at(k, k + m_.M_colind[e] - dof).setLane(lane, d_.M[e]);
      inertia_.at(k, k).setLane(lane, d_.M[last]);
    });
  }

  void loadRows(int lane) {
    for (Row* own = rows_.data(); int r : islands_[lane]->rows) {
      const JacobianRow row(m_, d_, r);
      if (row.size == kDofs) {
        for (int k = 0; k < kDofs; k++) own->jacobian[k].setLane(lane, row[k]);
      } else {
        for (int place = 0; int k : upTo(row.size)) {
          while (dofs_[lane][place] != row.columns[k]) place++;
          own->jacobian[place].setLane(lane, row[k]);
        }
      }
      own->law.stiffness.setLane(lane, d_.efc_D[r]);
      if (r < d_.ne + d_.nf) {
        const auto [low, high] = forceBounds(d_, r);
        own->law.low.setLane(lane, low);
        own->law.high.setLane(lane, high);
      }
      own->excess.setLane(lane, -d_.efc_aref[r]);
      own++;
    }
  }

  // Not inlined, so that a frozen lane rounds as it did before.
  [[gnu::noinline]] Iterate<Pack> updateGradient() {
    PackVector<kDofs> total;
    total.fill(0.0);
    Pack row_cost = 0.0;
    for (const Row& row : rows_) {
      const Pack force = row.law.force(row.excess);
      for (int k = 0; k < kDofs; k++) total[k] += row.jacobian[k] * force;
      row_cost += row.law.cost(row.excess);
    }
    for (int k : upTo(kDofs)) {
      constraint_[k] = total[k];
      gradient_[k] = inertial_[k] - total[k];
    }
    return {.cost = 0.5 * dot(offset_, inertial_) + row_cost,
            .row_cost = row_cost,
            .squared_gradient = dot(gradient_, gradient_),
            .only_slid = everywhere<Pack>(false)};
  }

  const Model& m_;
  WorldData& d_;
  const std::span<const Island* const> islands_;
  const int size_;
  int dofs_[Pack::kLanes][kDofs];
  std::span<Row> rows_;
  SymmetricPackMatrix<kDofs> inertia_;
  // As in TiledSystem.
  PackVector<kDofs> smooth_, offset_, inertial_, constraint_, gradient_, step_, inertial_step_;
  Pack active_rows_, changed_rows_;
};

}  // namespace supple
