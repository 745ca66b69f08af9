#include "engine/step/ipc/rows.h"

#include <numeric>

#include "engine/constraint/contact_rows.h"
#include "engine/step/ipc/contacts.h"

namespace supple::ipc {
namespace {

// Of a contact's stiffness. Four edges bear a contact that sticks, and one bears one that slides.
constexpr double kShareOfEdge = 0.5;

// Calls visit(contact, its rows).
template <class Visit>
void forEachContact(const Model& m, const WorldData& d, Visit visit) {
  for (mjContact& contact : std::span(d.contact, d.ncon)) {
    if (contact.efc_address >= 0 && isIpcContact(m, contact))
      visit(contact, ContactRows(d, contact));
  }
}

// Of all rows, in a step at this acceleration.
double* rowMoves(const Model& m, const WorldData& d, const double* acceleration, Arena& arena) {
  const double h = m.opt.timestep;
  double* moves = arena.array<double>(d.nefc);
  multiplyJacobian(m, d, acceleration, moves);
  for (int r : upTo(d.nefc)) moves[r] = h * (d.efc_vel[r] + h * moves[r]);
  return moves;
}

double normalForce(const WorldData& d, const ContactRows& rows) {
  return std::accumulate(d.efc_force + rows.first, d.efc_force + rows.first + rows.pushing, 0.0);
}

// A cone lifts a contact by its friction times how far it slides. That is added to its gap (De
// Saxce's correction), by a low guess: if it slid less, it would sink by the difference.
double expectedLift(const Model& m, const WorldData& d, const mjContact& contact,
                    const ContactRows& rows, const double* guessed_moves, int round) {
  constexpr int kTrustingRounds = 2;
  constexpr double kSafeShare = 0.2;  // of the standoff
  const double h = m.opt.timestep;
  const double overrun = contact.includemargin - contact.dist - h * rows.normal(d.efc_vel);
  const double braking = square(contact.friction[0]) * max(overrun, 0);
  const double lift = clamp(h * rows.slip(d.efc_vel) - braking, 0, rows.slip(guessed_moves));
  return round < kTrustingRounds ? lift : min(lift, kSafeShare * standoffOf(contact));
}

// The force that a contact should be stiff enough for. One that is jammed would only push the
// harder for being stiffer, so it counts for more than it did only by as much as the step sinks it.
double loadOf(const WorldData& d, const mjContact& contact, const ContactRows& rows,
              const double* moves) {
  const double gap = contact.dist - contact.includemargin;
  const double sinking = max(min(gap, 0) - (gap + rows.normal(moves)), 0);
  return min(normalForce(d, rows), stiffnessOf(contact) * (giveOf(contact) + sinking));
}

// The slip that friction may undo is that at which it has its whole force, and the gap is zero.
Vec3d slipAfterStep(const Model& m, const WorldData& d, const mjContact& contact,
                    const ContactRows& rows, const double* moves, double force) {
  if (contact.dim == 1) return {};
  const Mat3d frame = Mat3d::load(contact.frame);
  Vec3d slip = slipOf(m, d, contact);
  slip -= frame[0] * dot(frame[0], slip);
  for (int i : upTo(2)) slip += frame[1 + i] * rows.across(moves, i);
  const double share = rows.pushing > 1 ? kShareOfEdge : 1 / (1 + square(contact.mu));
  const double most = force / (share * stiffnessOf(contact) * contact.friction[0]);
  return slip * min(1, most / max(norm(slip), mjMINVAL));
}

}  // namespace

void aimRows(const Model& m, WorldData& d, int round) {
  if (d.nefc == 0) return;
  Scratch scratch(d);
  const bool has_guess = round > 0 || !disabled(m, mjDSBL_WARMSTART);
  const double* guessed_moves =
      rowMoves(m, d, has_guess ? d.qacc_warmstart : scratch.filled<double>(m.nv), scratch.arena());
  const double h = m.opt.timestep;
  const auto aim = [&](int row, double gap, double stiffness) {
    d.efc_aref[row] = -(gap + h * d.efc_vel[row]) / square(h);
    d.efc_D[row] = stiffness * square(h);
    d.efc_R[row] = 1 / d.efc_D[row];
  };
  forEachContact(m, d, [&](const mjContact& contact, const ContactRows& rows) {
    const double stiffness = stiffnessOf(contact);
    double gap = contact.dist - contact.includemargin;
    if (contact.dim == 1) return aim(rows.first, gap, stiffness);
    gap += expectedLift(m, d, contact, rows, guessed_moves, round);
    const Vec3d slip = Mat3d::load(contact.frame) * slipOf(m, d, contact);
    if (rows.pushing == 1) aim(rows.first, gap, stiffness);
    for (int i : upTo(2)) {
      const double friction = contact.friction[i];
      if (rows.pushing == 1) {
        aim(rows.first + 1 + i, slip[1 + i], stiffness * square(friction / contact.mu));
      } else {
        aim(rows.first + 2 * i, gap + friction * slip[1 + i], kShareOfEdge * stiffness);
        aim(rows.first + 2 * i + 1, gap - friction * slip[1 + i], kShareOfEdge * stiffness);
      }
    }
  });
}

double* adhesionForce(const Model& m, const WorldData& d, Arena& arena) {
  double* force = arena.filled<double>(m.nv);
  forEachContact(m, d, [&](const mjContact& contact, const ContactRows& rows) {
    if (contact.adhesion == 0) return;
    for (int r : run(rows.first, rows.pushing)) {
      const JacobianRow row(m, d, r);
      for (int k : upTo(row.size))
        force[row.columns[k]] -= row[k] * contact.adhesion / rows.pushing;
    }
  });
  return force;
}

// A body that is far heavier than the contact is stiff would push harder on a harder one. So the
// stiffness grows by more than it fell short.
void harden(const Model& m, WorldData& d, double* loads) {
  if (d.nefc == 0) return;
  Scratch scratch(d);
  const double* moves = rowMoves(m, d, d.qacc, scratch.arena());
  forEachContact(m, d, [&](mjContact& contact, const ContactRows& rows) {
    const double stiffness = stiffnessOf(contact);
    const double shortfall = loadOf(d, contact, rows, moves) / (stiffness * giveOf(contact));
    if (!(shortfall > 1)) return;
    setStiffness(m, d, stiffness * shortfall * sqrt(shortfall), contact);
    forEachVertex(m, d, contact, [&](int, int vertex, double) {
      loads[vertex] = max(loads[vertex], stiffnessOf(contact) * giveOf(contact));
    });
  });
}

void carryForward(const Model& m, WorldData& d) {
  constexpr double kFading = 0.8;     // of a load, in a step
  constexpr double kOnVertex = 0.98;  // the least weight that makes a bond
  Scratch scratch(d);
  const double* moves = d.nefc > 0 ? rowMoves(m, d, d.qacc, scratch.arena()) : nullptr;
  auto* next = scratch.filled<VertexCarry>(m.nflexvert);
  auto* totals = scratch.filled<std::array<double, 2>>(m.nflexvert);
  std::fill_n(d.flexvert_lambda, m.nflexvert, 0.0);
  forEachContact(m, d, [&](const mjContact& contact, const ContactRows& rows) {
    const double force = normalForce(d, rows);
    if (!(force > 0 || contact.adhesion > 0)) return;
    const double load = loadOf(d, contact, rows, moves);
    const Vec3d slip = slipAfterStep(m, d, contact, rows, moves, force);
    forEachVertex(m, d, contact, [&](int side, int vertex, double weight) {
      const int own = VertexCarry::sideOf(pushOn(contact, side));
      next[vertex].load = max(next[vertex].load, load);
      next[vertex].sides[own].slip += slip * (force * (side ? weight : -weight));
      if (weight >= kOnVertex) next[vertex].sides[own].bond = 1;
      totals[vertex][own] += force * weight;
      d.flexvert_lambda[vertex] += weight * (force - contact.adhesion);
    });
  });
  for (int v : upTo(m.nflexvert)) {
    next[v].load = max(next[v].load, kFading * VertexCarry::of(d, v).load);
    if (next[v].load < mjMINVAL) next[v].load = 0;
    for (int own : upTo(2))
      next[v].sides[own].slip = next[v].sides[own].slip / max(totals[v][own], mjMINVAL);
    d.flexvert_carry[v] = std::bit_cast<Mat3d>(next[v]);
  }
}

}  // namespace supple::ipc
