#include "engine/constraint/kinds/equality.h"

#include "engine/constraint/kinds/flex_equality.h"
#include "engine/constraint/sinks/row_writer.h"
#include "engine/data/sleep.h"

namespace supple {
namespace {

// An equality that was switched on between two rings of sleeping trees gets rows, and wakes them.
bool sleepsAsOne(const Model& m, const WorldData& d, std::span<const int> dofs) {
  return anyAsleep(m, d) && std::ranges::all_of(dofs, [&](int i) {
           const int tree = m.dof_treeid[i];
           return treeAsleep(d, tree) && sleepTogether(m, d, m.dof_treeid[dofs[0]], tree);
         });
}

void addAttachment(const Model& m, WorldData& d, int e, RowWriter& writer) {
  const Attachment link(m, d, e);
  int* first = writer.columnsEnd();
  forEachDofMovingEither(m, link.bodies[0], link.bodies[1], [&](int i) { *--first = i; });
  const std::span<const int> columns(first, writer.columnsEnd());
  if (columns.empty()) return;
  if (pairAsleep(d, link.bodies[0], link.bodies[1]) && sleepsAsOne(m, d, columns)) return;

  const int rows = link.weld ? 6 : 3;
  const RowWriter::Block block = writer.add(mjCNSTR_EQUALITY, e, rows, columns);
  int k = static_cast<int>(columns.size());
  link.forEachColumn(m, d, [&](int /*dof*/, const Motion<double>& rate) {
    k--;
    for (int i : upTo(3)) block.at(i, k) = rate.linear[i];
    for (int i : upTo(rows - 3)) block.at(3 + i, k) = rate.angular[i];
  });

  const Motion<double> residual = link.residual();
  const Softness softness(m, m.eq_solref[e].data(), m.eq_solimp[e].data(),
                          sqrt(squaredNorm(residual.linear) + squaredNorm(residual.angular)));
  for (int i : upTo(rows)) {
    writer.describe(
        block.first_row + i, residual[(i + 3) % 6], 0,
        m.body_invweight0[link.bodies[0]][i / 3] + m.body_invweight0[link.bodies[1]][i / 3],
        softness);
  }
}

void addCoupling(const Model& m, WorldData& d, int e, RowWriter& writer) {
  const Coupling coupling(m, d, e);
  const auto& [led, leader, target] = coupling;
  int* first = writer.columnsEnd() - m.nv;
  const std::span<const int> columns(
      first, std::ranges::set_union(led.columns(), leader.columns(), first).out);
  if (columns.empty() || sleepsAsOne(m, d, columns)) return;

  const RowWriter::Block block = writer.add(mjCNSTR_EQUALITY, e, 1, columns);
  for (int k = 0, a = 0, b = 0; k < std::ssize(columns); k++) {
    double& entry = block.at(0, k) = 0;
    if (a < led.gradient.size && led.columns()[a] == columns[k]) entry = led.gradient.values[a++];
    if (b < leader.gradient.size && leader.columns()[b] == columns[k]) {
      entry -= target.slope * leader.gradient.values[b++];
    }
  }
  const double error = coupling.residual();
  writer.describe(block.first_row, error, 0, led.inverse_inertia + leader.inverse_inertia,
                  {m, m.eq_solref[e].data(), m.eq_solimp[e].data(), error});
  for (int tendon : {m.eq_obj1id[e], m.eq_obj2id[e]}) {
    if (m.eq_type[e] == mjEQ_TENDON && tendon >= 0 && d.tendon_efcadr[tendon] < 0) {
      d.tendon_efcadr[tendon] = block.first_row;
    }
  }
}

void budget(const Model& m, const WorldData& d, RowBudget& budget) {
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

void add(const Model& m, WorldData& d, RowWriter& writer) {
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

}  // namespace supple
