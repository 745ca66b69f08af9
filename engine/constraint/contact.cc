// A contact's directions are its normal, two tangents, and the rotations about those three. An
// elliptic cone has a row for each. A pyramid has a row for each edge: normal +- friction * other.
#include "engine/collision/collision.h"
#include "engine/constraint/row_writer.h"
#include "engine/dynamics/jacobian.h"

namespace supple {
namespace {

mjtConstraint typeOf(const Model& m, const mjContact& contact) {
  return contact.dim == 1                 ? mjCNSTR_CONTACT_FRICTIONLESS
         : m.opt.cone == mjCONE_PYRAMIDAL ? mjCNSTR_CONTACT_PYRAMIDAL
                                          : mjCNSTR_CONTACT_ELLIPTIC;
}

int rowCount(const Model& m, const mjContact& contact) {
  return typeOf(m, contact) == mjCNSTR_CONTACT_PYRAMIDAL ? 2 * (contact.dim - 1) : contact.dim;
}

void writeJacobian(const Model& m, const State& d, const mjContact& contact, const int bodies[2],
                   int column_count, const RowWriter::Block& block) {
  const Mat3d frame = Mat3d::load(contact.frame);
  const Vec3d point = Vec3d::load(contact.pos);
  const Vec3d offsets[2] = {offsetIn(m, d, bodies[0], point), offsetIn(m, d, bodies[1], point)};
  const bool pyramid = typeOf(m, contact) == mjCNSTR_CONTACT_PYRAMIDAL;
  const int dim = contact.dim;

  int k = column_count;
  forEachDofBetween(m, bodies[0], bodies[1], [&](int dof, int side) {
    k--;
    const double sign = 2 * side - 1;
    const Vec3d slide = frame * d.cdof[dof].at(offsets[side]) * sign;
    const auto write = [&](int direction, double rate) {
      if (pyramid) {
        block.at(2 * direction - 2, k) = slide.x + contact.friction[direction - 1] * rate;
        block.at(2 * direction - 1, k) = slide.x - contact.friction[direction - 1] * rate;
      } else {
        block.at(direction, k) = rate;
      }
    };
    if (!pyramid) write(0, slide.x);
    if (dim == 1) return;
    write(1, slide.y);
    write(2, slide.z);
    for (int i : run(3, dim - 3)) write(i, sign * dot(frame[i - 3], d.cdof[dof].angular));
  });
}

void describeRows(const Model& m, const mjContact& contact, const int bodies[2],
                  RowWriter& writer) {
  const auto inverseInertia = [&](int direction) {
    return m.body_invweight0[bodies[0]][direction / 3] +
           m.body_invweight0[bodies[1]][direction / 3];
  };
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
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    budget.add(rowCount(m, contact), chainLength(m, m.geom_bodyid[contact.geom[0]]) +
                                         chainLength(m, m.geom_bodyid[contact.geom[1]]));
  }
}

void add(const Model& m, State& d, RowWriter& writer) {
  for (int c : upTo(d.ncon)) {
    mjContact& contact = d.contact[c];
    if (contact.exclude != kActive) continue;
    const int bodies[2] = {m.geom_bodyid[contact.geom[0]], m.geom_bodyid[contact.geom[1]]};
    int* first = writer.columnsEnd();
    forEachDofBetween(m, bodies[0], bodies[1], [&](int dof, int) { *--first = dof; });
    const std::span<const int> columns(first, writer.columnsEnd());
    if (columns.empty()) {
      contact.exclude = kImmovable;
      continue;
    }
    const RowWriter::Block block = writer.add(typeOf(m, contact), c, rowCount(m, contact), columns);
    contact.efc_address = block.first_row;
    writeJacobian(m, d, contact, bodies, static_cast<int>(columns.size()), block);
    describeRows(m, contact, bodies, writer);
  }
}

}  // namespace

const ConstraintKind kContacts{mjDSBL_CONTACT, budget, add};

}  // namespace supple
