// Inputs are nudged from the last stage of the pipeline to the first, so that the stages before the
// one in hand still hold their nominal results and can be skipped.
#include "engine/step/derivatives/finite_difference.h"

#include "engine/constraint/constraint.h"
#include "engine/constraint/guards/guards.h"
#include "engine/constraint/rows.h"
#include "engine/data/extensions.h"
#include "engine/data/quirks.h"
#include "engine/data/saved_state.h"
#include "engine/solver/convergence.h"
#include "engine/solver/dual/dual.h"
#include "engine/step/extensions.h"
#include "engine/step/integrators/integrate.h"
#include "engine/step/pipeline.h"
#include "generated/kernel.h"

namespace supple {
namespace {

void nudgePosition(const Model& m, double* positions, int dof, double amount) {
  const int j = m.dof_jntid[dof];
  const int plain = m.jnt_type[j] == mjJNT_FREE ? 3 : m.jnt_type[j] == mjJNT_BALL ? 0 : 1;
  const int k = dof - m.jnt_dofadr[j];
  double* q = positions + m.jnt_qposadr[j];
  if (k < plain) {
    q[k] += amount;
  } else {
    (normalized(Quatd::load(q + plain)) * rotationAbout(Vec3d::axis(k - plain), amount))
        .store(q + plain);
  }
}

// The results that a nudge leaves as they were.
struct Unchanged {
  mjtStage stage;
  bool but_rows = false;
};

// Kinetic energy is sensed in the position stage, though it depends on velocity. So does the
// heading of a pyramid that slides.
Unchanged unchangedByVelocity(const Model& m, const WorldData& d) {
  const bool senses_energy =
      std::count(m.sensor_type, m.sensor_type + m.nsensor, mjSENS_E_KINETIC) > 0;
  const bool turns = guardsRows(m) && isPyramidal(m) && d.ncon > 0;
  if ((turns && needs(m, kLookahead | kSweptContacts)) ||
      (senses_energy && !hasQuirk(m.opt, quirk::kKineticEnergyHasNoSlope)))
    return {mjSTAGE_NONE};
  return {mjSTAGE_POS, turns};
}

// With the poses and contacts that the data has.
void finishPositionStage(const Model& m, WorldData& d) {
  makeRowsForSolver(m, d);
  findIslands(m, d);
  projectConstraints(m, d);
}

// A flex has solvers of its own.
bool usesNewton(const Model& m) { return m.opt.solver == mjSOL_NEWTON && m.nflex == 0; }

// Whether the warm start changes only the solver's work. Then the nominal solution is the best one,
// since a single iteration of Newton's method leads from it to that of a nudged step.
bool startMayChange(const Model& m) {
  return usesNewton(m) && solvesToConvergence(m) && !needs(m, kKeptForces);
}

// What Newton's method leaves is divided by eps, and it might not even notice the nudge.
Model withToleranceFor(const Model& m, double eps) {
  constexpr double kShareOfNudge = 1e-6;
  Model copy = m;
  if (usesNewton(m)) copy.opt.tolerance = min(m.opt.tolerance, kShareOfNudge * abs(eps));
  return copy;
}

// Where the derivatives by one input go: a row or a column of a matrix.
struct Slice {
  double* start;
  int64_t stride;

  static Slice row(double* matrix, int64_t index, int64_t width) {
    return {matrix ? matrix + index * width : nullptr, 1};
  }
  static Slice column(double* matrix, int64_t index, int64_t width) {
    return {matrix ? matrix + index : nullptr, width};
  }

  // Stores (to - from) / distance, from entry `first` on.
  void setSlope(const double* from, const double* to, int64_t count, double distance,
                int64_t first = 0) const {
    if (!start) return;
    for (int i : upTo(count)) start[(first + i) * stride] = (to[i] - from[i]) / distance;
  }
};

// Where its parts start in an mjSTATE_INTEGRATION row.
struct Layout {
  explicit Layout(const Model& m)
      : qvel(qpos + m.nq),
        act(qvel + m.nv),
        warm_start(act + m.na + m.nhistory),
        ctrl(warm_start + stateSize(*raw(m), mjSTATE_WARMSTART)) {}

