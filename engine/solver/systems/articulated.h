// The system of one island of each of several worlds, a world in each lane. It has no matrix: a
// step is one pass of the articulated body algorithm, with Woodbury's identity for the rows that
// couple bodies. descent.h and newton.h describe the members.
//
// Products with M would cost half as much again, so they follow from the step's own equation,
//   M step = -gradient - J' H J step
// After a move by t, in which the forces change by df, the gradient is thus
//   (1 - t) gradient - J' (df + t H J step)
// and the last term is zero for each row that has stayed on one quadratic piece of its law.
#pragma once

#include "engine/solver/descent.h"
#include "engine/solver/systems/block_state.h"
#include "engine/solver/systems/woodbury.h"
#include "engine/constraint/rows.h"

namespace supple {

template <class T>
class ArticulatedSystem {
 public:
  using Real = T;
  using Mask = MaskOf<T>;

  // Takes, in each lane that has one, the island whose lowest tree is `island`.
  ArticulatedSystem(const Model& m, Data<T>& d, Articulation<T>& tree, PackedRows<T>& rows,
                    int island, Scratch& scratch)
      : m_(m),
        d_(d),
        tree_(tree),
        rows_(rows),
        island_(island),
        pyramidal_(isPyramidal(m)),
        woodbury_(tree, static_cast<int>(m.nv), selectIsland(scratch), scratch) {
    for (T** vector : {&acceleration_, &smooth_, &gradient_, &step_})
      *vector = scratch.array<T>(m.nv);
  }

  // The lanes in which the island has rows.
  Mask constrained() const { return constrained_; }
  // Those in which the matrix was not positive definite.
  Mask failed() const { return failed_; }

  // With no rows at all. A lane gets the bits that it would get among lanes that have some.
  void solveUnconstrained() {
    findSmooth();
    std::swap(acceleration_, smooth_);
  }

  T costAtSmooth() {
    findSmooth();
    return evaluateAt(smooth_);
  }

  T costAtWarmStart() {
    for (int i : tree_.dofs()) step_[i] = warmStart(i) - smooth_[i];
    dropOtherTrees(step_);
    tree_.move(step_);
    const T inertial_cost = 0.5 * tree_.twiceEnergy(step_);
    for (int i : tree_.dofs()) acceleration_[i] = warmStart(i);
    tree_.move(acceleration_);
    return inertial_cost + evaluateAt(acceleration_);
  }

  Iterate<T> startFrom(Mask warm) {
    for (int i : tree_.dofs()) acceleration_[i] = select(warm, warmStart(i), smooth_[i]);
    return start();
  }

  // Spares finding qacc_smooth, which costs as much as a step. The lanes without rows start from
  // rest and do not iterate: the first step is their answer.
  Iterate<T> startFromGuess() {
    const Mask warm = constrained_ && everywhere<T>(!disabled(m_, mjDSBL_WARMSTART));
    for (int i : tree_.dofs()) acceleration_[i] = select(warm, warmStart(i), T(0.0));
    awaiting_step_ = !constrained_;
    return start();
  }

  [[gnu::noinline, gnu::flatten]] T newtonStep() {
    tree_.begin();
    woodbury_.clear();
    forEachState([&](const auto& state) { addHessian(*state.block, state.hessian); });
    solve(step_);
    if (any(awaiting_step_)) {
      for (int i : tree_.dofs())
        acceleration_[i] = select(awaiting_step_, step_[i] + 0.0, acceleration_[i]);
      awaiting_step_ = everywhere<T>(false);
    }
    slope_ = 0.0;
    for (int i : tree_.dofs()) slope_ += step_[i] * gradient_[i];
    return slope_;
  }

  [[gnu::noinline, gnu::flatten]] T slopeByLastHessian() {
    T* own = tree_.own_acceleration;
    for (int i : tree_.dofs()) step_[i] = own[i] = gradient_[i];
    tree_.carry(step_, own);
    T slope = 0.0;
    for (int i : tree_.dofs()) {
      own[i] *= tree_.inverse_pivot[i];
      slope -= step_[i] * own[i];
    }
    return slope + woodbury_.project(own);
  }

