// Dense quadratic programs, by a dual active-set method (Goldfarb and Idnani 1983; Arnstrom,
// Bemporad and Axehill 2022). With a_i the rows of the constraints, H = L L' and m_i = L^-1 a_i,
// the multipliers y give x = -H^-1 (g + sum y_i a_i), and minimize
//   |L^-1 g + sum y_i m_i|^2 / 2  +  sum  y_i bound_i + compliance_i max(|y_i| - threshold_i, 0)^2
//   / 2
// where a positive y_i takes the upper bound and a negative one the lower. That is quadratic while
// each y_i stays on one piece: zero, holding or yielding. The method takes Newton steps, stops
// where a multiplier reaches the end of its piece, and at a minimum frees the most violated
// constraint.
//
// A singular H gets the proximal term e |x - center|^2 / 2, and the center moves to each solution.
#include <Eigen/Cholesky>
#include <algorithm>

#include "engine/api/utilities/updated_qr.h"
#include "engine/base/error.h"
#include "generated/api.h"

namespace supple {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Factor = Eigen::LLT<MatrixXd>;
using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

enum Outcome { kSolved = 0, kIndefinite = -1, kInfeasible = -2, kUnbounded = -3, kTooSlow = -4 };
enum Piece { kInactive, kHolding, kYielding };

constexpr double kRounding = 1e-12;  // relative

struct Constraint {
  bool isSoft() const { return compliance > 0; }
  double bound() const { return side > 0 ? upper : lower; }
  // The sizes that the multiplier may have on its piece. The cost is smooth at the threshold, so
  // the two pieces there can overlap a little. Rounding then cannot make them take turns for ever.
  static constexpr double kOverlap = 1e-9;
  double least() const { return piece == kYielding ? threshold * (1 - kOverlap) : 0; }
  double most() const {
    return piece == kHolding && isSoft() ? threshold * (1 + kOverlap) : INFINITY;
  }

  double lower = -INFINITY, upper = INFINITY, threshold = 0, compliance = 0;
  Piece piece = kInactive;
  int side = 1;
  double size = 0;  // of its multiplier, which has the sign of `side`
};

class DualActiveSet {
 public:
  // Column i of `normals` is a_i.
  DualActiveSet(const Factor& factor, const MatrixXd& normals, std::vector<Constraint>& constraints)
      : factor_(factor),
        normals_(normals),
        whitened_(factor.matrixL().solve(normals)),
        constraints_(constraints),
        any_soft_(std::ranges::any_of(constraints, &Constraint::isSoft)) {}

  // Frees a constraint's multiplier, from the start of a piece.
  void activate(int i, int side, Piece piece) {
    Constraint& c = constraints_[i];
    c.side = side;
    c.piece = !c.isSoft() ? kHolding : c.threshold == 0 ? kYielding : piece;
    c.size = c.piece == kYielding ? c.threshold : 0;
    waiting_.push_back(i);
  }

  // Goes on from the multipliers of the last call.
  Outcome solve(const VectorXd& gradient) {
    VectorXd force = gradient;
    for (int i : upTo(count()))
      force += normals_.col(i) * (constraints_[i].side * constraints_[i].size);
    x = -factor_.solve(force);
    constexpr double kShareOfFree = 1e-3;  // of the free minimum's size, by which x may round
    scale_ = kShareOfFree * factor_.solve(gradient).norm();

    constexpr int kStepsForEach = 50;
    for ([[maybe_unused]] int step : upTo(int64_t{kStepsForEach} * (count() + 1))) {
      if (!waiting_.empty()) {
        if (!admit()) return kInfeasible;
        continue;
      }
      // The second step takes out the rounding of the first.
      if (!takeNewtonStep() || !takeNewtonStep()) continue;
      if (!activateMostViolated()) return kSolved;
    }
    return kTooSlow;
  }

  VectorXd x;

 private:
  struct Stop {
    double length;
    int constraint = -1;  // whose multiplier has reached the end of its piece
    bool grows = false;
  };

