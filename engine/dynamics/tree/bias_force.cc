// Gravity, Coriolis and centrifugal forces by recursive Newton-Euler (Featherstone, ch. 5).
#include "engine/dynamics/tree/bias_force.h"

#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tendon/tendon.h"
#include "engine/dynamics/tree/adjoints/adjoints.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

template <Scalar T>
[[gnu::flatten]] void newtonEulerOnRun(const Model& m, const Data<T>& d, const BodyRun& bodies,
                                       const T* acceleration, T* force) {
  Scratch scratch(d);
  auto* accelerations = scratch.array<Motion<T>>(bodies.end - bodies.first + 1);
  auto* forces = scratch.array<Force<T>>(bodies.end - bodies.first + 1);
  const auto slot = [before = bodies.first - 1](int body) {
    return std::max(body - before, kWorld);
  };

  const auto isClosedForm = [&](int body) {
    return kOneWorld<T> && !acceleration && spinsAboutItsAxes(m, body);
  };

  const auto isFixed = [&](int body) { return kOneWorld<T> && m.body_weldid[body] == kWorld; };
  // A fixed body shares the slot of the world.
  const auto slotOfParent = [&](int body) {
    return isFixed(m.body_parentid[body]) ? kWorld : slot(m.body_parentid[body]);
  };

  // Accelerating the world upward stands in for gravity on every body.
  accelerations[kWorld] = Motion<T>::translation(-gravity(m, d));

  for (int b : bodies.rootToLeaves()) {
    bodies.pace();
    if (bodyAsleep(d, b) || isFixed(b)) continue;
    if constexpr (kOneWorld<T>) {
      if (isClosedForm(b)) {  // Euler's equations
        const Vec3d spin = Vec3d::load(d.qvel + m.body_dofadr[b] + 3);
        (accelerations[kWorld].linear * m.body_mass[b]).store(force + m.body_dofadr[b]);
        cross(spin, scale(m.body_inertia[b], spin)).store(force + m.body_dofadr[b] + 3);
        if (m.nspringbone > 0) {
          accelerations[slot(b)] = {};
          forces[slot(b)] = {};
        }
        continue;
      }
    }
    Motion<T> sum = accelerations[slotOfParent(b)];
    for (int i : dofsOf(m, b)) {
      if (!isParticle(m, b)) sum += d.cdof_dot[i] * d.qvel[i];
      if (acceleration) sum += d.cdof[i] * acceleration[i];
    }
    accelerations[slot(b)] = sum;
    // The torque on a particle does no work.
    forces[slot(b)] = isParticle(m, b)
                          ? Force<T>{{}, sum.linear * d.cinert[b].mass}
                          : d.cinert[b] * sum + cross(d.cvel[b], d.cinert[b] * d.cvel[b]);
  }
  for (int b : bodies.leavesToRoot()) {
    bodies.pace();
    if (bodyAsleep(d, b) || isFixed(b) || isClosedForm(b)) continue;
    const Force<T> total = forces[slot(b)];
    for (int i : dofsOf(m, b)) force[i] = dot(d.cdof[i], total);
    if (const int parent = slotOfParent(b); parent != kWorld) forces[parent] += total;
  }
}

void listVelocities(const Model& /*m*/, const WorldData& d, const BodyRun& bodies,
                    ReadAhead& ahead) {
  ahead.add(bodies.rootToLeaves(), d.cinert, d.cvel);
  ahead.add(bodies.dofs(), d.qvel, d.cdof, d.cdof_dot, d.qfrc_bias);
}

// For a tree that is a free joint and no more. Its bias does not vary with its linear velocity.
template <Scalar T>
void subtractGyroscopicDerivative(const Model& m, Data<T>& d, int body, int first_dof) {
  const Inertia<T> inertia = d.crb[body];
  const Motion<T> v = d.cvel[body], *axes = d.cdof + first_dof + 3;
  const Force<T> momentum = inertia * v;
  T* block = d.qDeriv + m.D_rowadr[first_dof];
  for (int k : upTo(3)) {
    const Force<T> change = inertia * d.cdof_dot[first_dof + 3 + k] + cross(axes[k], momentum) +
                            cross(v, inertia * axes[k]);
    for (int i = 0; i < 3; i++) {
      block[6 * i + 3 + k] -= change.linear[i];
      block[6 * (3 + i) + 3 + k] -= dot(axes[i], change);
    }
  }
}

}  // namespace