  int64_t qpos = 1, qvel, act, warm_start, ctrl;
};

// Takes steps from nudged copies of one state. They wait until there are enough to take at once.
class StepProbe {
 public:
  StepProbe(const Model& m, WorldData& d, double eps, bool with_sensors, ManySteps* many)
      : m_(m),
        for_solver_(withToleranceFor(m, eps)),
        d_(d),
        with_sensors_(with_sensors),
        many_(many),
        width_(stateSize(*raw(m), mjSTATE_INTEGRATION)),
        most_waiting_(many ? many->width() : 2),
        scratch_(d),
        saved_(m, d, scratch_),
        start_(scratch_.copy(saved_.row(), width_)),
        rows_(scratch_.array<double*>(1 + most_waiting_)),
        readings_(scratch_.array<double*>(1 + most_waiting_)),
        unchanged_(scratch_.array<Unchanged>(1 + most_waiting_)),
        columns_(scratch_.arena(), most_waiting_) {
    for (int i : upTo(1 + most_waiting_)) {
      rows_[i] = scratch_.array<double>(width_);
      readings_[i] = scratch_.array<double>(m.nsensordata);
    }
    // The stages that later steps skip come from this. Callers, too, read the data afterwards.
    checkPositions(m, d);
    checkVelocities(m, d);
    forward(m, d, mjSTAGE_NONE, with_sensors, for_solver_);
    if (many_ && !many_->begin(d, with_sensors)) many_ = nullptr;
    if (startMayChange(m)) std::copy_n(d.qacc, m.nv, start_ + Layout(m).warm_start);
    addStep({mjSTAGE_VEL}, [](double* /*row*/) {});
  }

  const double* start() const { return start_; }

  // Differences between two amounts of nudge(row, amount), either or both of which may be zero.
  template <class Nudge>
  void measure(Nudge nudge, double back, double ahead, Unchanged unchanged, Slice state,
               Slice sensors) {
    if (end_ - first_waiting_ + (back != 0) + (ahead != 0) > most_waiting_ ||
        std::ssize(columns_) == most_waiting_)
      fillColumns();
    const auto outcomeAt = [&](double amount) {
      return amount == 0 ? kNominal : addStep(unchanged, [&](double* row) { nudge(row, amount); });
    };
    const int to = outcomeAt(ahead), from = outcomeAt(back);
    columns_.push({from, to, ahead == back ? 1 : ahead - back, state, sensors});
  }

  void finish() {
    fillColumns();
    saved_.restore();
  }

 private:
  static constexpr int kNominal = 0;  // the outcome without a nudge, which is kept to the end

  struct Column {
    int from, to;
    double distance;
    Slice state, sensors;
  };

  // Gives the index of the outcome.
  template <class Nudge>
  int addStep(Unchanged unchanged, Nudge nudge) {
    std::copy_n(start_, width_, rows_[end_]);
    nudge(rows_[end_]);
    // RK4 leaves the results of its last stage.
    unchanged_[end_] = m_.opt.integrator == mjINT_RK4 ? Unchanged{mjSTAGE_NONE} : unchanged;
    if (!many_) stepAlone(end_);
    return end_++;
  }

  void stepAlone(int outcome) {
    double* row = rows_[outcome];
    setState(*raw(m_), *raw(d_), row, mjSTATE_INTEGRATION);
    checkPositions(m_, d_);
    checkVelocities(m_, d_);
    if (unchanged_[outcome].but_rows) finishPositionStage(m_, d_);
    forward(m_, d_, unchanged_[outcome].stage, with_sensors_, for_solver_);
    checkAccelerations(m_, d_);
    integrate(m_, d_, m_.opt.integrator);
    std::copy_n(d_.act, m_.na, std::copy_n(d_.qvel, m_.nv, std::copy_n(d_.qpos, m_.nq, row + 1)));
    std::copy_n(d_.sensordata, m_.nsensordata, readings_[outcome]);
  }

  void stepWaiting() {
    const size_t count = end_ - first_waiting_;
    if (count == 0) return;
    const unsigned left = many_->step({rows_ + first_waiting_, count},
                                      {readings_ + first_waiting_, with_sensors_ ? count : 0});
    if (first_waiting_ == kNominal && left + 1 == 1U << count) {
      many_ = nullptr;  // the rest are so like these that they would be left too
    } else {
      for_solver_.opt.tolerance = 0;  // as for those that they are compared with
    }
    forEachBit(left, [&](int i) { stepAlone(first_waiting_ + i); });
  }

  void fillColumns() {
    if (many_) stepWaiting();
    Scratch scratch(d_);
    auto *turn = scratch.array<double>(m_.nv), *no_turn = scratch.filled<double>(m_.nv);
    for (const auto& [from, to, distance, state, sensors] : columns_) {
      // A state starts with the time, qpos, qvel and act.
      const double *before = rows_[from] + 1, *after = rows_[to] + 1;
      kernel::mj_differentiatePos(m_, turn, 1, before, after);
      state.setSlope(no_turn, turn, m_.nv, distance);
      state.setSlope(before + m_.nq, after + m_.nq, m_.nv + m_.na, distance, m_.nv);
      sensors.setSlope(readings_[from], readings_[to], m_.nsensordata, distance);
    }
    columns_.resize(0);
    first_waiting_ = end_ = kNominal + 1;
  }