  int count() const { return static_cast<int>(constraints_.size()); }

  // Minus the slope of the dual cost along a multiplier.
  double residual(int i) const {
    const Constraint& c = constraints_[i];
    const double give = c.piece == kYielding ? c.compliance * (c.size - c.threshold) : 0;
    return normals_.col(i).dot(x) - c.bound() - c.side * give;
  }

  // The dual cost's Hessian is the Gram matrix of these.
  VectorXd columnOf(int i) const {
    VectorXd column = VectorXd::Zero(x.size() + (any_soft_ ? count() : 0));
    column.head(x.size()) = whitened_.col(i);
    if (constraints_[i].piece == kYielding)
      column[x.size() + i] = std::sqrt(constraints_[i].compliance);
    return column;
  }

  // Takes a waiting constraint into the factors. If it depends on those there, the cost is linear
  // along some change of their multipliers, which is followed downhill. False if that never ends.
  bool admit() {
    const int i = waiting_.back();
    VectorXd weights;
    if (qr_.append(columnOf(i), weights)) {
      waiting_.pop_back();
      factored_.push_back(i);
      return true;
    }
    double downhill = residual(i);
    for (int k : upTo(qr_.size())) downhill -= weights[k] * residual(factored_[k]);
    const int side = constraints_[i].side;
    const double sign = side * downhill > tolerance(i, side) ? side : -side;
    // What is left of a zero weight must not end the change.
    for (int k : upTo(qr_.size())) {
      const double part = std::abs(weights[k]) * whitened_.col(factored_[k]).norm();
      if (part < kRounding * whitened_.col(i).norm()) weights[k] = 0;
    }
    std::vector<int> moving = factored_;
    moving.push_back(i);
    VectorXd change(moving.size());
    change << -sign * weights, sign;
    const Stop stop = advance(moving, change, INFINITY);
    if (stop.constraint < 0) return false;
    leavePiece(stop);
    return true;
  }

  // False if it stopped at the end of a piece. A step that only answers rounding moves no
  // multiplier to another piece, or at a degenerate vertex the pieces would take turns for ever.
  bool takeNewtonStep() {
    VectorXd residuals(qr_.size());
    bool negligible = true;
    for (int k : upTo(qr_.size())) {
      const int i = factored_[k];
      residuals[k] = residual(i);
      negligible &= std::abs(residuals[k]) <= tolerance(i, constraints_[i].side);
    }
    const VectorXd half = qr_.solveTransposed(residuals);
    const Stop stop = advance(factored_, qr_.solve(half), 1);
    x -= stop.length * factor_.matrixU().solve(qr_.combine(half, static_cast<int>(x.size())));
    if (stop.constraint < 0 || negligible) return true;
    leavePiece(stop);
    return false;
  }

  // Adds up to `longest` times `change` to some multipliers, until one reaches the end of its
  // piece.
  Stop advance(const std::vector<int>& moving, const VectorXd& change, double longest) {
    Stop stop{longest};
    for (int k : upTo(std::ssize(moving))) {
      const Constraint& c = constraints_[moving[k]];
      const double rate = c.side * change[k];
      if (rate == 0) continue;
      const double room = std::max(((rate > 0 ? c.most() : c.least()) - c.size) / rate, 0.0);
      if (room < stop.length) stop = {room, moving[k], rate > 0};
    }
    if (std::isinf(stop.length)) return stop;
    for (int k : upTo(std::ssize(moving)))
      constraints_[moving[k]].size += stop.length * constraints_[moving[k]].side * change[k];
    return stop;
  }

  void leavePiece(const Stop& stop) {
    const int i = stop.constraint;
    if (const auto place = std::ranges::find(factored_, i); place != factored_.end()) {
      qr_.remove(static_cast<int>(place - factored_.begin()));
      factored_.erase(place);
    }
    std::erase(waiting_, i);
    Constraint& c = constraints_[i];
    c.size = stop.grows ? c.most() : c.least();
    c.piece = stop.grows ? kYielding : c.size > 0 ? kHolding : kInactive;
    if (c.piece != kInactive) waiting_.push_back(i);
  }

