#include "engine/constraint/equality.h"

#include "engine/constraint/flex_equality.h"
#include "engine/constraint/row_writer.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/jacobian.h"
#include "engine/math/dual.h"

namespace supple {
namespace {

int attachedBody(const Model& m, int equality, int side) {
  const int id = (side ? m.eq_obj2id : m.eq_obj1id)[equality];
  return m.eq_objtype[equality] == mjOBJ_SITE ? m.site_bodyid[id] : id;
}

// An equality that was switched on between two rings of sleeping trees gets rows, and wakes them.
bool sleepsAsOne(const Model& m, const State& d, std::span<const int> dofs) {
  return anyAsleep(m, d) && std::ranges::all_of(dofs, [&](int i) {
           const int tree = m.dof_treeid[i];
           return treeAsleep(d, tree) && sleepTogether(m, d, m.dof_treeid[dofs[0]], tree);
         });
}

void addAttachment(const Model& m, State& d, int e, RowWriter& writer) {
  const Attachment link(m, d, e);
  int* first = writer.columnsEnd();
  forEachDofMovingEither(m, link.bodies[0], link.bodies[1], [&](int i) { *--first = i; });
  const std::span<const int> columns(first, writer.columnsEnd());
  if (columns.empty()) return;
  if (pairAsleep(d, link.bodies[0], link.bodies[1]) && sleepsAsOne(m, d, columns)) return;

  const int rows = link.weld ? 6 : 3;
  const RowWriter::Block block = writer.add(mjCNSTR_EQUALITY, e, rows, columns);
  int next[2] = {lastDof(m, link.bodies[0]), lastDof(m, link.bodies[1])};
  for (int k : downFrom(static_cast<long>(columns.size()))) {
    const int dof = columns[k];
    Motion<double> relative{};
    for (int side : upTo(2)) {
      if (next[side] != dof) continue;
      next[side] = m.dof_parentid[dof];
      const Vec3d velocity = d.cdof[dof].at(offsetIn(m, d, link.bodies[side], link.points[side]));
      relative += Motion<double>{d.cdof[dof].angular, velocity} * (side ? -1.0 : 1.0);
    }
    for (int i : upTo(3)) block.at(i, k) = relative.linear[i];
    if (!link.weld) continue;
    const Vec3d twist = link.twistRate(relative.angular);
    for (int i : upTo(3)) block.at(3 + i, k) = twist[i];
  }

  const Vec3d errors[2] = {
      link.points[0] - link.points[1],
      link.weld ? (link.quats[1].inverse() * link.quats[0]).vector() * link.length : Vec3d{}};
  const Softness softness(m, m.eq_solref[e].data(), m.eq_solimp[e].data(),
                          sqrt(squaredNorm(errors[0]) + squaredNorm(errors[1])));
  for (int i : upTo(rows)) {
    writer.describe(
        block.first_row + i, errors[i / 3][i % 3], 0,
        m.body_invweight0[link.bodies[0]][i / 3] + m.body_invweight0[link.bodies[1]][i / 3],
        softness);
  }
}

// A joint or a tendon in a coupling. One that is absent stays at its reference.
struct Coordinate {
  double travel = 0, inverse_inertia = 0;
  SparseRow<double> gradient{nullptr, nullptr, 0};

  Coordinate(const Model& m, const State& d, int equality, int id) {
    static constexpr double kOne = 1;
    if (id < 0) return;
    if (m.eq_type[equality] == mjEQ_JOINT) {
      travel = d.qpos[m.jnt_qposadr[id]] - m.qpos0[m.jnt_qposadr[id]];
      inverse_inertia = m.dof_invweight0[m.jnt_dofadr[id]];
      gradient = {m.jnt_dofadr + id, &kOne, 1};
    } else {
      travel = d.ten_length[id] - m.tendon_length0[id];
      inverse_inertia = m.tendon_invweight0[id];
      gradient = tendonRow(m, d, id);
    }
  }

