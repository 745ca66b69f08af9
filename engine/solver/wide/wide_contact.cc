#include "engine/solver/wide/wide_contact.h"

#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/kinds/surface.h"
#include "engine/constraint/softness.h"

namespace supple {
namespace {

constexpr double kFarAway = 1e30;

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
      supple::prefetch(d.contact + c, offsetof(mjContact, H) + 2 * kAlignment);
      supple::prefetch(&d.contact[c].dim, 2 * kAlignment);
      supple::prefetch(last.contacts + c, sizeof(Force<double>));
    }
  }
}

void ContactBundle::load(int i, const Model& m, const WorldData& d, const LooseBodies& bodies,
                         const Item& item, const LastForces& last, double substep) {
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
    pressure += pressures[k] = max(dot(last.contacts[item.contacts[k]].linear, frame[0]), 0);
  }
  Vec3d centers[2] = {};
  for (int k : upTo(item.size)) {
    const double share = pressure > 0 ? pressures[k] / pressure : 1.0 / item.size;
    for (int side : upTo(2)) centers[side] += pointOn(d.contact[item.contacts[k]], side) * share;
  }
  for (int side : upTo(2)) {
    sides[side].set(i, bodies, item.bodies[side]);
    setLane(arms[side], i, centers[side] - bodies.massive[item.bodies[side]].center);
  }

  const double weight = inverseInertia(m, first);
  Force<double> held{};  // about the center
  for (int k : upTo(item.size)) {
    const mjContact& contact = d.contact[item.contacts[k]];
    const double gap = contact.dist - first.includemargin;
    const Softness soft(m, first.solref, first.solimp, gap);
    const Spring spring(m, soft.stiffness * soft.impedance, soft.damping,
                        weight * (1 - soft.impedance) / soft.impedance, substep);
    const Vec3d offset = pointOn(contact, 1) - centers[1];
    Point& point = points[k];
    double approach = 0;
    for (int side : upTo(2)) {
      const Vec3d arm = pointOn(contact, side) - bodies.massive[item.bodies[side]].center;
      setLane(point.turning[side], i, cross(arm, frame[0]));
      if (!enabled(m, mjENBL_SPECULATIVE)) continue;
      approach += (1 - 2 * side) * dot(bodies.moving[item.bodies[side]].velocity.at(arm), frame[0]);
    }
    const bool impact = isSpeculative(contact) || approach > 2 * Cushion::kFastestSinking;
    point.gap.setLane(i, gap + skin(m));
    point.rate.setLane(i, spring.rate);
    point.compliance.setLane(i, impact ? 0 : spring.compliance);
    point.grip.setLane(i, friction * norm(cross(offset, frame[0])) + spinningFriction(first));
    point.impulse.setLane(i, pressures[k] * substep);
    const Force<double>& force = last.contacts[item.contacts[k]];
    held += Force<double>::acting(offset, force.linear, force.angular);
    for (int t : upTo(first.dim == 6 ? 2 : 0)) {
      const double torque = dot(force.angular, frame[1 + t]);
      rolling.impulse[t].setLane(i, rolling.impulse[t].lane(i) + torque * substep);
    }
  }
  twist.setLane(i, dot(held.angular, frame[0]) * substep);
  for (int t : upTo(2)) sliding.impulse[t].setLane(i, dot(held.linear, frame[1 + t]) * substep);

  if (!m.flg_surfacevel) return;
  const Vec3d surface = frame * surfaceVelocity(m, d, first).linear;
  belt[0].setLane(i, surface.y);
  belt[1].setLane(i, surface.z);
}

