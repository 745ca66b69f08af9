// The constraints that are not contacts.
#include "engine/constraint/kinds/equality.h"
#include "engine/constraint/softness.h"
#include "engine/lanes/rows.h"

namespace supple::lanes {
namespace {

template <class T>
struct RowState {
  MaskOf<T> present;
  T violation, velocity, inverse_inertia;
  T low, high;
};

template <class T>
Terms<T, 1> termsOf(const RowState<T>& row, const SoftnessOf<T>& softness, T bias = 0.0) {
  Terms<T, 1> terms{.low = row.low, .high = row.high};
  terms.reference[0] = -softness.damping * row.velocity -
                       softness.stiffness * softness.impedance * row.violation - bias;
  terms.soften(row.present, regularized(row.inverse_inertia, softness.impedance));
  return terms;
}

template <class T>
class Writer {
 public:
  Writer(const Model& m, const Data<T>& d, Rows<T>& rows)
      : m_(m), d_(d), own_(parameters(m, d)), rows_(rows) {}

  void attachment(int e, MaskOf<T> present) {
    const AttachmentOf<T> link(m_, d_, e);
    if (lastDof(m_, link.bodies[0]) < 0 && lastDof(m_, link.bodies[1]) < 0) return;
    Motion<T> velocity{};
    rows_.dropColumns();
    link.forEachColumn(m_, d_, [&](int dof, const Motion<T>& rate) {
      T* column = rows_.column(dof);
      rate.angular.store(column);
      rate.linear.store(column + 3);
      velocity += rate * d_.qvel[dof];
    });
    const Motion<T> residual = link.residual(), bias = link.bias(m_, d_);
    const SoftnessOf<T> softness(
        m_, m_.eq_solref[e].data(), m_.eq_solimp[e].data(),
        sqrt(squaredNorm(residual.linear) + squaredNorm(residual.angular)));
    for (int i = link.weld ? 0 : 3; i < 6; i++) {
      const T inverse_inertia =
          own_.body_invweight0[link.bodies[0]][i < 3] + own_.body_invweight0[link.bodies[1]][i < 3];
      const RowState<T> row{present,         residual[i], velocity[i],
                            inverse_inertia, -INFINITY,   INFINITY};
      const auto place = rows_.addCoupled(present, termsOf(row, softness, bias[i]), i);
      if (rows_.keeps_pushes) notePush(link, i, place);
    }
  }

  void coupling(int e, MaskOf<T> present) {
    const Coupling<T> pair(m_, d_, e);
    Scratch scratch(d_);
    T* gradient = scratch.filled<T>(m_.nv);
    pair.led.gradient.addTo(gradient, 1.0);
    pair.leader.gradient.addTo(gradient, -pair.target.slope);
    int* dofs = scratch.array<int>(m_.nv);
    const int* end = std::ranges::set_union(pair.led.columns(), pair.leader.columns(), dofs).out;

    T velocity = 0.0;
    rows_.dropColumns();
    for (const int* i = dofs; i != end; i++)
      velocity += (*rows_.column(*i) = gradient[*i]) * d_.qvel[*i];
    addCoupled({present, pair.residual(), velocity,
                pair.led.inverse_inertia + pair.leader.inverse_inertia, -INFINITY, INFINITY},
               m_.eq_solref[e], m_.eq_solimp[e]);
  }

  void friction() {
    for (int i : upTo(m_.nv)) {
      const T loss = max(own_.dof_frictionloss[i], 0.0);
      if (!any(loss > 0.0)) continue;
      addOnDof(i, 1.0, {loss > 0.0, 0.0, d_.qvel[i], own_.dof_invweight0[i], -loss, loss},
               m_.dof_solref[i], m_.dof_solimp[i]);
    }
    for (int t : upTo(m_.ntendon)) {
      const T loss = m_.tendon_frictionloss[t];
      if (!any(loss > 0.0)) continue;
      sketch(tendonRow(m_, d_, t), 1.0);
      addCoupled({loss > 0.0, 0.0, d_.ten_velocity[t], own_.tendon_invweight0[t], -loss, loss},
                 m_.tendon_solref_fri[t], m_.tendon_solimp_fri[t]);
    }
  }

  void jointLimit(int j) {
    const int dof = m_.jnt_dofadr[j];
    const T* q = d_.qpos + m_.jnt_qposadr[j];
    if (m_.jnt_type[j] == mjJNT_BALL) return ballLimit(j, normalized(Quat<T>::load(q)));
    forEachEndNear(*q, m_.jnt_range[j], m_.jnt_margin[j], [&](T violation, T sign) {
      addOnDof(dof, sign, limit(violation, sign * d_.qvel[dof], own_.dof_invweight0[dof]),
               m_.jnt_solref[j], m_.jnt_solimp[j]);
    });
  }

