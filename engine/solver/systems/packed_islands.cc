// For a few dofs, laying out tiles costs far more than the arithmetic. Here the matrices are dense
// and of a fixed size. The steps and the rules for stopping are those of Descent::newton, and a
// lane that has stopped is frozen, so its result does not depend on the others.
#include "engine/solver/systems/packed_islands.h"

#include "engine/base/prefetch.h"
#include "engine/constraint/law.h"
#include "engine/constraint/rows.h"
#include "engine/math/linear/tile_factor.h"
#include "engine/solver/line_search.h"
#include "engine/solver/primal.h"
#include "engine/solver/systems/ordering.h"

namespace supple {
namespace {

constexpr int kSizes[] = {3, 6, 9, 12};  // in dofs
constexpr int kMostRows = 64;
constexpr int kLeastAlike = std::max(Pack::kLanes / 2, 2);  // fewer are faster alone

template <int kDofs>
using Vector = std::array<Pack, kDofs>;

template <size_t kDofs>
[[gnu::always_inline]] inline Pack dot(const std::array<Pack, kDofs>& a,
                                       const std::array<Pack, kDofs>& b) {
  Pack total = a[0] * b[0];
  for (size_t i = 1; i < kDofs; i++) total += a[i] * b[i];
  return total;
}

template <int kDofs>
struct Symmetric {
  Pack& at(int row, int column) { return lower[row * (row + 1) / 2 + column]; }
  const Pack& at(int row, int column) const { return lower[row * (row + 1) / 2 + column]; }

  Vector<kDofs> operator*(const Vector<kDofs>& x) const {
    Vector<kDofs> result;
#pragma GCC unroll 12
    for (int i = 0; i < kDofs; i++) {
      result[i] = at(i, i) * x[i];
      for (int j = 0; j < i; j++) {
        result[i] += at(i, j) * x[j];
        result[j] += at(i, j) * x[i];
      }
    }
    return result;
  }

  // Overwrites x with the solution, and the matrix with its factor.
  void eliminate(Vector<kDofs>& x) {
    for (int k = 0; k < kDofs; k++) at(k, k) *= 1 + kDiagonalRaise;
#pragma GCC unroll 12
    for (int k = kDofs - 1; k >= 0; k--) {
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
    for (int k = 1; k < kDofs; k++) {
      for (int i = 0; i < k; i++) x[k] -= at(k, i) * x[i];
    }
  }

  std::array<Pack, kDofs*(kDofs + 1) / 2> lower;
};

template <int kDofs>
class PackedNewton {
 public:
  PackedNewton(const Model& m, WorldData& d, std::span<const Island> islands,
               const IslandPack& pack, Arena& arena)
      : m_(m), d_(d), scale_(costScale(m)), size_(pack.size) {
    size_t rows = 0;
    for (int i : upTo(size_)) {
      islands_[i] = &islands[pack.members[i]];
      rows = std::max(rows, islands_[i]->rows.size());
    }
    // What a lane does not use has unit inertia and no force.
    rows_ = {arena.array<Row>(rows), rows};
    // The compiler would fill in a constant zero with a slow string instruction.
    const Pack zero = std::min(size_, 0);
    for (Row& row : rows_) {
      row.gradient.fill(zero);
      row.high = INFINITY;
      row.stiffness = row.low = row.excess = zero;
    }
    inertia_.lower.fill(zero);
    smooth_.fill(zero);
    offset_.fill(zero);
    for (int k : upTo(kDofs)) inertia_.at(k, k) = 1.0;
    for (int i : upTo(size_)) {
      if (rowsAreFar(d)) prefetchAfter(*islands_[i]);
      loadDofs(i);
      loadRows(i);
    }
  }

  void solve() {
    start();
    Pack slack = kNewtonSlack, stalls = 0.0;
    Pack::Mask running = gradient_norm_ > m_.opt.tolerance, gave_up = Pack::Mask::fromBits(0);
    for (int iteration = 0; iteration < m_.opt.iterations && any(running); iteration++) {
      const Vector<kDofs> step = newtonStep();
      const Pack slope = dot(step, gradient_), before = cost_;
      if (iteration > 0) {
        running = running && !(-0.5 * scale_ * slope < m_.opt.tolerance && isBalanced());
        if (!any(running)) break;
      }
      const Pack::Mask moved = advance(step, select(running, slope, 0.0), slack);
      slack = select(cost_ > before, kCarefulSlack, slack);
      stalls = select(abs(scale_ * (before - cost_)) >= m_.opt.tolerance, 0.0, stalls + 1.0);
      const Pack::Mask goes_on = moved && gradient_norm_ > m_.opt.tolerance &&
                                 stalls <= select(isBalanced(), 0.0, Pack(kMostStalls));
      gave_up = gave_up || (running && !goes_on && !isBalanced());
      running = running && goes_on;
    }
    for (int k : upTo(kDofs)) constraint_[k] = select(gave_up, inertial_[k], constraint_[k]);
    publish();
  }

