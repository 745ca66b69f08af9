// Limits and dry friction of joints and tendons.
#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/sinks/row_writer.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {
namespace {

constexpr double kOne = 1;

int addRow(RowWriter& writer, mjtConstraint type, int id, const SparseRow<double>& gradient,
           double sign) {
  const RowWriter::Block block =
      writer.add(type, id, 1, {gradient.columns, gradient.columns + gradient.size});
  for (int k : upTo(gradient.size)) block.at(0, k) = sign * gradient.values[k];
  return block.first_row;
}

void noteTendonRow(WorldData& d, int tendon, int row) {
  if (d.tendon_efcadr[tendon] < 0) d.tendon_efcadr[tendon] = row;
}

void budgetFriction(const Model& m, const WorldData& /*d*/, RowBudget& budget) {
  budget.add(m.nv, 1);
  budget.rows += m.ntendon;
  budget.entries += m.nJten;
}

void addFriction(const Model& m, WorldData& d, RowWriter& writer) {
  const auto describe = [&](int row, double loss, double inverse_inertia, const auto& solref,
                            const auto& solimp) {
    Softness softness(m, solref.data(), solimp.data(), 0);
    softness.stiffness = 0;
    writer.describe(row, 0, 0, inverse_inertia, softness);
    d.efc_frictionloss[row] = loss;
    d.nf++;
  };
  for (int i : upTo(m.nv)) {
    if (m.dof_frictionloss[i] <= 0 || treeAsleep(d, m.dof_treeid[i])) continue;
    describe(addRow(writer, mjCNSTR_FRICTION_DOF, i, {&i, &kOne, 1}, 1), m.dof_frictionloss[i],
             m.dof_invweight0[i], m.dof_solref[i], m.dof_solimp[i]);
  }
  for (int t : upTo(m.ntendon)) {
    if (m.tendon_frictionloss[t] <= 0 || m.ten_J_rownnz[t] == 0 || tendonAsleep(m, d, t)) continue;
    const int row = addRow(writer, mjCNSTR_FRICTION_TENDON, t, tendonRow(m, d, t), 1);
    describe(row, m.tendon_frictionloss[t], m.tendon_invweight0[t], m.tendon_solref_fri[t],
             m.tendon_solimp_fri[t]);
    noteTendonRow(d, t, row);
  }
}

void budgetLimits(const Model& m, const WorldData& /*d*/, RowBudget& budget) {
  budget.add(2 * m.njnt, 2);
  budget.rows += 2 * m.ntendon;
  budget.entries += 2 * m.nJten;
}

// Calls visit(distance, sign of its gradient) for each end of a range that is within the margin.
template <class Visit>
void forEachEndNear(double value, const std::array<double, 2>& range, double margin, Visit visit) {
  if (value - range[0] < margin) visit(value - range[0], 1);
  if (range[1] - value < margin) visit(range[1] - value, -1);
}

void addJointLimit(const Model& m, WorldData& d, int j, RowWriter& writer) {
  const int dof = m.jnt_dofadr[j];
  const double* q = d.qpos + m.jnt_qposadr[j];
  const double margin = m.jnt_margin[j];
  double reach = margin;
  if (enabled(m, mjENBL_HARD)) {
    const bool ball = m.jnt_type[j] == mjJNT_BALL;
    reach += limitLookahead(m, ball ? norm(Vec3d::load(d.qvel + dof)) : abs(d.qvel[dof]));
  }
  const auto add = [&](double distance, const SparseRow<double>& gradient, double sign) {
    writer.describe(addRow(writer, mjCNSTR_LIMIT_JOINT, j, gradient, sign), distance, margin,
                    m.dof_invweight0[dof],
                    {m, m.jnt_solref[j].data(), m.jnt_solimp[j].data(), distance - margin});
  };
  if (m.jnt_type[j] == mjJNT_BALL) {
    const Vec3d turn = toRotationVector(normalized(Quatd::load(q)));
    const double distance = max(m.jnt_range[j][0], m.jnt_range[j][1]) - norm(turn);
    const int dofs[3] = {dof, dof + 1, dof + 2};
    double axis[3];
    normalized(turn).store(axis);
    if (distance < reach) add(distance, {dofs, axis, 3}, -1);
  } else if (m.jnt_type[j] != mjJNT_FREE) {
    forEachEndNear(*q, m.jnt_range[j], reach, [&](double distance, double sign) {
      add(distance, {&dof, &kOne, 1}, sign);
    });
  }
}

void addLimits(const Model& m, WorldData& d, RowWriter& writer) {
  const int before = d.nefc;
  for (int j : upTo(m.njnt)) {
    if (m.jnt_limited[j] && !bodyAsleep(d, m.jnt_bodyid[j])) addJointLimit(m, d, j, writer);
  }
  for (int t : upTo(m.ntendon)) {
    if (!m.tendon_limited[t] || m.ten_J_rownnz[t] == 0 || tendonAsleep(m, d, t)) continue;
    const double margin = m.tendon_margin[t];
    // A rope that is slack by a hair must still hold, so this integrator looks at the nearer end.
    // With sleep it looks less far, since a row keeps its trees in one island.
    const auto [shortest, longest] = m.tendon_range[t];
    const double ahead = (enabled(m, mjENBL_SLEEP) ? 0.02 : 0.5) * (longest - shortest);
    double reach = m.opt.integrator == mjINT_DISCRETE ? max(margin, ahead) : margin;
    if (enabled(m, mjENBL_HARD)) reach += limitLookahead(m, abs(tendonRow(m, d, t).dot(d.qvel)));
    forEachEndNear(d.ten_length[t], m.tendon_range[t], reach, [&](double distance, double sign) {
      const int row = addRow(writer, mjCNSTR_LIMIT_TENDON, t, tendonRow(m, d, t), sign);
      writer.describe(
          row, distance, margin, m.tendon_invweight0[t],
          {m, m.tendon_solref_lim[t].data(), m.tendon_solimp_lim[t].data(), distance - margin});
      noteTendonRow(d, t, row);
    });
  }
  d.nl = d.nefc - before;
}

}  // namespace

const ConstraintKind kDryFriction{mjDSBL_FRICTIONLOSS, budgetFriction, addFriction};
const ConstraintKind kLimits{mjDSBL_LIMIT, budgetLimits, addLimits};

}  // namespace supple
