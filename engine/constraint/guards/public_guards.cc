#include "engine/constraint/guards/public_guards.h"

#include "engine/collision/collision.h"
#include "engine/collision/surface_velocity.h"
#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/contact_loop.h"
#include "engine/constraint/guards/carry.h"
#include "engine/data/flex_mesh.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/flex_points.h"

namespace supple {
namespace {

constexpr int kLeastContacts = 64;  // for a thread

// Of the bodies that move a side of a contact, the one that bears the most.
int carrierOf(const Model& m, const WorldData& d, const mjContact& contact, int side) {
  ContactBodies::Share most{kWorld, 0};
  forEachContactBody(m, d, contact, side, [&](int body, double weight) {
    if (weight > most.weight && lastDof(m, body) >= 0) most = {body, weight};
  });
  return most.body;
}

CarryingSides<double> sidesOf(const Model& m, const WorldData& d, const mjContact& contact) {
  if (!involvesFlex(contact))
    return {m, d, m.geom_bodyid[contact.geom[0]], m.geom_bodyid[contact.geom[1]]};
  CarryingSides<double> sides(m, d, carrierOf(m, d, contact, 0), carrierOf(m, d, contact, 1));
  const int flex = contact.flex[1];
  sides.is_soft_solid = !sides.bothMove() && m.flex_dim[flex] == 3 && !m.flex_rigid[flex];
  return sides;
}

// The depth at which a contact would cross a sheet or a rope. It is infinite for anything else.
double thicknessOf(const Model& m, const mjContact& contact) {
  double radii = 0;
  for (int flex : contact.flex) {
    if (flex >= 0) radii += m.flex_dim[flex] < 3 ? m.flex_radius[flex] : INFINITY;
  }
  return involvesFlex(contact) ? radii : INFINITY;
}

// A sheet or a rope that is pinched keeps most of its thickness. Softness that the file states is
// obeyed until an impact has had to keep the contact from crossing.
void limitGiveOfFlex(const Model& m, const mjContact& contact, const CarryingSides<double>& sides,
                     bool impact, ContactLoad<double>& load) {
  constexpr double kShare = 0.4;
  constexpr double kShareIfStated = 0.6;
  constexpr double kLeast = 2e-5;  // m
  const double thickness = thicknessOf(m, contact);
  if (load.hardens) {
    load.most_give = clamp(kShare * thickness, kLeast, usualGive(sides.bothMove()));
  } else if (thickness > 0 && std::isfinite(thickness)) {
    load.most_give = max(kShareIfStated * thickness, kLeast);
    load.hardens = sides.hardening() > 0 || (impact && -contact.dist > load.most_give);
  }
}

// The edges of a sheet or a solid stand for its material, and keep their softness.
bool isGuardedEquality(const Model& m, int e) {
  return !isFlexEquality(m.eq_type[e]) || m.flex_dim[m.eq_obj1id[e]] == 1;
}

// Calls visit(row) for the rows before the contacts that have guards.
template <class Visit>
void forEachGuardedRow(const Model& m, const WorldData& d, Visit visit) {
  for (int r : upTo(d.ne)) {
    if (isGuardedEquality(m, d.efc_id[r])) visit(r);
  }
  for (int r : run(d.ne, d.nf + d.nl)) {
    if (d.efc_type[r] != mjCNSTR_FRICTION_CAPSTAN) visit(r);
  }
}

// A contact's rows as its directions, scaled as sliding.h describes.
template <int N, bool kPyramid>
struct Directions {
  static constexpr Exactly<N> kDim{};
  static constexpr bool kIsPyramid = kPyramid;
  static constexpr int kRows = kPyramid ? 2 * (N - 1) : N;

  // Of a velocity or an acceleration, from the contact's first row on.
  static void readRates(const mjContact& contact, const double* rows, double* rates) {
    rates[0] = kPyramid ? 0.5 * (rows[0] + rows[1]) : rows[0];
    for (int64_t i = 1; i < N; i++) {
      rates[i] =
          kPyramid ? 0.5 * (rows[2 * i - 2] - rows[2 * i - 1]) : contact.friction[i - 1] * rows[i];
    }
  }

  static void readForces(const mjContact& contact, const double* rows, double* forces) {
    forces[0] = kPyramid ? 0 : rows[0];
    for (int64_t i = 1; i < N; i++) {
      if constexpr (kPyramid) forces[0] += rows[2 * i - 2] + rows[2 * i - 1];
      forces[i] = kPyramid ? rows[2 * i - 2] - rows[2 * i - 1] : rows[i] / contact.friction[i - 1];
    }
  }

