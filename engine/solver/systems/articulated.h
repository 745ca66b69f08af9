// The system of one island of each of several worlds, a world in each lane. It has no matrix: a
// step is one pass of the articulated body algorithm, with Woodbury's identity for the rows that
// couple bodies. A lane gets a JointFactor instead where that costs less. descent.h and newton.h
// describe the members.
//
// Products with M would cost half as much again, so they follow from the step's own equation,
//   M step = -gradient - J' H J step
// After a move by t, in which the forces change by df, the gradient is thus
//   (1 - t) gradient - J' (df + t H J step)
// and the last term is zero for each row that has stayed on one quadratic piece of its law.
#pragma once

#include "engine/constraint/rows.h"
#include "engine/solver/descent.h"
#include "engine/solver/systems/island_blocks.h"
#include "engine/solver/systems/joint_factor.h"
#include "engine/solver/systems/lazy_inertia.h"
#include "engine/solver/systems/woodbury.h"

namespace supple {

template <class T>
class ArticulatedSystem {
 public:
  using Real = T;
  using Mask = MaskOf<T>;

  ArticulatedSystem(const Model& m, Data<T>& d, PackedRows<T>& rows, LazyInertia<T>& inertia,
                    const AddedInertia<T>& added, Arena& arena)
      : m_(m),
        d_(d),
        inertia_(inertia),
        added_(added),
        pyramidal_(isPyramidal(m)),
        tree_(m, d, arena),
        islands_(m, rows),
        blocks_(m, rows, islands_, tree_.links),
        woodbury_(tree_, static_cast<int>(m.nv)),
        factor_(m, tree_, added, arena) {
    for (T** vector :
         {&acceleration_, &smooth_, &gradient_, &step_, &inertial_, &checked_gradient_})
      *vector = arena.array<T>(m.nv);
  }

  // Once for each pose, before its islands.
  void update() {
    tree_.update();
    effort_ = 0.0;
    factor_has_inertia_ = false;
    if (added_.empty()) return;
    for (int i : upTo(m_.nv)) tree_.armature[i] += added_.diagonal(i);
  }

  // Before each solve. `chosen` is as PackIslands takes it.
  void beginIslands(const Mask* chosen) { islands_.begin(chosen); }

  // Takes the next round of islands, if there is one.
  [[gnu::noinline, gnu::flatten]] bool nextIslands(Scratch& scratch) {
    if (!islands_.next()) return false;
    blocks_.take(scratch);
    failed_ = awaiting_step_ = everywhere<T>(false);
    inertial_cost_ = 0.0;
    factored_ = favoursFactor() || (lanes() && added_.couples());
    if (any(factored_) && !std::exchange(factor_has_inertia_, true)) {
      inertia_.need();
      factor_.takeInertia(d_);
    }
    tree_.selectTrees(islands_.firstTree(), islands_.lastTree());
    int coupled_rows = 0;
    blocks_.forEach([&]<class State>(const State& state) {
      if constexpr (requires { state.columns; }) coupled_rows += State::N;
      if constexpr (!requires { state.block->dof; })
        effort_ += select(state.law.stiffness > 0.0, T(kEffortOfBlock), T(0.0));
    });
    woodbury_.clear();
    if (coupled_rows > 0 && any(constrained() && !factored_))
      woodbury_.makeRoom(coupled_rows, scratch);
    return true;
  }

  // The lanes that have an island in this round, and those in which it has rows.
  Mask lanes() const { return islands_.lanes(); }
  Mask constrained() const { return blocks_.constrained(); }
  Mask has(int tree) const { return islands_.has(tree); }
  // How much work each lane has caused since `update`, in iterations.
  T effort() const { return effort_; }
  // Those in which the matrix was not positive definite.
  Mask failed() const { return failed_; }

  // With no rows at all. A lane gets the bits that it would get among lanes that have some.
  void solveUnconstrained() {
    findSmooth();
    std::swap(acceleration_, smooth_);
  }

  // Whether its steps are mostly those of the articulated body algorithm.
  bool isArticulated() const { return factor_.leastRows() > 0; }

  // x = inverse(the metric + diagonal) force, over all trees. The metric must not couple dofs.
  // Gives the least pivot.
  T solveWithDiagonal(const T* diagonal, const T* force, T* x) {
    tree_.selectTrees(0, static_cast<int>(m_.ntree) - 1);
    tree_.begin();
    for (int i : tree_.dofs()) {
      tree_.diagonal[i] += diagonal[i];
      gradient_[i] = -force[i];
    }
    const T least = tree_.eliminate(gradient_);
    tree_.substitute(gradient_, everywhere<T>(false), x);
    return least;
  }

