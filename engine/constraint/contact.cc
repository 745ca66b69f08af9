// A contact's directions are its normal, two tangents, and the rotations about those three. An
// elliptic cone has a row for each. A pyramid has a row for each edge: normal +- friction * other.
#include <optional>

#include "engine/collision/collision.h"
#include "engine/collision/lookahead.h"
#include "engine/constraint/contact_loop.h"
#include "engine/constraint/row_writer.h"
#include "engine/data/parallel.h"
#include "engine/dynamics/flex_points.h"
#include "engine/math/quad.h"

namespace supple {
namespace {

constexpr int kLeastContacts = 32;  // for a thread

mjtConstraint typeOf(const Model& m, const mjContact& contact) {
  return contact.dim == 1 ? mjCNSTR_CONTACT_FRICTIONLESS
         : isPyramidal(m) ? mjCNSTR_CONTACT_PYRAMIDAL
                          : mjCNSTR_CONTACT_ELLIPTIC;
}

int rowCount(const Model& m, const mjContact& contact) {
  return typeOf(m, contact) == mjCNSTR_CONTACT_PYRAMIDAL ? 2 * (contact.dim - 1) : contact.dim;
}

// The wrenches of unit forces in four of a contact's rows.
struct RowWrenches {
  // Of the rows from `first` on, about the contact point.
  RowWrenches(const mjContact& contact, bool pyramid, int first) {
    const double *f = contact.frame, *mu = contact.friction;
    const auto combine = [&](Quad* world, const Quad& n, const Quad& t1, const Quad& t2) {
      for (int c = 0; c < 3; c++) world[c] = n * f[c] + t1 * f[3 + c] + t2 * f[6 + c];
    };
    constexpr Quad kZero{}, kAll{1, 1, 1, 1}, kFirstPair{1, -1, 0, 0}, kSecondPair{0, 0, 1, -1};
    constexpr Quad kRow[] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    if (pyramid && first == 0) {
      combine(force, kAll, kFirstPair * mu[0], kSecondPair * mu[1]);
      torque[0] = torque[1] = torque[2] = kZero;
    } else if (pyramid) {
      combine(force, kAll, kZero, kZero);
      first == kQuad ? combine(torque, kFirstPair * mu[2], kSecondPair * mu[3], kZero)
                     : combine(torque, kZero, kZero, kFirstPair * mu[4]);
    } else if (first == 0) {
      combine(force, kRow[0], kRow[1], kRow[2]);
      for (int c = 0; c < 3; c++) torque[c] = kRow[3] * f[c];
    } else {
      force[0] = force[1] = force[2] = kZero;
      combine(torque, kZero, kRow[0], kRow[1]);
    }
  }

  // Times `sign`, and about an origin from which the contact point is at `offset`.
  RowWrenches about(const Vec3d& offset, double sign) const {
    RowWrenches moved = *this;
    moved.torque[0] += offset.y * force[2] - offset.z * force[1];
    moved.torque[1] += offset.z * force[0] - offset.x * force[2];
    moved.torque[2] += offset.x * force[1] - offset.y * force[0];
    for (int c = 0; c < 3; c++) moved.force[c] *= sign, moved.torque[c] *= sign;
    return moved;
  }

  Quad rates(const Motion<double>& motion) const {
    const auto& [spin, velocity] = motion;
    return (torque[0] * spin.x + torque[1] * spin.y + torque[2] * spin.z) +
           (force[0] * velocity.x + force[1] * velocity.y + force[2] * velocity.z);
  }