  // The derivatives of the rows' cost along the step, for searchLine.
  std::array<Pack, 2> along(Pack t) const {
    Pack slope = 0.0, curvature = 0.0;
    for (const Row& row : rows_) {
      const Pack excess = row.excess + row.step * t;
      slope -= row.forceAt(excess) * row.step;
      curvature += row.weightAt(excess) * square(row.step);
    }
    return {slope, curvature};
  }

 private:
  struct Row {
    Vector<kDofs> gradient;
    Pack stiffness, softness, low, high;  // the law is that of RowCosts
    Pack excess, step, weight;

    Pack forceAt(Pack x) const { return clamp(0.0 - stiffness * x, low, high); }
    Pack weightAt(Pack x) const {
      const Pack wanted = -stiffness * x;
      return select(wanted > low && wanted < high, stiffness, 0.0);
    }
    Pack costAt(Pack x) const { return -forceAt(x) * (x + 0.5 * softness * forceAt(x)); }
  };

  Pack::Mask isBalanced() const { return balances(m_, gradient_norm_); }

  // Calls visit(place in the lane, dof).
  template <class Visit>
  void forEachDof(int lane, Visit visit) const {
    for (int k = 0; int tree : islands_[lane]->trees) {
      for (int dof : run(m_.tree_dofadr[tree], m_.tree_dofnum[tree])) visit(k++, dof);
    }
  }

  // Islands that are alike tend to follow each other, so this is what a later pack will need.
  void prefetchAfter(const Island& island) const {
    const int row = island.rows[0], dof = m_.tree_dofadr[island.trees[0]];
    constexpr long kIslandsAhead = 2L * Pack::kLanes;
    const long rows = kIslandsAhead * std::ssize(island.rows), dofs = kIslandsAhead * kDofs;
    prefetchItems<kQuad>(row + rows, d_.map_iefc2efc, d_.efc_J_rowadr, d_.efc_J_rownnz, d_.efc_D,
                         d_.efc_aref, d_.efc_b, d_.efc_force, d_.efc_state);
    prefetchItems<kQuad * kDofs>(d_.efc_J_rowadr[row] + rows * kDofs, d_.efc_J);
    prefetchItems<kDofs>(dof + dofs, m_.M_rowadr, m_.M_rownnz, d_.qacc_smooth, d_.qacc_warmstart,
                         d_.qacc, d_.qfrc_constraint);
    prefetchItems<kDofs>(m_.M_rowadr[dof] + dofs, d_.M);
  }

  void loadDofs(int lane) {
    forEachDof(lane, [&](int k, int dof) {
      dofs_[lane][k] = dof;
      smooth_[k].setLane(lane, d_.qacc_smooth[dof]);
      offset_[k].setLane(lane, d_.qacc_warmstart[dof]);
      const int first = m_.M_rowadr[dof], last = first + m_.M_rownnz[dof] - 1;
      for (int e = first; e < last; e++)
        inertia_.at(k, k + m_.M_colind[e] - dof).setLane(lane, d_.M[e]);
      inertia_.at(k, k).setLane(lane, d_.M[last]);
    });
  }

  void loadRows(int lane) {
    for (Row* own = rows_.data(); int r : islands_[lane]->rows) {
      const JacobianRow row(m_, d_, r);
      if (row.size == kDofs) {
        for (int k = 0; k < kDofs; k++) own->gradient[k].setLane(lane, row[k]);
      } else {
        for (int place = 0; int k : upTo(row.size)) {
          while (dofs_[lane][place] != row.columns[k]) place++;
          own->gradient[place].setLane(lane, row[k]);
        }
      }
      own->stiffness.setLane(lane, d_.efc_D[r]);
      if (r < d_.ne + d_.nf) {
        const auto [low, high] = forceBounds(d_, r);
        own->low.setLane(lane, low);
        own->high.setLane(lane, high);
      }
      own++->excess.setLane(lane, -d_.efc_aref[r]);
    }
  }

