// A contact's directions are its normal, two tangents, and the rotations about those three. An
// elliptic cone has a row for each. A pyramid has a row for each edge: normal +- friction * other.
#include <optional>

#include "engine/collision/collision.h"
#include "engine/collision/lookahead.h"
#include "engine/constraint/row_writer.h"
#include "engine/dynamics/flex_points.h"

namespace supple {
namespace {

mjtConstraint typeOf(const Model& m, const mjContact& contact) {
  return contact.dim == 1 ? mjCNSTR_CONTACT_FRICTIONLESS
         : isPyramidal(m) ? mjCNSTR_CONTACT_PYRAMIDAL
                          : mjCNSTR_CONTACT_ELLIPTIC;
}

int rowCount(const Model& m, const mjContact& contact) {
  return typeOf(m, contact) == mjCNSTR_CONTACT_PYRAMIDAL ? 2 * (contact.dim - 1) : contact.dim;
}

// Writes the columns of one contact, from the motion that each dof gives the second side.
class ColumnWriter {
 public:
  ColumnWriter(const Model& m, const mjContact& contact, const RowWriter::Block& block)
      : contact_(contact),
        block_(block),
        frame_(Mat3d::load(contact.frame)),
        pyramid_(typeOf(m, contact) == mjCNSTR_CONTACT_PYRAMIDAL) {}

  [[gnu::always_inline]] void write(int k, double sign, const Vec3d& velocity,
                                    const Vec3d& spin) const {
    const Vec3d slide = frame_ * velocity * sign;
    const auto writeRate = [&](int direction, double rate) {
      if (pyramid_) {
        block_.at(2 * direction - 2, k) = slide.x + contact_.friction[direction - 1] * rate;
        block_.at(2 * direction - 1, k) = slide.x - contact_.friction[direction - 1] * rate;
      } else {
        block_.at(direction, k) = rate;
      }
    };
    if (!pyramid_) block_.at(0, k) = slide.x;
    if (contact_.dim == 1) return;
    writeRate(1, slide.y);
    writeRate(2, slide.z);
    for (int i : run(3, contact_.dim - 3)) writeRate(i, sign * dot(frame_[i - 3], spin));
  }

 private:
  const mjContact& contact_;
  const RowWriter::Block block_;
  const Mat3d frame_;
  const bool pyramid_;
};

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
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    int columns = 0;
    for (int side : upTo(2)) {
      forEachContactBody(m, d, contact, side,
                         [&](int body, double) { columns += chainLength(m, body); });
    }
    budget.add(rowCount(m, contact), columns);
  }
}

void addRigid(const Model& m, State& d, int c, RowWriter& writer) {
  mjContact& contact = d.contact[c];
  const int a = m.geom_bodyid[contact.geom[0]], b = m.geom_bodyid[contact.geom[1]];
  int* first = writer.columnsEnd();
  forEachDofBetween(m, a, b, [&](int dof, int) { *--first = dof; });
  const std::span<const int> columns(first, writer.columnsEnd());
  if (columns.empty()) return;

  const RowWriter::Block block = writer.add(typeOf(m, contact), c, rowCount(m, contact), columns);
  contact.efc_address = block.first_row;
  const ColumnWriter jacobian(m, contact, block);
  const Vec3d offsets[2] = {offsetIn(m, d, a, pointOn(contact, 0)),
                            offsetIn(m, d, b, pointOn(contact, 1))};
  int k = static_cast<int>(columns.size());
  forEachDofBetween(m, a, b, [&](int dof, int side) {
    jacobian.write(--k, 2 * side - 1, d.cdof[dof].at(offsets[side]), d.cdof[dof].angular);
  });
  const auto &of_a = m.body_invweight0[a], &of_b = m.body_invweight0[b];
  describeRows(m, contact, {of_a[0] + of_b[0], of_a[1] + of_b[1]}, writer);
}

void addFlexible(const Model& m, State& d, int c, ContactMotion& motion, RowWriter& writer) {
  mjContact& contact = d.contact[c];
  motion.find(m, d, contact);
  if (motion.columns().empty()) return;

  const RowWriter::Block block =
      writer.add(typeOf(m, contact), c, rowCount(m, contact), motion.columns());
  contact.efc_address = block.first_row;
  const ColumnWriter jacobian(m, contact, block);
  for (int k = 0; int dof : motion.columns())
    jacobian.write(k++, 1, motion[dof].linear, motion[dof].angular);
  describeRows(m, contact, motion.inverse_inertia, writer);
}

void add(const Model& m, State& d, RowWriter& writer) {
  Scratch scratch(d);
  std::optional<ContactMotion> motion;
  for (int c : upTo(d.ncon)) {
    mjContact& contact = d.contact[c];
    if (contact.exclude != kActive) continue;
    if (involvesFlex(contact)) {
      addFlexible(m, d, c, motion ? *motion : motion.emplace(m, scratch.arena()), writer);
    } else {
      addRigid(m, d, c, writer);
    }
    if (contact.efc_address < 0) contact.exclude = kImmovable;
  }
}

}  // namespace

const ConstraintKind kContacts{mjDSBL_CONTACT, budget, add};

}  // namespace supple