  Quad force[3], torque[3];
};

// Writes one column of the rows from `first` on, up to four of them.
[[gnu::always_inline]] inline void writeColumn(const RowWriter::Block& block, int first, int rows,
                                               int k, const Quad& rates) {
  double* entry = &block.at(first, k);
  entry[0] = rates[0];
  if (rows - first < 2) return;
  entry[block.stride] = rates[1];
  if (rows - first > 2) entry[2 * block.stride] = rates[2];
  if (rows - first > 3) entry[3 * block.stride] = rates[3];
}

// `weights` are the inverse inertias of the two sides together, in translation and in rotation.
void describeRows(const Model& m, const mjContact& contact, const std::array<double, 2>& weights,
                  RowWriter& writer) {
  const auto inverseInertia = [&](int direction) { return weights[direction / 3]; };
  const int first = contact.efc_address;
  const double margin = contact.includemargin;
  Softness softness(m, contact.solref, contact.solimp, contact.dist - margin);

  if (typeOf(m, contact) == mjCNSTR_CONTACT_PYRAMIDAL) {
    for (int i : upTo(rowCount(m, contact))) {
      writer.describe(
          first + i, contact.dist, margin,
          inverseInertia(0) + square(contact.friction[i / 2]) * inverseInertia(1 + i / 2),
          softness);
    }
    return;
  }
  writer.describe(first, contact.dist, margin, inverseInertia(0), softness);
  if (contact.solreffriction[0] != 0 || contact.solreffriction[1] != 0) {
    softness = Softness(m, contact.solreffriction, contact.solimp, contact.dist - margin);
  }
  softness.stiffness = 0;
  for (int i : run(1, contact.dim - 1))
    writer.describe(first + i, 0, 0, inverseInertia(i), softness);
}

void budget(const Model& m, const State& d, RowBudget& budget) {
  forEachContact(d, [&](int, const mjContact& contact) {
    int columns = 0;
    if (!involvesFlex(contact)) {
      for (int geom : contact.geom) columns += chainLength(m, m.geom_bodyid[geom]);
    }
    for (int side : upTo(involvesFlex(contact) ? 2 : 0)) {
      forEachContactBody(m, d, contact, side,
                         [&](int body, double) { columns += chainLength(m, body); });
    }
    budget.add(rowCount(m, contact), columns);
  });
}

// Unless its rows are `claimed` already, it claims them. `columns_end` has room for nv before it.
[[gnu::flatten]] void addRigid(const Model& m, State& d, int c, bool claimed, int* columns_end,
                               RowWriter& writer) {
  mjContact& contact = d.contact[c];
  const int a = m.geom_bodyid[contact.geom[0]], b = m.geom_bodyid[contact.geom[1]];
  int* first = columns_end;
  forEachDofBetween(m, a, b, [&](int dof, int) { *--first = dof; });
  const std::span<const int> columns(first, columns_end);
  if (columns.empty()) return;

  const mjtConstraint type = typeOf(m, contact);
  const int rows = rowCount(m, contact);
  if (!claimed) contact.efc_address = writer.claim(rows, static_cast<int>(columns.size()));
  const RowWriter::Block block = writer.fill(contact.efc_address, type, c, rows, columns);
  for (int row = 0; row < rows; row += kQuad) {
    const RowWrenches wrenches(contact, type == mjCNSTR_CONTACT_PYRAMIDAL, row);
    const RowWrenches sides[2] = {wrenches.about(offsetIn(m, d, a, pointOn(contact, 0)), -1),
                                  wrenches.about(offsetIn(m, d, b, pointOn(contact, 1)), 1)};
    int k = static_cast<int>(columns.size());
    forEachDofBetween(m, a, b, [&](int dof, int side) {
      writeColumn(block, row, rows, --k, sides[side].rates(d.cdof[dof]));
    });
  }
  const auto &of_a = m.body_invweight0[a], &of_b = m.body_invweight0[b];
  describeRows(m, contact, {of_a[0] + of_b[0], of_a[1] + of_b[1]}, writer);
}

void addFlexible(const Model& m, State& d, int c, ContactMotion& motion, RowWriter& writer) {
  mjContact& contact = d.contact[c];
  motion.find(m, d, contact);
  if (motion.columns().empty()) return;

  const mjtConstraint type = typeOf(m, contact);
  const int rows = rowCount(m, contact);
  const RowWriter::Block block = writer.add(type, c, rows, motion.columns());
  contact.efc_address = block.first_row;
  for (int row = 0; row < rows; row += kQuad) {
    const RowWrenches wrenches(contact, type == mjCNSTR_CONTACT_PYRAMIDAL, row);
    for (int k = 0; int dof : motion.columns()) {
      writeColumn(block, row, rows, k++, wrenches.rates(motion[dof]));
    }
  }
  describeRows(m, contact, motion.inverse_inertia, writer);
}

// Threads count the columns, one claims the rows in order, and threads fill them.
void addRigidOnThreads(const Model& m, State& d, RowWriter& writer) {
  struct Claim {
    int rows, columns, first_row;
  };
  Scratch scratch(d);
  auto* claims = scratch.array<Claim>(d.ncon);
  forEachRunInParallel(d, d.ncon, kLeastContacts, [&](int first, int count) {
    for (int c : run(first, count)) {
      mjContact& contact = d.contact[c];
      claims[c] = {rowCount(m, contact), 0, -1};
      if (contact.exclude != kActive) continue;
      forEachDofBetween(m, m.geom_bodyid[contact.geom[0]], m.geom_bodyid[contact.geom[1]],
                        [&](int, int) { claims[c].columns++; });
      if (claims[c].columns == 0) contact.exclude = kImmovable;
    }
  });
  for (auto& [rows, columns, first_row] : std::span(claims, d.ncon)) {
    if (columns > 0) first_row = writer.claim(rows, columns);
  }
  forEachRunInParallel(d, d.ncon, kLeastContacts, [&](int first, int count) {
    Scratch own(d);
    int* columns_end = own.array<int>(m.nv) + m.nv;
    for (int c : run(first, count)) {
      d.contact[c].efc_address = claims[c].first_row;
      if (claims[c].first_row >= 0) addRigid(m, d, c, true, columns_end, writer);
    }
  });
}

void add(const Model& m, State& d, RowWriter& writer) {
  if (m.nflex == 0 && Division(d, d.ncon, kLeastContacts).runs > 1)
    return addRigidOnThreads(m, d, writer);
  Scratch scratch(d);
  std::optional<ContactMotion> motion;
  forEachContact(d, [&](int c, mjContact& contact) {
    if (contact.exclude != kActive) return;
    if (involvesFlex(contact)) {
      addFlexible(m, d, c, motion ? *motion : motion.emplace(m, scratch.arena()), writer);
    } else {
      addRigid(m, d, c, false, writer.columnsEnd(), writer);
    }
    if (contact.efc_address < 0) contact.exclude = kImmovable;
  });
}

}  // namespace

const ConstraintKind kContacts{mjDSBL_CONTACT, budget, add};

}  // namespace supple