  [[gnu::noinline, gnu::flatten]] Line<T> aim() {
    T work = 0.0;
    T row_curvature = 0.0;
    forEachState([&](auto& state) {
      multiplyJacobian(*state.block, step_, state.step);
      const auto [own_work, own_curvature] = state.aim(pyramidal_);
      work += own_work;
      row_curvature += own_curvature;
    });
    T squares = 0.0;
    for (int i : tree_.dofs()) squares += square(step_[i]);
    line_ = {slope_, slope_ + work, max(-slope_ - row_curvature, 0.0), sqrt(squares)};
    return line_;
  }

  [[gnu::noinline, gnu::flatten]] LineDerivatives<T> along(T t) const {
    LineDerivatives<T> total{};
    forEachState([&](const auto& state) { total += state.along(pyramidal_, t); });
    return total;
  }

  [[gnu::noinline, gnu::flatten]] Iterate<T> move(Mask lanes, T t) {
    for (int i : tree_.dofs()) {
      acceleration_[i] = select(lanes, acceleration_[i] + t * step_[i], acceleration_[i]);
      gradient_[i] *= 1.0 - t;
    }
    T row_cost = 0.0;
    Mask changed = everywhere<T>(false);
    Mask sliding = changed;
    forEachState([&]<class State>(State& state) {
      T shortfall[State::N];  // -(df + t H J step)
      unrolled<State::N>([&](int i) {
        shortfall[i] = state.force[i] + t * state.force_step[i];
        state.excess[i] = select(lanes, state.excess[i] + t * state.step[i], state.excess[i]);
      });
      const auto response = state.respond(pyramidal_);
      row_cost += response.cost;
      changed = changed || response.changed;
      sliding = sliding || response.sliding;
      const Mask nonlinear = lanes && (response.changed || response.sliding);
      if (!any(nonlinear)) return;
      unrolled<State::N>(
          [&](int i) { shortfall[i] = select(nonlinear, shortfall[i] - state.force[i], T(0.0)); });
      addTransposed(*state.block, shortfall, gradient_);
    });
    tree_.addJointForces(gradient_);
    inertial_cost_ += t * (line_.quadratic_slope + 0.5 * t * line_.quadratic_curvature);
    return {inertial_cost_ + row_cost, row_cost, gradientNorm(), sliding && !changed};
  }

  void record(Mask /*lanes*/, const IterationStats<T>& /*stats*/) {}

  // Writes the island's part of qacc, adds to qfrc_constraint, and gives the blocks their forces.
  [[gnu::noinline, gnu::flatten]] void publish() {
    for (int t : run(island_, last_tree_ + 1 - island_)) {
      const Mask member = hasTree(t);
      for (int i : run(m_.tree_dofadr[t], m_.tree_dofnum[t]))
        d_.qacc[i] = select(member, acceleration_[i], d_.qacc[i]);
    }
    forEachState([&]<class State>(const State& state) {
      const Mask member = hasBlock(*state.block);
      unrolled<State::N>([&](int i) {
        state.block->force[i] = select(member, state.force[i], state.block->force[i]);
      });
      addTransposed(*state.block, state.force, d_.qfrc_constraint);
    });
    tree_.addJointForces(d_.qfrc_constraint);
  }

 private:
  template <class Packed>
  using States = std::span<BlockState<Packed>>;

  Mask hasTree(int tree) const { return !(rows_.islandOf(tree) != island_); }
  Mask hasBlock(const DofBlock<T>& block) const { return hasTree(m_.dof_treeid[block.dof]); }
  template <int N>
  Mask hasBlock(const BodyBlock<T, N>& block) const {
    return hasTree(m_.body_treeid[block.body]);
  }
  template <int N>
  Mask hasBlock(const CoupledBlock<T, N>& block) const {
    Mask member = everywhere<T>(false);
    for (int t : run(island_, last_tree_ + 1 - island_))
      member = member || (hasTree(t) && !(block.tree != t));
    return member;
  }

