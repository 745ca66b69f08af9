// Newton's method with no matrix. A step linearizes the forces and solves the equations of motion
// with them, so every iterate has M a = qfrc_smooth + J' force for the forces that it carries.
// The gradient is then J' (force - response), and a line search needs the rows alone.
#include "engine/constraint/rows.h"
#include "engine/lanes/rows.h"

namespace supple::lanes {
namespace {

constexpr int kMostIterations = 60, kMostSearches = 12;
constexpr double kLoosestTolerance = 1e-8;
// A search ends when this share of the first slope is left.
constexpr double kFlatSlope = 0.1;

template <class T>
class Newton {
  using Mask = MaskOf<T>;
  // Rounding leaves the forces about this far from the law's, relative to their size.
  static constexpr double kNoise = sizeof(typename T::Number) == sizeof(double) ? 1e-12 : 3e-4;

 public:
  Newton(const Model& m, Data<T>& d, const Links& links, Rows<T>& rows, Scratch& scratch)
      : m_(m),
        d_(d),
        links_(links),
        rows_(rows),
        nv_(static_cast<int>(m.nv)),
        pyramidal_(isPyramidal(m)),
        tree_(m, d, links, scratch),
        next_(scratch.array<T>(m.nv)) {
    int count = 0;
    rows.forEachCoupled([&](const auto& block) { count += block.kRows; });
    columns_ = scratch.array<T>((count + 1) * nv_);
    gram_ = scratch.array<T>(count * count);
    weights_ = scratch.array<T>(count);
    row_ = scratch.array<T>(count);
    weighted_ = scratch.array<T>(nv_);
  }

  // Gives the lanes that failed.
  Mask run() {
    const double tolerance = min(m_.opt.tolerance, kLoosestTolerance);
    const T enough = parameters(m_, d_).stat.meaninertia * (tolerance * std::max(nv_, 1));
    start();
    Mask busy = !rows_.overflowing(), failed = !busy;
    for (int iteration = 0; iteration < kMostIterations && any(busy); iteration++) {
      const T least_pivot = solveLinearized();
      failed = failed || (busy && least_pivot < mjMINVAL);
      const Progress progress = stepRows(busy);

      const T negligible = max(enough, square(kNoise) * progress.size);
      Mask unfinished = busy && progress.mismatch > negligible;
      T retreat = 0.0;
      if (iteration > 0) {  // the warm start carries no forces, so the first step is taken whole
        unfinished = unfinished && -progress.first_slope > negligible;
        retreat = searchLine(unfinished, progress);
      }
      for (int i : upTo(nv_))
        d_.qacc[i] = select(busy, next_[i] - retreat * (next_[i] - d_.qacc[i]), d_.qacc[i]);
      busy = unfinished;
    }
    applyForces();
    return failed || busy;
  }

 private:
  struct Progress {
    // Of the cost along the step, at its start and its end.
    T first_slope = 0.0, last_slope = 0.0;
    // Squared forces times compliance: of force - response, which bounds the gain, and of force.
    T mismatch = 0.0, size = 0.0;
  };

  void excessOf(const JointRow<T>& row, const T* acceleration, T (&x)[1]) const {
    x[0] = row.sign * acceleration[row.dof] - row.reference[0];
  }
  template <int N>
  void excessOf(const BodyRows<T, N>& rows, const T* /*acceleration*/, T (&x)[N]) const {
    const Motion<T>& motion = tree_.motion[rows.link];
    unrolled<N>([&](int i) { x[i] = dot(motion, rows.directions[i]) - rows.reference[i]; });
  }
  template <int N>
  void excessOf(const CoupledRows<T, N>& rows, const T* acceleration, T (&x)[N]) const {
    unrolled<N>([&](int i) { x[i] = -rows.reference[i]; });
    for (int k : upTo(nv_))
      unrolled<N>([&](int i) { x[i] += rows.jacobian[i * nv_ + k] * acceleration[k]; });
  }

  // The warm start only guesses which rows are active.
  [[gnu::noinline, gnu::flatten]] void start() {
    const bool warm = !disabled(m_, mjDSBL_WARMSTART);
    for (int i : upTo(nv_)) {
      const T guess = d_.qacc_warmstart[i];
      d_.qacc[i] = warm ? select(abs(guess) < mjMAXVAL, guess, T(0.0)) : T(0.0);
    }
    tree_.move(d_.qacc);
    rows_.forEachBlock([&]<class B>(B& block) {
      excessOf(block, d_.qacc, block.excess);
      block.respond(pyramidal_, block.excess);
      unrolled<B::kRows>([&](int i) { block.force[i] = 0.0; });
    });
  }

  // The linearized force when nothing accelerates.
  template <int N>
  static void restingForce(const Block<T, N>& block, T (&force)[N]) {
    T x[N];
    unrolled<N>([&](int i) { x[i] = -block.reference[i]; });
    unrolled<N>([&](int i) { force[i] = block.linearForce(i, x); });
  }