  double tolerance(int i, int side) const {
    const double bound = side > 0 ? constraints_[i].upper : constraints_[i].lower;
    return kRounding * (std::abs(bound) + normals_.col(i).norm() * (x.norm() + scale_));
  }

  bool activateMostViolated() {
    const VectorXd values = normals_.transpose() * x;
    int chosen = -1;
    double farthest = 0;
    for (int i : upTo(count())) {
      const Constraint& c = constraints_[i];
      const double excess = std::max(values[i] - c.upper, c.lower - values[i]);
      if (c.piece != kInactive || !(excess > 0)) continue;
      const double distance = excess / whitened_.col(i).norm();
      if (distance <= farthest || excess <= tolerance(i, values[i] > c.upper ? 1 : -1)) continue;
      farthest = distance;
      chosen = i;
    }
    if (chosen < 0) return false;
    activate(chosen, values[chosen] > constraints_[chosen].upper ? 1 : -1, kHolding);
    return true;
  }

  const Factor& factor_;
  const MatrixXd& normals_;
  MatrixXd whitened_;  // the m_i
  std::vector<Constraint>& constraints_;
  bool any_soft_;
  double scale_ = 0;
  UpdatedQr qr_;
  std::vector<int> factored_, waiting_;  // the active constraints that are in it, and the others
};

struct Program {
  MatrixXd hessian;
  VectorXd gradient;
  MatrixXd normals;
  std::vector<Constraint> constraints;
};

// How many times a proximal step of this weight can be repeated from x before the cost rises or
// a constraint changes its piece. Infinite if the cost falls for ever.
double roomAlong(const Program& program, const VectorXd& x, const VectorXd& step, double weight) {
  constexpr double kParallel = 1e-9;  // the sine of an angle
  const double flat = kRounding * program.hessian.lpNorm<Eigen::Infinity>() * step.squaredNorm();
  double curvature = step.dot(program.hessian * step);
  if (curvature <= flat) curvature = 0;
  double room = weight * step.squaredNorm() / curvature;
  for (int i : upTo(std::ssize(program.constraints))) {
    const Constraint& c = program.constraints[i];
    const auto normal = program.normals.col(i);
    const double rate = normal.dot(step);
    if (std::abs(rate) <= kParallel * normal.norm() * step.norm()) continue;
    if (c.piece != kInactive) return 0;
    room = std::min(room, std::max(((rate > 0 ? c.upper : c.lower) - normal.dot(x)) / rate, 0.0));
  }
  return room;
}

Outcome iterateProximally(const Program& program, double weight, DualActiveSet& solver) {
  constexpr int kMostCenters = 1000;
  constexpr double kSameDirection = 1 - 1e-9;  // a cosine
  VectorXd center = VectorXd::Zero(program.gradient.size());
  VectorXd last_step = center;
  for ([[maybe_unused]] int iteration : upTo(kMostCenters)) {
    if (const Outcome outcome = solver.solve(program.gradient - weight * center)) return outcome;
    const VectorXd step = solver.x - center;
    // The proximal term's force is all that is out of balance.
    const double forces = program.gradient.norm() + program.hessian.norm() * solver.x.norm();
    if (weight * step.norm() <= kRounding * forces || step.norm() <= kRounding * solver.x.norm())
      return kSolved;
    center = solver.x;
    if (step.dot(last_step) > kSameDirection * step.norm() * last_step.norm()) {
      const double room = roomAlong(program, center, step, weight);
      if (std::isinf(room)) return kUnbounded;
      center += room * step;
    }
    last_step = step;
  }
  return kTooSlow;
}

// The weight of the proximal term: 0 if H is definite, and negative if it is indefinite.
double proximalWeight(const Program& program) {
  constexpr double kLostPivot = 1e-10;  // of its diagonal entry
  constexpr double kShare = 1e-6;       // of the largest entry of H or g
  const MatrixXd& hessian = program.hessian;
  if (!hessian.allFinite()) return -1;
  Factor factor(hessian);
  if (factor.info() == Eigen::Success &&
      (factor.matrixLLT().diagonal().cwiseAbs2() - kLostPivot * hessian.diagonal()).minCoeff() >
          0) {
    return 0;
  }
  const double largest = hessian.lpNorm<Eigen::Infinity>();
  factor.compute(hessian +
                 kLostPivot * largest * MatrixXd::Identity(hessian.rows(), hessian.cols()));
  if (largest > 0 && factor.info() != Eigen::Success) return -1;
  const double scale = std::max(largest, program.gradient.lpNorm<Eigen::Infinity>());
  return scale > 0 ? kShare * scale : 1;
}

Outcome solve(Program& program, const int* guess, VectorXd& x) {
  const double weight = proximalWeight(program);
  if (weight < 0) return kIndefinite;
  const Factor factor(program.hessian + weight * MatrixXd::Identity(x.size(), x.size()));
  x = -factor.solve(program.gradient);
  DualActiveSet solver(factor, program.normals, program.constraints);
  for (int i : upTo(std::ssize(program.constraints))) {
    const Constraint& c = program.constraints[i];
    if (c.lower > c.upper) return kInfeasible;
    if (!guess || guess[i] == 0 || std::isinf(guess[i] > 0 ? c.upper : c.lower)) continue;
    const bool holds = guess[i] == 1 || guess[i] == -1;
    solver.activate(i, guess[i] > 0 ? 1 : -1, holds ? kHolding : kYielding);
  }
  const Outcome outcome =
      weight > 0 ? iterateProximally(program, weight, solver) : solver.solve(program.gradient);
  x = solver.x;
  return outcome;
}

double boundOr(double none, const double* bounds, int i) {
  return bounds && std::abs(bounds[i]) < mjMAXVAL ? bounds[i] : none;
}

}  // namespace

