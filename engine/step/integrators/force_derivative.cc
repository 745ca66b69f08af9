#include "engine/step/integrators/force_derivative.h"

#include <cassert>

#include "engine/actuator/actuation.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/passive/tendon_force.h"
#include "engine/dynamics/tree/bias_force.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/flex/carried_points.h"
#include "engine/flex/kinematics.h"
#include "engine/math/scalar/vanishing.h"
#include "engine/step/integrators/implicit.h"
#include "engine/step/integrators/stiffness.h"

namespace supple {
namespace {

constexpr auto kEveryDof = [](int /*dof*/) { return 1.0; };

// qDeriv += slope J'J, where its pattern has room. `row_scale` is 1, or 0 to leave a dof out.
// Calls dropped(a, b) for each two entries of J on different branches below a third. Without such
// a fork, what is kept is whole blocks on the diagonal, which are semi-definite as J'J is.
template <Scalar T, class Scale, class Dropped>
void addOuterProduct(const Model& m, Data<T>& d, const BodyRun& bodies, const SparseRow<T>& row,
                     T slope, Scale row_scale, Dropped dropped) {
  assert(std::is_sorted(row.columns, row.columns + row.size));
  for (int a : upTo(row.size)) {
    const int i = row.columns[a];
    if (!bodies.hasDof(i) || treeAsleep(d, m.dof_treeid[i])) continue;
    const T weighted = slope * row.values[a];
    d.qDeriv[entryBelow(m, i, i)] += weighted * row.values[a] * row_scale(i);
    int top = -1;  // the first ancestor of i in J
    for (int b : upTo(a)) {
      const int j = row.columns[b];
      if (!descendsFrom(m, i, j)) {
        if (top >= 0 && descendsFrom(m, j, top)) dropped(a, b);
        continue;
      }
      if (top < 0) top = j;
      const T product = weighted * row.values[b] * (row_scale(i) * row_scale(j));
      d.qDeriv[entryBelow(m, i, j)] += product;
      d.qDeriv[entryAbove(m, i, j)] += product;
    }
  }
}

// 0 where a joint's total actuator force is clamped, and so does not vary with velocity.
template <Scalar T>
T unsaturated(const Model& m, const Data<T>& d, int dof) {
  const int j = m.dof_jntid[dof];
  if (!m.jnt_actfrclimited[j] || hasQuirk(m.opt, quirk::kDampedSaturatedDrives)) return 1.0;
  const T force = d.qfrc_actuator[dof];
  const auto [low, high] = parameters(m, d).jnt_actfrcrange[j];
  return select(force > low && force < high, T(1.0), T(0.0));
}

// Calls visit(J, slope, row_scale) for each actuator and tendon whose force varies with J v.
template <Scalar T, class Visit>
void forEachDampedRow(const Model& m, const Data<T>& d, const T* slopes, Visit visit) {
  const bool joints_only = hasQuirk(m.opt, quirk::kSaturationOfOwnJointOnly);
  for (int a : upTo(m.nactuator)) {
    const auto row_scale = [&](int dof) {
      return joints_only && !drivesJoint(m.actuator_trntype[a]) ? T(1.0) : unsaturated(m, d, dof);
    };
    for (int output : run(m.actuator_outadr[a], m.actuator_outnum[a])) {
      if (!vanishes(slopes[output])) visit(momentRow(d, output), slopes[output], row_scale);
    }
  }
  if (disabled(m, mjDSBL_DAMPER)) return;
  for (int t : upTo(m.ntendon)) {
    const PolynomialOf<T> damping = tendonDamping(m, parameters(m, d), t);
    if (damping.isZero()) continue;
    visit(tendonRow(m, d, t), -damperTension(m, d, t, damping).by_speed, kEveryDof);
  }
}

// Whether a row is left out of qDeriv, for CrossDamping to judge.
template <Scalar T>
bool spansBranches(const Model& m, const SparseRow<T>& row) {
  for (int k = 1; k < row.size; k++) {
    if (!descendsFrom(m, row.columns[k], row.columns[k - 1]))
      return !hasQuirk(m.opt, quirk::kImplicitAcrossBranches);
  }
  return false;
}

// An explicit damper b diverges once h b J inverse(M) J' passes 2. The estimate is rough, and
// dampers add up, so it counts as stiff well before.
template <Scalar T>
MaskOf<T> isStiff(const Model& m, const Data<T>& d, const SparseRow<T>& row, T slope) {
  constexpr double kMildest = 0.25;
  return -slope * timestep(m, d) * inverseInertiaAlong(m, d, row) > kMildest;
}

// Calls visit(edge, damping).
template <class Visit>
void forEachDampedEdge(const Model& m, Visit visit) {
  if (disabled(m, mjDSBL_DAMPER) || hasQuirk(m.opt, quirk::kExplicitEdgeDamping)) return;
  for (int f : upTo(m.nflex)) {
    if (m.flex_edgedamping[f] == 0) continue;
    for (int e : FlexMesh(m, f).edges()) visit(e, m.flex_edgedamping[f]);
  }
}

// Starts a stretch's part of qDeriv with the damping of its joints. Gives the least, or 0.
template <Scalar T>
T setJointDamping(const Model& m, Data<T>& d, const BodyRun& awake) {
  for (int k : awake.byDof(m, m.D_rowadr, m.nD)) d.qDeriv[k] = 0.0;
  T least = 0.0;
  if (disabled(m, mjDSBL_DAMPER)) return least;
  for (int i : awake.dofs()) {
    const T damping = dofDamping(m, parameters(m, d), i).damperSlope(d.qvel[i]);
    d.qDeriv[entryBelow(m, i, i)] = -damping;
    least = min(least, damping);
  }
  return least;
}

// Even a damper can add energy once entries of its J'J are dropped. To drop J_a J_b and count
// J_a^2 and J_b^2 once more is to add a square, which is safe (Jennings and Malik 1977).
template <Scalar T>
void deriveDissipation(const Model& m, Data<T>& d) {
  const BodyRun all = BodyRun::all(m);
  const auto diagonal = [&](int dof) -> T& { return d.qDeriv[entryBelow(m, dof, dof)]; };
  setJointDamping(m, d, all);
  for (int i : all.dofs()) diagonal(i) = min(diagonal(i), T(0.0));

  const auto addRow = [&](const SparseRow<T>& row, T any_slope, auto row_scale) {
    const T slope = min(any_slope, T(0.0));
    addOuterProduct(m, d, all, row, slope, row_scale, [&](int a, int b) {
      const T kept = slope * (row_scale(row.columns[a]) * row_scale(row.columns[b]));
      for (int k : {a, b}) diagonal(row.columns[k]) += kept * square(row.values[k]);
    });
  };
  Scratch scratch(d);
  T* slopes = scratch.array<T>(m.nout);
  actuatorDamping(m, d, slopes);
  forEachDampedRow(m, d, slopes, [&](const SparseRow<T>& row, T slope, auto row_scale) {
    if (!spansBranches(m, row)) addRow(row, slope, row_scale);
  });
  if constexpr (kOneWorld<T>) {
    forEachDampedEdge(
        m, [&](int e, double damping) { addRow(edgeRow(m, d, e), -damping, kEveryDof); });
  }
  if (hasFluid(m, d)) addFluidDerivative(m, d, FluidTerms::kDrag);
  for (int tree : upTo(m.ntree)) {
    if (isLoneFreeBody(m, tree)) addPrecession(m, d, tree);
  }
}

}  // namespace

template <Scalar T>
MaskOf<T> deriveForces(const Model& m, Data<T>& d, const BodyRun& bodies, mjtIntegrator scheme,
                       const T* slopes, std::atomic<bool>& stiff_across) {
  // A whole tree's bias force has no cheap bound.
  MaskOf<T> suspect = everywhere<T>(scheme == mjINT_IMPLICIT);
  if (hasFluid(m, d)) suspect = suspect || fluidMayAddEnergy(m, d);
  forEachAwakeStretch(m, d, bodies, [&](const BodyRun& awake) {
    const T least = setJointDamping(m, d, awake);
    suspect = suspect || least < 0.0;
  });
  const auto addRow = [&](const SparseRow<T>& row, T slope, auto row_scale) {
    suspect = suspect || slope > 0.0;
    addOuterProduct(m, d, bodies, row, slope, row_scale,
                    [&](int /*a*/, int /*b*/) { suspect = suspect || slope < 0.0; });
  };
  forEachDampedRow(m, d, slopes, [&](const SparseRow<T>& row, T slope, auto row_scale) {
    if (!spansBranches(m, row)) return addRow(row, slope, row_scale);
    if (bodies.hasDof(row.columns[0]) && any(isStiff(m, d, row, slope))) stiff_across = true;
  });
  if constexpr (kOneWorld<T>) {
    forEachDampedEdge(m, [&](int e, double damping) {
      if (damping > 0 && subtractPlainEdgeDamping(m, d, e, damping)) return;
      addRow(edgeRow(m, d, e), -damping, kEveryDof);
    });
  }
  if (hasFluid(m, d)) addFluidDerivative(m, d, FluidTerms::kAll);
  for (int tree : bodies.trees(m)) {
    if (treeAsleep(d, tree) || (scheme != mjINT_IMPLICIT && !isLoneFreeBody(m, tree))) continue;
    if (m.nflex > 0 && carriesPoints(m, tree)) continue;  // which step in the world, with no bias
    subtractBiasDerivative(m, d, tree);
    suspect = suspect || spinsFast(m, d, tree);
  }
  return suspect;
}
SUPPLE_INSTANTIATE(deriveForces);

template <Scalar T>
void listCrossDamping(const Model& m, Data<T>& d, Arena& arena, CrossDamping<T>& dampers) {
  if (hasQuirk(m.opt, quirk::kExplicitAcrossBranches)) return;
  T* slopes = arena.array<T>(m.nout);
  actuatorDamping(m, d, slopes);
  forEachDampedRow(m, d, slopes, [&](const SparseRow<T>& row, T slope, auto row_scale) {
    if (!spansBranches(m, row)) return;
    const MaskOf<T> stiff = isStiff(m, d, row, slope);
    if (!any(stiff)) return;
    const T weight = select(stiff, sqrt(max(-slope * timestep(m, d), T(0.0))), T(0.0));
    T* column = dampers.addColumn();
    for (int k : upTo(row.size)) {
      const int dof = row.columns[k];
      if (!treeAsleep(d, m.dof_treeid[dof])) column[dof] = weight * row.values[k] * row_scale(dof);
    }
  });
}
SUPPLE_INSTANTIATE(listCrossDamping);

template <Scalar T>
void keepDissipation(const Model& m, Data<T>& d, const MaskOf<T>* marked) {
  Scratch scratch(d);
  const T* whole = scratch.copy(d.qDeriv, m.nD);
  deriveDissipation(m, d);
  for (int i : upTo(m.nv)) {
    for (int k : run(m.D_rowadr[i], m.D_rownnz[i]))
      d.qDeriv[k] = select(marked[m.dof_treeid[i]], d.qDeriv[k], whole[k]);
  }
}
SUPPLE_INSTANTIATE(keepDissipation);

// The torque is L x w, for the angular momentum L. With L held, its derivative is skew, and the
// step
//   I (w' - w) = h L x w'
// can only lose energy, as its dot product with w' shows.
template <Scalar T>
void addPrecession(const Model& m, Data<T>& d, int tree) {
  assert(isLoneFreeBody(m, tree));
  const int body = m.tree_bodyadr[tree], first = m.tree_dofadr[tree] + 3;
  const Vec3<T> momentum = d.crb[body].rotational() * d.cvel[body].angular;
  for (int i : run(first, 3)) {
    for (int j : run(first, 3)) {
      d.qDeriv[m.D_rowadr[i] + m.D_diag[j]] +=
          dot(d.cdof[i].angular, cross(momentum, d.cdof[j].angular));
    }
  }
}
template void addPrecession(const Model&, Data<double>&, int);

}  // namespace supple