  T costAtSmooth() {
    findSmooth();
    tree_.move(smooth_);
    return evaluateAt(smooth_);
  }

  T costAtWarmStart() {
    for (int i : tree_.dofs()) step_[i] = warmStart(i) - smooth_[i];
    dropOtherTrees(step_);
    tree_.move(step_);
    T inertial_cost = 0.5 * tree_.twiceEnergy(step_);
    added_.forEachCoupling(
        tree_.dofs(), [&](int i, int j, T entry) { inertial_cost += entry * step_[i] * step_[j]; });
    for (int i : tree_.dofs()) acceleration_[i] = warmStart(i);
    tree_.move(acceleration_);
    return inertial_cost + evaluateAt(acceleration_);
  }

  Iterate<T> startFrom(Mask warm) {
    for (int i : tree_.dofs()) acceleration_[i] = select(warm, warmStart(i), smooth_[i]);
    const T row_cost = start();
    return {row_cost, row_cost, squaredGradient(), everywhere<T>(false)};
  }

  // Spares finding qacc_smooth, which costs as much as a step. The lanes without rows start from
  // rest and do not iterate: the first step is their answer. As that step is always taken, the
  // gradient is not measured.
  Iterate<T> startFromGuess() {
    const Mask warm = constrained() && everywhere<T>(!disabled(m_, mjDSBL_WARMSTART));
    for (int i : tree_.dofs()) acceleration_[i] = select(warm, warmStart(i), T(0.0));
    awaiting_step_ = lanes() && !constrained();
    const T row_cost = start();
    return {row_cost, row_cost, INFINITY, everywhere<T>(false)};
  }

  [[gnu::noinline, gnu::flatten]] T newtonStep(Mask lanes) {
    blocks_.focusOn(lanes);
    effort_ += select(lanes, T(1.0), T(0.0));
    last_lanes_ = lanes || awaiting_step_;
    if (any(last_lanes_ && factored_)) solveByFactor(last_lanes_ && factored_);
    if (any(last_lanes_ && !factored_)) {
      solveByTree(last_lanes_ && !factored_);
      if (any(last_lanes_ && factored_)) {
        for (int i : tree_.dofs())
          tree_.own_acceleration[i] = select(factored_, step_[i], tree_.own_acceleration[i]);
      }
      products_ = tree_.substitute(gradient_, factored_, step_);
    } else {
      blocks_.forEachLive([&](const auto& state) {
        if constexpr (requires { state.block->body; })
          tree_.watch(tree_.links.of_body[state.block->body]);
      });
      tree_.moveWatched(step_);
      products_ = {};
      for (int i : tree_.dofs()) products_.add(step_[i], gradient_[i]);
    }
    if (any(awaiting_step_)) {
      for (int i : tree_.dofs())
        acceleration_[i] = select(awaiting_step_, step_[i] + 0.0, acceleration_[i]);
      awaiting_step_ = everywhere<T>(false);
    }
    return products_.with_gradient;
  }

  [[gnu::noinline, gnu::flatten]] T slopeByLastHessian() {
    T by_factor = 0.0;
    if (any(last_lanes_ && factored_)) {
      for (int i : tree_.dofs()) step_[i] = gradient_[i];
      by_factor = -factor_.eliminate(step_);
    }
    if (!any(last_lanes_ && !factored_)) return by_factor;

    T* own = tree_.own_acceleration;
    for (int i : tree_.dofs()) step_[i] = own[i] = gradient_[i];
    tree_.carry(step_, own);
    T slope = 0.0;
    for (int i : tree_.dofs()) {
      own[i] *= tree_.inverse_pivot[i];
      slope -= step_[i] * own[i];
    }
    return select(factored_, by_factor, slope + woodbury_.project(own));
  }

  [[gnu::noinline, gnu::flatten]] Line<T> aim() {
    T work = 0.0;
    T row_curvature = 0.0;
    blocks_.forEachLive([&](auto& state) {
      multiplyJacobian(state, step_, state.step);
      const auto [own_work, own_curvature] = state.aim(pyramidal_);
      work += own_work;
      row_curvature += own_curvature;
    });
    const T slope = products_.with_gradient;
    line_ = {slope, slope + work, max(-slope - row_curvature, 0.0), sqrt(products_.with_itself)};
    return line_;
  }