template <Scalar T>
void newtonEuler(const Model& m, const Data<T>& d, const T* acceleration, T* force) {
  forEachBodyRun(
      m, d, [&](const BodyRun& bodies) { newtonEulerOnRun(m, d, bodies, acceleration, force); });
}
template void newtonEuler(const Model&, const Data<double>&, const double*, double*);

template <Scalar T>
void velocitiesAndBias(const Model& m, Data<T>& d) {
  if constexpr (std::is_same_v<T, Taped>) {
    adjoints::velocitiesAndBias(m, d);
  } else {
    d.cvel[kWorld] = {};
    forEachBodyRun(m, d,
                   [&](const BodyRun& bodies) {
                     moveRun(m, d, bodies);
                     newtonEulerOnRun<T>(m, d, bodies, nullptr, d.qfrc_bias);
                   },
                   {3, listVelocities});
  }
  for (int t : upTo(m.ntendon)) {
    const T armature = tendonArmature(m, parameters(m, d), t);
    if (any(armature != 0.0)) tendonRow(m, d, t).addTo(d.qfrc_bias, armature * tendonBias(m, d, t));
  }
}
SUPPLE_INSTANTIATE(velocitiesAndBias);

// For a body with velocity v below dof j, whose axis is S:
//   dv/dq'j = S,   da/dq'j = A + S x v,   where A = dS/dt - S x (velocity just past j's joint).
// So the body's force changes by I A + B S, with B S = I (S x v) + S x* I v + v x* I S.
// I and B add up over subtrees, and two dofs interact through the subtree of the deeper one.
template <Scalar T>
void subtractBiasDerivative(const Model& m, Data<T>& d, int tree) {
  struct Coriolis {
    Force<T> columns[6];
    Force<T> operator*(const Motion<T>& s) const {
      Force<T> sum{};
      for (int k : upTo(6)) sum += columns[k] * s[k];
      return sum;
    }
  };
  const int first_body = m.tree_bodyadr[tree], body_count = m.tree_bodynum[tree];
  const int first_dof = m.tree_dofadr[tree];
  if (m.tree_dofnum[tree] == 6 && m.jnt_type[m.dof_jntid[first_dof]] == mjJNT_FREE) {
    return subtractGyroscopicDerivative(m, d, first_body, first_dof);
  }
  Scratch scratch(d);
  auto* coriolis = scratch.array<Coriolis>(body_count);
  auto* drift = scratch.array<Motion<T>>(m.tree_dofnum[tree]);

  for (int b : run(first_body, body_count)) {
    const Inertia<T>& inertia = d.cinert[b];
    const Motion<T>& v = d.cvel[b];
    for (int k : upTo(6)) {
      Motion<T> s{};
      s[k] = 1.0;
      coriolis[b - first_body].columns[k] =
          inertia * cross(s, v) + cross(s, inertia * v) + cross(v, inertia * s);
    }
    Motion<T> past = d.cvel[m.body_parentid[b]];
    for (int j : jointsOf(m, b)) {
      const int total = dofCount(m.jnt_type[j]), group = std::min(total, 3);
      for (int start = m.jnt_dofadr[j]; start < m.jnt_dofadr[j] + total; start += group) {
        for (int i : run(start, group)) past += d.cdof[i] * d.qvel[i];
        for (int i : run(start, group))
          drift[i - first_dof] = d.cdof_dot[i] - cross(d.cdof[i], past);
      }
    }
  }

  for (int b : Counter<-1>(first_body + body_count - 1, first_body - 1)) {
    const Coriolis& subtree = coriolis[b - first_body];
    const auto response = [&](int j) {
      return d.crb[b] * drift[j - first_dof] + subtree * d.cdof[j];
    };
    for (int i : dofsOf(m, b)) {
      const Force<T> own = response(i);
      d.qDeriv[entryBelow(m, i, i)] -= dot(d.cdof[i], own);
      for (int j = m.dof_parentid[i]; j >= 0; j = m.dof_parentid[j]) {
        d.qDeriv[entryBelow(m, i, j)] -= dot(d.cdof[i], response(j));
        d.qDeriv[entryAbove(m, i, j)] -= dot(d.cdof[j], own);
      }
    }
    if (b == first_body) break;
    for (int k : upTo(6))
      coriolis[m.body_parentid[b] - first_body].columns[k] += subtree.columns[k];
  }
}
SUPPLE_INSTANTIATE(subtractBiasDerivative);

}  // namespace supple
