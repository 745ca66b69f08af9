#include "engine/solver/sloped_solver.h"

#include "engine/constraint/rows.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tree/adjoints/adjoints.h"
#include "engine/math/scalar/tape.h"
#include "engine/solver/step_log.h"

namespace supple {
namespace {

// From its excess, by the laws of constraint/law.h.
template <class T, int N>
void setForces(PackedBlock<T, N>& block, const T (&excess)[N], [[maybe_unused]] bool pyramidal) {
  if constexpr (N == 1) {
    block.force[0] = block.law.force(excess[0]);
  } else if (pyramidal) {
    const UnilateralLaw<T> edge{block.law.stiffness};
    block.force[0] = 0.0;
    for (int i : run(1, N - 1)) {
      const T plus = edge.force(excess[0] + excess[i]);
      const T minus = edge.force(excess[0] - excess[i]);
      block.force[0] += plus + minus;
      block.force[i] = plus - minus;
    }
  } else {
    const auto cone = ConeResponse<T>::at(block.law, excess, Exactly<N>());
    for (int i : upTo(N)) block.force[i] = cone.force(excess, i);
  }
}

// Calls visit(dof) for those that a block may move.
template <class T, int N>
void forEachDofOf(const Model& m, const CoupledBlock<T, N>& block, auto visit) {
  forEachBit(block.dofs, [&](int first) {
    for (int dof = first; dof < m.nv; dof += kMostDofsInSet) visit(dof);
  });
}

template <class T>
void addBlockForces(const Model& m, const Data<T>& d, PackedRows<T>& rows, auto motionOf,
                    auto loadOn, T* total) {
  const bool pyramidal = isPyramidal(m);
  rows.forEachBlock([&]<class Packed>(Packed& block) {
    constexpr int N = Packed::kRows;
    T excess[N];
    if constexpr (requires { block.dof; }) {
      excess[0] = block.sign * d.qacc[block.dof] - block.reference[0];
      setForces(block, excess, pyramidal);
      total[block.dof] += block.sign * block.force[0];
    } else if constexpr (requires { block.body; }) {
      for (int r : upTo(N))
        excess[r] = dot(motionOf(block.body), block.directions[r]) - block.reference[r];
      setForces(block, excess, pyramidal);
      for (int r : upTo(N)) loadOn(block.body) += block.directions[r] * block.force[r];
    } else if constexpr (N <= kMostBlockRows) {
      for (int r : upTo(N)) excess[r] = -block.reference[r];
      forEachDofOf(m, block, [&](int dof) {
        unrolled<N>([&](int r) { excess[r] += block.jacobian[r * m.nv + dof] * d.qacc[dof]; });
      });
      setForces(block, excess, pyramidal);
      forEachDofOf(m, block, [&](int dof) {
        unrolled<N>([&](int r) { total[dof] += block.jacobian[r * m.nv + dof] * block.force[r]; });
      });
    }
  });
}

// The values only serve to check the optimum, and come out as zeros if that is not wanted.
void divideByHessian(const Optimum& optimum, std::span<DualPack> x, bool with_values,
                     Scratch& scratch) {
  Pack* values = scratch.array<Pack>(x.size());
  Pack* slopes = scratch.array<Pack>(x.size());
  for (int i : upTo(std::ssize(x))) {
    values[i] = with_values ? x[i].value : 0.0;
    slopes[i] = x[i].slope;
  }
  if (with_values) optimum.apply(values);
  optimum.apply(slopes);
  for (int i : upTo(std::ssize(x))) x[i] = {values[i], slopes[i]};
}

// The Hessian is symmetric, and counts as a constant.
struct HessianSolve {
  void solve(Numbers given, Numbers result) const {
    Pack* const x = result.take(size);
    std::copy_n(given.take(size), size, x);
    optimum.apply(x);
  }
  void forward(Numbers x, Numbers y, Arena& /*arena*/) const { solve(x, y); }
  void backward(Numbers /*x*/, Numbers /*y*/, Numbers by_y, Numbers by_x, Arena& /*arena*/) const {
    solve(by_y, by_x);
  }