  [[gnu::noinline, gnu::flatten]] LineDerivatives<T> along(T t) const {
    LineDerivatives<T> total{};
    blocks_.forEachLive([&](const auto& state) { total += state.along(pyramidal_, t); });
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
    blocks_.forEachLive([&]<class State>(State& state) {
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
      if (!std::is_same_v<State, BlockState<DofBlock<T>>> && !any(nonlinear)) return;
      unrolled<State::N>(
          [&](int i) { shortfall[i] = select(nonlinear, shortfall[i] - state.force[i], T(0.0)); });
      addTransposed(state, shortfall, gradient_);
    });
    tree_.addJointForces(gradient_);
    inertial_cost_ += t * (line_.quadratic_slope + 0.5 * t * line_.quadratic_curvature);
    return {inertial_cost_ + row_cost, row_cost, squaredGradient(), sliding && !changed};
  }

  void record(Mask /*lanes*/, const IterationStats<T>& /*stats*/) {}

  // The recurrence takes each step to solve its equation, which in floats it does only roughly.
  // This forms the gradient anew, and gives the lanes in which the recurrence was far from it.
  [[gnu::noinline, gnu::flatten]] Mask checkGradient() {
    constexpr double kMostDrift = 1e-3;  // as a share of the forces on the dofs
    tree_.move(acceleration_);
    loadInertialForces(inertial_);
    tree_.addJointForces(inertial_);
    dropOtherTrees(inertial_);
    T* constraint = step_;
    for (int i : tree_.dofs()) constraint[i] = 0.0;
    addConstraintForces(constraint);

    T drift = 0.0;
    T size = 0.0;
    for (int i : tree_.dofs()) {
      checked_gradient_[i] = inertial_[i] - constraint[i];
      drift += square(checked_gradient_[i] - gradient_[i]);
      size += square(inertial_[i]);
    }
    for (int t : islands_.trees()) {
      T own = 0.0;
      for (int i : dofsOfTree(t)) own += square(d_.qfrc_smooth[i]);
      size += select(islands_.has(t), own, T(0.0));
    }
    return !(drift <= square(kMostDrift) * size);
  }

  // Goes on from the gradient that was checked, in those lanes: iterative refinement.
  Iterate<T> restart(Mask lanes) {
    T row_cost = 0.0;
    blocks_.forEach([&](auto& state) { row_cost += state.respond(pyramidal_).cost; });
    for (int i : tree_.dofs()) gradient_[i] = select(lanes, checked_gradient_[i], gradient_[i]);
    inertial_cost_ = 0.0;
    return {row_cost, row_cost, INFINITY, everywhere<T>(false)};
  }

  // Writes the island's part of qacc, and gives the blocks their forces.
  [[gnu::noinline, gnu::flatten]] void publish() {
    for (int t : islands_.trees()) {
      const Mask member = islands_.has(t);
      for (int i : dofsOfTree(t)) d_.qacc[i] = select(member, acceleration_[i], d_.qacc[i]);
    }
    blocks_.publish();
  }

  // total += J' force
  [[gnu::noinline, gnu::flatten]] void addConstraintForces(T* total) {
    blocks_.focusOn(constrained());
    blocks_.forEach([&](const auto& state) { addTransposed(state, state.force, total); });
    tree_.addJointForces(total);
  }

  // The same after checkGradient, as M a - qfrc_smooth - gradient. Where the solve has `converged`,
  // the gradient is only the rounding of the forces, and is left out.
  void addForcesFromInertia(Mask converged, T* total) const {
    for (int i : tree_.dofs())
      total[i] += select(constrained(), inertial_[i] - select(converged, 0.0, gradient_[i]), 0.0);
  }

 private:
  static constexpr double kEffortOfBlock = 0.4;
  static constexpr int kPointRows = 3;  // of a contact; the rest are torques alone

  Counter<1> dofsOfTree(int tree) const { return run(m_.tree_dofadr[tree], m_.tree_dofnum[tree]); }

  // rows = J x. The tree must have the motion of x.
  void multiplyJacobian(const BlockState<DofBlock<T>>& state, const T* x, T (&rows)[1]) const {
    rows[0] = state.block->sign * x[state.block->dof];
  }
  template <int N>
  void multiplyJacobian(const BlockState<BodyBlock<T, N>>& state, const T* /*x*/,
                        T (&rows)[N]) const {
    const BodyBlock<T, N>& block = *state.block;
    const Motion<T> motion = tree_.motion[tree_.links.of_body[block.body]];
    unrolled<N>([&](int i) {
      const Force<T>& direction = block.directions[i];
      rows[i] = i < kPointRows ? dot(motion, direction) : dot(motion.angular, direction.angular);
    });
  }
  template <int N>
  void multiplyJacobian(const BlockState<CoupledBlock<T, N>>& state, const T* x,
                        T (&rows)[N]) const {
    const T* const jacobian = state.block->jacobian;
    T sums[N] = {};
    for (int k : state.columns.live())
      unrolled<N>([&](int i) { sums[i] += jacobian[i * m_.nv + k] * x[k]; });
    unrolled<N>([&](int i) { rows[i] = sums[i]; });
  }