  const Model& m_;
  Model for_solver_;
  WorldData& d_;
  const bool with_sensors_;
  ManySteps* many_;
  const int width_, most_waiting_;
  Scratch scratch_;
  const SavedState saved_;
  double* const start_;
  double **const rows_, **const readings_;  // by outcome
  Unchanged* const unchanged_;              // likewise
  ArenaList<Column> columns_;
  int first_waiting_ = kNominal, end_ = kNominal;
};

bool staysInRange(const Model& m, int control, double from, double to) {
  if (!m.actuator_ctrllimited[control]) return true;
  const double* range = raw(m)->actuator_ctrlrange + 2 * control;
  return min(from, to) >= range[0] && max(from, to) <= range[1];
}

}  // namespace

void linearizeStep(const Model& m, WorldData& d, double eps, bool centered,
                   const StepJacobians& out, ManySteps* many) {
  const bool with_sensors = m.nsensordata > 0 && (out.sensors_by_state || out.sensors_by_control);
  StepProbe probe(m, d, eps, with_sensors, many);
  const auto adding = [](int64_t entry) {
    return [=](double* row, double by) { row[entry] += by; };
  };
  const Layout layout(m);

  if (out.state_by_control || out.sensors_by_control) {
    for (int i : upTo(m.nu)) {
      const double given = probe.start()[layout.ctrl + i];
      const bool ahead = staysInRange(m, i, given, given + eps);
      const bool back = (centered || !ahead) && staysInRange(m, i, given, given - eps);
      probe.measure(adding(layout.ctrl + i), back ? -eps : 0, ahead ? eps : 0, {mjSTAGE_VEL},
                    Slice::column(out.state_by_control, i, m.nu),
                    Slice::column(out.sensors_by_control, i, m.nu));
    }
  }
  if (!out.state_by_state && !out.sensors_by_state) return probe.finish();

  const int64_t width = 2 * m.nv + m.na;
  const auto measure = [&](int64_t column, Unchanged unchanged, auto nudge) {
    probe.measure(nudge, centered ? -eps : 0, eps, unchanged,
                  Slice::column(out.state_by_state, column, width),
                  Slice::column(out.sensors_by_state, column, width));
  };
  for (int i : upTo(m.na)) measure(2 * m.nv + i, {mjSTAGE_VEL}, adding(layout.act + i));
  const Unchanged without_velocity = unchangedByVelocity(m, d);
  for (int i : upTo(m.nv)) measure(m.nv + i, without_velocity, adding(layout.qvel + i));
  for (int i : upTo(m.nv))
    measure(i, {mjSTAGE_NONE},
            [&](double* row, double by) { nudgePosition(m, row + layout.qpos, i, by); });
  probe.finish();
}

void linearizeInverse(const Model& m, WorldData& d, double eps, bool less_actuation,
                      const InverseJacobians& by_position, const InverseJacobians& by_velocity,
                      const InverseJacobians& by_acceleration) {
  if (m.opt.noslip_iterations > 0) fail("inverse dynamics cannot undo the noslip solver");
  const bool with_sensors = by_position.sensors || by_velocity.sensors || by_acceleration.sensors;

  Scratch scratch(d);
  auto* force = scratch.array<double>(m.nv);
  const auto evaluate = [&](mjtStage skipped) {
    inverse(m, d, skipped, with_sensors);
    std::copy_n(d.qfrc_inverse, m.nv, force);
    if (!less_actuation) return;
    actuationStage(m, d);
    for (int i : upTo(m.nv)) force[i] -= d.qfrc_actuator[i];
    // The sensors of actuator force were read before that force was known.
    if (with_sensors) inverse(m, d, mjSTAGE_VEL, true);
  };
  evaluate(mjSTAGE_NONE);
  const double* nominal_force = scratch.copy(force, m.nv);
  const double* nominal_sensors = scratch.copy(d.sensordata, m.nsensordata);
  const double* nominal_inertia = scratch.copy(d.M, m.nC);

  const auto measure = [&](const InverseJacobians& out, mjtStage skipped, double* input,
                           int64_t size, auto nudge) {
    if (!out.force && !out.sensors && !out.inertia) return;
    const double* nominal_input = scratch.copy(input, size);
    for (int i : upTo(m.nv)) {
      nudge(i);
      try {
        evaluate(skipped);
      } catch (...) {
        std::copy_n(nominal_input, size, input);
        throw;
      }
      std::copy_n(nominal_input, size, input);
      Slice::row(out.force, i, m.nv).setSlope(nominal_force, force, m.nv, eps);
      Slice::row(out.sensors, i, m.nsensordata)
          .setSlope(nominal_sensors, d.sensordata, m.nsensordata, eps);
      Slice::row(out.inertia, i, m.nC).setSlope(nominal_inertia, d.M, m.nC, eps);
    }
  };
  measure(by_acceleration, mjSTAGE_VEL, d.qacc, m.nv, [&](int i) { d.qacc[i] += eps; });
  const auto [stage, but_rows] = unchangedByVelocity(m, d);
  measure(by_velocity, but_rows ? mjSTAGE_NONE : stage, d.qvel, m.nv,
          [&](int i) { d.qvel[i] += eps; });
  measure(by_position, mjSTAGE_NONE, d.qpos, m.nq,
          [&](int i) { nudgePosition(m, d.qpos, i, eps); });
}

}  // namespace supple
