// An impulse p at an arm r changes the velocity of that point by p / m + (I^-1 (r x p)) x r, and a
// twist t changes it by (I^-1 t) x r. The block of a weld is solved by eliminating the twist.
#include "engine/solver/wide/wide_joint.h"

#include <cassert>

#include "engine/constraint/kinds/attachment.h"

namespace supple {
namespace {

constexpr double kUnconstrained = 1e30;  // the angular compliance of a connect among welds

// The exponential map to third order, which is enough for the turn of one step.
Vec3<Pack> turned(const Vec3<Pack>& v, const Vec3<Pack>& turn) {
  const Pack stretch = 0.5 + squaredNorm(turn) * (1.0 / 24);
  return normalized(Quat<Pack>::of(1.0, turn * stretch)) * v;
}

template <class Column>
Mat3<Pack> matrixOf(Column column) {
  using Axes = Vec3<Pack>;
  return Mat3<Pack>::fromColumns(column(Axes::axis(0)), column(Axes::axis(1)),
                                 column(Axes::axis(2)));
}

}  // namespace

void JointBundle::prestep(const Model& m, const WorldData& d, const FreeBodies& bodies,
                          std::span<const Item> items, const LastForces& last, double substep) {
  assert(std::ssize(items) <= Pack::kLanes);
  *this = {};
  angular_compliance = kUnconstrained;
  for (int i : upTo(std::ssize(items))) {
    const int row = items[i].row;
    const Attachment link(m, d, d.efc_id[row]);
    for (int side : upTo(2)) {
      sides[side].set(i, bodies, items[i].bodies[side]);
      setLane(arms[side], i, link.points[side] - bodies.masses[items[i].bodies[side]].center);
    }
    const Spring spring(m, d, row, substep);
    rate.setLane(i, spring.rate);
    linear_compliance.setLane(i, spring.compliance);
    setLane(initial_error.linear, i, link.points[0] - link.points[1]);
    setLane(impulse.linear, i, Vec3d::load(last.rows + row) * substep);
    if (!link.weld || link.length == 0) continue;

    welds = true;
    // The rows measure half the angle, times the length.
    const double compliance = Spring(m, d, row + 3, substep).compliance;
    angular_compliance.setLane(i, compliance / square(0.5 * link.length));
    setLane(initial_error.angular, i, toRotationVector(link.quats[0] * link.quats[1].inverse()));
    setLane(impulse.angular, i, link.torque(Vec3d::load(last.rows + row + 3)) * substep);
  }
  initial_arms[0] = arms[0];
  initial_arms[1] = arms[1];
  bias = initial_error * -rate;

  compliance_ratio = Spring::leastComplianceRatio(rate, substep);
  const auto remaining = [&](Pack compliance, Pack inverse_mass) {
    return max(compliance - compliance_ratio * inverse_mass, Pack(0.0)) / (1.0 + compliance_ratio);
  };
  const Vec3<Pack> inverse_moments = (sides[0].inverse_inertia + sides[1].inverse_inertia).diagonal;
  linear_compliance = remaining(linear_compliance, sides[0].inverse_mass + sides[1].inverse_mass);
  angular_compliance = remaining(
      angular_compliance, (inverse_moments.x + inverse_moments.y + inverse_moments.z) * (1.0 / 3));
  computeEffectiveMass();
}

[[gnu::flatten]] void JointBundle::computeEffectiveMass() {
  const BodyLanes &a = sides[0], &b = sides[1];
  const auto spinFrom = [&](int side, const Vec3<Pack>& p) {
    return sides[side].inverse_inertia * cross(arms[side], p);
  };
  Symmetric3<Pack> inverse_linear_mass =
      Symmetric3<Pack>::scalar(a.inverse_mass + b.inverse_mass + linear_compliance) +
      Symmetric3<Pack>::of(matrixOf([&](const Vec3<Pack>& p) {
        return cross(spinFrom(0, p), arms[0]) + cross(spinFrom(1, p), arms[1]);
      }));
  if (welds) {
    angular_mass =
        (a.inverse_inertia + b.inverse_inertia + Symmetric3<Pack>::scalar(angular_compliance))
            .inverse();
    const Mat3<Pack> spins =
        matrixOf([&](const Vec3<Pack>& p) { return spinFrom(0, p) + spinFrom(1, p); });
    coupling =
        Mat3<Pack>::fromColumns(angular_mass * spins.column(0), angular_mass * spins.column(1),
                                angular_mass * spins.column(2));
    inverse_linear_mass =
        inverse_linear_mass + Symmetric3<Pack>::of(spins.transposed() * coupling) * -1.0;
  }
  linear_mass = inverse_linear_mass.inverse();
}

inline void JointBundle::applyImpulse(Motion<Pack> (&velocities)[2],
                                      const Force<Pack>& change) const {
  sides[0].applyImpulse(velocities[0], change.linear,
                        change.angular + cross(arms[0], change.linear));
  sides[1].applyImpulse(velocities[1], -change.linear,
                        -(change.angular + cross(arms[1], change.linear)));
}

void JointBundle::warmStart(const FreeBodies& bodies) const {
  Motion<Pack> velocities[2] = {sides[0].velocity(bodies), sides[1].velocity(bodies)};
  applyImpulse(velocities, impulse);
  for (int side : upTo(2)) sides[side].scatter(bodies, velocities[side]);
}

void JointBundle::updateArms(const FreeBodies& bodies) {
  Motion<Pack> error = initial_error;
  for (int side : upTo(2)) {
    const Pack sign = side ? -1.0 : 1.0;
    const Motion<Pack> displacement = sides[side].displacement(bodies);
    const Vec3<Pack> arm = turned(initial_arms[side], displacement.angular);
    error +=
        Motion<Pack>{displacement.angular, displacement.linear + arm - initial_arms[side]} * sign;
    Motion<Pack> velocity = sides[side].velocity(bodies);
    velocity.angular +=
        sides[side].inverse_inertia * cross(arm - arms[side], impulse.linear * sign);
    sides[side].scatter(bodies, velocity);
    arms[side] = arm;
  }
  bias = error * -rate;
  computeEffectiveMass();
}

[[gnu::flatten]] void JointBundle::solve(const FreeBodies& bodies, double /*substep*/,
                                         bool last_of_substep) {
  Motion<Pack> velocities[2] = {sides[0].velocity(bodies), sides[1].velocity(bodies)};
  const Vec3<Pack> relative_velocity = velocities[0].at(arms[0]) - velocities[1].at(arms[1]);
  Vec3<Pack> error = bias.linear - relative_velocity - impulse.linear * linear_compliance;
  Force<Pack> solved{};
  if (welds) {
    const Vec3<Pack> angular_error = bias.angular - velocities[0].angular + velocities[1].angular -
                                     impulse.angular * angular_compliance;
    solved.angular = angular_mass * angular_error;
    error -= coupling.toLocal(angular_error);
  }
  solved.linear = linear_mass * error;
  if (welds) solved.angular -= coupling * solved.linear;

  const Force<Pack> change =
      (solved - impulse * compliance_ratio) * (1.0 / (1.0 + compliance_ratio));
  impulse += change;
  applyImpulse(velocities, change);
  for (int side : upTo(2)) sides[side].scatter(bodies, velocities[side]);
  if (last_of_substep) total += impulse;
}

void JointBundle::publish(const Model& m, WorldData& d, std::span<const Item> items,
                          const LastForces& last, double substep) const {
  for (int i : upTo(std::ssize(items))) {
    const int row = items[i].row, rows = blockSize(d, row);
    (lane(total.linear, i) / m.opt.timestep).store(d.efc_force + row);
    for (int r : run(row, rows)) {
      const JacobianRow jacobian(m, d, r);
      d.efc_b[r] = -d.efc_aref[r];
      for (int k : upTo(jacobian.size))
        d.efc_b[r] += jacobian[k] * d.qacc_smooth[jacobian.columns[k]];
    }
    std::fill_n(d.efc_state + row, rows, mjCNSTRSTATE_QUADRATIC);
    (lane(impulse.linear, i) / substep).store(last.rows + row);
    if (rows == 3) continue;
    const Attachment link(m, d, d.efc_id[row]);
    const double scale = max(square(0.5 * link.length), mjMINVAL);
    (link.twistRate(lane(total.angular, i)) / (scale * m.opt.timestep))
        .store(d.efc_force + row + 3);
    (link.twistRate(lane(impulse.angular, i)) / (scale * substep)).store(last.rows + row + 3);
  }
}

}  // namespace supple
