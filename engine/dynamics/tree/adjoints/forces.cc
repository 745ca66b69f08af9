// Between the dofs and the bodies: motions go outward, and forces inward.
#include "engine/data/parameters.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/adjoints/adjoints.h"
#include "engine/dynamics/tree/adjoints/spatial_adjoints.h"
#include "engine/dynamics/tree/dof_groups.h"

namespace supple::adjoints {
namespace {

// From (S, rates).
struct BodyMotions {
  void forward(Numbers x, Numbers y, Arena& /*arena*/) const {
    const auto* axes = x.take<Motion<Pack>>(m.nv);
    auto* motions = y.take<Motion<Pack>>(m.nbody);
    motions[kWorld] = {};
    sumOutward(m, axes, x.take(m.nv), motions);
  }

  void backward(Numbers x, Numbers /*y*/, Numbers by_y, Numbers by_x, Arena& /*arena*/) const {
    const auto* axes = x.take<Motion<Pack>>(m.nv);
    const Pack* rates = x.take(m.nv);
    auto* by_motions = by_y.take<Force<Pack>>(m.nbody);
    auto* by_axes = by_x.take<Force<Pack>>(m.nv);
    Pack* by_rates = by_x.take(m.nv);
    sumInward(m, by_motions);
    for (int i : upTo(m.nv)) {
      by_axes[i] = by_motions[m.dof_bodyid[i]] * rates[i];
      by_rates[i] = dot(axes[i], by_motions[m.dof_bodyid[i]]);
    }
  }

  const Model& m;
};

// From (S, forces), and if it is `inertial` from (I, motions) too.
struct JointForces {
  struct Operands {
    const Motion<Pack>* axes;
    Force<Pack>* subtree_forces;
    const Inertia<Pack>* inertias;
    const Motion<Pack>* motions;
  };

  Operands sumUp(Numbers x) const {
    const int64_t count = inertial ? m.nbody : 0;
    const Operands in{x.take<Motion<Pack>>(m.nv), x.take<Force<Pack>>(m.nbody),
                      x.take<Inertia<Pack>>(count), x.take<Motion<Pack>>(count)};
    for (int b : upTo(count)) in.subtree_forces[b] -= in.inertias[b] * in.motions[b];
    sumInward(m, in.subtree_forces);
    return in;
  }

  void forward(Numbers x, Numbers y, Arena& /*arena*/) const {
    const Operands in = sumUp(x);
    Pack* forces = y.take(m.nv);
    for (int i : upTo(m.nv)) forces[i] = dot(in.axes[i], in.subtree_forces[m.dof_bodyid[i]]);
  }

  void backward(Numbers x, Numbers /*y*/, Numbers by_y, Numbers by_x, Arena& /*arena*/) const {
    const Operands in = sumUp(x);
    const Pack* weights = by_y.take(m.nv);
    auto* by_axes = by_x.take<Force<Pack>>(m.nv);
    auto* by_forces = by_x.take<Motion<Pack>>(m.nbody);
    for (int i : upTo(m.nv)) by_axes[i] = in.subtree_forces[m.dof_bodyid[i]] * weights[i];
    sumOutward(m, in.axes, weights, by_forces);
    if (!inertial) return;
    auto* by_inertias = by_x.take<Inertia<Pack>>(m.nbody);
    auto* by_motions = by_x.take<Force<Pack>>(m.nbody);
    for (int b : rootToLeaves(m)) {
      const Motion<Pack> weight = by_forces[b] * -1.0;
      by_inertias[b] = byInertia(weight, in.motions[b]);
      by_motions[b] = in.inertias[b] * weight;
    }
  }

  const Model& m;
  bool inertial;
};

// (cvel, cdof_dot, bias) from (S, I, qvel, gravity). With the weights of the bias taken as rates of
// the dofs, which give each body the motion W, their product with the bias is the sum of
//   W . (I A + V x* I V)
struct Bias {
  struct Operands {
    const Motion<Pack>* axes;
    const Inertia<Pack>* inertias;
    const Pack* qvel;
    const Vec3<Pack>* gravity;
  };
  struct Balance {
    Motion<Pack>* accelerations;
    Force<Pack>* subtree_forces;
  };

  Operands read(Numbers x) const {
    return {x.take<Motion<Pack>>(m.nv), x.take<Inertia<Pack>>(m.nbody), x.take(m.nv),
            x.take<Vec3<Pack>>(1)};
  }

  Balance balance(const Operands& in, const Motion<Pack>* velocities, const Motion<Pack>* rates,
                  Arena& arena) const {
    auto* accelerations = arena.array<Motion<Pack>>(m.nbody);
    auto* forces = arena.array<Force<Pack>>(m.nbody);
    accelerations[kWorld] = Motion<Pack>::translation(-*in.gravity);
    sumOutward(m, rates, in.qvel, accelerations);
    forces[kWorld] = {};
    for (int b : rootToLeaves(m)) {
      forces[b] =
          in.inertias[b] * accelerations[b] + cross(velocities[b], in.inertias[b] * velocities[b]);
    }
    sumInward(m, forces);
    return {accelerations, forces};
  }