  const Optimum& optimum;
  int64_t size;
};

void divideByHessian(const Optimum& optimum, std::span<Taped> x, bool /*with_values*/,
                     Scratch& /*scratch*/) {
  Tape::current().apply(HessianSolve{optimum, std::ssize(x)}, {x}, {x});
}

}  // namespace

void addForcesOfRows(const Model& m, const Data<DualPack>& d, PackedRows<DualPack>& rows,
                     const Motion<DualPack>& motion, Force<DualPack>& load, DualPack* total) {
  addBlockForces(
      m, d, rows, [&](int /*body*/) -> auto& { return motion; },
      [&](int /*body*/) -> auto& { return load; }, total);
}

// Under qacc alone, with no velocities.
template <class T>
void SlopedSolver<T>::moveBodies(Motion<T>* motions) const {
  if constexpr (std::is_same_v<T, Taped>) return adjoints::moveBodies(m_, d_, d_.qacc, motions);
  motions[kWorld] = {};
  for (int b : rootToLeaves(m_)) {
    Motion<T> sum = motions[m_.body_parentid[b]];
    for (int i : dofsOf(m_, b)) sum += d_.cdof[i] * d_.qacc[i];
    motions[b] = sum;
  }
}

// Gives the blocks their forces at qacc. Then total += J' force, and with `inertial`, the forces
// that the bodies need for their motions are taken off.
template <class T>
void SlopedSolver<T>::addRowForces(bool inertial, T* total) {
  Scratch scratch(d_);
  auto* motions = scratch.array<Motion<T>>(m_.nbody);
  auto* on_bodies = scratch.filled<Force<T>>(m_.nbody);
  moveBodies(motions);
  addBlockForces(
      m_, d_, rows_, [&](int body) -> auto& { return motions[body]; },
      [&](int body) -> auto& { return on_bodies[body]; }, total);
  if constexpr (std::is_same_v<T, Taped>) {
    adjoints::applyToBodies(m_, d_, on_bodies, inertial ? motions : nullptr, total);
  } else {
    if (inertial) {
      for (int b : rootToLeaves(m_)) on_bodies[b] -= d_.cinert[b] * motions[b];
    }
    applyToBodies(m_, d_, on_bodies, total);
  }
}

template <class T>
MaskOf<T> SlopedSolver<T>::solve(bool /*with_joint_forces*/, const MaskOf<T>* /*chosen*/) {
  StepLog& log = *logOf(d_);
  if (log.next_optimum == log.optima.size()) return everywhere<T>(true);
  const Optimum& optimum = log.optima[log.next_optimum++];
  Scratch scratch(d_);
  T* descent = scratch.array<T>(m_.nv);  // -g

  std::copy_n(optimum.acceleration(), m_.nv, d_.qacc);
  for (int i : upTo(m_.nv)) {
    T armature = dofArmature(m_, parameters(m_, d_), i);
    if (!added_.empty()) armature += added_.diagonal(i);
    descent[i] = d_.qfrc_smooth[i] - armature * d_.qacc[i];
  }
  added_.forEachCoupling(upTo(m_.nv), [&](int i, int j, T entry) {
    descent[i] -= entry * d_.qacc[j];
    descent[j] -= entry * d_.qacc[i];
  });
  addRowForces(true, descent);
  divideByHessian(optimum, {descent, descent + m_.nv}, log.readings == 1, scratch);

  Pack mismatch = 0.0;
  Pack size = 1.0;
  for (int i : upTo(m_.nv)) {
    d_.qacc[i] += descent[i];
    mismatch += square(valueOf(descent[i]));
    size += square(valueOf(d_.qacc[i]));
  }

  std::fill_n(d_.qfrc_constraint, m_.nv, T(0.0));
  bool has_rows = false;
  rows_.forEachBlock([&](const auto& /*block*/) { has_rows = true; });
  if (has_rows) addRowForces(false, d_.qfrc_constraint);
  return !(mismatch <= square(kMostMismatch) * size);
}

template class SlopedSolver<DualPack>;
template class SlopedSolver<Taped>;

}  // namespace supple
