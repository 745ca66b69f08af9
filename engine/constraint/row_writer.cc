#include "engine/constraint/row_writer.h"

#include <numeric>

namespace supple {

Softness::Softness(const Model& m, const double* solref, const double* solimp, double violation) {
  const double near = clamp(solimp[0], mjMINIMP, mjMAXIMP),
               far = clamp(solimp[1], mjMINIMP, mjMAXIMP);
  const double width = solimp[2];

  impedance_slope = 0;
  if (width <= mjMINVAL) {
    impedance = 0.5 * (near + far);
  } else if (abs(violation) >= width) {
    impedance = far;
  } else {
    // Two power curves, one from each end, meet at the midpoint.
    const double x = abs(violation) / width;
    const double midpoint = clamp(solimp[3], mjMINIMP, mjMAXIMP), power = max(solimp[4], 1);
    const bool early = x <= midpoint;
    const double from_end = early ? x : 1 - x, ratio = from_end / (early ? midpoint : 1 - midpoint);
    const double bend = power == 2 ? ratio : std::pow(ratio, power - 1);
    impedance = near + (far - near) * (early ? from_end * bend : 1 - from_end * bend);
    impedance_slope = std::copysign(1.0, violation) * (far - near) * power * bend / width;
  }

  if (solref[0] > 0) {
    // A time constant under two steps cannot be integrated.
    const double time =
        disabled(m, mjDSBL_REFSAFE) ? solref[0] : max(solref[0], 2 * m.opt.timestep);
    stiffness = 1 / max(square(far * time * solref[1]), mjMINVAL);
    damping = solref[1] > 0 ? 2 / max(far * time, mjMINVAL) : -solref[1] / far;
  } else {
    stiffness = -solref[0] / (far * far);
    damping = abs(solref[1]) / far;
  }
}

RowWriter::RowWriter(const Model& m, State& d, const RowBudget& budget, Scratch& scratch)
    : m_(m),
      d_(d),
      sparse_(isSparse(m)),
      counting_(scratch.array<int>(m.nv)),
      columns_end_(scratch.array<int>(m.nv) + m.nv) {
  if (sparse_) std::iota(counting_, counting_ + m.nv, 0);
  Arena& arena = workspace(d).rows;
  for (int** array : {&d.efc_type, &d.efc_id, &d.efc_J_rownnz, &d.efc_J_rowadr, &d.efc_J_rowsuper,
                      &d.efc_state}) {
    *array = arena.array<int>(budget.rows);
  }
  for (double** array : {&d.efc_pos, &d.efc_margin, &d.efc_frictionloss, &d.efc_diagA, &d.efc_D,
                         &d.efc_R, &d.efc_vel, &d.efc_aref, &d.efc_b, &d.efc_force}) {
    *array = arena.array<double>(budget.rows);
  }
  d.efc_KBIP = arena.array<std::array<double, 4>>(budget.rows);
  d.tendon_efcadr = arena.filled<int>(m.ntendon, -1);

  const size_t entries = sparse_ ? budget.entries : budget.rows * m.nv;
  if (entries > INT32_MAX) fail("the constraint Jacobian is too large: {} entries", entries);
  d.efc_J = arena.array<double>(entries);
  d.efc_J_colind = arena.array<int>(entries);
}

RowWriter::Block RowWriter::add(mjtConstraint type, int id, int rows,
                                std::span<const int> columns) {
  const int count = static_cast<int>(columns.size());
  const int stride = sparse_ ? count : static_cast<int>(m_.nv);
  const int first_row = d_.nefc, start = d_.nJ;
  if (!sparse_) std::fill_n(d_.efc_J + start, rows * stride, 0.0);
  for (int i : upTo(rows)) {
    const int row = first_row + i, address = start + i * stride;
    d_.efc_type[row] = type;
    d_.efc_id[row] = id;
    d_.efc_J_rownnz[row] = count;
    d_.efc_J_rowadr[row] = address;
    d_.efc_J_rowsuper[row] = rows - 1 - i;
    d_.efc_force[row] = 0;
    d_.efc_state[row] = mjCNSTRSTATE_SATISFIED;
    std::copy_n(columns.data(), count, d_.efc_J_colind + address);
  }
  d_.nefc += rows;
  d_.nJ += rows * stride;
  return {first_row, d_.efc_J + start, stride, sparse_ ? counting_ : d_.efc_J_colind + start};
}

}  // namespace supple
