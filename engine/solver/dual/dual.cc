#include "engine/solver/dual/dual.h"

#include <cassert>

#include "engine/constraint/row_laws.h"
#include "engine/constraint/rows.h"
#include "engine/math/linear/tile_factor.h"
#include "engine/solver/cost_scale.h"
#include "engine/solver/dual/relax.h"

namespace supple {
namespace {

// The sum of (f_i / mu_i)^2 over the friction rows. On the cone it is the square of force[0].
double squaredFriction(const mjContact& contact, const double* force) {
  double squares = 0;
  for (int k : run(1, contact.dim - 1)) squares += square(force[k] / contact.friction[k - 1]);
  return squares;
}

int coneState(const mjContact& contact, const double* force) {
  constexpr double kOnTheCone = 1 - 1e-6;  // a ratio of squares, well above minimizeInBall's error
  if (force[0] <= 0) return mjCNSTRSTATE_SATISFIED;
  const bool sticks = squaredFriction(contact, force) < square(force[0]) * kOnTheCone;
  return sticks ? mjCNSTRSTATE_QUADRATIC : mjCNSTRSTATE_CONE;
}

// Gives work(dim). The usual dimension is a constant there, so that its loops unroll.
template <class Work>
double withDimension(const mjContact& contact, const Work& work) {
  return contact.dim == 3 ? work(std::integral_constant<int, 3>()) : work(contact.dim);
}

}  // namespace

DualSolver::DualSolver(const Model& m, WorldData& d, Scratch& scratch)
    : m_(m),
      d_(d),
      arena_(scratch.arena()),
      force_(d.efc_force),
      gradient_(scratch.copy(d.efc_b, d.nefc)) {
  for (double** vector : {&diagonal_, &inverse_diagonal_, &last_force_, &last_gradient_}) {
    *vector = scratch.array<double>(d.nefc);
  }
  for (int r : upTo(d.nefc)) {
    diagonal_[r] = entry(r, r);
    inverse_diagonal_[r] = 1 / diagonal_[r];
    setForce(r, std::exchange(force_[r], 0));
  }
}

double DualSolver::entry(int row, int column) const {
  const int start = d_.efc_AR_rowadr[row], count = d_.efc_AR_rownnz[row];
  if (count == d_.nefc) return d_.efc_AR[start + column];
  const int* columns = d_.efc_AR_colind + start;
  const int* found = std::lower_bound(columns, columns + count, column);
  if (found == columns + count || *found != column) return 0;  // the two rows share no tree
  return d_.efc_AR[start + (found - columns)];
}

inline void DualSolver::setForce(int row, double force) {
  const double change = force - std::exchange(force_[row], force);
  if (change == 0) return;
  const int start = d_.efc_AR_rowadr[row], count = d_.efc_AR_rownnz[row];
  const double* __restrict values = d_.efc_AR + start;
  double* __restrict gradient = gradient_;
  if (count == d_.nefc) {
    for (int k : upTo(count)) gradient[k] += change * values[k];
  } else {
    for (int k : upTo(count)) gradient[d_.efc_AR_colind[start + k]] += change * values[k];
  }
}

// f_i = clamp(f_i - g_i / (A + R)_ii)
inline double DualSolver::relaxRow(int row, bool soft) {
  const double curvature = soft ? diagonal_[row] : max(diagonal_[row] - d_.efc_R[row], mjMINVAL);
  const double slope = gradient_[row] - (soft ? 0 : d_.efc_R[row] * force_[row]);
  const auto [low, high] = forceBounds(d_, row);
  const double quotient = soft ? slope * inverse_diagonal_[row] : slope / curvature;
  const auto [force, gain] = relaxBounded(force_[row], slope, curvature, quotient, low, high);
  setForce(row, force);
  return gain;
}

// One coordinate at a time would stall on the cone's surface. So first scale the whole force, then
// move friction within the ellipse that its normal part allows.
[[gnu::flatten]] double DualSolver::relaxCone(int first) {
  const mjContact& contact = d_.contact[d_.efc_id[first]];
  assert(contact.efc_address == first);
  const double scaling_gain = withDimension(contact, [&](auto dim) {
    double ray[6] = {1}, gain = 0;
    if (force_[first] >= mjMINVAL) {
      for (int i : run(1, dim - 1)) ray[i] = force_[first + i] / force_[first];
    } else {
      // From the tip, leave along the edge of steepest descent.
      double pull = 0;
      for (int i : run(1, dim - 1)) pull += square(contact.friction[i - 1] * gradient_[first + i]);
      const bool along_normal = gradient_[first] < 0 || pull == 0;
      if (!along_normal) {
        for (int i : run(1, dim - 1))
          ray[i] = -square(contact.friction[i - 1]) * gradient_[first + i] / sqrt(pull);
      }
    }
    double slope = 0, curvature = 0;
    for (int i : upTo(dim)) {
      slope += ray[i] * gradient_[first + i];
      for (int j : upTo(dim)) curvature += ray[i] * entry(first + i, first + j) * ray[j];
    }
    const double change = max(-slope / curvature, -force_[first]), normal = force_[first] + change;
    gain -= change * (slope + 0.5 * change * curvature);
    for (int i : upTo(dim)) setForce(first + i, normal * ray[i]);
    return gain;
  });
  return scaling_gain + relaxEllipse(first, true);
}

[[gnu::flatten, gnu::noinline]] double DualSolver::relaxEllipse(int first, bool soft) {
  if (force_[first] < mjMINVAL) return 0;
  const mjContact& contact = d_.contact[d_.efc_id[first]];
  const double* friction = contact.friction;
  const int rest = first + 1;
  return withDimension(contact, [&](auto dim) {
    FrictionMatrix<double> a;
    a.size = dim - 1;
    double x[5];
    double slope[5] = {};
    for (int i : upTo(a.size)) {
      const double softness = soft ? 0 : d_.efc_R[rest + i];
      x[i] = force_[rest + i] / friction[i];
      slope[i] = friction[i] * (gradient_[rest + i] - softness * force_[rest + i]);
      for (int j : upTo(a.size)) {
        a.entries[i][j] =
            friction[i] * friction[j] * (entry(rest + i, rest + j) - (i == j ? softness : 0));
      }
    }
    const double gain = relaxFriction(a, slope, force_[first], true, x);
    if (gain == 0) return 0.0;
    for (int i : upTo(a.size)) setForce(rest + i, x[i] * friction[i]);
    return gain;
  });
}

double DualSolver::relaxEdges(int row) {
  const int other = row + 1;
  const auto hardSlope = [&](int r) { return gradient_[r] - d_.efc_R[r] * force_[r]; };
  const double slope = hardSlope(row) - hardSlope(other);
  const double curvature =
      diagonal_[row] - d_.efc_R[row] + diagonal_[other] - d_.efc_R[other] - 2 * entry(row, other);
  const auto [shift, gain] = shiftBetweenEdges(force_[row], force_[other], slope, curvature);
  setForce(row, force_[row] + shift);
  setForce(other, force_[other] - shift);
  return gain;
}

// Carries on along the last sweep's move, then returns to the allowed forces.
void DualSolver::extrapolate(const Island& island, double momentum) {
  for (int r : island.rows) {
    force_[r] += momentum * (force_[r] - std::exchange(last_force_[r], force_[r]));
    gradient_[r] += momentum * (gradient_[r] - std::exchange(last_gradient_[r], gradient_[r]));
  }
  if (momentum == 0) return;
  for (size_t i = 0; i < island.rows.size(); i++) {
    const int row = island.rows[i];
    const auto [low, high] = forceBounds(d_, row);
    setForce(row, clamp(force_[row], low, high));
    if (d_.efc_type[row] != mjCNSTR_CONTACT_ELLIPTIC) continue;
    const mjContact& contact = d_.contact[d_.efc_id[row]];
    const double squares = squaredFriction(contact, force_ + row);
    if (squares > square(force_[row])) {
      for (int k : run(1, contact.dim - 1))
        setForce(row + k, force_[row + k] * force_[row] / sqrt(squares));
    }
    i += contact.dim - 1;
  }
}

template <class Sweep>
void DualSolver::iterate(const Island& island, int iterations, double tolerance, Sweep pass) {
  const double scale = 1 / islandInertia(m_, island.trees).trace;
  for (int iteration : upTo(iterations)) {
    const double improvement = scale * pass(iteration);
    int active = 0;
    for (int r : island.rows) active += force_[r] != 0;
    recordIteration(d_, island, {.improvement = improvement, .nactive = active});
    if (!(improvement >= tolerance)) break;
  }
  for (int r : island.rows) {
    if (d_.efc_type[r] == mjCNSTR_FRICTION_CAPSTAN) continue;  // noslip leaves it as it is
    const auto [low, high] = forceBounds(d_, r);
    if (d_.efc_type[r] != mjCNSTR_CONTACT_ELLIPTIC) {
      d_.efc_state[r] = stateOf(force_[r], low, high);
    } else if (const mjContact& contact = d_.contact[d_.efc_id[r]]; contact.efc_address == r) {
      std::fill_n(d_.efc_state + r, contact.dim, coneState(contact, force_ + r));
    }
  }
}

void DualSolver::dropWorseStart(const Island& island) {
  double cost = 0;
  for (int r : island.rows) cost += 0.5 * force_[r] * (gradient_[r] + d_.efc_b[r]);
  if (cost <= 0) return;
  for (int r : island.rows) {
    force_[r] = 0;
    gradient_[r] = d_.efc_b[r];
  }
}

double DualSolver::sweep(const Island& island) {
  double gain = 0;
  for (size_t i = 0; i < island.rows.size();) {
    const int row = island.rows[i];
    const bool cone = d_.efc_type[row] == mjCNSTR_CONTACT_ELLIPTIC;
    gain += cone ? relaxCone(row) : relaxRow(row, true);
    i += cone ? blockSize(d_, row) : 1;
  }
  return gain;
}

// Moves the set F of rows that are within their bounds toward their joint minimum, by
//   (A + R)_FF step = -g_F.
// A row that reaches a bound on the way is held there, and the rest move again.
double DualSolver::minimizeFreeRows(const Island& island) {
  const Scratch scratch(arena_);
  int *free = arena_.array<int>(island.rows.size()), count = 0;
  for (int row : island.rows) {
    const auto [low, high] = forceBounds(d_, row);
    free[count] = row;
    count += force_[row] > low && force_[row] < high;
  }
  if (count < 2) return 0;

  const int quads = quadsFor(count);
  TilePattern::Builder full(quads, true, arena_);
  for (int q : upTo(quads)) full.couple(0, q);
  TileMatrix matrix(full.finish(), arena_);
  const auto at = [&](int i, int j) -> double& {
    return numbers(matrix.at(i / kQuad, j / kQuad).columns + j % kQuad)[i % kQuad];
  };
  matrix.setZero();
  for (int j : upTo(count)) {
    for (int i : run(j, count - j)) at(i, j) = entry(free[j], free[i]);
  }
  for (int j : run(count, kQuad * quads - count)) at(j, j) = 1;
  TileFactor factor(matrix.pattern, arena_);
  Quad* step = arena_.array<Quad>(quads);

  double gain = 0;
  for ([[maybe_unused]] int round : upTo(count)) {
    step[quads - 1] = Quad{};
    for (int i : upTo(count)) numbers(step)[i] = free[i] < 0 ? 0 : -gradient_[free[i]];
    factor.update(matrix);
    factor.solve(step);

    double length = 1, slope = 0, bound = 0;
    int blocked = -1;
    for (int i : upTo(count)) {
      if (free[i] < 0) continue;
      const auto [low, high] = forceBounds(d_, free[i]);
      const double move = numbers(step)[i], limit = move < 0 ? low : high;
      slope += move * gradient_[free[i]];
      if (const double room = limit - force_[free[i]]; abs(room) < length * abs(move)) {
        length = room / move;
        blocked = i;
        bound = limit;
      }
    }
    if (!(slope < 0)) break;
    for (int i : upTo(count)) {
      if (free[i] < 0) continue;
      setForce(free[i], i == blocked ? bound : force_[free[i]] + length * numbers(step)[i]);
    }
    gain -= length * (1 - 0.5 * length) * slope;
    if (blocked < 0) break;
    free[blocked] = -1;
    constexpr double kImmovable = 1e100;  // a diagonal so large parts its row from the others
    at(blocked, blocked) = kImmovable;
    factor.markChanged(blocked / kQuad);
  }
  return gain;
}

// A small island without cones alternates sweeps, which find the free rows, with solving for those
// (Morales, Nocedal and Smelyanskiy 2008). Any other takes Nesterov's momentum, restarted when the
// cost rises (O'Donoghue and Candes 2015). A sweep is not symmetric, so under momentum the error
// can spiral outward, which a test of direction would miss.
void DualSolver::solve(const Island& island) {
  constexpr size_t kFewRows = 48;
  constexpr double kSettled = 0.01;  // of the tolerance: after such a sweep, a solve gains nothing
  if (island.rows.size() <= kFewRows && !hasEllipticCone(m_, d_, island)) {
    const double negligible = kSettled * m_.opt.tolerance * islandInertia(m_, island.trees).trace;
    iterate(island, m_.opt.iterations, m_.opt.tolerance, [&](int iteration) {
      const double gain = sweep(island);
      const bool settled = iteration > 0 && gain < negligible;
      return settled ? gain : gain + minimizeFreeRows(island);
    });
    return;
  }
  for (int r : island.rows) {
    last_force_[r] = force_[r];
    last_gradient_[r] = gradient_[r];
  }
  int streak = 0;
  iterate(island, m_.opt.iterations, m_.opt.tolerance, [&](int /*iteration*/) {
    extrapolate(island, max((streak - 1.0) / (streak + 2.0), 0));
    const double gain = sweep(island);
    // The change of a quadratic is the move times the mean gradient. This keeps its small digits.
    double rise = 0;
    for (int r : island.rows)
      rise += (force_[r] - last_force_[r]) * (gradient_[r] + last_gradient_[r]);
    streak = rise > 0 ? 0 : streak + 1;
    return gain;
  });
}

void DualSolver::removeSlip(const Island& island) {
  iterate(island, m_.opt.noslip_iterations, m_.opt.noslip_tolerance, [&](int iteration) {
    double gain = 0;
    if (iteration == 0) {
      for (int r : island.rows) gain += 0.5 * d_.efc_R[r] * square(force_[r]);  // from dropping R
    }
    for (size_t i = 0; i < island.rows.size(); i += blockSize(d_, island.rows[i])) {
      const int row = island.rows[i];
      switch (d_.efc_type[row]) {
        case mjCNSTR_FRICTION_DOF:
        case mjCNSTR_FRICTION_TENDON: gain += relaxRow(row, false); break;
        case mjCNSTR_CONTACT_ELLIPTIC: gain += relaxEllipse(row, false); break;
        case mjCNSTR_CONTACT_PYRAMIDAL:
          for (int edge = 0; edge < blockSize(d_, row); edge += 2) gain += relaxEdges(row + edge);
          break;
        default: break;
      }
    }
    return gain;
  });
}

}  // namespace supple
