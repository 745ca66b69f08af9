#include "engine/step/integrators/implicit.h"

#include <atomic>

#include "engine/actuator/actuation.h"
#include "engine/data/extensions.h"
#include "engine/data/flex_mesh.h"
#include "engine/data/quirks.h"
#include "engine/data/sleep.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/deep_factor.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/math/linear/small_dense.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/step/integrators/force_derivative.h"
#include "engine/step/integrators/tumbling.h"

namespace supple {
namespace {

bool solverTakesStep(const Model& m) {
  return needs(m, kImplicitStiffness) || integratesElasticity(m);
}

bool hasExplicitSpin(const Model& m, mjtIntegrator scheme) {
  return scheme == mjINT_EULER || (integratesElasticity(m) && !needs(m, kImplicitStiffness));
}

// Calls finish(run, suspect) for runs that cover the bodies, each once its part of qDeriv is ready.
// `suspect` and `stiff_across` are from deriveForces.
template <Scalar T, class Finish>
void forceDerivative(const Model& m, Data<T>& d, mjtIntegrator scheme,
                     std::atomic<bool>& stiff_across, const Finish& finish) {
  if (scheme == mjINT_EULER) {
    forEachBodyRun(m, d, [&](const BodyRun& bodies) { finish(bodies, T(0.0) > T(1.0)); });
    return;
  }
  Scratch scratch(d);
  T* slopes = scratch.array<T>(m.nout);
  actuatorDamping(m, d, slopes);
  if (m.nflex > 0 || hasFluid(m, d)) {
    const MaskOf<T> suspect = deriveForces(m, d, BodyRun::all(m), scheme, slopes, stiff_across);
    forEachBodyRun(m, d, [&](const BodyRun& bodies) { finish(bodies, suspect); });
    return;
  }
  const auto both = [&](const BodyRun& bodies) {
    finish(bodies, deriveForces(m, d, bodies, scheme, slopes, stiff_across));
  };
  // Each run looks at every actuator and tendon, so the more of these, the fewer runs.
  forEachBodyRun(m, d, both, {.most_dofs = kCachedDofs + m.nout + m.ntendon});
}

// Fills a run's part of qH with M + h damping. Gives whether any of that is negative, which it
// leaves out for the trees that are `unstable`. That may be null.
template <Scalar T>
MaskOf<T> eulerMatrix(const Model& m, Data<T>& d, const BodyRun& bodies,
                      const MaskOf<T>* unstable) {
  const Counter<1> entries = bodies.byDof(m, m.M_rowadr, m.nC);
  std::copy(d.M + *entries.begin(), d.M + *entries.end(), d.qH + *entries.begin());
  const T h = timestep(m, d);
  T least = 0.0;
  for (int i : bodies.dofs()) {
    T damping = dofDamping(m, parameters(m, d), i).damperSlope(d.qvel[i]);
    if (unstable) damping = select(unstable[m.dof_treeid[i]], max(damping, T(0.0)), damping);
    d.qH[diagonalOf(m, i)] += h * damping;
    least = min(least, damping);
  }
  return least < 0.0;
}

// Fills a run's part of qH with a symmetric M - h D.
template <Scalar T>
void symmetricMatrix(const Model& m, Data<T>& d, const BodyRun& bodies) {
  const T h = timestep(m, d);
  const Counter<1> entries = bodies.byDof(m, m.M_rowadr, m.nC);
  if (!hasFluid(m, d)) {  // the rest of D is symmetric, lone free bodies aside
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

// Entry k of M, in the layout of qDeriv.
template <Scalar T>
T inertiaEntry(const Model& m, const Data<T>& d, int k) {
  return m.mapM2D[k] < 0 ? T(0.0) : d.M[m.mapM2D[k]];
}

// Entry k of the unsymmetric M - h D.
template <Scalar T>
T wholeEntry(const Model& m, const Data<T>& d, int k) {
  return inertiaEntry(m, d, k) - timestep(m, d) * d.qDeriv[k];
}

// x = inverse(L) x
template <Scalar T>
void substituteWhole(const Model& m, const Data<T>& d, Counter<1> dofs, T* x) {
  for (int i : dofs) {
    for (int k : run(m.D_rowadr[i], m.D_diag[i])) x[i] -= d.qLU[k] * x[m.D_colind[k]];
    x[i] = x[i] / d.qLU[entryBelow(m, i, i)];
  }
}

// Eliminating from the leaves makes no fill. The factor is U L, with U unit upper triangular.
template <Scalar T>
void solveWhole(const Model& m, Data<T>& d, const BodyRun& bodies, T* x) {
  for (int k : bodies.byDof(m, m.D_rowadr, m.nD)) d.qLU[k] = wholeEntry(m, d, k);
  for (int i : Counter<-1>(bodies.end_dof - 1, bodies.first_dof - 1)) {
    const T* row = d.qLU + m.D_rowadr[i];
    const T inverse = 1.0 / row[m.D_diag[i]];
    for (int j = m.dof_parentid[i]; j >= 0; j = m.dof_parentid[j]) {
      const T ratio = d.qLU[entryAbove(m, i, j)] * inverse;
      d.qLU[entryAbove(m, i, j)] = ratio;
      x[j] -= ratio * x[i];
      // The rows have the same columns up to j, or all the way if no branch lies between.
      T* target = d.qLU + m.D_rowadr[j];
      const int64_t shared = i - j == m.D_diag[i] - m.D_diag[j] ? m.D_diag[i] : m.D_diag[j] + 1;
      for (int64_t k = 0; k < shared; k++) target[k] -= ratio * row[k];
      for (int64_t k = shared; k < m.D_diag[i]; k++)
        d.qLU[entryAbove(m, m.D_colind[m.D_rowadr[i] + k], j)] -= ratio * row[k];
    }
  }
  substituteWhole(m, d, bodies.dofs(), x);
}

// The factor of a lone free body's block of a matrix, which has entry(k) in the layout of qDeriv.
template <Scalar T, class Entry>
SmallLu<T, 6> factorLoneBody(const Model& m, int first_dof, Entry entry) {
  SmallLu<T, 6> block;
  for (int i : upTo(6)) {
    for (int j : upTo(6)) block.entries[i][j] = entry(m.D_rowadr[first_dof + i] + j);
  }
  block.factor();
  return block;
}

// Overwrites its six entries of x with (M - h D)^-1 x.
template <Scalar T>
void solveLoneBody(const Model& m, const Data<T>& d, int first_dof, T* x) {
  factorLoneBody<T>(m, first_dof, [&](int k) { return wholeEntry(m, d, k); }).solve(x + first_dof);
}

// Writes a run's part of (M - h D)^-1 f. Under Euler, it takes `unstable` and gives a mask as
// eulerMatrix does.
template <Scalar T>
MaskOf<T> solveRun(const Model& m, Data<T>& d, const BodyRun& bodies, mjtIntegrator scheme,
                   const MaskOf<T>* unstable, T* acceleration) {
  const auto loadForce = [&](Counter<1> dofs) {
    for (int i : dofs) acceleration[i] = d.qfrc_smooth[i] + d.qfrc_constraint[i];
  };
  loadForce(bodies.dofs());
  MaskOf<T> negative = everywhere<T>(false);
  forEachAwakeStretch(m, d, bodies, [&](const BodyRun& awake) {
    if (scheme == mjINT_IMPLICIT) return solveWhole(m, d, awake, acceleration);
    if (scheme == mjINT_EULER) {
      negative = eulerMatrix(m, d, awake, unstable) || negative;
    } else {
      symmetricMatrix(m, d, awake);
    }
    const int first = awake.first_dof, count = awake.dofCount();
    const double least_pivot = hasQuirk(m.opt, quirk::kNegativePivots) ? -INFINITY : mjMINVAL;
    factorLikeInertia<T>(m, d, 1, d.qH, d.qH, d.qHDiagInv, first, count, least_pivot);
    solveTree(m, d.qH, d.qHDiagInv, acceleration, first, count);
  });
  if (scheme != mjINT_IMPLICITFAST) return negative;
  for (int tree : bodies.trees(m)) {
    if (treeAsleep(d, tree) || !isLoneFreeBody(m, tree)) continue;
    loadForce(run(m.tree_dofadr[tree], 6));
    solveLoneBody(m, d, m.tree_dofadr[tree], acceleration);
  }
  return negative;
}

// Overwrites x with (M - h D)^-1 x, by the factors that solveRun left.
template <Scalar T>
void solveAgain(const Model& m, Data<T>& d, mjtIntegrator scheme, T* x) {
  for (int tree : upTo(m.ntree)) {
    const int first = m.tree_dofadr[tree], count = m.tree_dofnum[tree];
    if (treeAsleep(d, tree)) continue;
    if (scheme == mjINT_IMPLICIT) {
      for (int i : Counter<-1>(first + count - 1, first - 1)) {
        for (int j = m.dof_parentid[i]; j >= 0; j = m.dof_parentid[j])
          x[j] -= d.qLU[entryAbove(m, i, j)] * x[i];
      }
      substituteWhole(m, d, run(first, count), x);
    } else if (isLoneFreeBody(m, tree)) {
      solveLoneBody(m, d, first, x);
    } else {
      solveTree(m, d.qH, d.qHDiagInv, x, first, count);
    }
  }
}

// A pivot is the inertia that a dof feels. Damping only raises it, so a tree is unstable if a pivot
// of M - h D is below this share of M's. Above it, a step amplifies a force at most three times.
constexpr double kLeastPivotShare = 1.0 / 3;

template <Scalar T>
MaskOf<T> loneBodyIsUnstable(const Model& m, const Data<T>& d, int first_dof) {
  const auto inertia =
      factorLoneBody<T>(m, first_dof, [&](int k) { return inertiaEntry(m, d, k); });
  const auto whole = factorLoneBody<T>(m, first_dof, [&](int k) { return wholeEntry(m, d, k); });
  T least = 1.0;
  for (int k : upTo(6)) least = min(inertia.entries[k][k] / whole.entries[k][k], least);
  return least < kLeastPivotShare;
}

// From the factor in qLU if `scheme` is implicit, and else from that in qH.
template <Scalar T>
MaskOf<T> treeIsUnstable(const Model& m, Data<T>& d, int tree, mjtIntegrator scheme) {
  const int first = m.tree_dofadr[tree], count = m.tree_dofnum[tree];
  if constexpr (!kOneWorld<T>) {  // lanes have no other use for M's factor
    factorTree<T>(m, d.M, d.qLD, d.qLDiagInv, first, count, mjMINVAL, scratchArena(d));
  }
  MaskOf<T> unstable = everywhere<T>(false);
  for (int i : run(first, count)) {
    const T pivot = scheme == mjINT_IMPLICIT ? d.qLU[entryBelow(m, i, i)] : d.qH[diagonalOf(m, i)];
    unstable = unstable || pivot * d.qLDiagInv[i] < kLeastPivotShare;
  }
  return unstable;
}

// Solves again, for the trees that are unstable, with only the part of D that dissipates.
template <Scalar T>
[[gnu::cold]] void solveUnstableTrees(const Model& m, Data<T>& d, mjtIntegrator scheme,
                                      const MaskOf<T>* unstable, T* acceleration) {
  if (scheme != mjINT_EULER) keepDissipation(m, d, unstable);
  Scratch scratch(d);
  T* stable = scratch.array<T>(m.nv);
  solveRun(m, d, BodyRun::all(m), scheme, unstable, stable);
  for (int i : upTo(m.nv))
    acceleration[i] = select(unstable[m.dof_treeid[i]], stable[i], acceleration[i]);
}

// Writes (M - h D)^-1 f, and leaves in qDeriv and `across` the D that it used. Gives which trees
// were unstable.
template <Scalar T>
const MaskOf<T>* solveImplicitly(const Model& m, Data<T>& d, mjtIntegrator scheme, T* acceleration,
                                 CrossDamping<T>& across, Scratch& scratch) {
  auto* unstable = scratch.filled<MaskOf<T>>(m.ntree, T(0.0) > T(1.0));
  std::atomic<bool> any_unstable = false;
  std::atomic<bool> stiff_across = false;
  forceDerivative(m, d, scheme, stiff_across, [&](const BodyRun& bodies, MaskOf<T> suspect) {
    suspect = solveRun<T>(m, d, bodies, scheme, nullptr, acceleration) || suspect;
    if (!any(suspect) || hasQuirk(m.opt, quirk::kImplicitNearPoles)) return;
    for (int tree : bodies.trees(m)) {
      if (treeAsleep(d, tree)) continue;
      const bool lone = scheme == mjINT_IMPLICITFAST && isLoneFreeBody(m, tree);
      unstable[tree] = suspect && (lone ? loneBodyIsUnstable(m, d, m.tree_dofadr[tree])
                                        : treeIsUnstable(m, d, tree, scheme));
      if (any(unstable[tree])) any_unstable = true;
    }
  });
  if (any_unstable) solveUnstableTrees(m, d, scheme, unstable, acceleration);
  if (stiff_across) {
    listCrossDamping(m, d, scratch.arena(), across);
    across.correct(acceleration, [&](T* x) { solveAgain(m, d, scheme, x); });
  }
  return unstable;
}

// Whether there is any damping but what is negative and linear.
template <Scalar T>
MaskOf<T> hasPlainDamping(const Model& m, const Data<T>& d) {
  MaskOf<T> damped = everywhere<T>(false);
  for (int i = 0; i < m.nv && any(!damped); i++) {
    const auto damping = dofDamping(m, parameters(m, d), i);
    const MaskOf<T> driven = everywhere<T>(m.jnt_actuatorid[m.dof_jntid[i]] != -1);
    damped = damped || damping.a > 0.0 || damping.b != 0.0 || damping.c != 0.0 || driven;
  }
  return damped;
}

}  // namespace

template <Scalar T>
MaskOf<T> eulerIsDamped(const Model& m, const Data<T>& d) {
  MaskOf<T> damped = everywhere<T>(false);
  if (disabled(m, mjDSBL_EULERDAMP | mjDSBL_DAMPER)) return damped;
  for (int i = 0; i < m.nv && any(!damped); i++) {
    const auto damping = dofDamping(m, parameters(m, d), i);
    damped = damped || damping.isNonzero();
  }
  if (hasQuirk(m.opt, quirk::kEulerOverlooksNegativeDamping) && any(damped))
    return damped && hasPlainDamping(m, d);
  return damped;
}
SUPPLE_INSTANTIATE(eulerIsDamped);

template <Scalar T>
void discreteAcceleration(const Model& m, Data<T>& d, mjtIntegrator scheme, T* acceleration) {
  const MaskOf<T> damped = scheme == mjINT_EULER ? eulerIsDamped(m, d) : everywhere<T>(true);
  if (scheme == mjINT_EULER ? !any(damped) : solverTakesStep(m)) {
    std::copy_n(d.qacc, m.nv, acceleration);
  } else {
    Scratch scratch(d);
    CrossDamping<T> across(m, scratch.arena());
    const MaskOf<T>* unstable = solveImplicitly(m, d, scheme, acceleration, across, scratch);
    if (scheme != mjINT_EULER) steadyImplicitTumbling(m, d, unstable, acceleration, 1);
  }
  // A lane with no damping must round as it would among its like.
  if (any(damped) && any(!damped)) {
    for (int i : upTo(m.nv)) acceleration[i] = select(damped, acceleration[i], d.qacc[i]);
  }
  if (hasExplicitSpin(m, scheme)) steadyExplicitTumbling(m, d, acceleration, 1);
}
SUPPLE_INSTANTIATE(discreteAcceleration);

template <Scalar T>
void addGyroscopicChange(const Model& m, Data<T>& d, T* force) {
  Scratch scratch(d);
  T* slowing = scratch.copy(d.qfrc_bias, m.nv);
  auto* plain = scratch.array<MaskOf<T>>(m.ntree);
  for (int tree : upTo(m.ntree)) {
    if (treeAsleep(d, tree) || !isLoneFreeBody(m, tree)) continue;
    const int first = m.tree_dofadr[tree];
    T* slopes = d.qDeriv + m.D_rowadr[first];
    std::fill_n(slopes, 6 * 6, T(0.0));
    subtractBiasDerivative(m, d, tree);
    MaskOf<T> unstable = spinsFast(m, d, tree);
    if (any(unstable)) unstable = unstable && loneBodyIsUnstable(m, d, first);
    if (any(unstable)) {
      const T* whole = scratch.copy(slopes, 6 * 6);
      std::fill_n(slopes, 6 * 6, T(0.0));
      addPrecession(m, d, tree);
      for (int k : upTo(6 * 6)) slopes[k] = select(unstable, slopes[k], whole[k]);
    }
    solveLoneBody(m, d, first, slowing);
    for (int k : upTo(6 * 6))
      force[first + k / 6] -= timestep(m, d) * slopes[k] * slowing[first + k % 6];
    plain[tree] = unstable;
  }
  addCenteringForce(m, d, plain, slowing, force);
}
SUPPLE_INSTANTIATE(addGyroscopicChange);

template <Scalar T>
void stableFluidDerivative(const Model& m, Data<T>& d) {
  std::fill_n(d.qDeriv, m.nD, T(0.0));
  addFluidDerivative(m, d, FluidTerms::kAll);
  for (int i : upTo(m.nv)) {
    for (int j = m.dof_parentid[i]; j >= 0; j = m.dof_parentid[j]) {
      T &below = d.qDeriv[entryBelow(m, i, j)], &above = d.qDeriv[entryAbove(m, i, j)];
      below = 0.5 * (below + above);
      above = below;
    }
  }
  const MaskOf<T> suspect = fluidMayAddEnergy(m, d);
  if (!any(suspect)) return;

  // qH would not do, since it has only the diagonal for a simple body.
  Scratch scratch(d);
  solveWhole(m, d, BodyRun::all(m), scratch.filled<T>(m.nv));
  auto* unstable = scratch.array<MaskOf<T>>(m.ntree);
  for (int tree : upTo(m.ntree))
    unstable[tree] = suspect && treeIsUnstable(m, d, tree, mjINT_IMPLICIT);
  if (std::none_of(unstable, unstable + m.ntree, [](MaskOf<T> lanes) { return any(lanes); }))
    return;

  const T* whole = scratch.copy(d.qDeriv, m.nD);
  std::fill_n(d.qDeriv, m.nD, T(0.0));
  addFluidDerivative(m, d, FluidTerms::kDrag);
  for (int i : upTo(m.nv)) {
    for (int k : run(m.D_rowadr[i], m.D_rownnz[i]))
      d.qDeriv[k] = select(unstable[m.dof_treeid[i]], d.qDeriv[k], whole[k]);
  }
}
SUPPLE_INSTANTIATE(stableFluidDerivative);

void continuousAcceleration(const Model& m, WorldData& d) {
  checkId(m.opt.integrator, kIntegratorCount, "integrator");
  const auto scheme = static_cast<mjtIntegrator>(m.opt.integrator);
  if (scheme == mjINT_RK4) fail("discrete inverse dynamics does not work with the RK4 integrator");
  if (hasExplicitSpin(m, scheme)) steadyExplicitTumbling(m, d, d.qacc, -1);
  if (solverTakesStep(m) || (scheme == mjINT_EULER && !eulerIsDamped(m, d))) return;

  // Only the factor shows which D the step takes. The solution is not used.
  Scratch scratch(d);
  auto* force = scratch.array<double>(m.nv);
  CrossDamping<double> across(m, scratch.arena());
  const bool* unstable = solveImplicitly(m, d, scheme, force, across, scratch);
  if (scheme != mjINT_EULER) steadyImplicitTumbling(m, d, unstable, d.qacc, -1);

  if (scheme == mjINT_EULER) eulerMatrix(m, d, BodyRun::all(m), unstable);
  if (scheme == mjINT_IMPLICITFAST) symmetricMatrix(m, d, BodyRun::all(m));
  if (scheme != mjINT_IMPLICIT) multiplyTree(m, d.qH, d.qacc, force);
  for (int i : upTo(m.nv)) {
    const bool unsymmetric = scheme == mjINT_IMPLICIT ||
                             (scheme == mjINT_IMPLICITFAST && isLoneFreeBody(m, m.dof_treeid[i]));
    if (!unsymmetric) continue;
    force[i] = 0;
    for (int k : run(m.D_rowadr[i], m.D_rownnz[i]))
      force[i] += wholeEntry(m, d, k) * d.qacc[m.D_colind[k]];
  }
  across.addProduct(d.qacc, force);
  solveInertia(m, d, force);
  std::copy_n(force, m.nv, d.qacc);
}

}  // namespace supple