  std::span<const int> columns() const {
    return {gradient.columns, gradient.columns + gradient.size};
  }
};

Dual<double> couplingAt(const Model& m, int equality, double travel) {
  Dual<double> sum = 0.0;
  for (int power : downFrom(5)) sum = sum * Dual<double>(travel, 1) + m.eq_data[equality][power];
  return sum;
}

void addCoupling(const Model& m, State& d, int e, RowWriter& writer) {
  const Coordinate led(m, d, e, m.eq_obj1id[e]), leader(m, d, e, m.eq_obj2id[e]);
  int* first = writer.columnsEnd() - m.nv;
  const std::span<const int> columns(
      first, std::ranges::set_union(led.columns(), leader.columns(), first).out);
  if (columns.empty() || sleepsAsOne(m, d, columns)) return;

  const Dual<double> target = couplingAt(m, e, leader.travel);
  const RowWriter::Block block = writer.add(mjCNSTR_EQUALITY, e, 1, columns);
  for (int k = 0, a = 0, b = 0; k < std::ssize(columns); k++) {
    double& entry = block.at(0, k) = 0;
    if (a < led.gradient.size && led.columns()[a] == columns[k]) entry = led.gradient.values[a++];
    if (b < leader.gradient.size && leader.columns()[b] == columns[k]) {
      entry -= target.slope * leader.gradient.values[b++];
    }
  }
  const double error = led.travel - target.value;
  writer.describe(block.first_row, error, 0, led.inverse_inertia + leader.inverse_inertia,
                  {m, m.eq_solref[e].data(), m.eq_solimp[e].data(), error});
  for (int tendon : {m.eq_obj1id[e], m.eq_obj2id[e]}) {
    if (m.eq_type[e] == mjEQ_TENDON && tendon >= 0 && d.tendon_efcadr[tendon] < 0) {
      d.tendon_efcadr[tendon] = block.first_row;
    }
  }
}

void budget(const Model& m, const State& d, RowBudget& budget) {
  for (int e : upTo(m.neq)) {
    if (isAttachment(m.eq_type[e])) {
      budget.add(6, chainLength(m, attachedBody(m, e, 0)) + chainLength(m, attachedBody(m, e, 1)));
    } else if (isFlexEquality(m.eq_type[e])) {
      budgetFlexEquality(m, e, budget);
    } else {
      budget.add(1, Coordinate(m, d, e, m.eq_obj1id[e]).gradient.size +
                        Coordinate(m, d, e, m.eq_obj2id[e]).gradient.size);
    }
  }
}

void add(const Model& m, State& d, RowWriter& writer) {
  for (int e : upTo(m.neq)) {
    if (!d.eq_active[e]) continue;
    if (isFlexEquality(m.eq_type[e])) {
      addFlexEquality(m, d, e, writer);
    } else {
      (isAttachment(m.eq_type[e]) ? addAttachment : addCoupling)(m, d, e, writer);
    }
  }
  d.ne = d.nefc;
}

}  // namespace

const ConstraintKind kEqualities{mjDSBL_EQUALITY, budget, add};

// eq_data holds a connect's anchor in the first body, then in the second. A weld has them the other
// way round, then the second body's orientation in the first, then the length.
Attachment::Attachment(const Model& m, const State& d, int equality)
    : weld(m.eq_type[equality] == mjEQ_WELD), length(m.eq_data[equality][10]) {
  const double* data = m.eq_data[equality].data();
  for (int side : upTo(2)) {
    const int body = bodies[side] = attachedBody(m, equality, side);
    if (m.eq_objtype[equality] == mjOBJ_SITE) {
      const int site = (side ? m.eq_obj2id : m.eq_obj1id)[equality];
      points[side] = d.site_xpos[site];
      quats[side] = d.xquat[body] * m.site_quat[site];
    } else {
      points[side] =
          d.xpos[body] + d.xmat[body] * Vec3d::load(data + (weld == (side == 0) ? 3 : 0));
      quats[side] = weld && side == 0 ? d.xquat[body] * Quatd::load(data + 6) : d.xquat[body];
    }
  }
}

Vec3d Attachment::torque(const Vec3d& row_forces) const {
  return (quats[1] * Quatd::of(0, row_forces) * quats[0].inverse()).vector() * (0.5 * length);
}

// Differentiate second^-1 (w1 - w2) first / 2, where first' = w1 first / 2 and likewise second.
Motion<double> Attachment::bias(const Model& m, const State& d) const {
  const Motion<double> a = biasAcceleration(m, d, bodies[0]), b = biasAcceleration(m, d, bodies[1]);
  const Vec3d linear = pointAcceleration(m, d, bodies[0], points[0], a) -
                       pointAcceleration(m, d, bodies[1], points[1], b);
  const Vec3d spin1 = d.cvel[bodies[0]].angular, spin2 = d.cvel[bodies[1]].angular;
  const Quatd relative = Quatd::of(0, spin1 - spin2);
  return {twistRate(a.angular - b.angular) + (sandwich(relative * Quatd::of(0, spin1)) -
                                              sandwich(Quatd::of(0, spin2) * relative)) *
                                                 0.5,
          linear};
}

double couplingSlope(const Model& m, const State& d, int equality) {
  return couplingAt(m, equality, Coordinate(m, d, equality, m.eq_obj2id[equality]).travel).slope;
}

}  // namespace supple