  // Gives the number of rows in coupled blocks.
  [[gnu::noinline, gnu::flatten]] int selectIsland(Scratch& scratch) {
    last_tree_ = static_cast<int>(m_.ntree) - 1;
    while (!any(hasTree(last_tree_))) last_tree_--;
    tree_.selectTrees(island_, last_tree_);

    int coupled_rows = 0;
    const auto select_blocks = [&]<class Packed>(States<Packed>& states) {
      ReusedList<Packed>& blocks = rows_.template list<Packed>();
      if (blocks.size() == 0) return;
      auto* const first = scratch.array<BlockState<Packed>>(blocks.size());
      auto* next = first;
      for (Packed& block : blocks) {
        const Mask member = hasBlock(block) && block.law.stiffness > 0.0;
        if (!any(member)) continue;
        constrained_ = constrained_ || member;
        next->block = &block;
        next->law = select(member, block.law, typename Packed::Law{});
        unrolled<Packed::kRows>([&](int i) { next->force[i] = 0.0; });
        for (T& entry : next->hessian.entries) entry = 0.0;
        next++;
      }
      states = {first, next};
      if constexpr (requires(Packed block) { block.jacobian; })
        coupled_rows += Packed::kRows * static_cast<int>(states.size());
    };
    std::apply([&](auto&... lists) { (select_blocks(lists), ...); }, states_);
    return coupled_rows;
  }

  template <class Visit>
  [[gnu::always_inline]] void forEachState(Visit visit) const {
    const auto each = [&](const auto& states) {
      for (auto& state : states) visit(state);
    };
    std::apply([&](const auto&... lists) { (each(lists), ...); }, states_);
  }

  // rows = J x. The tree must have the motion of x.
  void multiplyJacobian(const DofBlock<T>& block, const T* x, T (&rows)[1]) const {
    rows[0] = block.sign * x[block.dof];
  }
  template <int N>
  void multiplyJacobian(const BodyBlock<T, N>& block, const T* /*x*/, T (&rows)[N]) const {
    const Motion<T>& motion = tree_.motion[tree_.links.of_body[block.body]];
    unrolled<N>([&](int i) { rows[i] = dot(motion, block.directions[i]); });
  }
  template <int N>
  void multiplyJacobian(const CoupledBlock<T, N>& block, const T* x, T (&rows)[N]) const {
    T sums[N] = {};
    for (int k : tree_.dofs())
      unrolled<N>([&](int i) { sums[i] += block.jacobian[i * m_.nv + k] * x[k]; });
    unrolled<N>([&](int i) { rows[i] = sums[i]; });
  }

  // total += J' rows, once tree_.addJointForces(total) has followed.
  void addTransposed(const DofBlock<T>& block, const T (&rows)[1], T* total) {
    total[block.dof] += block.sign * rows[0];
  }
  template <int N>
  void addTransposed(const BodyBlock<T, N>& block, const T (&rows)[N], T* /*total*/) {
    Force<T>& on_link = tree_.forces.on(tree_.links.of_body[block.body]);
    Force<T> sum = on_link;
    unrolled<N>([&](int i) { sum += block.directions[i] * rows[i]; });
    on_link = sum;
  }
  template <int N>
  void addTransposed(const CoupledBlock<T, N>& block, const T (&rows)[N], T* total) {
    for (int k : tree_.dofs())
      unrolled<N>([&](int i) { total[k] += block.jacobian[i * m_.nv + k] * rows[i]; });
  }

