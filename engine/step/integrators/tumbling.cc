#include "engine/step/integrators/tumbling.h"

#include "engine/constraint/kinds/attachment.h"
#include "engine/data/extensions.h"
#include "engine/data/sleep.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/math/linear/small_dense.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/step/integrators/implicit.h"

namespace supple {
namespace {

// Seen from the body, its momentum L = I w turns backward with its spin w. Over a step h,
//   L' = R(-h w_m) L
// where w_m is the spin half way, found likewise. What is left of the error is scaled away. Gives
// the angular acceleration beyond the explicit one. Not inlined, so that a lane always rounds the
// same way.
template <Scalar T>
[[gnu::noinline]] Vec3<T> conservingChange(const Model& m, const Data<T>& d, int tree) {
  const int body = m.tree_bodyadr[tree], first = m.tree_dofadr[tree];
  const T h = timestep(m, d);
  Inertia<T> whole = d.cinert[body];
  for (int b : run(body + 1, m.tree_bodynum[tree] - 1)) whole += d.cinert[b];
  const Mat3<T> inertia = whole.rotational();
  const T armature = dofArmature(m, parameters(m, d), first + 3);
  SmallLu<T, 3> factor;
  for (int i : upTo(3)) {
    inertia[i].store(factor.entries[i]);
    factor.entries[i][i] += armature;
  }
  factor.factor();
  const auto spinOf = [&](const Vec3<T>& momentum) {
    T x[] = {momentum.x, momentum.y, momentum.z};
    factor.solve(x);
    return Vec3<T>::load(x);
  };
  const auto energyOf = [&](const Vec3<T>& w) { return dot(w, inertia * w + w * armature); };

  const Vec3<T> spin = d.cvel[body].angular;
  const Vec3<T> momentum = inertia * spin;
  const auto after = [&](const Vec3<T>& turn) {
    return spin + spinOf(cayleyTurn(-turn, momentum) - momentum);
  };
  Vec3<T> next = after(after(spin * (0.5 * h)) * h);
  next = next * sqrt(energyOf(spin) / max(energyOf(next), kTiny));
  return (next - spin) / h - spinOf(cross(momentum, spin));
}

// The center of mass, at r from the origin, is to change its velocity only as forces have it:
//   v' + R(h w') (w' x r) = v + w x r + h (a + w x (w x r) + `planned` x r)
// where a is the origin's acceleration so far. Gives what to add to that. `planned` is the angular
// acceleration that a goes with, and `taken` that of the step.
template <Scalar T>
[[gnu::noinline]] Vec3<T> centeringChange(const Model& m, const Data<T>& d, int tree,
                                          const Vec3<T>& planned, const Vec3<T>& taken,
                                          MaskOf<T> implicit) {
  const int body = m.tree_bodyadr[tree];
  const auto& own = parameters(m, d);
  const T h = timestep(m, d);
  const Vec3<T> r = d.subtree_com[body] - d.xpos[body];
  const Vec3<T> spin = d.cvel[body].angular;
  const Vec3<T> next = spin + taken * h;
  const Vec3<T> around = cross(spin, r);
  const Vec3<T> tangential = cross(planned, r);
  const Vec3<T> first_order = cross(planned, around) + cross(spin, tangential);
  const Vec3<T> change = (around - fromRotationVector(next * h) * cross(next, r)) / h + tangential +
                         cross(spin, around) + first_order * select(implicit, h, T(0.0));
  const T mass = own.body_subtreemass[body];
  return change * (mass / (mass + dofArmature(m, own, m.tree_dofadr[tree])));
}

// By tree. What an equality holds does not fly free, and would be pulled back with a gain of
// energy.
template <Scalar T>
const MaskOf<T>* findAttached(const Model& m, const Data<T>& d, Scratch& scratch) {
  auto* attached = scratch.filled<MaskOf<T>>(m.ntree, everywhere<T>(false));
  for (int e : upTo(disabled(m, mjDSBL_CONSTRAINT | mjDSBL_EQUALITY) ? 0 : m.neq)) {
    if (!isAttachment(m.eq_type[e])) continue;
    for (int side : upTo(2)) {
      if (const int tree = m.body_treeid[attachedBody(m, e, side)]; tree >= 0)
        attached[tree] = attached[tree] || isEqualityActive(d, e);
    }
  }
  return attached;
}

// Calls visit(tree, the lanes in which it spins).
template <Scalar T, class Visit>
void forEachTumbler(const Model& m, const Data<T>& d, Visit visit) {
  constexpr double kLeastTurn = 3e-4;  // radians in a step; below it, the gain is under 1e-7
  Scratch scratch(d);
  const MaskOf<T>* attached = nullptr;
  for (int tree : upTo(m.ntree)) {
    if (!isRigidFreeBody(m, tree) || treeAsleep(d, tree)) continue;
    // Contacts without rows come with substeps, which see to it.
    if (needs(m, kRowlessContacts) && d.nisland > 0 && d.tree_island[tree] >= 0) continue;
    const Vec3<T> turn = d.cvel[m.tree_bodyadr[tree]].angular * timestep(m, d);
    MaskOf<T> spins = squaredNorm(turn) > square(kLeastTurn);
    if (m.neq > 0 && any(spins)) {
      if (!attached) attached = findAttached(m, d, scratch);
      spins = spins && !attached[tree];
    }
    if (any(spins)) visit(tree, spins);
  }
}

template <Scalar T>
MaskOf<T> isOffCenter(const Model& m, const Data<T>& d, int tree) {
  constexpr double kRounding = kSinglePrecision<T> ? 1e-5 : 1e-9;  // m
  const int body = m.tree_bodyadr[tree];
  return squaredNorm(d.subtree_com[body] - d.xpos[body]) > square(kRounding);
}

template <Scalar T>
void addWhere(MaskOf<T> lanes, const Vec3<T>& change, T* rates) {
  (Vec3<T>::load(rates) + select(lanes, change, Vec3<T>{})).store(rates);
}

}  // namespace

template <Scalar T>
void steadyExplicitTumbling(const Model& m, const Data<T>& d, T* acceleration, double sign) {
  if (hasQuirk(m.opt, quirk::kSpinGainsEnergy) && !needs(m, kSweptContacts)) return;
  forEachTumbler(m, d, [&](int tree, MaskOf<T> spins) {
    const Mat3<T>& axes = d.xmat[m.tree_bodyadr[tree]];
    T* rates = acceleration + m.tree_dofadr[tree];
    const Vec3<T> change = conservingChange(m, d, tree);
    if (const MaskOf<T> lanes = spins && isOffCenter(m, d, tree); any(lanes)) {
      const Vec3<T> given = axes * Vec3<T>::load(rates + 3);
      const Vec3<T> planned = sign > 0 ? given : given - change;
      const Vec3<T> linear =
          centeringChange(m, d, tree, planned, planned + change, everywhere<T>(false));
      addWhere(lanes, linear * sign, rates);
    }
    addWhere(spins, axes.toLocal(change) * sign, rates + 3);
  });
}
SUPPLE_INSTANTIATE(steadyExplicitTumbling);

template <Scalar T>
void steadyImplicitTumbling(const Model& m, const Data<T>& d, const MaskOf<T>* plain,
                            T* acceleration, double sign) {
  if (hasQuirk(m.opt, quirk::kSpinGainsEnergy)) return;
  forEachTumbler(m, d, [&](int tree, MaskOf<T> spins) {
    const MaskOf<T> lanes = spins && isOffCenter(m, d, tree);
    if (!any(lanes)) return;
    T* rates = acceleration + m.tree_dofadr[tree];
    const Vec3<T> taken = d.xmat[m.tree_bodyadr[tree]] * Vec3<T>::load(rates + 3);
    addWhere(lanes, centeringChange(m, d, tree, taken, taken, !plain[tree]) * sign, rates);
  });
}
SUPPLE_INSTANTIATE(steadyImplicitTumbling);

template <Scalar T>
void addCenteringForce(const Model& m, const Data<T>& d, const MaskOf<T>* plain, const T* slowing,
                       T* force) {
  if (hasQuirk(m.opt, quirk::kSpinGainsEnergy)) return;
  forEachTumbler(m, d, [&](int tree, MaskOf<T> spins) {
    const MaskOf<T> lanes = spins && isOffCenter(m, d, tree);
    if (!any(lanes)) return;
    const int body = m.tree_bodyadr[tree], first = m.tree_dofadr[tree];
    const auto& own = parameters(m, d);
    const Vec3<T> taken = d.xmat[body] * -Vec3<T>::load(slowing + first + 3);
    const Vec3<T> change = centeringChange(m, d, tree, taken, taken, !plain[tree]);
    const Vec3<T> push = change * own.body_subtreemass[body];
    addWhere(lanes, push + change * dofArmature(m, own, first), force + first);
    addWhere(lanes, d.xmat[body].toLocal(cross(d.subtree_com[body] - d.xpos[body], push)),
             force + first + 3);
  });
}
SUPPLE_INSTANTIATE(addCenteringForce);

}  // namespace supple