  void load(const JointRow<T>& row) {
    T force[1];
    restingForce(row, force);
    tree_.diagonal[row.dof] += row.hessian[0][0];
    tree_.joint_force[row.dof] += row.sign * force[0];
  }
  template <int N>
  void load(const BodyRows<T, N>& rows) {
    if (!any(rows.hessian[0][0] > 0.0)) return;
    T force[N];
    restingForce(rows, force);
    auto& load = tree_.loadOn(rows.link);
    unrolled<N>([&](int i) {
      Force<T> weighted = rows.directions[0] * rows.hessian[i][0];
      unrolled<N - 1>([&](int j) { weighted += rows.directions[j + 1] * rows.hessian[i][j + 1]; });
      load.stiffness.addProduct(rows.directions[i], weighted);
      load.force += rows.directions[i] * force[i];
    });
  }
  template <int N>
  void load(const CoupledRows<T, N>& rows) {
    T force[N];
    restingForce(rows, force);
    addJointForces(rows, force, tree_.joint_force);
  }

  template <int N>
  void addJointForces(const CoupledRows<T, N>& rows, const T (&force)[N], T* total) const {
    for (int k : upTo(nv_))
      unrolled<N>([&](int i) { total[k] += rows.jacobian[i * nv_ + k] * force[i]; });
  }

  [[gnu::noinline, gnu::flatten]] T solveLinearized() {
    tree_.begin();
    rows_.forEachBlock([&](const auto& block) { load(block); });
    const T least_pivot = tree_.eliminate();
    int count = 0;
    rows_.forEachCoupled([&](const auto& block) { addColumns(block, count); });
    if (count > 0) correct(count);
    tree_.substitute(next_);
    return least_pivot;
  }

  // The columns of J'L, where hessian = L L'. It may be singular.
  template <int N>
  [[gnu::noinline, gnu::flatten]] void addColumns(const CoupledRows<T, N>& rows, int& count) {
    T factor[N][N];
    unrolled<N>([&](int j) {
      T pivot = rows.hessian[j][j];
      for (int k : upTo(j)) pivot -= square(factor[j][k]);
      const Mask kept = pivot > 0.01 * kNoise * rows.hessian[j][j];
      const T inverse = select(kept, 1.0 / sqrt(pivot), T(0.0));
      for (int i = j; i < N; i++) {
        T entry = rows.hessian[i][j];
        for (int k : upTo(j)) entry -= factor[i][k] * factor[j][k];
        factor[i][j] = entry * inverse;
      }
      if (!any(kept)) return;
      T* column = columns_ + count++ * nv_;
      for (int k : upTo(nv_)) {
        T sum = rows.jacobian[j * nv_ + k] * factor[j][j];
        for (int i = j + 1; i < N; i++) sum += rows.jacobian[i * nv_ + k] * factor[i][j];
        column[k] = sum;
      }
    });
  }

  // With the first `count` columns, four at a time so that no sum waits for the one before.
  void multiplyColumns(const T* vector, int count, T* products) const {
    for (int first = 0; first < count; first += 4) {
      const T* columns[4];
      T sums[4];
      unrolled<4>([&](int j) {
        columns[j] = columns_ + std::min(first + j, count - 1) * nv_;
        sums[j] = 0.0;
      });
      for (int k : upTo(nv_)) unrolled<4>([&](int j) { sums[j] += columns[j][k] * vector[k]; });
      unrolled<4>([&](int j) { products[std::min(first + j, count - 1)] = sums[j]; });
    }
  }

  // Woodbury's identity for the columns Z: the weights solve (1 + Z' inverse(tree) Z) w = Z' a.
  // That matrix is factored as L D L' a row at a time. gram_ holds L', with 1 / D on its diagonal.
  [[gnu::noinline, gnu::flatten]] void correct(int count) {
    std::fill_n(columns_ + count * nv_, count % 2 * nv_, T(0.0));
    for (int a = 0; a < count; a += 2) tree_.carry(columns_ + a * nv_, columns_ + (a + 1) * nv_);
    multiplyColumns(tree_.own_acceleration, count, weights_);
    for (int a : upTo(count)) {
      T* row = row_;
      for (int k : upTo(nv_)) weighted_[k] = columns_[a * nv_ + k] * tree_.inverse_pivot[k];
      multiplyColumns(weighted_, a + 1, row);
      T weight = weights_[a];
      for (int b : upTo(a)) {
        T* __restrict factors = gram_ + b * count;
        const T entry = row[b];
        factors[a] = entry * factors[b];
        for (int c = b + 1; c <= a; c++) row[c] -= entry * factors[c];
        weight -= factors[a] * weights_[b];
      }
      gram_[a * count + a] = 1.0 / (1.0 + max(row[a], 0.0));
      weights_[a] = weight;
    }
    for (int a : downFrom(count)) {
      T weight = weights_[a] * gram_[a * count + a];
      for (int b = a + 1; b < count; b++) weight -= gram_[a * count + b] * weights_[b];
      weights_[a] = weight;
    }
    std::fill_n(weighted_, nv_, T(0.0));
    for (int a : upTo(count)) {
      for (int k : upTo(nv_)) weighted_[k] += columns_[a * nv_ + k] * weights_[a];
    }
    for (int k : upTo(nv_)) tree_.own_acceleration[k] -= weighted_[k] * tree_.inverse_pivot[k];
  }

