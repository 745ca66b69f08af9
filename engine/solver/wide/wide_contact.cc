#include "engine/solver/wide/wide_contact.h"

#include <cassert>

#include "engine/collision/surface_velocity.h"
#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/softness.h"

namespace supple {
namespace {

constexpr double kFarAway = 1e30;  // meters: the gap of a point that a lane lacks
// Keeps a divisor from being zero, and is lost in the rounding of any real one.
constexpr double kLeastDivisor = 1e-100;

double spinningFriction(const mjContact& contact) {
  return contact.dim > 3 ? contact.friction[2] : 0;
}

Pack reciprocal(Pack x) { return 1.0 / max(x, Pack(mjMINVAL)); }

// What the contact's rows together would have for R, at an impedance of one half.
double inverseInertia(const Model& m, const mjContact& contact) {
  const double weight = m.body_invweight0[m.geom_bodyid[contact.geom[0]]][0] +
                        m.body_invweight0[m.geom_bodyid[contact.geom[1]]][0];
  if (contact.dim == 1 || !isPyramidal(m)) return weight;
  const double squared = square(contact.friction[0]);
  return weight * squared * (1 + squared) / (max(m.opt.impratio, mjMINVAL) * (contact.dim - 1));
}

}  // namespace

void ContactBundle::prefetch(const WorldData& d, std::span<const Item> items,
                             const LastForces& last) {
  for (const Item& item : items) {
    for (int c : std::span(item.contacts, item.size)) {
      supple::prefetch(d.contact + c, sizeof(mjContact));
      supple::prefetch(&d.contact[c].dim, 2 * kAlignment);
      supple::prefetch(last.contacts + c, sizeof(Force<double>));
    }
  }
}

void ContactBundle::load(int i, const Model& m, const WorldData& d, const FreeBodies& bodies,
                         const Item& item, const LastForces& last, double substep) {
  assert(item.size >= 1 && item.size <= size);
  const mjContact& first = d.contact[item.contacts[0]];
  const Mat3d frame = Mat3d::load(first.frame);
  setLane(normal, i, frame[0]);
  setLane(tangents[0], i, frame[1]);
  setLane(tangents[1], i, frame[2]);
  const double friction = first.dim > 1 ? first.friction[0] : 0;
  sliding.friction.setLane(i, friction);
  if (first.dim == 6) {
    rolling.friction.setLane(i, first.friction[3]);
    rolls = true;
  }

  double pressures[kMostPoints], pressure = 0;
  for (int k : upTo(item.size)) {
    pressures[k] = max(dot(last.contacts[item.contacts[k]].linear, frame[0]), 0);
    pressure += pressures[k];
  }
  const auto shareOf = [&](int k) {
    return pressure > 0 ? pressures[k] / pressure : 1.0 / item.size;
  };
  Vec3d centers[2] = {};
  for (int k : upTo(item.size)) {
    const double share = shareOf(k);
    for (int side : upTo(2)) centers[side] += pointOn(d.contact[item.contacts[k]], side) * share;
  }
  for (int side : upTo(2)) {
    sides[side].set(i, bodies, item.bodies[side]);
    setLane(arms[side], i, centers[side] - bodies.masses[item.bodies[side]].center);
  }

  const double weight = inverseInertia(m, first);
  Force<double> last_wrench{};  // about the center
  for (int k : upTo(item.size)) {
    const mjContact& contact = d.contact[item.contacts[k]];
    const double gap = contact.dist - contact.includemargin;
    const Softness soft = Softness(m, first.solref, first.solimp, gap)
                              .withoutRebound(m, m.opt.timestep, first.solref);
    const Spring spring(m, soft.stiffness * soft.impedance, soft.damping,
                        weight * (1 - soft.impedance) / soft.impedance, substep);
    const Vec3d offset = pointOn(contact, 1) - centers[1];
    Point& point = points[k];
    double approach = 0;
    for (int side : upTo(2)) {
      const Vec3d arm = pointOn(contact, side) - bodies.masses[item.bodies[side]].center;
      setLane(point.angular_jacobian[side], i, cross(arm, frame[0]));
      if (!needs(m, kSweptContacts)) continue;
      approach +=
          (1 - 2 * side) * dot(bodies.motions[item.bodies[side]].velocity.at(arm), frame[0]);
    }
    const bool impact = isSpeculative(contact) || approach > 2 * Cushion::kFastestSinking;
    point.gap.setLane(i, gap + skin(m));
    point.rate.setLane(i, spring.rate);
    point.compliance.setLane(i, impact ? 0 : spring.compliance);
    point.twist_radius.setLane(i,
                               friction * norm(cross(offset, frame[0])) + spinningFriction(first));
    point.impulse.setLane(i, pressures[k] * substep);
    const Force<double>& force = last.contacts[item.contacts[k]];
    last_wrench += Force<double>::acting(offset, force.linear, force.angular);
    if (first.dim != 6) continue;
    for (int t : upTo(2)) {
      const double torque = dot(force.angular, frame[1 + t]);
      rolling.impulse[t].setLane(i, rolling.impulse[t].lane(i) + torque * substep);
    }
  }
  twist.setLane(i, dot(last_wrench.angular, frame[0]) * substep);
  for (int t : upTo(2))
    sliding.impulse[t].setLane(i, dot(last_wrench.linear, frame[1 + t]) * substep);

  if (!m.flg_surfacevel && !infersMocapMotion(m)) return;
  Vec3d slide{};  // at the center of pressure
  for (int k : upTo(item.size)) {
    const mjContact& contact = d.contact[item.contacts[k]];
    const Mat3d axes = Mat3d::load(contact.frame);
    slide += (axes[1] * contact.surfacevel[0] + axes[2] * contact.surfacevel[1]) * shareOf(k);
    if (const auto mocap = mocapMotionAt(m, d, contact))
      points[k].mocap_rate.setLane(i, dot(frame[0], mocap->velocity.linear));
  }
  for (int t : upTo(2)) surface_velocity[t].setLane(i, dot(slide, frame[1 + t]));
  surface_spin.setLane(i, first.surfacevel[2]);
}

void ContactBundle::prestep(const Model& m, const WorldData& d, const FreeBodies& bodies,
                            std::span<const Item> items, const LastForces& last, double substep) {
  assert(!items.empty() && std::ssize(items) <= Pack::kLanes);
  *this = {};
  size = std::ranges::max(items, {}, &Item::size).size;
  for (int k : upTo(size)) points[k].gap = kFarAway;
  for (int i : upTo(std::ssize(items))) load(i, m, d, bodies, items[i], last, substep);
  max_push_speed = cappedRecovery(m, kFarAway);

  const auto& [a, b] = sides;
  const Pack inverse_mass = a.inverse_mass + b.inverse_mass;
  for (Point& point : std::span(points, size)) {
    const Pack inverse_effective_mass = inverse_mass +
                                        a.inverseInertiaAbout(point.angular_jacobian[0]) +
                                        b.inverseInertiaAbout(point.angular_jacobian[1]);
    point.compliance = max(point.compliance, Spring::leastComplianceRatio(point.rate, substep) *
                                                 inverse_effective_mass);
    point.effective_mass = reciprocal(inverse_effective_mass + point.compliance);
  }

  // One mass for both tangents, from a bound on the larger eigenvalue. With a matrix, clamping to
  // the circle would leave a friction that does not oppose the sliding.
  const auto planarMass = [&](Pack base, const Vec3<Pack>(&of_a)[2], const Vec3<Pack>(&of_b)[2]) {
    const auto entry = [&](int s, int t) {
      return dot(of_a[s], sides[0].inverse_inertia * of_a[t]) +
             dot(of_b[s], sides[1].inverse_inertia * of_b[t]);
    };
    return reciprocal(base + max(entry(0, 0), entry(1, 1)) + abs(entry(0, 1)));
  };
  sliding.mass =
      planarMass(inverse_mass, {cross(arms[0], tangents[0]), cross(arms[0], tangents[1])},
                 {cross(arms[1], tangents[0]), cross(arms[1], tangents[1])});
  if (rolls) rolling.mass = planarMass(0.0, tangents, tangents);
  twist_mass = reciprocal(a.inverseInertiaAbout(normal) + b.inverseInertiaAbout(normal));

  // The frictions are solved at the same time, and each moves the others. With a warm start, an
  // overshoot of a third would grow, so their masses are cut by their correlation.
  const Vec3<Pack> drift =
      cross(a.inverse_inertia * normal, arms[0]) + cross(b.inverse_inertia * normal, arms[1]);
  const Pack coupling = square(dot(drift, tangents[0])) + square(dot(drift, tangents[1]));
  const Pack correlation = min(sqrt(coupling * sliding.mass * twist_mass), Pack(1.0));
  const Pack cut = 1.0 / select(rolling.friction > 0.0, Pack(3.0), 1.0 + correlation);
  sliding.mass *= cut;
  twist_mass *= cut;
  rolling.mass *= cut;
}

// At the center of pressure, on the second side.
inline void ContactBundle::applyImpulse(Motion<Pack> (&velocities)[2], const Vec3<Pack>& linear,
                                        const Vec3<Pack>& angular) const {
  sides[0].applyImpulse(velocities[0], -linear, -(angular + cross(arms[0], linear)));
  sides[1].applyImpulse(velocities[1], linear, angular + cross(arms[1], linear));
}

[[gnu::flatten]] void ContactBundle::warmStart(const FreeBodies& bodies) const {
  Motion<Pack> velocities[2] = {sides[0].velocity(bodies), sides[1].velocity(bodies)};
  for (const Point& point : std::span(points, size)) {
    sides[0].applyImpulse(velocities[0], normal * -point.impulse,
                          point.angular_jacobian[0] * -point.impulse);
    sides[1].applyImpulse(velocities[1], normal * point.impulse,
                          point.angular_jacobian[1] * point.impulse);
  }
  applyImpulse(velocities, inPlane(sliding.impulse), normal * twist + inPlane(rolling.impulse));
  for (int side : upTo(2)) sides[side].scatter(bodies, velocities[side]);
}

// Projects the friction impulses onto the limit surface. The nearest point in the metric of the
// effective masses is the one that dissipates most. For each kind of friction it is
//   impulse = scale unlimited impulse,     scale = 1 / (1 + x mass / limit^2),
// with the multiplier x for which the sum of (impulse / limit)^2 is 1. Newton's method finds x from
// the reciprocal of that sum's root, which is nearly linear (Moré and Sorensen 1983).
// The kinds are sliding, twisting and, if there are three, rolling.
template <int kKinds>
inline void ContactBundle::solveFriction(Motion<Pack> (&velocities)[2], Pack normal_impulse,
                                         Pack twist_limit) {
  const Vec3<Pack> slide = velocities[1].at(arms[1]) - velocities[0].at(arms[0]);
  const Vec3<Pack> spin = velocities[1].angular - velocities[0].angular;
  // The impulses that would stop each motion, if there were no limit.
  Pack slides[2], rolls_by[2] = {0.0, 0.0};
  for (int t : upTo(2)) {
    slides[t] = sliding.impulse[t] - sliding.mass * (dot(slide, tangents[t]) + surface_velocity[t]);
    if (kKinds > 2) rolls_by[t] = rolling.impulse[t] - rolling.mass * dot(spin, tangents[t]);
  }
  const Pack twists = twist - twist_mass * (dot(spin, normal) + surface_spin);

  const Pack limits[] = {sliding.friction * normal_impulse, twist_limit,
                         rolling.friction * normal_impulse};
  const Pack squares[] = {square(slides[0]) + square(slides[1]), square(twists),
                          square(rolls_by[0]) + square(rolls_by[1])};
  const Pack masses[] = {sliding.mass, twist_mass, rolling.mass};
  // A friction coefficient, or a radius in meters, that is smaller than this counts as none.
  constexpr double kLeastFriction = 1e-7;
  Pack loads[kKinds];    // (unlimited impulse / limit)^2
  Pack weights[kKinds];  // mass / limit^2
  Pack scales[kKinds];
  Pack total_load = 0.0, x = 0.0;
  for (int k : upTo(kKinds)) {
    const Pack::Mask acts = limits[k] > max(kLeastFriction * normal_impulse, Pack(kTiny));
    const Pack inverse = select(acts, 1.0 / square(limits[k]), 0.0);
    loads[k] = squares[k] * inverse;
    total_load += loads[k];
    weights[k] = masses[k] * inverse;
    scales[k] = select(acts, Pack(1.0), Pack(0.0));
  }
  if (any(total_load > 1.0)) {
    const Pack::Mask acts[] = {scales[0] > 0.0, scales[1] > 0.0, scales[kKinds - 1] > 0.0};
    for ([[maybe_unused]] int iteration : upTo(2)) {
      Pack slope = kLeastDivisor;
      for (int k : upTo(kKinds)) slope += loads[k] * weights[k] * scales[k] * square(scales[k]);
      x += max(sqrt(total_load) - 1.0, Pack(0.0)) * total_load / slope;
      total_load = 0.0;
      for (int k : upTo(kKinds)) {
        scales[k] = select(acts[k], 1.0 / (1.0 + x * weights[k]), 0.0);
        total_load += loads[k] * square(scales[k]);
      }
    }
    const Pack remainder = 1.0 / sqrt(max(total_load, Pack(1.0)));
    for (Pack& factor : scales) factor *= remainder;
  }

  // Sets an impulse, and gives its change.
  const auto change = [](Pack& impulse, Pack next) { return next - std::exchange(impulse, next); };
  Vec3<Pack> torque = normal * change(twist, twists * scales[1]);
  for (int t : upTo(2)) {
    slides[t] = change(sliding.impulse[t], slides[t] * scales[0]);
    if (kKinds > 2)
      torque += tangents[t] * change(rolling.impulse[t], rolls_by[t] * scales[kKinds - 1]);
  }
  applyImpulse(velocities, inPlane(slides), torque);
}

[[gnu::flatten]] void ContactBundle::solve(const FreeBodies& bodies, double substep,
                                           bool last_of_substep) {
  Motion<Pack> velocities[2] = {sides[0].velocity(bodies), sides[1].velocity(bodies)};
  const Motion<Pack> displacements[2] = {sides[0].displacement(bodies),
                                         sides[1].displacement(bodies)};
  const auto alongNormal = [&](const Point& point, const Motion<Pack>(&motions)[2]) {
    return dot(normal, motions[1].linear - motions[0].linear) +
           dot(point.angular_jacobian[1], motions[1].angular) -
           dot(point.angular_jacobian[0], motions[0].angular);
  };

  Pack normal_impulse = 0.0, twist_limit = 0.0;
  for (Point& point : std::span(points, size)) {
    // A gap may close within the substep. An overlap is undone at its spring's rate.
    const Pack gap = point.gap + alongNormal(point, displacements);
    const Pack bias =
        select(gap > 0.0, gap * (-1 / substep), min(-gap * point.rate, max_push_speed));
    const Pack rate = alongNormal(point, velocities) + point.mocap_rate;
    const Pack error = bias - point.compliance * point.impulse - rate;
    const Pack change = max(point.effective_mass * error, -point.impulse);
    point.impulse += change;
    sides[0].applyImpulse(velocities[0], normal * -change, point.angular_jacobian[0] * -change);
    sides[1].applyImpulse(velocities[1], normal * change, point.angular_jacobian[1] * change);
    normal_impulse += point.impulse;
    twist_limit += point.impulse * point.twist_radius;
  }

  if (rolls) {
    solveFriction<3>(velocities, normal_impulse, twist_limit);
  } else {
    solveFriction<2>(velocities, normal_impulse, twist_limit);
  }
  for (int side : upTo(2)) sides[side].scatter(bodies, velocities[side]);

  if (!last_of_substep) return;
  for (Point& point : std::span(points, size)) {
    point.total += point.impulse;
    point.gap += point.mocap_rate * substep;
  }
  for (int t : upTo(2)) {
    sliding.total[t] += sliding.impulse[t];
    rolling.total[t] += rolling.impulse[t];
  }
  twist_total += twist;
}

// Each point takes the share of the friction that it has of the pressure. What is left of the twist
// becomes spinning friction, and a couple of tangential forces.
void ContactBundle::publish(const Model& m, WorldData& d, std::span<const Item> items,
                            const LastForces& last, double substep) const {
  const double per_second = 1 / m.opt.timestep;
  const Vec3<Pack> frictions = inPlane(sliding.total) * per_second;
  const Vec3<Pack> rolling_torques = inPlane(rolling.total) * per_second;
  Pack last_pressure = kLeastDivisor;
  for (const Point& point : std::span(points, size)) last_pressure += point.impulse;
  const Pack per_impulse = 1.0 / (last_pressure * substep);
  const Vec3<Pack> last_forces = normal / substep + inPlane(sliding.impulse) * per_impulse;
  const Vec3<Pack> last_torques = (normal * twist + inPlane(rolling.impulse)) * per_impulse;

  for (int i : upTo(std::ssize(items))) {
    const Item& item = items[i];
    for (int k : upTo(item.size)) {
      last.contacts[item.contacts[k]] =
          Force<double>{lane(last_torques, i), lane(last_forces, i)} * points[k].impulse.lane(i);
    }
    const Vec3d up = lane(normal, i), friction = lane(frictions, i);
    double pressures[kMostPoints], pressure = 0, twist_limit = 0;
    Vec3d levers[kMostPoints], mean{};  // normal x offset from where the friction was applied
    for (int k : upTo(item.size)) {
      pressures[k] = points[k].total.lane(i) * per_second;
      pressure += pressures[k];
      twist_limit += pressures[k] * points[k].twist_radius.lane(i);
      levers[k] = cross(lane(arms[1], i), up) - lane(points[k].angular_jacobian[1], i);
      mean += levers[k] * pressures[k];
    }
    const double inverse = 1 / max(pressure, mjMINVAL);
    mean = mean * inverse;
    double spread = 0;
    for (int k : upTo(item.size)) {
      levers[k] -= mean;
      spread += pressures[k] * squaredNorm(levers[k]);
    }

    const mjContact& first = d.contact[item.contacts[0]];
    const double torque = twist_total.lane(i) * per_second - dot(mean, friction);
    const double spinning =
        torque * spinningFriction(first) * pressure / max(twist_limit, kLeastDivisor);
    constexpr double kLeastSpread = 1e-12;  // m^2: points within a micron cannot make a couple
    const double couple = spread > kLeastSpread * pressure ? (torque - spinning) / spread : 0;

    for (int k : upTo(item.size)) {
      mjContact& contact = d.contact[item.contacts[k]];
      const Mat3d frame = Mat3d::load(contact.frame);
      const Vec3d force = (up + friction * inverse + levers[k] * couple) * pressures[k];
      const Vec3d moment = (up * spinning + lane(rolling_torques, i)) * (pressures[k] * inverse);
      (frame * force).store(contact.wrench);
      (frame * moment).store(contact.wrench + 3);
    }
  }
}

}  // namespace supple