int api::mju_QP(mjtNum* res, mjtNum* dual, int* active, mjtNum* /*work*/, const mjtNum* H,
                const mjtNum* g, int n, const mjtNum* lower, const mjtNum* upper, const mjtNum* A,
                const mjtNum* alower, const mjtNum* aupper, int m, const mjtNum* threshold,
                const mjtNum* compliance) {
  if (n < 1 || m < 0) fail("a program cannot have {} variables and {} rows", n, m);
  if (m > 0 && !A) fail("A is null, but has {} rows", m);
  Program program{Eigen::Map<const Rows>(H, n, n).selfadjointView<Eigen::Lower>(),
                  Eigen::Map<const VectorXd>(g, n), MatrixXd::Identity(n, n + m),
                  std::vector<Constraint>(n + m)};
  program.normals.rightCols(m) = Eigen::Map<const MatrixXd>(A, n, m);
  for (int i : upTo(n + m)) {
    Constraint& c = program.constraints[i];
    c.lower = i < n ? boundOr(c.lower, lower, i) : boundOr(c.lower, alower, i - n);
    c.upper = i < n ? boundOr(c.upper, upper, i) : boundOr(c.upper, aupper, i - n);
    if (threshold) c.threshold = std::max(threshold[i], 0.0);
    if (compliance) c.compliance = compliance[i];
  }

  VectorXd x = VectorXd::Zero(n);
  const Outcome outcome = solve(program, active, x);
  std::ranges::copy(x, res);
  int count = 0;
  for (int i : upTo(n + m)) {
    const Constraint& c = program.constraints[i];
    if (dual) dual[i] = c.side * c.size;
    if (active) active[i] = c.side * c.piece;
    count += c.piece != kInactive;
  }
  return outcome == kSolved ? count : outcome;
}

}  // namespace supple