  // From the warm start or from qacc_smooth, whichever costs less.
  void start() {
    for (int k : upTo(kDofs)) offset_[k] -= smooth_[k];
    inertial_ = inertia_ * offset_;
    Pack cold_cost = 0.0, warm_cost = 0.5 * dot(offset_, inertial_);
    for (Row& row : rows_) {
      row.softness = 1.0 / max(row.stiffness, kTiny);
      row.excess += dot(row.gradient, smooth_);
      row.step = row.excess + dot(row.gradient, offset_);
      cold_cost += row.costAt(row.excess);
      warm_cost += row.costAt(row.step);
    }
    for (int lane : upTo(size_)) {
      for (const Row* own = rows_.data(); int r : islands_[lane]->rows)
        d_.efc_b[r] = own++->excess.lane(lane);
    }
    const Pack least = disabled(m_, mjDSBL_WARMSTART) ? INFINITY : 0.0;
    const Pack::Mask warm = cold_cost > least && warm_cost <= cold_cost;
    for (Row& row : rows_) row.excess = select(warm, row.step, row.excess);
    for (int k : upTo(kDofs)) {
      offset_[k] = select(warm, offset_[k], 0.0);
      inertial_[k] = select(warm, inertial_[k], 0.0);
    }
    updateGradient();
  }

  // Not inlined, so that a frozen lane rounds as it did before.
  [[gnu::noinline]] void updateGradient() {
    Vector<kDofs> total;
    total.fill(0.0);
    Pack cost = 0.5 * dot(offset_, inertial_);
    for (const Row& row : rows_) {
      const Pack force = row.forceAt(row.excess);
      for (int k = 0; k < kDofs; k++) total[k] += row.gradient[k] * force;
      cost += row.costAt(row.excess);
    }
    for (int k : upTo(kDofs)) {
      constraint_[k] = total[k];
      gradient_[k] = inertial_[k] - total[k];
    }
    gradient_norm_ = scale_ * sqrt(dot(gradient_, gradient_));
    cost_ = cost;
  }

  Vector<kDofs> newtonStep() {
    Symmetric<kDofs> hessian;
    for (Row& row : rows_) row.weight = row.weightAt(row.excess);
      // The sums of one line of the Hessian fit in the registers. All of them would not.
#pragma GCC unroll 12
    for (int i = 0; i < kDofs; i++) {
      Vector<kDofs> line;
      for (int j = 0; j <= i; j++) line[j] = inertia_.at(i, j);
      for (const Row& row : rows_) {
        const Pack weighted = row.gradient[i] * row.weight;
#pragma GCC unroll 12
        for (int j = 0; j <= i; j++) line[j] += weighted * row.gradient[j];
      }
      for (int j = 0; j <= i; j++) hessian.at(i, j) = line[j];
    }
    Vector<kDofs> step;
    for (int k : upTo(kDofs)) step[k] = -gradient_[k];
    hessian.eliminate(step);
    return step;
  }

  // Moves the lanes whose slope is negative to the best point along the step. Gives those that
  // moved.
  Pack::Mask advance(const Vector<kDofs>& step, Pack slope, Pack slack) {
    const Vector<kDofs> inertial_step = inertia_ * step;
    for (Row& row : rows_) row.step = dot(row.gradient, step);
    const Line<Pack> line{slope, dot(step, inertial_), dot(step, inertial_step),
                          sqrt(dot(step, step))};
    const LinePoint<Pack> best = searchLine(m_, line, *this, 1, slack);
    const Pack::Mask moved = best.t != 0.0;
    const auto move = [&](Pack& x, Pack rate) { x = select(moved, x + rate * best.t, x); };
    for (int k : upTo(kDofs)) {
      move(offset_[k], step[k]);
      move(inertial_[k], inertial_step[k]);
    }
    Pack active = 0.0, changed = 0.0;
    for (Row& row : rows_) {
      const Pack weight = row.weightAt(row.excess);
      move(row.excess, row.step);
      active += select(row.forceAt(row.excess) != 0.0, 1.0, Pack(0.0));
      changed += select(row.weightAt(row.excess) != weight, 1.0, Pack(0.0));
    }
    const Pack before = cost_;
    updateGradient();
    for (int i : upTo(size_)) {
      if (islands_[i]->id >= mjNISLAND || best.t.lane(i) == 0) continue;
      const auto count = [&](Pack tally) { return static_cast<int>(tally.lane(i)); };
      recordIteration(
          d_, *islands_[i],
          {scale_ * (before - cost_).lane(i), gradient_norm_.lane(i), best.slope.lane(i),
           count(active), count(changed), count(best.evaluations), 1});
      d_.solver_nnz[islands_[i]->id] = kDofs * kDofs;
    }
    return moved;
  }

