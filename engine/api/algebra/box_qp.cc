// Quadratic programs with bounds, by projected Newton steps (Bertsekas 1982; Tassa et al. 2014).
#include <limits>
#include <new>
#include <span>

#include "engine/api/algebra/rows.h"
#include "generated/kernel.h"

namespace supple::kernel {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Problem {
  int size;
  const double *hessian, *bias, *lower_bounds, *upper_bounds;

  double lower(int i) const { return lower_bounds ? lower_bounds[i] : -kInfinity; }
  double upper(int i) const { return upper_bounds ? upper_bounds[i] : kInfinity; }
  // Only the entries up to the diagonal may be read.
  const double* row(int64_t i) const { return hessian + i * size; }

  void findGradient(const double* x, double* gradient) const {
    for (int i : upTo(size)) gradient[i] = bias[i] + algebra::dot(row(i), x, i + 1);
    // The upper triangle, from four rows of the lower one at a time.
    int i = 0;
    for (; i + kQuad <= size; i += kQuad) {
      algebra::addFourRows(gradient, row(i), size, loadQuad(x + i), i);
      const double b = x[i + 1], c = x[i + 2], d = x[i + 3];
      const double *second = row(i + 1) + i, *third = row(i + 2) + i, *fourth = row(i + 3) + i;
      gradient[i] += second[0] * b + third[0] * c + fourth[0] * d;
      gradient[i + 1] += third[1] * c + fourth[1] * d;
      gradient[i + 2] += fourth[2] * d;
    }
    for (; i < size; i++) algebra::addScaled(gradient, row(i), x[i], i);
  }
};

// Its memory is the user's: a factor of n x n numbers, and then seven vectors.
class Solver {
 public:
  Solver(const Problem& problem, double* x, double* memory)
      : problem_(problem),
        size_(problem.size),
        x_(x),
        factor_(memory),
        gradient_(factor_ + size_ * size_),
        step_(gradient_ + size_),
        room_(step_ + size_),
        trial_(room_ + size_),
        spare_(trial_ + size_),
        indices_(new (spare_ + size_) int[2 * size_]) {}

  // Gives false if some block is not positive definite.
  bool solve() {
    const int64_t most_iterations = 100 + 10 * size_;
    std::span<int> minimized_over;  // by the last step, if it was whole
    for (int iteration = 0;; iteration++) {
      problem_.findGradient(x_, gradient_);
      findFree(indices_ + iteration % 2 * size_);
      if (std::ranges::equal(free_, minimized_over)) return true;  // and the factor is theirs
      if (!factorFree()) return false;
      if (free_.empty() || iteration == most_iterations) return true;
      findNewtonStep();
      while (holdBlocked()) {
        factorFree();
        findNewtonStep();
      }
      minimized_over = advance() ? free_ : std::span<int>();
    }
  }

  std::span<const int> free() const { return free_; }

 private:
  bool isOnBound(int i, double direction) const {
    return direction < 0 ? x_[i] == problem_.lower(i) : direction > 0 && x_[i] == problem_.upper(i);
  }

  // The entries that the gradient does not press against a bound.
  void findFree(int* list) {
    int* end = list;
    for (int i : upTo(size_)) {
      if (!isOnBound(i, -gradient_[i])) *end++ = i;
    }
    free_ = {list, end};
  }

  bool factorFree() {
    const int count = static_cast<int>(free_.size());
    for (int64_t a : upTo(count)) {
      for (int b : upTo(a + 1)) factor_[a * count + b] = problem_.row(free_[a])[free_[b]];
    }
    return mju_cholFactor(factor_, count, mjMINVAL) == count;
  }

  void findNewtonStep() {
    const int count = static_cast<int>(free_.size());
    for (int a : upTo(count)) spare_[a] = -gradient_[free_[a]];
    mju_cholSolve(spare_, factor_, spare_, count);
    std::fill_n(step_, size_, 0.0);
    for (int a : upTo(count)) step_[free_[a]] = spare_[a];
  }

  // Holds the entries that are on a bound and would step through it. Gives false if there are none.
  bool holdBlocked() {
    const auto held = std::ranges::remove_if(free_, [&](int i) { return isOnBound(i, step_[i]); });
    free_ = free_.first(free_.size() - held.size());
    return !held.empty();
  }

  // The trapezoid rule is exact for a quadratic, and does not subtract two large costs.
  bool trialGainsEnough() {
    constexpr double kEnoughOfSlope = 0.1;
    problem_.findGradient(trial_, spare_);
    double slope = 0, change = 0;
    for (int i : upTo(size_)) {
      slope += gradient_[i] * (trial_[i] - x_[i]);
      change += (gradient_[i] + spare_[i]) / 2 * (trial_[i] - x_[i]);
    }
    return change < 0 && change <= kEnoughOfSlope * slope;
  }

  // Moves x along the step, bent by the bounds, and gives true if no bound was in the way. The cost
  // falls at least as far as the first bound, so the search backs off no further than that.
  bool advance() {
    const auto boundAhead = [&](int i) {
      return step_[i] < 0 ? problem_.lower(i) : problem_.upper(i);
    };
    double shortest = 1;
    for (int i : upTo(size_)) {
      room_[i] = step_[i] != 0 ? (boundAhead(i) - x_[i]) / step_[i] : kInfinity;
      shortest = min(room_[i], shortest);
    }
    for (double length = 1;; length = max(length / 2, shortest)) {
      for (int i : upTo(size_)) {
        trial_[i] = length >= room_[i]
                        ? boundAhead(i)
                        : clamp(x_[i] + length * step_[i], problem_.lower(i), problem_.upper(i));
      }
      if (length <= shortest || trialGainsEnough()) break;
    }
    std::copy_n(trial_, size_, x_);
    return shortest == 1;
  }

  const Problem problem_;
  const int64_t size_;
  double *x_, *factor_, *gradient_, *step_, *room_, *trial_, *spare_;
  int* indices_;  // two lists, which the iterations use by turns
  std::span<int> free_;
};

}  // namespace

int mju_boxQP(mjtNum* res, mjtNum* R, int* index, const mjtNum* H, const mjtNum* g, int n,
              const mjtNum* lower, const mjtNum* upper) {
  if (n <= 0) fail("a quadratic program needs at least one unknown, not {}", n);
  const Problem problem{n, H, g, lower, upper};
  for (int i : upTo(n)) {
    if (!(problem.lower(i) < problem.upper(i)))
      fail("lower[{0}] is {1}, which is not less than upper[{0}], {2}", i, problem.lower(i),
           problem.upper(i));
    res[i] = clamp(res[i], problem.lower(i), problem.upper(i));
  }
  Solver solver(problem, res, R);
  if (!solver.solve()) return -1;
  if (index) std::ranges::copy(solver.free(), index);
  return static_cast<int>(solver.free().size());
}

}  // namespace supple::kernel
