// Seen from the body, its momentum L = I w turns backward with its spin w. Over a step h,
//   L' = R(-h w_m) L
// where w_m is the spin half way, found likewise. What is left of the error is scaled away. The
// body's center of mass, at r from its origin, keeps its velocity:
//   v' + R(h w') (w' x r) = v + w x r
#include "engine/step/integrators/tumbling.h"

#include "engine/data/sleep.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/math/linear/small_dense.h"
#include "engine/math/scalar/pack.h"
#include "engine/step/integrators/implicit.h"

namespace supple {
namespace {

// Cayley's rotation, which is that by `turn` to second order.
template <Scalar T>
Vec3<T> turned(const Vec3<T>& turn, const Vec3<T>& x) {
  const Vec3<T> once = cross(turn, x);
  return x + (once + cross(turn, once) * 0.5) / (1.0 + 0.25 * squaredNorm(turn));
}

// Not inlined, so that a lane always rounds the same way.
template <Scalar T>
[[gnu::noinline]] Motion<T> correctionOf(const Model& m, const Data<T>& d, int tree) {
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
    return spin + spinOf(turned(-turn, momentum) - momentum);
  };
  Vec3<T> next = after(after(spin * (0.5 * h)) * h);
  next = next * sqrt(energyOf(spin) / max(energyOf(next), kTiny));

  const Vec3<T> plain = spinOf(cross(momentum, spin));
  const Vec3<T> r = d.subtree_com[body] - d.xpos[body];
  const Vec3<T> around = cross(spin, r);
  const Vec3<T> linear =
      (around - turned(next * h, cross(next, r))) / h + cross(plain, r) + cross(spin, around);
  const T share = whole.mass / (whole.mass + dofArmature(m, parameters(m, d), first));
  return {d.xmat[body].toLocal((next - spin) / h - plain), linear * share};
}

}  // namespace

template <Scalar T>
void steadyTumbling(const Model& m, const Data<T>& d, T* acceleration, double sign) {
  constexpr double kLeastTurn = 3e-4;  // radians in a step; below it, the gain is under 1e-7
  if (hasQuirk(m.opt, quirk::kSpinGainsEnergy) && !needs(m, kSweptContacts)) return;
  for (int tree : upTo(m.ntree)) {
    if (!isRigidFreeBody(m, tree) || treeAsleep(d, tree)) continue;
    const Vec3<T> turn = d.cvel[m.tree_bodyadr[tree]].angular * timestep(m, d);
    const MaskOf<T> spins = squaredNorm(turn) > square(kLeastTurn);
    if (!any(spins)) continue;
    if (kOneWorld<T> && needs(m, kRowlessContacts) && d.nisland > 0 && d.tree_island[tree] >= 0)
      continue;  // its substeps see to it
    const Motion<T> correction = correctionOf(m, d, tree);
    T* own = acceleration + m.tree_dofadr[tree];
    for (int k : upTo(3)) {
      own[k] += select(spins, sign * correction.linear[k], T(0.0));
      own[3 + k] += select(spins, sign * correction.angular[k], T(0.0));
    }
  }
}
SUPPLE_INSTANTIATE(steadyTumbling);

}  // namespace supple
