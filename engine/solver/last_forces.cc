#include "engine/solver/last_forces.h"

#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/constraint.h"
#include "engine/constraint/contact_loop.h"
#include "engine/constraint/contact_rows.h"
#include "engine/constraint/rows.h"
#include "engine/data/sleep.h"

namespace supple {
namespace {

inline double keyOf(const Model& m, const mjContact& contact) {
  const auto id = [&](int side) {
    const int flex = contact.flex[side];
    return static_cast<double>(flex < 0 ? contact.geom[side]
                               : contact.vert[side] >= 0
                                   ? m.ngeom + m.flex_vertadr[flex] + contact.vert[side]
                                   : m.ngeom + m.nflexvert + m.flex_elemadr[flex] +
                                         contact.elem[side]);
  };
  return contactKey(id(0), id(1));
}

bool samePair(const mjContact& a, const mjContact& b) {
  const auto same = [](const int* x, const int* y) { return x[0] == y[0] && x[1] == y[1]; };
  return same(a.geom, b.geom) && same(a.flex, b.flex) && same(a.elem, b.elem) &&
         same(a.vert, b.vert);
}

// Tells the points of one pair apart, even as the pair travels.
Vec3d placeOf(const WorldData& d, const mjContact& contact) {
  const int geom = contact.geom[1];
  return Vec3d::load(contact.pos) - (geom < 0 ? Vec3d{} : d.geom_xpos[geom]);
}

// The force of an impact says nothing about the next step.
bool lasts(const mjContact& contact) {
  return contact.exclude == kActive && !isSpeculative(contact);
}

// Calls visit(key, first row, count) for the rows before the contacts.
template <class Visit>
void forEachRecord(const WorldData& d, Visit visit) {
  const int end = d.ne + d.nf + d.nl;
  for (int r = 0, serial = 0; r < end;) {
    const bool more = r > 0 && d.efc_type[r] == d.efc_type[r - 1] && d.efc_id[r] == d.efc_id[r - 1];
    serial = more ? serial + 1 : 0;
    const int count = std::min(blockSize(d, r), kRowsPerRecord);
    visit(forceKey(d.efc_type[r], d.efc_id[r], serial), r, count);
    r += count;
  }
}

void noteContacts(const Model& m, const WorldData& d, const Force<double>* forces,
                  std::vector<KeptForce>& solved) {
  for (int c : upTo(d.ncon)) {
    prefetchAfter(d, c, true);
    const mjContact& contact = d.contact[c];
    if (isZero(forces[c].linear) || !lasts(contact)) continue;
    solved.push_back({keyOf(m, contact), placeOf(d, contact), forces[c]});
  }
}

// So that a pile that wakes need not sag before it has found its forces again.
void noteSleepingContacts(const Model& m, const WorldData& d, std::vector<KeptForce>& solved) {
  for (const KeptForce& kept : lastForces(m, d)) {
    const double pair = kept.key - forceKey(mjCNSTR_CONTACT_ELLIPTIC, 0, 0);
    if (!(pair >= 0 && pair < kKeyField * kKeyField)) continue;
    const auto a = static_cast<int64_t>(pair / kKeyField);
    const auto b = static_cast<int64_t>(pair - static_cast<double>(a) * kKeyField);
    if (std::max(a, b) < m.ngeom && pairAsleep(d, m.geom_bodyid[a], m.geom_bodyid[b])) {
      solved.push_back(kept);
    }
  }
}

}  // namespace

void giveToNearest(std::span<const KeptForce> kept, std::span<const Vec3d> places,
                   Force<double>* forces) {
  for (const KeptForce& old : kept) {
    int nearest = -1;
    double least = INFINITY;
    for (int c : upTo(places.size())) {
      const double distance = squaredNorm(places[c] - old.place);
      if (distance < least) {
        nearest = c;
        least = distance;
      }
    }
    if (nearest >= 0) forces[nearest] += old.force;
  }
}

LastForces recallForces(const Model& m, const WorldData& d, Arena& arena) {
  const std::span<const KeptForce> all = lastForces(m, d);
  auto* rows = arena.filled<double>(d.ne + d.nf + d.nl);
  auto* contacts = arena.filled<Force<double>>(d.ncon);
  if (all.empty()) return {rows, contacts, false};
  ForceFinder finder(all);
  forEachRecord(d, [&](double key, int first, int count) {
    for (const KeptForce& kept : finder.find(key)) {
      for (int i : upTo(count)) rows[first + i] = forceOfRow(kept.force, i);
    }
  });

  for (int first = 0, end = 0; first < d.ncon; first = end) {
    const double key = keyOf(m, d.contact[first]);
    Vec3d places[mjMAXCONPAIR];
    for (;
         end < std::min(d.ncon, first + mjMAXCONPAIR) && samePair(d.contact[first], d.contact[end]);
         end++) {
      prefetchAfter(d, end, true);
      places[end - first] =
          lasts(d.contact[end]) ? placeOf(d, d.contact[end]) : Vec3d{INFINITY, 0, 0};
    }
    giveToNearest(finder.find(key), {places, places + (end - first)}, contacts + first);
  }
  return {rows, contacts, true};
}

void readForces(const WorldData& d, std::span<const int> rows, const LastForces& forces) {
  for (int r : rows) {
    if (r < d.ne + d.nf + d.nl) {
      forces.rows[r] = d.efc_force[r];
    } else if (const mjContact& contact = d.contact[d.efc_id[r]]; contact.efc_address == r) {
      Force<double> local = contactForce(d, d.efc_id[r]);
      local.linear.x += contact.adhesion;
      const Mat3d frame = Mat3d::load(contact.frame);
      forces.contacts[d.efc_id[r]] = {frame.toLocal(local.angular), frame.toLocal(local.linear)};
    }
  }
}

void noteForces(const Model& m, WorldData& d, const LastForces& forces) {
  std::vector<KeptForce>& solved = workspace(d).kept.solved;
  solved.clear();
  forEachRecord(d, [&](double key, int first, int count) {
    double own[kRowsPerRecord] = {};
    std::copy_n(forces.rows + first, count, own);
    const Force<double> force{Vec3d::load(own + 3), Vec3d::load(own)};
    if (!isZero(force.linear) || !isZero(force.angular)) solved.push_back({key, {}, force});
  });
  if (forces.contacts) noteContacts(m, d, forces.contacts, solved);
  if (anyAsleep(m, d)) noteSleepingContacts(m, d, solved);
}

}  // namespace supple
