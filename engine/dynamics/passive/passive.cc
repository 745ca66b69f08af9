#include "engine/dynamics/passive/passive.h"

#include "engine/data/callbacks.h"
#include "engine/data/plugins.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/passive/tendon_force.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

template <Scalar T>
void springForce(const Model& m, Data<T>& d) {
  forEachJointSpring(
      m, d, [&](const auto& spring, int dof, T x) { d.qfrc_spring[dof] = -spring.spring(x); },
      [&](const auto& spring, int dof, const Vec3<T>& x) {
        const T distance = max(norm(x), mjMINVAL);
        (x * (-spring.spring(distance) / distance)).store(d.qfrc_spring + dof);
      });
  forEachTendonSpring(m, d, [&](const PolynomialOf<T>& spring, int t, T x) {
    tendonRow(m, d, t).addTo(d.qfrc_spring, -spring.spring(x));
  });
}

template <Scalar T>
void damperForce(const Model& m, Data<T>& d) {
  forEachAwakeStretch(m, d, BodyRun::all(m), [&](const BodyRun& awake) {
    for (int i : awake.dofs())
      d.qfrc_damper[i] = -dofDamping(m, parameters(m, d), i).damper(d.qvel[i]);
  });
  for (int t : upTo(m.ntendon)) {
    const PolynomialOf<T> damping = tendonDamping(m, parameters(m, d), t);
    if (damping.isZero()) continue;
    tendonRow(m, d, t).addTo(d.qfrc_damper, -damperTension(m, d, t, damping).tension);
  }
}

template <Scalar T>
void compensateGravity(const Model& m, Data<T>& d) {
  Scratch scratch(d);
  auto* lift = scratch.array<Force<T>>(m.nbody);
  for (int b : upTo(m.nbody)) {
    const T lifted = parameters(m, d).body_mass[b] * parameters(m, d).body_gravcomp[b];
    lift[b] = forceAt<T>(m, d, b, d.xipos[b], gravity(m, d) * -lifted);
  }
  applyToBodies(m, d, lift, d.qfrc_gravcomp);
  for (int i : upTo(m.nv)) {
    if (!m.jnt_actgravcomp[m.dof_jntid[i]]) d.qfrc_passive[i] += d.qfrc_gravcomp[i];
  }
}

}  // namespace

template <Scalar T>
void passiveForce(const Model& m, Data<T>& d) {
  for (T* part : {d.qfrc_spring, d.qfrc_damper, d.qfrc_gravcomp, d.qfrc_fluid}) {
    std::fill_n(part, m.nv, T(0.0));
  }
  if (!disabled(m, mjDSBL_SPRING)) springForce(m, d);
  if (!disabled(m, mjDSBL_DAMPER)) damperForce(m, d);
  if (hasFluid(m, d)) fluidForce(m, d);
  for (int i : upTo(m.nv))
    d.qfrc_passive[i] = d.qfrc_spring[i] + d.qfrc_damper[i] + d.qfrc_fluid[i];
  if (passiveDisabled(m)) return;

  if (m.flg_gravcomp) compensateGravity(m, d);
  if constexpr (kOneWorld<T>) {
    if (mjcb_passive) callBack(mjcb_passive, raw(m), raw(d));
    if (m.nplugin > 0) runPassivePlugins(raw(m), raw(d));
  }
}
SUPPLE_INSTANTIATE(passiveForce);

template <Scalar T>
void potentialEnergy(const Model& m, Data<T>& d) {
  T energy = 0.0;
  for (int b : rootToLeaves(m))
    energy -= parameters(m, d).body_mass[b] * dot(gravity(m, d), d.xipos[b]);
  if (!disabled(m, mjDSBL_SPRING)) {
    const auto add = [&](const auto& spring, int, T x) { energy += spring.springEnergy(x); };
    forEachJointSpring(m, d, add, [&](const auto& spring, int dof, const Vec3<T>& x) {
      add(spring, dof, norm(x));
    });
    forEachTendonSpring(m, d, add);
    for (int f : upTo(m.nflex)) {
      if (m.flex_edgestiffness[f] == 0 || m.flex_rigid[f]) continue;
      for (int e : run(m.flex_edgeadr[f], m.flex_edgenum[f])) {
        energy +=
            0.5 * m.flex_edgestiffness[f] * square(d.flexedge_length[e] - m.flexedge_length0[e]);
      }
    }
  }
  d.energy[0] = energy;
  d.flg_energypos = true;
}
SUPPLE_INSTANTIATE(potentialEnergy);

template <Scalar T>
void kineticEnergy(const Model& m, Data<T>& d) {
  Scratch scratch(d);
  auto* momentum = scratch.array<T>(m.nv);
  T energy = 0.0;
  forEachAwakeStretch(m, d, BodyRun::all(m), [&](const BodyRun& awake) {
    multiplyTrees(m, d.M, d.qvel, momentum, awake.dofs());
    for (int i : awake.dofs()) energy += 0.5 * d.qvel[i] * momentum[i];
  });
  d.energy[1] = energy;
  d.flg_energyvel = true;
}
SUPPLE_INSTANTIATE(kineticEnergy);

}  // namespace supple
