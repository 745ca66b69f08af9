#include "engine/flex/preconditioner.h"

#include <cassert>

#include "engine/data/shared_loops.h"

namespace supple {
namespace {

// Those of M, with what the metric adds to its diagonal.
Quad* inversePivots(const WorldData& d, const Metric& metric, Arena& arena) {
  Quad* inverses = metric.gather(d.qLDiagInv, arena);
  if (!metric.added_diagonal) return inverses;
  for (int q : upTo(metric.quads()))
    inverses[q] /= 1 + inverses[q] * greater(metric.added_diagonal[q], Quad{});
  return inverses;
}

}  // namespace

Preconditioner::Preconditioner(const Model& m, WorldData& d, const Metric& metric, Arena& arena)
    : m_(m),
      d_(d),
      metric_(metric),
      arena_(arena),
      count_(metric.particles.count()),
      inverse_inertia_(inversePivots(d, metric, arena)) {}

Block3& Preconditioner::at(int row, int column) const {
  assert(row == column || (pattern_ && pattern_->find(row, column) >= 0));
  if (!pattern_) return blocks_[row];
  return blocks_[row == column ? pattern_->starts[row] : pattern_->find(row, column)];
}

// The directions in which it slides, as columns.
Block3 Preconditioner::axesOf(int particle) const {
  const int body = metric_.particles.bodies[particle];
  Block3 axes{};
  for (int k : upTo(m_.body_dofnum[body]))
    axes.columns[k] = toQuad(d_.cdof[m_.body_dofadr[body] + k].linear);
  return axes;
}

void Preconditioner::useDiagonalBlocks() {
  pattern_ = nullptr;
  begin(arena_.array<Block3>(count_), count_);
  forEachChunk(d_, count_, [blocks = blocks_](Counter<1> particles) {
    for (int p : particles) blocks[p] = invertPivot(blocks[p]);
  });
}

void Preconditioner::beginWhole() {
  pattern_ = &metric_.particles.pattern();
  if (!whole_) whole_ = arena_.array<Block3>(pattern_->rows.size());
  begin(whole_, pattern_->rows.size());
}

void Preconditioner::finishWhole() { factorBlocks(*pattern_, blocks_, arena_); }

void Preconditioner::begin(Block3* blocks, size_t count) {
  blocks_ = blocks;
  std::fill_n(blocks, count, Block3{});
  for (int p : upTo(count_)) {
    const Quad inverse = inverse_inertia_[p];
    at(p, p) = Block3::diagonal(1 / (inverse > 0 ? inverse : Quad{} + 1));  // 1 for a missing dof
  }
  for (const Metric::Part& part : metric_.parts) addPart(part);
  addCouplings();
  for (const Metric::Spring& spring : metric_.springs) {
    addRow(spring.quads, spring.row, metric_.weightOf(spring));
  }
}

void Preconditioner::addPart(const Metric::Part& part) {
  const std::vector<int>& bodies = part.stencils->bodies;
  const double weight = metric_.weightOf(part);
  const int* particle_of = metric_.particles.particle_of.data();
  const auto addAll = [&](const Stencil& stencil, auto block_at) {
    for (int point : upTo(part.nodeCount())) {
      const int column = particle_of[bodies[point]];
      if (column < 0) continue;
      const int first = pattern_ ? stencil.starts[point] : stencil.diagonals[point];
      const int end = pattern_ ? stencil.starts[point + 1] : first + 1;
      for (int k = first; k < end; k++) {
        const int other = stencil.columns[k], row = particle_of[bodies[other]];
        if (row < column) continue;
        Block3 block = block_at(k);
        if (part.direct[other] < 0) block = transposed(axesOf(row)) * block;
        if (part.direct[point] < 0) block = block * axesOf(column);
        at(row, column) += block;
      }
    }
  };
  if (part.stretch) addAll(part.stencils->stretch, [&](int k) { return part.stretch[k] * weight; });
  if (part.bending) {
    addAll(part.stencils->bending,
           [&](int k) { return Block3::diagonal(Quad{} + part.bending[k] * weight); });
  }
}

// Those between particles, such as the stiffness of tension.
void Preconditioner::addCouplings() {
  for (const Metric::Coupling& entry : metric_.added_couplings) {
    const int late = std::max(entry.row, entry.column), early = std::min(entry.row, entry.column);
    const int row = late / kQuad, column = early / kQuad;
    if (row >= count_ || (row != column && !(pattern_ && pattern_->find(row, column) >= 0)))
      continue;
    Block3& block = at(row, column);
    numbers(block.columns + early % kQuad)[late % kQuad] += entry.inertia;
    if (row == column) numbers(block.columns + late % kQuad)[early % kQuad] += entry.inertia;
  }
}

// Elimination joins the neighbors of the first particle, so only those need checking.
bool Preconditioner::fits(std::span<const int> quads) const {
  if (quads.empty() || std::ranges::max(quads) >= count_) return false;
  const int first = std::ranges::min(quads);
  const FactorPattern& pattern = metric_.particles.pattern();
  return std::ranges::all_of(quads,
                             [&](int q) { return q == first || pattern.find(q, first) >= 0; });
}

void Preconditioner::addRow(std::span<const int> quads, const Quad* row, double weight) {
  if (weight == 0 || (pattern_ && !fits(quads))) return;
  for (int a : upTo(std::ssize(quads))) {
    if (quads[a] >= count_) continue;
    const Quad weighted = row[a] * weight;
    at(quads[a], quads[a]).addOuter(weighted, row[a]);
    if (!pattern_) continue;
    for (int b : upTo(std::ssize(quads))) {
      if (quads[b] < quads[a]) at(quads[a], quads[b]).addOuter(weighted, row[b]);
    }
  }
}

// Bending alone, on particles that slide along the world's axes, does not change with the state.
bool Preconditioner::isConstant() const {
  return !hasPassiveContact(m_) && metric_.springs.empty() && metric_.added_couplings.empty() &&
         std::ranges::all_of(metric_.parts, [](const Metric::Part& part) {
           return !part.stretch && part.columns.empty();
         });
}

void Preconditioner::useWholeMetric() {
  if (!isConstant()) {
    beginWhole();
    finishWhole();
    return;
  }
  Particles& particles = metric_.particles;
  ArenaList<double> inputs(arena_, static_cast<size_t>(d_.nefmK) + int64_t{4} * count_ + m_.nflex);
  const auto append = [&](const double* values, size_t count) {
    inputs.resize(inputs.size() + count);
    std::copy_n(values, count, inputs.end() - count);
  };
  append(d_.efm_K_val, d_.nefmK);
  append(numbers(inverse_inertia_), int64_t{4} * count_);
  for (const Metric::Part& part : metric_.parts) inputs.push(metric_.weightOf(part));
  if (!std::ranges::equal(inputs, particles.constant_inputs)) {
    beginWhole();
    finishWhole();
    particles.constant_factor.assign(blocks_, blocks_ + pattern_->rows.size());
    particles.constant_inputs.assign(inputs.begin(), inputs.end());
  }
  pattern_ = &particles.pattern();
  blocks_ = particles.constant_factor.data();
}

void Preconditioner::solve(const Quad* right, Quad* x) const {
  if (pattern_ || !metric_.couplings.empty()) {  // these work in place
    std::copy_n(right, metric_.quads(), x);
    right = x;
  }
  double* entries = numbers(x);
  for (int i : downFrom(std::ssize(metric_.couplings))) {
    const Metric::Coupling& entry = metric_.couplings[i];
    entries[entry.column] -= entry.factor * entries[entry.row];
  }
  if (pattern_) solveBlocks(*pattern_, blocks_, x);
  const Block3* diagonal_blocks = pattern_ ? nullptr : blocks_;
  const int with_blocks = blocks_ ? count_ : 0;
  forEachChunk(d_, metric_.quads(), [=, inverse = inverse_inertia_](Counter<1> quads) {
    for (int q : quads) {
      if (q >= with_blocks) {
        x[q] = right[q] * inverse[q];
      } else if (diagonal_blocks) {
        x[q] = diagonal_blocks[q] * right[q];
      }
    }
  });
  for (const Metric::Coupling& entry : metric_.couplings) {
    entries[entry.row] -= entry.factor * entries[entry.column];
  }
}

double Preconditioner::stiffening() const {
  double total = 0;
  for (const Metric::Part& part : metric_.parts) {
    const std::vector<int>& bodies = part.stencils->bodies;
    const double weight = metric_.weightOf(part);
    total += sumOverChunks(d_, part.nodeCount(), [&](Counter<1> points) {
      double some = 0;
      for (int point : points) {
        const int particle = metric_.particles.particle_of[bodies[point]];
        if (particle < 0) continue;
        double stiffness = part.bending ? part.bending[part.stencils->bending.diagonals[point]] : 0;
        if (part.stretch) {
          const Block3& block = part.stretch[part.stencils->stretch.diagonals[point]];
          stiffness += max(block.at(0, 0), max(block.at(1, 1), block.at(2, 2)));
        }
        some += weight * stiffness * inverse_inertia_[particle][0];
      }
      return Quad{some, 0, 0, 0};
    })[0];
  }
  // With c the share of a diagonal that couples it to others, the spread is about 1 / (1 - c).
  double coupled = 0;
  for (const Metric::Coupling& entry : metric_.added_couplings)
    coupled += 2 * abs(entry.inertia) * numbers(inverse_inertia_)[entry.row] / 3;
  constexpr double kMostCoupled = 0.99;
  total += count_ * (1 / (1 - min(coupled / std::max(count_, 1), kMostCoupled)) - 1);
  for (const Metric::Spring& spring : metric_.springs) {
    if (spring.damping > 0 || !hasPassiveContact(m_))
      total += (stiffening(spring.quads, spring.row, metric_.weightOf(spring)) - 1) / 3;
  }
  return 1 + max(total, 0) / std::max(count_, 1);
}

double Preconditioner::stiffening(std::span<const int> quads, const Quad* row,
                                  double weight) const {
  Quad total{};
  for (int q : quads) {
    total += *row * *row * inverse_inertia_[q];
    row++;
  }
  return 1 + weight * sum(total);
}

double Preconditioner::wholeMetricCost() const {
  return isConstant() && std::isfinite(factorCost()) ? 0 : factorCost();
}

double Preconditioner::factorCost() const {
  const Elimination& elimination = metric_.particles.elimination;
  constexpr double kMostEntries = 1e7;  // a gigabyte
  if (elimination.entries > kMostEntries) return INFINITY;
  return 2 * elimination.products + 8 * elimination.entries + 20.0 * count_;
}

}  // namespace supple