  // Moves the rows to the end of the step. A lane that has finished keeps its forces.
  [[gnu::noinline, gnu::flatten]] Progress stepRows(Mask busy) {
    Progress progress;
    rows_.forEachBlock([&]<class B>(B& block) {
      T x[B::kRows];
      excessOf(block, next_, x);
      unrolled<B::kRows>([&](int i) {
        const T force = select(busy, block.linearForce(i, x), block.force[i]);
        block.excess_step[i] = x[i] - block.excess[i];
        block.force_step[i] = force - block.force[i];
        progress.first_slope += block.excess_step[i] * (block.force[i] - block.response[i]);
        block.excess[i] = x[i];
        block.force[i] = force;
      });
      block.respond(pyramidal_, block.excess);
      unrolled<B::kRows>([&](int i) {
        const T difference = block.force[i] - block.response[i];
        progress.last_slope += block.excess_step[i] * difference;
        progress.mismatch += block.compliance * difference * difference;
        progress.size += block.compliance * block.force[i] * block.force[i];
      });
    });
    return progress;
  }

  // The slope and the curvature of the cost, a share of the step back from its end.
  [[gnu::noinline, gnu::flatten]] std::pair<T, T> probe(T retreat) {
    T slope = 0.0, curvature = 0.0;
    rows_.forEachBlock([&]<class B>(B& block) {
      T x[B::kRows];
      unrolled<B::kRows>([&](int i) { x[i] = block.excess[i] - retreat * block.excess_step[i]; });
      block.respond(pyramidal_, x);
      unrolled<B::kRows>([&](int i) {
        const T step = block.excess_step[i];
        slope += step * (block.force[i] - retreat * block.force_step[i] - block.response[i]);
        curvature += step * (block.force_step[i] + block.hessianTimes(i, block.excess_step));
      });
    });
    return {slope, curvature};
  }

  // Where a step overshoots, goes back to near the zero of the slope, by Newton's method inside a
  // bracket. Gives the share of the step that was taken back.
  T searchLine(Mask searching, const Progress& progress) {
    const T flat = -kFlatSlope * progress.first_slope;
    searching = searching && progress.last_slope > flat;
    if (!any(searching)) return 0.0;

    T near = 0.0, far = 1.0;
    T retreat =
        select(searching, progress.last_slope / (progress.last_slope - progress.first_slope), near);
    for (int search = 1;; search++) {
      const auto [slope, curvature] = probe(retreat);
      searching = searching && abs(slope) > flat;
      if (!any(searching) || search == kMostSearches) break;
      near = select(slope > 0.0, retreat, near);
      far = select(slope > 0.0, far, retreat);
      const T guess = retreat + slope / curvature;
      retreat = select(searching, select(guess > near && guess < far, guess, 0.5 * (near + far)),
                       retreat);
    }
    rows_.forEachBlock([&]<class B>(B& block) {
      unrolled<B::kRows>([&](int i) {
        block.excess[i] -= retreat * block.excess_step[i];
        block.force[i] -= retreat * block.force_step[i];
      });
    });
    return retreat;
  }

  void apply(const JointRow<T>& row, Force<T>* /*on_links*/) {
    d_.qfrc_constraint[row.dof] += row.sign * row.force[0];
  }
  template <int N>
  void apply(const BodyRows<T, N>& rows, Force<T>* on_links) {
    unrolled<N>([&](int i) { on_links[rows.link] += rows.directions[i] * rows.force[i]; });
  }
  template <int N>
  void apply(const CoupledRows<T, N>& rows, Force<T>* /*on_links*/) {
    addJointForces(rows, rows.force, d_.qfrc_constraint);
  }

  [[gnu::noinline, gnu::flatten]] void applyForces() {
    Scratch scratch(d_);
    auto* on_links = scratch.filled<Force<T>>(links_.count());
    std::fill_n(d_.qfrc_constraint, nv_, T(0.0));
    rows_.forEachBlock([&](const auto& block) { apply(block, on_links); });
    for (int l : downFrom(links_.count())) {
      const Link link = links_[l];
      for (int i : supple::run(link.first_dof, link.dof_count))
        d_.qfrc_constraint[i] += dot(d_.cdof[i], on_links[l]);
      if (link.parent >= 0) on_links[link.parent] += on_links[l];
    }
  }

  const Model& m_;
  Data<T>& d_;
  const Links& links_;
  Rows<T>& rows_;
  const int nv_;
  const bool pyramidal_;
  Articulation<T> tree_;
  T* next_;  // the acceleration at the end of the step
  T *columns_, *gram_, *row_, *weights_, *weighted_;
};

}  // namespace

template <class T>
MaskOf<T> solve(const Model& m, Data<T>& d, const Links& links, Rows<T>& rows) {
  Scratch scratch(d);
  return Newton<T>(m, d, links, rows, scratch).run();
}
SUPPLE_INSTANTIATE_LANES(solve);

}  // namespace supple::lanes
