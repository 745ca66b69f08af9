// Quadratic programs with bounds, by projected Newton steps (Bertsekas 1982; Tassa et al. 2014).
#include <algorithm>
#include <limits>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "engine/math/scalar/scalar.h"
#include "generated/api.h"

namespace supple::api {
namespace {

using Vector = std::vector<double>;
using Indices = std::vector<int>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Problem {
  int size;
  const double *hessian, *bias, *lower_bounds, *upper_bounds;

  double lower(int i) const { return lower_bounds ? lower_bounds[i] : -kInfinity; }
  double upper(int i) const { return upper_bounds ? upper_bounds[i] : kInfinity; }
  double curvature(int64_t i, int64_t j) const {
    return hessian[std::max(i, j) * size + std::min(i, j)];
  }

  Vector gradientAt(const double* x) const {
    Vector gradient(bias, bias + size);
    for (int i : upTo(size)) {
      for (int j : upTo(size)) gradient[i] += curvature(i, j) * x[j];
    }
    return gradient;
  }

  // The entries that the gradient does not press against a bound.
  Indices freeAt(const double* x, const Vector& gradient) const {
    Indices free;
    for (int i : upTo(size)) {
      const bool held = gradient[i] > 0 ? x[i] == lower(i) : gradient[i] < 0 && x[i] == upper(i);
      if (!held) free.push_back(i);
    }
    return free;
  }

  // Gives false if the block is not positive definite.
  bool factorBlock(const Indices& free, double* factor) const {
    const int count = static_cast<int>(free.size());
    for (int64_t a : upTo(count)) {
      for (int b : upTo(a + 1)) factor[a * count + b] = curvature(free[a], free[b]);
    }
    return mju_cholFactor(factor, count, mjMINVAL) == count;
  }
};

Vector newtonStep(const Indices& free, const double* factor, const Vector& gradient) {
  Vector packed, step(gradient.size());
  for (int i : free) packed.push_back(-gradient[i]);
  mju_cholSolve(packed.data(), factor, packed.data(), static_cast<int>(free.size()));
  for (int a : upTo(std::ssize(free))) step[free[a]] = packed[a];
  return step;
}

// Holds the entries that are on a bound and would step through it. Gives false if there are none.
bool holdBlocked(const Problem& problem, const double* x, const Vector& step, Indices& free) {
  return std::erase_if(free, [&](int i) {
           return step[i] < 0 ? x[i] == problem.lower(i) : step[i] > 0 && x[i] == problem.upper(i);
         }) > 0;
}

// Moves x along the step, bent by the bounds, and gives true if no bound was in the way. The cost
// falls at least as far as the first bound, so the search backs off no further than that.
bool advance(const Problem& problem, const Vector& gradient, const Vector& step, double* x) {
  constexpr double kEnoughOfSlope = 0.1;
  const auto boundAhead = [&](int i) { return step[i] < 0 ? problem.lower(i) : problem.upper(i); };
  Vector room(problem.size, kInfinity), trial(problem.size);
  double shortest = 1;
  for (int i : upTo(problem.size)) {
    if (step[i] != 0) room[i] = (boundAhead(i) - x[i]) / step[i];
    shortest = min(room[i], shortest);
  }
  for (double length = 1;; length = max(length / 2, shortest)) {
    for (int i : upTo(problem.size)) {
      trial[i] = length >= room[i]
                     ? boundAhead(i)
                     : clamp(x[i] + length * step[i], problem.lower(i), problem.upper(i));
    }
    if (length <= shortest) break;

    // The trapezoid rule is exact for a quadratic, and does not subtract two large costs.
    const Vector gradient_there = problem.gradientAt(trial.data());
    double slope = 0, change = 0;
    for (int i : upTo(problem.size)) {
      slope += gradient[i] * (trial[i] - x[i]);
      change += (gradient[i] + gradient_there[i]) / 2 * (trial[i] - x[i]);
    }
    if (change < 0 && change <= kEnoughOfSlope * slope) break;
  }
  std::ranges::copy(trial, x);
  return shortest == 1;
}

template <class T>
void allocate(T** array, int64_t count) {
  if (array) *array = static_cast<T*>(mju_malloc(count * sizeof(T)));
}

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
  const int most_iterations = 100 + 10 * n;
  Indices minimized_over;  // by the last step, if it was whole
  for (int iteration = 0;; iteration++) {
    const Vector gradient = problem.gradientAt(res);
    Indices free = problem.freeAt(res, gradient);
    const bool optimal = free == minimized_over;  // and then R is their factor already
    if (!optimal && !problem.factorBlock(free, R)) return -1;
    if (optimal || free.empty() || iteration == most_iterations) {
      if (index) std::ranges::copy(free, index);
      return static_cast<int>(free.size());
    }
    Vector step = newtonStep(free, R, gradient);
    while (holdBlocked(problem, res, step, free)) {
      problem.factorBlock(free, R);
      step = newtonStep(free, R, gradient);
    }
    minimized_over = advance(problem, gradient, step, res) ? free : Indices{};
  }
}

void mju_boxQPmalloc(mjtNum** res, mjtNum** R, int** index, mjtNum** H, mjtNum** g, int n,
                     mjtNum** lower, mjtNum** upper) {
  for (mjtNum** vector : {res, g, lower, upper}) allocate(vector, n);
  allocate(R, n * (n + int64_t{7}));
  allocate(index, n);
  allocate(H, int64_t{n} * n);
}

}  // namespace supple::api