  // total += J' rows, once tree_.addJointForces(total) has followed.
  void addTransposed(const BlockState<DofBlock<T>>& state, const T (&rows)[1], T* total) {
    total[state.block->dof] += state.block->sign * rows[0];
  }
  template <int N>
  void addTransposed(const BlockState<BodyBlock<T, N>>& state, const T (&rows)[N], T* /*total*/) {
    const BodyBlock<T, N>& block = *state.block;
    Force<T>& on_link = tree_.forces.on(tree_.links.of_body[block.body]);
    Force<T> sum = on_link;
    unrolled<N>([&](int i) {
      sum.angular += block.directions[i].angular * rows[i];
      if (i < kPointRows) sum.linear += block.directions[i].linear * rows[i];
    });
    on_link = sum;
  }
  template <int N>
  void addTransposed(const BlockState<CoupledBlock<T, N>>& state, const T (&rows)[N], T* total) {
    const T* const jacobian = state.block->jacobian;
    const int64_t nv = m_.nv;
    for (int k : state.columns.live()) {
      T sum = total[k];
      unrolled<N>([&](int i) { sum += jacobian[i * nv + k] * rows[i]; });
      total[k] = sum;
    }
  }

  // The tree gains J' H J, unless the block couples its bodies.
  void addToTree(const DofBlock<T>& block, const Symmetric<T, 1>& hessian) {
    tree_.diagonal[block.dof] += hessian(0, 0);
  }
  template <int N>
  void addToTree(const BodyBlock<T, N>& block, const Symmetric<T, N>& hessian) {
    if (!any(hessian(0, 0) > 0.0)) return;
    ArticulatedInertia<T>& on_link = tree_.stiffnessOn(tree_.links.of_body[block.body]);
    Force<T> weighted[N];  // H times the directions
    unrolled<N>([&](int i) {
      Force<T> sum = block.directions[0] * hessian(i, 0);
      unrolled<N - 1>([&](int before) {
        const int j = before + 1;
        sum.angular += block.directions[j].angular * hessian(i, j);
        if (j < kPointRows) sum.linear += block.directions[j].linear * hessian(i, j);
      });
      weighted[i] = sum;
    });
    unrolled<6>([&](int a) {
      T own[N];
      unrolled<N>([&](int i) { own[i] = component(block.directions[i], a); });
      unrolled<6>([&](int b) {
        if (b > a) return;
        T sum = on_link(a, b);
        unrolled<N>([&](int i) {
          if (a < 3 || i < kPointRows) sum += own[i] * component(weighted[i], b);
        });
        on_link(a, b) = sum;
      });
    });
  }
  template <int N>
  void addToTree(const CoupledBlock<T, N>& /*block*/, const Symmetric<T, N>& /*hessian*/) {}

  [[gnu::noinline, gnu::flatten]] void loadHessians() {
    tree_.begin();
    blocks_.forEachLive([&](const auto& state) { addToTree(*state.block, state.hessian); });
  }

  // Calls visit(state) for each coupled block that bears a force in one of the lanes.
  template <class Visit>
  void forEachActiveCoupled(Mask lanes, Visit visit) {
    blocks_.forEachLive([&](const auto& state) {
      if constexpr (requires { state.block->jacobian; }) {
        if (any(lanes && state.hessian(0, 0) > 0.0)) visit(state);
      }
    });
  }

  // The choice depends on a lane's own island alone, and so do its bits.
  Mask favoursFactor() const {
    if (factor_.leastRows() == 0) return lanes();
    T rows = 0.0;
    blocks_.forEach([&]<class State>(const State& state) {
      if constexpr (requires { state.columns; })
        rows += select(state.law.stiffness > 0.0, T(State::N), T(0.0));
    });
    return rows >= factor_.leastRows();
  }