  void forward(Numbers x, Numbers y, Arena& arena) const {
    const Operands in = read(x);
    auto* velocities = y.take<Motion<Pack>>(m.nbody);
    auto* rates = y.take<Motion<Pack>>(m.nv);
    Pack* bias = y.take(m.nv);
    velocities[kWorld] = {};
    for (int b : rootToLeaves(m)) {
      Motion<Pack> velocity = velocities[m.body_parentid[b]];
      Motion<Pack> before_group{};
      for (int i : dofsOf(m, b)) {
        if (startsGroup(m, i)) before_group = velocity;
        rates[i] = cross(before_group, in.axes[i]);
        velocity += in.axes[i] * in.qvel[i];
      }
      velocities[b] = velocity;
    }
    const Force<Pack>* forces = balance(in, velocities, rates, arena).subtree_forces;
    for (int i : upTo(m.nv)) bias[i] = dot(in.axes[i], forces[m.dof_bodyid[i]]);
  }

  void backward(Numbers x, Numbers y, Numbers by_y, Numbers by_x, Arena& arena) const {
    const Operands in = read(x);
    const auto* velocities = y.take<Motion<Pack>>(m.nbody);
    const auto* rates = y.take<Motion<Pack>>(m.nv);
    auto* by_velocities = by_y.take<Force<Pack>>(m.nbody);
    const auto* by_rates = by_y.take<Force<Pack>>(m.nv);
    const Pack* weights = by_y.take(m.nv);
    auto* by_axes = by_x.take<Force<Pack>>(m.nv);
    auto* by_inertias = by_x.take<Inertia<Pack>>(m.nbody);
    Pack* by_qvel = by_x.take(m.nv);

    const auto [accelerations, forces] = balance(in, velocities, rates, arena);
    auto* weighted = arena.array<Motion<Pack>>(m.nbody);
    auto* by_accelerations = arena.array<Force<Pack>>(m.nbody);
    weighted[kWorld] = {};
    by_accelerations[kWorld] = {};
    sumOutward(m, in.axes, weights, weighted);
    for (int b : rootToLeaves(m)) {
      const Inertia<Pack>& inertia = in.inertias[b];
      const Motion<Pack> swept = cross(weighted[b], velocities[b]);
      by_inertias[b] = byInertia(weighted[b], accelerations[b]);
      by_inertias[b] += byInertia(swept, velocities[b]);
      by_accelerations[b] = inertia * weighted[b];
      by_velocities[b] += inertia * swept - cross(weighted[b], inertia * velocities[b]);
    }
    sumInward(m, by_accelerations);
    *by_x.take<Vec3<Pack>>(1) = -by_accelerations[kWorld].linear;

    for (int b : leavesToRoot(m)) {
      Motion<Pack> velocity = velocities[b];
      Force<Pack> by_velocity = by_velocities[b];
      for (int end = m.body_dofadr[b] + m.body_dofnum[b]; end > m.body_dofadr[b];) {
        const Counter<1> group = groupOf(m, end - 1);
        for (int i : group) velocity = velocity - in.axes[i] * in.qvel[i];
        const Force<Pack> past_group = by_velocity;
        for (int i : group) {
          const Force<Pack> by_rate = by_rates[i] + by_accelerations[b] * in.qvel[i];
          by_axes[i] = forces[b] * weights[i] + past_group * in.qvel[i] - cross(velocity, by_rate);
          by_qvel[i] = dot(in.axes[i], past_group) + dot(rates[i], by_accelerations[b]);
          by_velocity += cross(in.axes[i], by_rate);
        }
        end = *group.begin();
      }
      by_velocities[m.body_parentid[b]] += by_velocity;
    }
  }

  const Model& m;
};

}  // namespace

void moveBodies(const Model& m, const Data<Taped>& d, Taped* rates, Motion<Taped>* motions) {
  Tape::current().apply(BodyMotions{m}, {numbersOf(d.cdof, m.nv), numbersOf(rates, m.nv)},
                        {numbersOf(motions, m.nbody)});
}

void applyToBodies(const Model& m, const Data<Taped>& d, Force<Taped>* forces,
                   Motion<Taped>* motions, Taped* qfrc) {
  Scratch scratch(d);
  auto* added = scratch.array<Taped>(m.nv);
  const int64_t count = motions ? m.nbody : 0;
  Tape::current().apply(JointForces{m, motions != nullptr},
                        {numbersOf(d.cdof, m.nv), numbersOf(forces, m.nbody),
                         numbersOf(d.cinert, count), numbersOf(motions, count)},
                        {numbersOf(added, m.nv)});
  for (int i : upTo(m.nv)) qfrc[i] += added[i];
}

void velocitiesAndBias(const Model& m, Data<Taped>& d) {
  Vec3<Taped> pull = gravity(m, d);
  Tape::current().apply(
      Bias{m},
      {numbersOf(d.cdof, m.nv), numbersOf(d.cinert, m.nbody), numbersOf(d.qvel, m.nv),
       numbersOf(&pull, 1)},
      {numbersOf(d.cvel, m.nbody), numbersOf(d.cdof_dot, m.nv), numbersOf(d.qfrc_bias, m.nv)});
  d.cvel[kWorld] = {};
}

}  // namespace supple::adjoints
