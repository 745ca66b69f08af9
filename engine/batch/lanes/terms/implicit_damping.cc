#include "engine/batch/lanes/terms/implicit_damping.h"

#include "engine/actuator/actuation.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/math/linear/factored_solve.h"
#include "engine/math/linear/small_dense.h"
#include "engine/math/scalar/vanishing.h"
#include "engine/step/integrators/force_derivative.h"
#include "engine/step/integrators/implicit.h"

namespace supple::lanes {

ImplicitDamping::ImplicitDamping(const Model& m, Data<DualPack>& d)
    : m_(m), d_(d), response_(m.nv, 1) {
  entries_.reserve(m.nD);
}

bool ImplicitDamping::derive() {
  entries_.clear();
  across_.clear();
  return m_.opt.integrator == mjINT_EULER ? deriveForEuler() : deriveForImplicitFast();
}

void ImplicitDamping::list(int row, int column, const DualPack& value) {
  if (!vanishes(value)) entries_.push_back({row, column, value});
}

bool ImplicitDamping::deriveForEuler() {
  if (!any(eulerIsDamped(m_, d_))) return true;
  for (int i : upTo(m_.nv)) {
    const DualPack damping = dofDamping(m_, parameters(m_, d_), i).damperSlope(d_.qvel[i]);
    if (any(damping < 0.0)) return false;
    list(i, i, -damping);
  }
  return true;
}

bool ImplicitDamping::takesWhole(int tree) const {
  return m_.opt.integrator == mjINT_IMPLICITFAST && isLoneFreeBody(m_, tree);
}

// The other trees take the entries for which M has room.
bool ImplicitDamping::deriveForImplicitFast() {
  Scratch scratch(d_);
  auto* const slopes = scratch.array<DualPack>(m_.nout);
  actuatorDamping(m_, d_, slopes);
  std::atomic<bool> stiff_across = false;
  const Pack::Mask suspect =
      deriveForces(m_, d_, BodyRun::all(m_), mjINT_IMPLICITFAST, slopes, stiff_across);
  for (int i : upTo(m_.nv)) {
    if (takesWhole(m_.dof_treeid[i])) {
      for (int k : run(m_.D_rowadr[i], m_.D_rownnz[i])) list(i, m_.D_colind[k], d_.qDeriv[k]);
      continue;
    }
    for (int k : run(m_.M_rowadr[i], m_.M_rownnz[i])) {
      const DualPack& value = d_.qDeriv[m_.mapD2M[k]];
      if (vanishes(value)) continue;
      list(i, m_.M_colind[k], value);
      if (m_.M_colind[k] != i) list(m_.M_colind[k], i, value);
    }
  }
  if (stiff_across) listAcross();
  return !any(suspect);
}

void ImplicitDamping::listAcross() {
  Scratch scratch(d_);
  CrossDamping<DualPack> dampers(m_, scratch.arena());
  listCrossDamping(m_, d_, scratch.arena(), dampers);
  for (const DualPack* column : dampers.columns()) {
    for (int i : upTo(m_.nv)) {
      across_.push_back(column[i].value.lane(0));
      if (vanishes(column[i])) continue;
      for (int j : upTo(m_.nv)) list(i, j, column[i] * column[j] * (-1 / m_.opt.timestep));
    }
  }
}

void ImplicitDamping::multiply(const double* x, DualPack* product) const {
  std::fill_n(product, m_.nv, DualPack(0.0));
  for (const auto& [row, column, value] : entries_)
    product[row] += value * (m_.opt.timestep * x[column]);
}

void ImplicitDamping::addProduct(const SlopeMatrix& source, SlopeMatrix& result) const {
  for (const auto& [row, column, value] : entries_)
    result.addToRow(row, source.row(column), value.value * m_.opt.timestep);
}

void ImplicitDamping::solveWhole(int first_dof, SlopeMatrix& rows) const {
  const Data<Pack>& values = *values_;
  SmallLu<Pack, 6> block;
  for (int i : upTo(6)) {
    for (int j : upTo(6)) {
      const int k = m_.D_rowadr[first_dof + i] + j;
      const Pack inertia = m_.mapM2D[k] < 0 ? Pack(0.0) : values.M[m_.mapM2D[k]];
      block.entries[i][j] = inertia - m_.opt.timestep * values.qDeriv[k];
    }
  }
  block.factor();
  for (int p : upTo(rows.width())) {
    Pack x[6];
    for (int i : upTo(6)) x[i] = rows.row(first_dof + i)[p];
    block.solve(x);
    for (int i : upTo(6)) rows.row(first_dof + i)[p] = x[i];
  }
}

void ImplicitDamping::takeFactor(const Data<Pack>& values) {
  values_ = &values;
  across_count_ = std::ssize(across_) / m_.nv;
  responses_.resize(across_.size());
  for (int a : upTo(across_count_)) {
    const double* const column = &across_[a * m_.nv];
    for (int i : upTo(m_.nv)) *response_.row(i) = column[i];
    solve(response_, a);
    double divisor = 1;
    for (int i : upTo(m_.nv)) divisor += column[i] * response_[i][0];
    for (int i : upTo(m_.nv)) responses_[a * m_.nv + i] = response_[i][0] / divisor;
  }
}

// With so many of the columns across branches, by Sherman and Morrison's formula.
void ImplicitDamping::solve(SlopeMatrix& rows, int64_t across_count) const {
  const Data<Pack>& values = *values_;
  for (int tree : upTo(m_.ntree)) {
    const int first = m_.tree_dofadr[tree];
    if (takesWhole(tree)) {
      solveWhole(first, rows);
      continue;
    }
    const auto rowOf = [&](int i) {
      const int start = m_.M_rowadr[i];
      return FactorRow{m_.M_colind + start, values.qH + start, m_.M_rownnz[i] - 1};
    };
    solveFactored(first, m_.tree_dofnum[tree], rowOf, values.qHDiagInv, rows.row(0), rows.width());
  }
  for (int a : upTo(across_count)) {
    for (int p : upTo(rows.width())) {
      Pack along = 0.0;
      for (int i : upTo(m_.nv)) along += rows.row(i)[p] * across_[a * m_.nv + i];
      for (int i : upTo(m_.nv)) rows.row(i)[p] -= along * responses_[a * m_.nv + i];
    }
  }
}

}  // namespace supple::lanes