  // step = -inverse(the Hessian) gradient
  void solveByFactor(Mask lanes) {
    loadHessians();
    factor_.beginPattern();
    forEachActiveCoupled(lanes, [&](const auto& state) { factor_.couple(state.columns.live()); });
    factor_.loadTree();
    forEachActiveCoupled(lanes, [&](const auto& state) {
      factor_.add(state.block->jacobian, state.columns.live(), state.hessian);
    });
    checkPivot(lanes, factor_.solve(gradient_, step_));
  }

  // The same, as far as own_acceleration.
  void solveByTree(Mask lanes) {
    loadHessians();
    woodbury_.clear();
    forEachActiveCoupled(lanes, [&](const auto& state) {
      woodbury_.add(state.block->jacobian, state.hessian, lanes);
    });
    checkPivot(lanes, tree_.eliminate(gradient_));
    if (woodbury_.empty()) return;
    woodbury_.factor();
    woodbury_.correct(tree_.own_acceleration);
  }

  void checkPivot(Mask lanes, T least) { failed_ = failed_ || (lanes && !(least >= mjMINVAL)); }

  void findSmooth() {
    for (int i : tree_.dofs()) gradient_[i] = -d_.qfrc_smooth[i];
    tree_.begin();
    const Mask by_factor = factor_.leastRows() == 0 ? lanes() : lanes() && added_.couples();
    const Mask by_tree = lanes() && !by_factor;
    if (any(by_factor)) {
      factor_.beginPattern();
      factor_.loadTree();
      checkPivot(by_factor, factor_.solve(gradient_, smooth_));
    }
    if (any(by_tree)) {
      checkPivot(by_tree, tree_.eliminate(gradient_));
      if (any(by_factor)) {
        for (int i : tree_.dofs())
          tree_.own_acceleration[i] = select(by_factor, smooth_[i], tree_.own_acceleration[i]);
      }
      tree_.substitute(gradient_, by_factor, smooth_);
    }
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
    blocks_.forEach([&]<class State>(State& state) {
      multiplyJacobian(state, acceleration, state.excess);
      unrolled<State::N>([&](int i) { state.excess[i] -= state.block->reference[i]; });
      cost += state.respond(pyramidal_).cost;
    });
    return cost;
  }

  // total = M a - qfrc_smooth, once tree_.addJointForces(total) has followed. The tree must have
  // the motion of a.
  void loadInertialForces(T* total) {
    for (int i : tree_.dofs()) total[i] = tree_.armature[i] * acceleration_[i] - d_.qfrc_smooth[i];
    added_.addCouplings(tree_.dofs(), acceleration_, total);
    tree_.loadInertialForces();
  }

  // gradient = M a - qfrc_smooth - J' force. Gives the cost of the rows.
  [[gnu::noinline, gnu::flatten]] T start() {
    tree_.move(acceleration_);
    const T row_cost = evaluateAt(acceleration_);
    loadInertialForces(gradient_);
    blocks_.forEach([&]<class State>(const State& state) {
      T opposed[State::N];
      unrolled<State::N>([&](int i) { opposed[i] = -state.force[i]; });
      addTransposed(state, opposed, gradient_);
    });
    tree_.addJointForces(gradient_);
    dropOtherTrees(gradient_);
    return row_cost;
  }

  // A tree may be among those at hand only because the island has it in another lane.
  void dropOtherTrees(T* vector) const {
    for (int t : islands_.trees()) {
      const Mask member = islands_.has(t);
      for (int i : dofsOfTree(t)) vector[i] = select(member, vector[i], T(0.0));
    }
  }

  T squaredGradient() const {
    T squares[2] = {};  // so that a sum need not wait for the one before
    for (int i : tree_.dofs()) {
      squares[0] += square(gradient_[i]);
      std::swap(squares[0], squares[1]);
    }
    return squares[0] + squares[1];
  }

  const Model& m_;
  Data<T>& d_;
  LazyInertia<T>& inertia_;
  const AddedInertia<T>& added_;
  const bool pyramidal_;
  Articulation<T> tree_;
  PackIslands<T> islands_;
  IslandBlocks<T> blocks_;
  Woodbury<T> woodbury_;
  JointFactor<T> factor_;
  T *acceleration_, *smooth_, *gradient_, *step_;
  T *inertial_, *checked_gradient_;  // M a - qfrc_smooth, and that less J' force

  bool factor_has_inertia_ = false;
  T effort_ = 0.0;

  // Of the islands at hand.
  Mask failed_, awaiting_step_;
  Mask factored_;    // the lanes that use the JointFactor
  Mask last_lanes_;  // of the last step
  typename Articulation<T>::StepProducts products_;
  Line<T> line_;
  T inertial_cost_;  // since the start
};

}  // namespace supple
