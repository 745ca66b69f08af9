#include "engine/step/integrators/implicit.h"

#include "engine/actuator/actuation.h"
#include "engine/data/sleep.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/flex/kinematics.h"
#include "engine/math/linear/small_dense.h"
#include "engine/math/scalar/pack.h"
#include "engine/step/integrators/discrete.h"

namespace supple {
namespace {

bool solverTakesStep(const Model& m) { return isDiscrete(m) || integratesElasticity(m); }

// qDeriv += slope J'J, where its pattern has room. `row_scale` is 1, or 0 to leave a dof out.
template <Scalar T, class Scale>
void addOuterProduct(const Model& m, Data<T>& d, const BodyRun& bodies, const SparseRow<T>& row,
                     T slope, Scale row_scale) {
  for (int a : upTo(row.size)) {
    const int i = row.columns[a];
    if (!bodies.hasDof(i) || treeAsleep(d, m.dof_treeid[i])) continue;
    const T weighted = slope * row.values[a];
    d.qDeriv[entryBelow(m, i, i)] += weighted * row.values[a] * row_scale(i);
    for (int b : upTo(a)) {
      const int j = row.columns[b];
      if (!descendsFrom(m, i, j)) continue;
      const T product = weighted * row.values[b] * (row_scale(i) * row_scale(j));
      d.qDeriv[entryBelow(m, i, j)] += product;
      d.qDeriv[entryAbove(m, i, j)] += product;
    }
  }
}

void subtractEdgeDamping(const Model& m, WorldData& d) {
  for (int f : upTo(m.nflex)) {
    if (m.flex_edgedamping[f] == 0) continue;
    for (int e : FlexMesh(m, f).edges()) {
      if (subtractPlainEdgeDamping(m, d, e, m.flex_edgedamping[f])) continue;
      addOuterProduct(m, d, BodyRun::all(m), edgeRow(m, d, e), -m.flex_edgedamping[f],
                      [](int) { return 1.0; });
    }
  }
}

// 0 where a joint's total actuator force is clamped, and so does not vary with velocity.
template <Scalar T>
T unsaturated(const Model& m, const Data<T>& d, int dof) {
  const int j = m.dof_jntid[dof];
  if (!m.jnt_actfrclimited[j] || emulates312(m)) return 1.0;
  const T force = d.qfrc_actuator[dof];
  return select(force > m.jnt_actfrcrange[j][0] && force < m.jnt_actfrcrange[j][1], T(1.0), T(0.0));
}

// `slopes` are those of the actuators. With flexes or a fluid, the run must have all the bodies.
template <Scalar T>
void deriveRun(const Model& m, Data<T>& d, const BodyRun& bodies, mjtIntegrator scheme,
               const T* slopes) {
  forEachAwakeStretch(m, d, bodies, [&](const BodyRun& awake) {
    for (int k : awake.byDof(m, m.D_rowadr, m.nD)) d.qDeriv[k] = 0.0;
    for (int i : disabled(m, mjDSBL_DAMPER) ? upTo(0) : awake.dofs())
      d.qDeriv[entryBelow(m, i, i)] = -dofDamping(m, parameters(m, d), i).damperSlope(d.qvel[i]);
  });
  for (int output : upTo(m.nout)) {
    if (!any(slopes[output] != 0.0)) continue;
    addOuterProduct(m, d, bodies, momentRow(d, output), slopes[output],
                    [&](int dof) { return unsaturated(m, d, dof); });
  }
  if (!disabled(m, mjDSBL_DAMPER)) {
    for (int t : upTo(m.ntendon)) {
      const Polynomial damping = tendonDamping(m, t);
      if (damping.isZero()) continue;
      addOuterProduct(m, d, bodies, tendonRow(m, d, t), -damping.damperSlope(d.ten_velocity[t]),
                      [](int) { return 1.0; });
    }
    if constexpr (kOneWorld<T>) subtractEdgeDamping(m, d);
  }
  if (hasFluid(m)) addFluidDerivative(m, d);
  for (int tree : bodies.trees(m)) {
    if (treeAsleep(d, tree)) continue;
    if (scheme == mjINT_IMPLICIT || isLoneFreeBody(m, tree)) subtractBiasDerivative(m, d, tree);
  }
}

// Calls finish(run) for runs that cover the bodies, each once its part of qDeriv is ready.
template <Scalar T, class Finish>
void forceDerivative(const Model& m, Data<T>& d, mjtIntegrator scheme, const Finish& finish) {
  if (scheme == mjINT_EULER) return forEachBodyRun(m, d, finish);
  Scratch scratch(d);
  T* slopes = scratch.array<T>(m.nout);
  actuatorDamping(m, d, slopes);
  if (m.nflex > 0 || hasFluid(m)) {
    deriveRun(m, d, BodyRun::all(m), scheme, slopes);
    return forEachBodyRun(m, d, finish);
  }
  const auto both = [&](const BodyRun& bodies) {
    deriveRun(m, d, bodies, scheme, slopes);
    finish(bodies);
  };
  // Each run looks at every actuator and tendon, so the more of these, the fewer runs.
  forEachBodyRun(m, d, both, {.most_dofs = kCachedDofs + m.nout + m.ntendon});
}

// Fills a run's part of qH with a symmetric M - h D.
template <Scalar T>
void symmetricMatrix(const Model& m, Data<T>& d, const BodyRun& bodies, mjtIntegrator scheme) {
  const double h = m.opt.timestep;
  const Counter<1> entries = bodies.byDof(m, m.M_rowadr, m.nC);
  if (scheme == mjINT_EULER) {
    std::copy(d.M + *entries.begin(), d.M + *entries.end(), d.qH + *entries.begin());
    for (int i : bodies.dofs())
      d.qH[diagonalOf(m, i)] += h * dofDamping(m, parameters(m, d), i).damperSlope(d.qvel[i]);
  } else if (!hasFluid(m)) {  // the rest of D is symmetric, lone free bodies aside
    for (int k : entries) d.qH[k] = d.M[k] - h * d.qDeriv[m.mapD2M[k]];
  } else {
    for (int i : bodies.dofs()) {
      for (int k : run(m.M_rowadr[i], m.M_rownnz[i])) {
        d.qH[k] =
            d.M[k] - 0.5 * h * (d.qDeriv[m.mapD2M[k]] + d.qDeriv[entryAbove(m, i, m.M_colind[k])]);
      }
    }
  }
}

// Entry k of the unsymmetric M - h D.
template <Scalar T>
T wholeEntry(const Model& m, const Data<T>& d, int k) {
  return (m.mapM2D[k] < 0 ? T(0.0) : d.M[m.mapM2D[k]]) - m.opt.timestep * d.qDeriv[k];
}

// Eliminating from the leaves makes no fill. The factor is U L, with U unit upper triangular.
template <Scalar T>
void solveWhole(const Model& m, Data<T>& d, const BodyRun& bodies, T* x) {
  for (int k : bodies.byDof(m, m.D_rowadr, m.nD)) d.qLU[k] = wholeEntry(m, d, k);
  for (int i : Counter<-1>(bodies.end_dof - 1, bodies.first_dof - 1)) {
    const T* row = d.qLU + m.D_rowadr[i];
    const T inverse = 1.0 / row[m.D_diag[i]];
    for (int j = m.dof_parentid[i]; j >= 0; j = m.dof_parentid[j]) {
      const T ratio = d.qLU[entryAbove(m, i, j)] *= inverse;
      x[j] -= ratio * x[i];
      for (int k = m.dof_parentid[i]; k >= 0; k = m.dof_parentid[k]) {
        d.qLU[k > j ? entryAbove(m, k, j) : entryBelow(m, j, k)] -= ratio * row[m.D_diag[k]];
      }
    }
  }
  for (int i : bodies.dofs()) {
    for (int k : run(m.D_rowadr[i], m.D_diag[i])) x[i] -= d.qLU[k] * x[m.D_colind[k]];
    x[i] = x[i] / d.qLU[entryBelow(m, i, i)];
  }
}

// Overwrites its six entries of x with (M - h D)^-1 x.
template <Scalar T>
void solveLoneBody(const Model& m, const Data<T>& d, int first_dof, T* x) {
  SmallLu<T, 6> block;
  for (int i : upTo(6)) {
    for (int j : upTo(6)) block.entries[i][j] = wholeEntry(m, d, m.D_rowadr[first_dof + i] + j);
  }
  block.factor();
  block.solve(x + first_dof);
}

}  // namespace

template <Scalar T>
MaskOf<T> eulerIsDamped(const Model& m, const Data<T>& d) {
  MaskOf<T> damped = T(0.0) > T(1.0);
  if (disabled(m, mjDSBL_EULERDAMP | mjDSBL_DAMPER)) return damped;
  for (int i = 0; i < m.nv && any(!damped); i++) {
    const auto damping = dofDamping(m, parameters(m, d), i);
    damped = damped || abs(damping.a) + (abs(damping.b) + abs(damping.c)) != 0.0;
  }
  return damped;
}
SUPPLE_INSTANTIATE(eulerIsDamped);

template <Scalar T>
void discreteAcceleration(const Model& m, Data<T>& d, mjtIntegrator scheme, T* acceleration) {
  if (scheme == mjINT_EULER ? !any(eulerIsDamped(m, d)) : solverTakesStep(m)) {
    std::copy_n(d.qacc, m.nv, acceleration);
    return;
  }
  const auto loadForce = [&](Counter<1> dofs) {
    for (int i : dofs) acceleration[i] = d.qfrc_smooth[i] + d.qfrc_constraint[i];
  };
  forceDerivative(m, d, scheme, [&](const BodyRun& bodies) {
    loadForce(bodies.dofs());
    forEachAwakeStretch(m, d, bodies, [&](const BodyRun& awake) {
      if (scheme == mjINT_IMPLICIT) return solveWhole(m, d, awake, acceleration);
      const int first = awake.first_dof, count = awake.dofCount();
      symmetricMatrix(m, d, awake, scheme);
      factorTree<T>(m, d.qH, d.qH, d.qHDiagInv, first, count, scratchArena(d));
      solveTree(m, d.qH, d.qHDiagInv, acceleration, first, count);
    });
    for (int tree : scheme == mjINT_IMPLICITFAST ? bodies.trees(m) : upTo(0)) {
      if (treeAsleep(d, tree) || !isLoneFreeBody(m, tree)) continue;
      loadForce(run(m.tree_dofadr[tree], 6));
      solveLoneBody(m, d, m.tree_dofadr[tree], acceleration);
    }
  });
  // A lane with no damping must round as it would among its like.
  if (!kOneWorld<T> && scheme == mjINT_EULER) {
    const MaskOf<T> damped = eulerIsDamped(m, d);
    for (int i : upTo(m.nv)) acceleration[i] = select(damped, acceleration[i], d.qacc[i]);
  }
}
SUPPLE_INSTANTIATE(discreteAcceleration);

void addGyroscopicChange(const Model& m, WorldData& d, double* force) {
  Scratch scratch(d);
  auto* slowing = scratch.copy(d.qfrc_bias, m.nv);
  for (int tree : upTo(m.ntree)) {
    if (treeAsleep(d, tree) || !isLoneFreeBody(m, tree)) continue;
    const int first = m.tree_dofadr[tree];
    double* slopes = d.qDeriv + m.D_rowadr[first];
    std::fill_n(slopes, 6 * 6, 0.0);
    subtractBiasDerivative(m, d, tree);
    solveLoneBody(m, d, first, slowing);
    for (int k : upTo(6 * 6))
      force[first + k / 6] -= m.opt.timestep * slopes[k] * slowing[first + k % 6];
  }
}

void continuousAcceleration(const Model& m, WorldData& d) {
  checkId(m.opt.integrator, mjINT_DISCRETE + 1, "integrator");
  const auto scheme = static_cast<mjtIntegrator>(m.opt.integrator);
  if (scheme == mjINT_RK4) fail("discrete inverse dynamics does not work with the RK4 integrator");
  if (solverTakesStep(m) || (scheme == mjINT_EULER && !eulerIsDamped(m, d))) return;
  forceDerivative(m, d, scheme, [&](const BodyRun& bodies) {
    if (scheme != mjINT_IMPLICIT) symmetricMatrix(m, d, bodies, scheme);
  });

  Scratch scratch(d);
  auto* force = scratch.filled<double>(m.nv);
  if (scheme != mjINT_IMPLICIT) multiplyTree(m, d.qH, d.qacc, force);
  for (int i : upTo(scheme == mjINT_EULER ? 0 : m.nv)) {
    if (scheme == mjINT_IMPLICITFAST && !isLoneFreeBody(m, m.dof_treeid[i])) continue;
    force[i] = 0;
    for (int k : run(m.D_rowadr[i], m.D_rownnz[i]))
      force[i] += wholeEntry(m, d, k) * d.qacc[m.D_colind[k]];
  }
  solveInertia(m, d, force);
  std::copy_n(force, m.nv, d.qacc);
}

}  // namespace supple