  void publish() {
    for (int k : upTo(kDofs)) offset_[k] += smooth_[k];
    for (Row& row : rows_) row.step = row.forceAt(row.excess);
    for (int lane : upTo(size_)) {
      forEachDof(lane, [&](int k, int dof) {
        d_.qacc[dof] = offset_[k].lane(lane);
        d_.qfrc_constraint[dof] = constraint_[k].lane(lane);
      });
      for (const Row* own = rows_.data(); int r : islands_[lane]->rows) {
        const double force = d_.efc_force[r] = own->step.lane(lane);
        d_.efc_state[r] = stateOf(force, own->low.lane(lane), own->high.lane(lane));
        own++;
      }
    }
  }

  const Model& m_;
  WorldData& d_;
  const double scale_;
  const int size_;
  const Island* islands_[Pack::kLanes];
  int dofs_[Pack::kLanes][kDofs];
  std::span<Row> rows_;
  Symmetric<kDofs> inertia_;
  Vector<kDofs> smooth_, offset_, inertial_, constraint_, gradient_;  // as in Descent
  Pack cost_, gradient_norm_;
};

// The place in kSizes of the least that holds the island, or -1. It may have no elliptic cone.
int sizeClass(const Model& m, const WorldData& d, const Island& island) {
  if (island.rows.empty() || island.rows.size() > kMostRows) return -1;
  if (!island.stiffness.empty() || hasEllipticCone(m, d, island)) return -1;
  const int* size = std::ranges::lower_bound(kSizes, countDofs(m, island));
  return size == std::end(kSizes) ? -1 : static_cast<int>(size - kSizes);
}

}  // namespace

std::span<const IslandPack> packIslands(const Model& m, const WorldData& d,
                                        std::span<const Island> islands, Arena& arena) {
  ArenaList<IslandPack> packs(arena, islands.size());
  const auto addAlone = [&](int island) { packs.push({0, 1, {island}}); };
  if (std::ssize(islands) < kLeastAlike) {
    for (int i : upTo(std::ssize(islands))) addAlone(i);
    return {packs.begin(), packs.end()};
  }
  const auto join = [&](IslandPack& pack, int size_class, int island) {
    pack.dofs = kSizes[size_class];
    pack.members[pack.size++] = island;
    if (pack.size == Pack::kLanes) packs.push(std::exchange(pack, {}));
  };
  // A pack costs as much as its fullest lane, so there is one for each power of two of rows.
  IslandPack open[std::size(kSizes)][std::bit_width(kMostRows + 0U)] = {};
  for (int i : upTo(std::ssize(islands))) {
    const int size = sizeClass(m, d, islands[i]);
    size < 0 ? addAlone(i) : join(open[size][std::bit_width(islands[i].rows.size() - 1)], size, i);
  }
  for (int size : upTo(std::size(kSizes))) {
    IslandPack rest{};
    for (const IslandPack& part : open[size]) {
      for (int island : std::span(part.members, part.size)) join(rest, size, island);
    }
    if (rest.size >= kLeastAlike) packs.push(std::exchange(rest, {}));
    for (int island : std::span(rest.members, rest.size)) addAlone(island);
  }
  return {packs.begin(), packs.end()};
}

void solvePack(const Model& m, WorldData& d, std::span<const Island> islands,
               const IslandPack& pack) {
  Scratch scratch(d);
  switch (pack.dofs) {
    case kSizes[0]: return PackedNewton<kSizes[0]>(m, d, islands, pack, scratch.arena()).solve();
    case kSizes[1]: return PackedNewton<kSizes[1]>(m, d, islands, pack, scratch.arena()).solve();
    case kSizes[2]: return PackedNewton<kSizes[2]>(m, d, islands, pack, scratch.arena()).solve();
    case kSizes[3]: return PackedNewton<kSizes[3]>(m, d, islands, pack, scratch.arena()).solve();
    default: return solvePrimal(m, d, islands[pack.members[0]]);
  }
}

}  // namespace supple