  // The system gains J' H J.
  void addHessian(const DofBlock<T>& block, const Symmetric<T, 1>& hessian) {
    tree_.diagonal[block.dof] += hessian(0, 0);
  }
  template <int N>
  void addHessian(const BodyBlock<T, N>& block, const Symmetric<T, N>& hessian) {
    if (!any(hessian(0, 0) > 0.0)) return;
    ArticulatedInertia<T>& on_link = tree_.stiffnessOn(tree_.links.of_body[block.body]);
    ArticulatedInertia<T> sum = on_link;
    unrolled<N>([&](int i) {
      Force<T> weighted = block.directions[0] * hessian(i, 0);
      unrolled<N - 1>([&](int j) { weighted += block.directions[j + 1] * hessian(i, j + 1); });
      sum.addProduct(block.directions[i], weighted);
    });
    on_link = sum;
  }
  template <int N>
  void addHessian(const CoupledBlock<T, N>& block, const Symmetric<T, N>& hessian) {
    if (any(hessian(0, 0) > 0.0)) woodbury_.add(block.jacobian, hessian);
  }

  // result = -inverse(the system) gradient. The tree is left with its motion.
  void solve(T* result) {
    failed_ = failed_ || !(tree_.eliminate(gradient_) >= mjMINVAL);
    if (!woodbury_.empty()) {
      woodbury_.factor();
      woodbury_.correct(tree_.own_acceleration);
    }
    tree_.substitute(result);
  }

  void findSmooth() {
    for (int i : tree_.dofs()) gradient_[i] = -d_.qfrc_smooth[i];
    tree_.begin();
    solve(smooth_);
    for (int i : tree_.dofs()) smooth_[i] += 0.0;
  }

  // Adding zero leaves no -0, which would make the sign of a zero depend on the other lanes.
  T warmStart(int dof) const {
    const T guess = d_.qacc_warmstart[dof];
    return select(abs(guess) < mjMAXVAL, guess + 0.0, T(0.0));
  }

  // Gives the cost of the rows. The tree must have the motion of that acceleration.
  [[gnu::noinline, gnu::flatten]] T evaluateAt(const T* acceleration) {
    T cost = 0.0;
    forEachState([&]<class State>(State& state) {
      multiplyJacobian(*state.block, acceleration, state.excess);
      unrolled<State::N>([&](int i) { state.excess[i] -= state.block->reference[i]; });
      cost += state.respond(pyramidal_).cost;
    });
    return cost;
  }

  // gradient = M a - qfrc_smooth - J' force
  [[gnu::noinline, gnu::flatten]] Iterate<T> start() {
    tree_.move(acceleration_);
    const T row_cost = evaluateAt(acceleration_);
    for (int i : tree_.dofs())
      gradient_[i] = tree_.armature[i] * acceleration_[i] - d_.qfrc_smooth[i];
    tree_.loadInertialForces();
    forEachState([&]<class State>(const State& state) {
      T opposed[State::N];
      unrolled<State::N>([&](int i) { opposed[i] = -state.force[i]; });
      addTransposed(*state.block, opposed, gradient_);
    });
    tree_.addJointForces(gradient_);
    dropOtherTrees(gradient_);
    return {row_cost, row_cost, gradientNorm(), everywhere<T>(false)};
  }

  // A tree may be among those at hand only because the island has it in another lane.
  void dropOtherTrees(T* vector) const {
    for (int t : run(island_ + 1, last_tree_ - island_)) {
      const Mask member = hasTree(t);
      for (int i : run(m_.tree_dofadr[t], m_.tree_dofnum[t]))
        vector[i] = select(member, vector[i], T(0.0));
    }
  }

  T gradientNorm() const {
    T squares = 0.0;
    for (int i : tree_.dofs()) squares += square(gradient_[i]);
    return sqrt(squares);
  }

  const Model& m_;
  Data<T>& d_;
  Articulation<T>& tree_;
  PackedRows<T>& rows_;
  const int island_;
  const bool pyramidal_;
  int last_tree_ = 0;
  BlockLists<T, States> states_;
  Mask constrained_ = everywhere<T>(false);
  Mask failed_ = everywhere<T>(false);
  Mask awaiting_step_ = everywhere<T>(false);
  Woodbury<T> woodbury_;

  T *acceleration_, *smooth_, *gradient_, *step_;
  T slope_;  // step . gradient
  Line<T> line_;
  T inertial_cost_ = 0.0;  // since the start
};

}  // namespace supple