void ContactBundle::prestep(const Model& m, const WorldData& d, const LooseBodies& bodies,
                            std::span<const Item> items, const LastForces& last, double substep) {
  *this = {};
  size = std::ranges::max(items, {}, &Item::size).size;
  for (int k : upTo(size)) points[k].gap = kFarAway;
  for (int i : upTo(std::ssize(items))) load(i, m, d, bodies, items[i], last, substep);
  fastest_recovery = cappedRecovery(m, kFarAway);

  const auto& [a, b] = sides;
  const Pack lightness = a.inverse_mass + b.inverse_mass;
  for (Point& point : std::span(points, size)) {
    const Pack ease = lightness + a.turningEase(point.turning[0]) + b.turningEase(point.turning[1]);
    point.compliance = max(point.compliance, Spring::leastShare(point.rate, substep) * ease);
    point.mass = reciprocal(ease + point.compliance);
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
  sliding.mass = planarMass(lightness, {cross(arms[0], tangents[0]), cross(arms[0], tangents[1])},
                            {cross(arms[1], tangents[0]), cross(arms[1], tangents[1])});
  if (rolls) rolling.mass = planarMass(0.0, tangents, tangents);
  twist_mass = reciprocal(a.turningEase(normal) + b.turningEase(normal));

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
inline void ContactBundle::push(Motion<Pack> (&velocities)[2], const Vec3<Pack>& linear,
                                const Vec3<Pack>& angular) const {
  sides[0].push(velocities[0], -linear, -(angular + cross(arms[0], linear)));
  sides[1].push(velocities[1], linear, angular + cross(arms[1], linear));
}

[[gnu::flatten]] void ContactBundle::warmStart(const LooseBodies& bodies) const {
  Motion<Pack> velocities[2] = {sides[0].velocity(bodies), sides[1].velocity(bodies)};
  for (const Point& point : std::span(points, size)) {
    sides[0].push(velocities[0], normal * -point.impulse, point.turning[0] * -point.impulse);
    sides[1].push(velocities[1], normal * point.impulse, point.turning[1] * point.impulse);
  }
  push(velocities, inPlane(sliding.impulse), normal * twist + inPlane(rolling.impulse));
  for (int side : upTo(2)) sides[side].scatter(bodies, velocities[side]);
}

// Sliding, twisting and rolling draw on one budget: their impulses, each over its limit, stay in
// the unit ball. The nearest such impulses in the metric of the masses are those that dissipate
// most. They are wanted / (1 + x mass / limit^2), where x is found by Newton's method on the
// reciprocal of the norm, which is nearly linear (Moré and Sorensen 1983).
template <int kKinds>
inline void ContactBundle::resist(Motion<Pack> (&velocities)[2], Pack pressure, Pack grip) {
  const Vec3<Pack> slide = velocities[1].at(arms[1]) - velocities[0].at(arms[0]);
  const Vec3<Pack> spin = velocities[1].angular - velocities[0].angular;
  Pack slides[2], rolls_by[2] = {0.0, 0.0};
  for (int t : upTo(2)) {
    slides[t] = sliding.impulse[t] - sliding.mass * (dot(slide, tangents[t]) + belt[t]);
    if (kKinds > 2) rolls_by[t] = rolling.impulse[t] - rolling.mass * dot(spin, tangents[t]);
  }
  const Pack twists = twist - twist_mass * dot(spin, normal);

  const Pack limits[] = {sliding.friction * pressure, grip, rolling.friction * pressure};
  const Pack squares[] = {square(slides[0]) + square(slides[1]), square(twists),
                          square(rolls_by[0]) + square(rolls_by[1])};
  const Pack masses[] = {sliding.mass, twist_mass, rolling.mass};
  Pack uses[kKinds], yields[kKinds], shares[kKinds], used = 0.0, x = 0.0;
  for (int k : upTo(kKinds)) {
    const Pack::Mask acts = limits[k] > max(1e-7 * pressure, Pack(1e-30));
    const Pack inverse = select(acts, 1.0 / square(limits[k]), 0.0);
    used += uses[k] = squares[k] * inverse;
    yields[k] = masses[k] * inverse;
    shares[k] = select(acts, Pack(1.0), Pack(0.0));
  }
  if (any(used > 1.0)) {
    const Pack::Mask acts[] = {shares[0] > 0.0, shares[1] > 0.0, shares[kKinds - 1] > 0.0};
    for ([[maybe_unused]] int iteration : upTo(2)) {
      Pack slope = 1e-100;
      for (int k : upTo(kKinds)) slope += uses[k] * yields[k] * shares[k] * square(shares[k]);
      x += max(sqrt(used) - 1.0, Pack(0.0)) * used / slope;
      used = 0.0;
      for (int k : upTo(kKinds)) {
        shares[k] = select(acts[k], 1.0 / (1.0 + x * yields[k]), 0.0);
        used += uses[k] * square(shares[k]);
      }
    }
    const Pack rest = 1.0 / sqrt(max(used, Pack(1.0)));
    for (Pack& share : shares) share *= rest;
  }

  const auto change = [](Pack& impulse, Pack next) { return next - std::exchange(impulse, next); };
  Vec3<Pack> torque = normal * change(twist, twists * shares[1]);
  for (int t : upTo(2)) {
    slides[t] = change(sliding.impulse[t], slides[t] * shares[0]);
    if (kKinds > 2)
      torque += tangents[t] * change(rolling.impulse[t], rolls_by[t] * shares[kKinds - 1]);
  }
  push(velocities, inPlane(slides), torque);
}

[[gnu::flatten]] void ContactBundle::sweep(const LooseBodies& bodies, double substep,
                                           bool last_of_substep) {
  Motion<Pack> velocities[2] = {sides[0].velocity(bodies), sides[1].velocity(bodies)};
  const Motion<Pack> travels[2] = {sides[0].travel(bodies), sides[1].travel(bodies)};
  const auto alongNormal = [&](const Point& point, const Motion<Pack>(&motions)[2]) {
    return dot(normal, motions[1].linear - motions[0].linear) +
           dot(point.turning[1], motions[1].angular) - dot(point.turning[0], motions[0].angular);
  };

  Pack pressure = 0.0, grip = 0.0;
  for (Point& point : std::span(points, size)) {
    // A gap may close within the substep. An overlap is undone at its spring's rate.
    const Pack gap = point.gap + alongNormal(point, travels);
    const Pack bias =
        select(gap > 0.0, gap * (-1 / substep), min(-gap * point.rate, fastest_recovery));
    const Pack error = bias - point.compliance * point.impulse - alongNormal(point, velocities);
    const Pack change = max(point.mass * error, -point.impulse);
    point.impulse += change;
    sides[0].push(velocities[0], normal * -change, point.turning[0] * -change);
    sides[1].push(velocities[1], normal * change, point.turning[1] * change);
    pressure += point.impulse;
    grip += point.impulse * point.grip;
  }

  rolls ? resist<3>(velocities, pressure, grip) : resist<2>(velocities, pressure, grip);
  for (int side : upTo(2)) sides[side].scatter(bodies, velocities[side]);

  if (!last_of_substep) return;
  for (Point& point : std::span(points, size)) point.total += point.impulse;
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
  const Vec3<Pack> drags = inPlane(sliding.total) * per_second;
  const Vec3<Pack> brakes = inPlane(rolling.total) * per_second;
  Pack last_pressure = 1e-100;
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
    const Vec3d up = lane(normal, i), drag = lane(drags, i);
    double pressures[kMostPoints], pressure = 0, grip = 0;
    Vec3d levers[kMostPoints], mean{};  // normal x offset from where the friction was applied
    for (int k : upTo(item.size)) {
      pressure += pressures[k] = points[k].total.lane(i) * per_second;
      grip += pressures[k] * points[k].grip.lane(i);
      levers[k] = cross(lane(arms[1], i), up) - lane(points[k].turning[1], i);
      mean += levers[k] * pressures[k];
    }
    const double inverse = 1 / max(pressure, mjMINVAL);
    mean = mean * inverse;
    double spread = 0;
    for (int k : upTo(item.size)) spread += pressures[k] * squaredNorm(levers[k] -= mean);

    const mjContact& first = d.contact[item.contacts[0]];
    const double torque = twist_total.lane(i) * per_second - dot(mean, drag);
    const double spinning = torque * spinningFriction(first) * pressure / max(grip, 1e-100);
    const double couple = spread > 1e-12 * pressure ? (torque - spinning) / spread : 0;

    for (int k : upTo(item.size)) {
      mjContact& contact = d.contact[item.contacts[k]];
      const Mat3d frame = Mat3d::load(contact.frame);
      const Vec3d force = (up + drag * inverse + levers[k] * couple) * pressures[k];
      const Vec3d moment = (up * spinning + lane(brakes, i)) * (pressures[k] * inverse);
      (frame * force).store(contact.H);
      (frame * moment).store(contact.H + 3);
    }
  }
}

}  // namespace supple