  static void subtractRates(const mjContact& contact, const double* rates, double* rows) {
    if constexpr (!kPyramid) rows[0] -= rates[0];
    for (int64_t i = 1; i < N; i++) {
      if constexpr (kPyramid) {
        rows[2 * i - 2] -= rates[0] + rates[i];
        rows[2 * i - 1] -= rates[0] - rates[i];
      } else {
        rows[i] -= rates[i] / contact.friction[i - 1];
      }
    }
  }
};

// Calls visit(contact, its Directions) if it touches.
template <class Visit>
void ifGuarded(const WorldData& d, const mjContact& contact, Visit visit) {
  if (contact.efc_address < 0 || isSpeculative(contact)) return;
  const bool pyramid = d.efc_type[contact.efc_address] == mjCNSTR_CONTACT_PYRAMIDAL;
  const auto with = [&]<int N>() {
    if (pyramid) return visit(contact, Directions<N, true>());
    visit(contact, Directions<N, false>());
  };
  switch (contact.dim) {
    case 1: return visit(contact, Directions<1, false>());
    case 3: return with.template operator()<3>();
    case 4: return with.template operator()<4>();
    default: return with.template operator()<6>();
  }
}

template <class Visit>
void forEachGuardedContact(const WorldData& d, Counter<1> contacts, Visit visit) {
  forEachContact(d, contacts, [&](int, const mjContact& contact) { ifGuarded(d, contact, visit); });
}

template <class Cone>
void guardFriction(const Model& m, WorldData& d, const mjContact& contact,
                   double* last_accelerations) {
  const CarryingSides<double> sides = sidesOf(m, d, contact);
  if (!sides.anyMoves()) return;
  const bool remembers = sides.remembersSlip();
  const bool steadied = !involvesFlex(contact) && sides.isSteadied();
  if (!remembers && !steadied) return;
  const int first = contact.efc_address;
  const double h = m.opt.timestep;
  const double damping = softnessOfRow(d, first + 1).damping;
  double shifts[Cone::kDim] = {};
  if (remembers && holdsFriction<double>(contact, Cone::kIsPyramid)) {
    const Motion<double> slip = sides.slipAt(Vec3d::load(contact.pos));
    ratesAcross(Mat3d::load(contact.frame), contact.friction, Cone::kDim,
                slip * springAcross(damping, h), shifts);
    if constexpr (Cone::kIsPyramid) headingOf(contact).turn(shifts[1], shifts[2]);
  }

  const double of_spring = liftOf(shifts, Cone::kDim, Cone::kIsPyramid);
  if constexpr (Cone::kIsPyramid) shifts[0] = shareOfSpringLift(Cone::kDim) * of_spring;

  double velocity[Cone::kDim];
  Cone::readRates(contact, d.efc_vel + first, velocity);
  const Softness normal = softnessOfRow(d, first);
  const double harmless = harmlessLift(d.efc_pos[first] - d.efc_margin[first], velocity[0],
                                       normal.stiffness * normal.impedance, normal.damping, h);
  const double of_damper = damping * liftOf(velocity, Cone::kDim, Cone::kIsPyramid);
  if (steadied && kMostLiftByVelocity * of_damper > harmless) {
    double excess[Cone::kDim];
    multiplyJacobian(m, d, d.qacc_carry, last_accelerations, first, first + Cone::kRows);
    Cone::readRates(contact, last_accelerations + first, excess);
    for (int i = 1; i < Cone::kDim; i++) excess[i] += damping * velocity[i] + shifts[i];
    shifts[0] +=
        harmfulLift(liftOf(excess, Cone::kDim, Cone::kIsPyramid), of_spring, of_damper, harmless);
  }
  Cone::subtractRates(contact, shifts, d.efc_aref + first);
}

// Of a point of the second side against the first. The stage of velocities has not yet found cvel.
Vec3d relativeRate(const Model& m, const WorldData& d, const CarryingSides<double>& sides,
                   const Vec3d& point, const double* of_dofs) {
  Vec3d rate{};
  for (int side : upTo(2)) {
    const int body = sides.bodies[side];
    if (body < 0) continue;
    Motion<double> motion{};
    for (int dof : chainOf(m, body)) motion += d.cdof[dof] * of_dofs[dof];
    rate += motion.at(offsetIn(m, d, body, point)) * (2.0 * side - 1);
  }
  return rate;
}

// Any of its island.
int treeOfRow(const WorldData& d, int row) {
  if (d.nisland == 0 || d.efc_island[row] < 0) return 0;
  return d.map_itree2tree[d.island_itreeadr[d.efc_island[row]]];
}

RowLoad<double> loadOf(const WorldData& d, int row) {
  const Softness softness = softnessOfRow(d, row);
  return {d.efc_force[row], d.efc_R[row] * d.efc_force[row],
          d.efc_aref[row],  d.efc_pos[row] - d.efc_margin[row],
          d.efc_vel[row],   softness.stiffness * softness.impedance,
          softness.damping};
}

template <class Cone>
void addContact(const Model& m, const WorldData& d, const mjContact& contact, bool impact,
                NextCarry<double>& next) {
  const int first = contact.efc_address;
  double forces[Cone::kDim];
  Cone::readForces(contact, d.efc_force + first, forces);
  if (forces[0] <= 0) return;
  double velocity[Cone::kDim];
  Cone::readRates(contact, d.efc_vel + first, velocity);

  const ContactTouch<double> touch{
      .sides = sidesOf(m, d, contact),
      .force = forces[0],
      .usage = coneUsage(forces[0], forces, Cone::kDim, Cone::kIsPyramid),
      .steadiness = steadiness(d.efc_pos[first] - d.efc_margin[first], velocity[0]),
      .pace = paceOf(velocity, Cone::kDim)};
  if (!touch.sides.anyMoves()) return;
  next.add(touch);
  if (!touch.sides.isSettled()) return;

  ContactLoad<double> load{.pos = Vec3d::load(contact.pos),
                           .up = Vec3d::load(contact.frame),
                           .normal = loadOf(d, first),
                           .hardens = isBuiltIn(contact.solref, contact.solimp)};
  load.normal.force = touch.force;
  load.normal.velocity = velocity[0];
  load.normal.reference = softnessOfRow(d, first).reference(load.normal.violation, velocity[0]);
  const double compliance = d.efc_R[first] / (Cone::kIsPyramid ? Cone::kRows : 1);
  load.normal.give = giveOfContact(compliance, touch.force - contact.adhesion, touch.usage,
                                   Cone::kDim, Cone::kIsPyramid, contact.mu);
  if (involvesFlex(contact)) {
    // A row hardens as it moves. One that an impact holds still must count as moving, or every
    // step of a pinch would be an impact.
    constexpr double kPressingSpeed = 0.05;  // m/s
    if (impact) load.normal.velocity = -max(abs(velocity[0]), kPressingSpeed);
    limitGiveOfFlex(m, contact, touch.sides, impact, load);
  }
  if constexpr (Cone::kDim > 1) {
    if constexpr (Cone::kIsPyramid) headingOf(contact).turnBack(velocity[1], velocity[2]);
    load.holds = holdsFriction<double>(contact, Cone::kIsPyramid);
    load.slip = motionAcross(Mat3d::load(contact.frame), contact.friction, Cone::kDim, velocity);
    load.has_torque = Cone::kDim > 3;
    load.friction_damping = softnessOfRow(d, first + 1).damping;
  }
  next.add(touch, load);
}

// These two are not inlined, so that they round alike on one thread and on several.
[[gnu::noinline, gnu::flatten]] void guardFrictions(const Model& m, WorldData& d,
                                                    Counter<1> contacts, double* spare) {
  forEachGuardedContact(d, contacts, [&]<class Cone>(const mjContact& contact, Cone) {
    if constexpr (Cone::kDim > 1) guardFriction<Cone>(m, d, contact, spare);
  });
}

[[gnu::noinline, gnu::flatten]] void addContacts(const Model& m, const WorldData& d,
                                                 std::span<const int> contacts, bool impact,
                                                 NextCarry<double>& next) {
  constexpr size_t kAhead = 12;
  for (size_t i = 0; i < contacts.size(); i++) {
    if (i + kAhead < contacts.size())
      prefetch(d.contact + contacts[i + kAhead], offsetof(mjContact, wrench));
    ifGuarded(d, d.contact[contacts[i]], [&]<class Cone>(const mjContact& contact, Cone) {
      addContact<Cone>(m, d, contact, impact, next);
    });
  }
}

// Those that act on a run of the bodies.
std::span<const int> contactsOf(const Model& m, const WorldData& d, const BodyRun& bodies,
                                Scratch& scratch) {
  int* const contacts = scratch.array<int>(d.ncon);
  int* end = contacts;
  const bool takes_all = bodies.dofCount() == m.nv;
  const auto isIn = [&](int geom) { return bodies.rootToLeaves().contains(m.geom_bodyid[geom]); };
  for (int c : upTo(d.ncon)) {
    *end = c;
    end += takes_all || isIn(d.contact[c].geom[0]) || isIn(d.contact[c].geom[1]);
  }
  return {contacts, end};
}

}  // namespace

double hardeningOf(const Model& m, const WorldData& d, const mjContact& contact) {
  const CarryingSides<double> sides = sidesOf(m, d, contact);
  if (!sides.anyMoves()) return 1;
  return std::isfinite(thicknessOf(m, contact)) ? 1 + sides.hardening()
                                                : hardeningOf(sides, contact);
}

void turnPyramid(const Model& m, const WorldData& d, const CarryingSides<double>& sides,
                 const Softness& softness, mjContact& contact) {
  if (!sides.isSteadied()) return;
  const double h = m.opt.timestep;
  const Softness row =
      needs(m, kImplicitStiffness) ? softness.atEndOfStep(h, softness.stepFactor(h)) : softness;
  const Mat3d frame = Mat3d::load(contact.frame);
  const Vec3d point = Vec3d::load(contact.pos);
  const Vec3d velocity = relativeRate(m, d, sides, point, d.qvel);
  Vec3d pull = velocity * row.damping + sides.slipAt(point).linear * springAcross(row.damping, h);
  const auto reference = [&](int i) {
    return -contact.friction[i] * (dot(frame[1 + i], pull) + row.damping * contact.surfacevel[i]);
  };
  const auto mocap = mocapMotionAt(m, d, contact);
  const double normal =
      row.reference(contact.dist - contact.includemargin,
                    dot(frame[0], mocap ? velocity + mocap->velocity.linear : velocity));
  if (!Heading<double>::isNeeded(reference(0), reference(1), normal)) return;
  pull -= relativeRate(m, d, sides, point, d.qacc_carry) * (0.5 * h * row.damping);
  const auto [cosine, sine] = Heading<double>::along(reference(0), reference(1), true);
  contact.heading[0] = cosine - 1;
  contact.heading[1] = sine;
}

void hardenRows(const Model& m, WorldData& d, bool with_contacts) {
  forEachGuardedRow(m, d, [&](int r) {
    if (!isDryFriction(d.efc_type[r]))
      d.efc_diagA[r] /= hardeningOfRow(d, d.efc_type[r], d.efc_id[r]);
  });
  if (!with_contacts) return;
  forEachGuardedContact(d, upTo(d.ncon), [&]<class Cone>(const mjContact& contact, Cone) {
    const double hardening = hardeningOf(m, d, contact);
    for (int r : run(contact.efc_address, Cone::kRows)) d.efc_diagA[r] /= hardening;
  });
}

void guardReferences(const Model& m, WorldData& d) {
  for (int r : run(d.ne, d.nf)) {
    if (isDryFriction(d.efc_type[r])) d.efc_aref[r] += carryOf(d, d.efc_type[r], d.efc_id[r]);
  }
  Scratch scratch(d);
  auto* spare = scratch.array<double>(d.nefc);
  forEachRunInParallel(d, d.ncon, kLeastContacts, [&](int first, int count) {
    guardFrictions(m, d, run(first, count), spare);
  });
}

// Each thread tallies for a run of the bodies. A contact between two runs is taken by both.
void carryForward(const Model& m, WorldData& d, bool impact) {
  Scratch scratch(d);
  const int runs =
      m.nflex > 0 || m.ntree < 2 ? 1 : std::clamp(d.ncon / kLeastContacts, 1, threadCount(d));
  auto* next = scratch.array<NextCarry<double>>(runs);
  for (int r : upTo(runs))
    std::construct_at(next + r, m, d, d.nisland > 0 ? d.tree_island : nullptr, scratch);
  forEachGuardedRow(m, d, [&](int r) {
    next->add(d.efc_type[r], d.efc_id[r], loadOf(d, r), [&] { return treeOfRow(d, r); });
  });
  next->writeRows();
  forEachInParallel(d, runs, [&](int r) {
    Scratch own(d);
    addContacts(m, d, contactsOf(m, d, BodyRun::part(m, r, runs), own), impact, next[r]);
  });
  forEachInParallel(d, runs, [&](int r) {
    next[r].writeBodies(BodyRun::part(m, r, runs).rootToLeaves(), impact);
  });
}

}  // namespace supple