  void tendonLimit(int t) {
    const auto add = [&](T violation, T sign) {
      sketch(tendonRow(m_, d_, t), sign);
      addCoupled(limit(violation, sign * d_.ten_velocity[t], own_.tendon_invweight0[t]),
                 m_.tendon_solref_lim[t], m_.tendon_solimp_lim[t]);
    };
    forEachEndNear(d_.ten_length[t], m_.tendon_range[t], m_.tendon_margin[t], add);
  }

 private:
  static RowState<T> limit(T violation, T velocity, T inverse_inertia) {
    return {violation < 0.0, violation, velocity, inverse_inertia, 0.0, INFINITY};
  }

  // Calls visit(violation, sign of its gradient). Ends that cannot both be near share a row.
  template <class Visit>
  static void forEachEndNear(T value, const std::array<double, 2>& range, double margin,
                             Visit visit) {
    const T below = value - range[0] - margin, above = range[1] - value - margin;
    const bool shared = range[1] - range[0] >= 2 * margin;
    for (int end : upTo(shared ? 1 : 2)) {
      const MaskOf<T> lower = shared ? below < above : T(end) < 1.0;
      const T violation = select(lower, below, above);
      if (any(violation < 0.0)) visit(violation, select(lower, T(1.0), T(-1.0)));
    }
  }

  void ballLimit(int j, const Quat<T>& orientation) {
    const int dof = m_.jnt_dofadr[j];
    const Vec3<T> turn = toRotationVector(orientation), inward = -normalized(turn);
    const T violation = max(m_.jnt_range[j][0], m_.jnt_range[j][1]) - m_.jnt_margin[j] - norm(turn);
    if (!any(violation < 0.0)) return;
    rows_.dropColumns();
    for (int k : upTo(3)) *rows_.column(dof + k) = inward[k];
    addCoupled(
        limit(violation, dot(inward, Vec3<T>::load(d_.qvel + dof)), own_.dof_invweight0[dof]),
        m_.jnt_solref[j], m_.jnt_solimp[j]);
  }

  void sketch(const SparseRow<T>& gradient, T sign) {
    rows_.dropColumns();
    for (int k : upTo(gradient.size))
      *rows_.column(gradient.columns[k]) = sign * gradient.values[k];
  }

  void addCoupled(const RowState<T>& row, const auto& solref, const auto& solimp) {
    rows_.addCoupled(row.present, termsOf(row, {m_, solref.data(), solimp.data(), row.violation}));
  }

  void addOnDof(int dof, T sign, const RowState<T>& row, const auto& solref, const auto& solimp) {
    JointRow<T>& added = rows_.joints.add();
    static_cast<Terms<T, 1>&>(added) =
        termsOf(row, {m_, solref.data(), solimp.data(), row.violation});
    added.dof = dof;
    added.sign = sign;
  }

  void notePush(const AttachmentOf<T>& link, int row, const typename Rows<T>::Place& place) {
    Motion<T> unit{};
    unit[row] = 1.0;
    const Vec3<T> torque = emulates312(m_) ? unit.angular : link.torque(unit.angular);
    rows_.pushes.add() = {place,
                          0,
                          {link.bodies[0], link.bodies[1]},
                          {forceAt(m_, d_, link.bodies[0], link.points[0], unit.linear, torque),
                           forceAt(m_, d_, link.bodies[1], link.points[1], -unit.linear, -torque)}};
  }

  const Model& m_;
  const Data<T>& d_;
  const Parameters<T>& own_;
  Rows<T>& rows_;
};

}  // namespace

template <class T>
void addJointRows(const Model& m, const Data<T>& d, const T* active, Rows<T>& rows) {
  Writer<T> writer(m, d, rows);
  for (int e : upTo(disabled(m, mjDSBL_EQUALITY) ? 0 : m.neq)) {
    const MaskOf<T> present = active[e] != 0.0;
    if (!any(present)) continue;
    isAttachment(m.eq_type[e]) ? writer.attachment(e, present) : writer.coupling(e, present);
  }
  if (!disabled(m, mjDSBL_FRICTIONLOSS)) writer.friction();
  if (disabled(m, mjDSBL_LIMIT)) return;
  for (int j : upTo(m.njnt)) {
    if (m.jnt_limited[j] && m.jnt_type[j] != mjJNT_FREE) writer.jointLimit(j);
  }
  for (int t : upTo(m.ntendon)) {
    if (m.tendon_limited[t]) writer.tendonLimit(t);
  }
}
SUPPLE_INSTANTIATE_LANES(addJointRows);

}  // namespace supple::lanes
