// Inputs are nudged from the last stage of the pipeline to the first, so that the stages before the
// one in hand still hold their nominal results and can be skipped.
#include "engine/step/derivatives/finite_difference.h"

#include "engine/constraint/guards/guards.h"
#include "engine/constraint/rows.h"
#include "engine/data/quirks.h"
#include "engine/data/state.h"
#include "engine/data/workspace.h"
#include "engine/step/integrators/integrate.h"
#include "engine/step/pipeline.h"
#include "generated/kernel.h"

namespace supple {
namespace {

void nudgePosition(const Model& m, WorldData& d, int dof, double amount) {
  Scratch scratch(d);
  auto* direction = scratch.filled<double>(m.nv);
  direction[dof] = 1;
  integratePositions(m, d.qpos, direction, amount);
}

// Kinetic energy is sensed in the position stage, though it depends on velocity. So does the
// heading of a pyramid that slides.
mjtStage lastStageWithoutVelocity(const Model& m, const WorldData& d) {
  const bool senses_energy =
      std::count(m.sensor_type, m.sensor_type + m.nsensor, mjSENS_E_KINETIC) > 0;
  const bool turns = guardsRows(m) && isPyramidal(m) && d.ncon > 0;
  return turns || (senses_energy && !hasQuirk(m.opt, quirk::kKineticEnergyHasNoSlope))
             ? mjSTAGE_NONE
             : mjSTAGE_POS;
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

// Takes steps from one starting state, and returns to it after each.
class StepProbe {
 public:
  StepProbe(const Model& m, WorldData& d, bool with_sensors, StepMany* step_many)
      : m_(m),
        d_(d),
        with_sensors_(with_sensors),
        step_many_(step_many),
        width_(stateSize(*raw(m), mjSTATE_INTEGRATION)),
        start_(width_) {
    getState(*raw(m), *raw(d), start_.data(), mjSTATE_INTEGRATION);
    if (step_many) forward(m, d, mjSTAGE_NONE, with_sensors);  // callers read the data afterwards
    takeStep(mjSTAGE_NONE);
  }

  // Differences between two amounts of nudge(amount), either or both of which may be zero.
  template <class Nudge>
  void measure(Nudge nudge, double back, double ahead, mjtStage skipped, Slice state,
               Slice sensors) {
    const auto outcomeAt = [&](double amount) {
      if (amount == 0) return int64_t{0};
      nudge(amount);
      return takeStep(skipped);
    };
    const int64_t to = outcomeAt(ahead), from = outcomeAt(back);
    columns_.push_back({from, to, ahead == back ? 1 : ahead - back, state, sensors});
    if (!step_many_) finish();
  }

  // Fills the columns that have been measured.
  void finish() {
    if (step_many_) step_many_(m_, d_, states_, with_sensors_ ? readings_.data() : nullptr);
    Scratch scratch(d_);
    auto *turn = scratch.array<double>(m_.nv), *no_turn = scratch.filled<double>(m_.nv);
    for (const auto& [from, to, distance, state, sensors] : columns_) {
      // A state starts with the time, qpos, qvel and act.
      const double *before = &states_[from * width_ + 1], *after = &states_[to * width_ + 1];
      kernel::mj_differentiatePos(m_, turn, 1, before, after);
      state.setSlope(no_turn, turn, m_.nv, distance);
      state.setSlope(before + m_.nq, after + m_.nq, m_.nv + m_.na, distance, m_.nv);
      sensors.setSlope(readings_.data() + from * m_.nsensordata,
                       readings_.data() + to * m_.nsensordata, m_.nsensordata, distance);
    }
    columns_.clear();
    states_.resize(width_);
    readings_.resize(m_.nsensordata);
    restore();
  }

 private:
  struct Column {
    int64_t from, to;
    double distance;
    Slice state, sensors;
  };

  void restore() { setState(*raw(m_), *raw(d_), start_.data(), mjSTATE_INTEGRATION); }

  // Gives the index of the outcome. With step_many_, the step waits for `finish`.
  int64_t takeStep(mjtStage skipped) {
    if (!step_many_) {
      checkPositions(m_, d_);
      checkVelocities(m_, d_);
      // RK4 leaves the results of its last stage.
      forward(m_, d_, m_.opt.integrator == mjINT_RK4 ? mjSTAGE_NONE : skipped, with_sensors_);
      checkAccelerations(m_, d_);
      integrate(m_, d_, m_.opt.integrator);
    }
    const int64_t index = std::ssize(states_) / width_;
    states_.resize(states_.size() + width_);
    getState(*raw(m_), *raw(d_), &states_[index * width_], mjSTATE_INTEGRATION);
    readings_.insert(readings_.end(), d_.sensordata, d_.sensordata + m_.nsensordata);
    restore();
    return index;
  }

  const Model& m_;
  WorldData& d_;
  bool with_sensors_;
  StepMany* step_many_;
  int64_t width_;
  std::vector<double> start_;
  std::vector<double> states_, readings_;  // of the nominal outcome, then of those in columns_
  std::vector<Column> columns_;
};

bool staysInRange(const Model& m, int control, double from, double to) {
  if (!m.actuator_ctrllimited[control]) return true;
  const double* range = raw(m)->actuator_ctrlrange + 2 * control;
  return min(from, to) >= range[0] && max(from, to) <= range[1];
}

}  // namespace

void linearizeStep(const Model& m, WorldData& d, double eps, bool centered,
                   const StepJacobians& out, StepMany* step_many) {
  StepProbe probe(m, d, out.sensors_by_state || out.sensors_by_control, step_many);

  if (out.state_by_control || out.sensors_by_control) {
    for (int i : upTo(m.nu)) {
      const bool ahead = staysInRange(m, i, d.ctrl[i], d.ctrl[i] + eps);
      const bool back = (centered || !ahead) && staysInRange(m, i, d.ctrl[i], d.ctrl[i] - eps);
      probe.measure([&](double amount) { d.ctrl[i] += amount; }, back ? -eps : 0, ahead ? eps : 0,
                    mjSTAGE_VEL, Slice::column(out.state_by_control, i, m.nu),
                    Slice::column(out.sensors_by_control, i, m.nu));
    }
  }
  if (!out.state_by_state && !out.sensors_by_state) return probe.finish();

  const int64_t width = 2 * m.nv + m.na;
  const auto measure = [&](int64_t column, mjtStage skipped, auto nudge) {
    probe.measure(nudge, centered ? -eps : 0, eps, skipped,
                  Slice::column(out.state_by_state, column, width),
                  Slice::column(out.sensors_by_state, column, width));
  };
  for (int i : upTo(m.na)) measure(2 * m.nv + i, mjSTAGE_VEL, [&](double by) { d.act[i] += by; });
  for (int i : upTo(m.nv))
    measure(m.nv + i, lastStageWithoutVelocity(m, d), [&](double by) { d.qvel[i] += by; });
  for (int i : upTo(m.nv)) measure(i, mjSTAGE_NONE, [&](double by) { nudgePosition(m, d, i, by); });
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
      evaluate(skipped);
      std::copy_n(nominal_input, size, input);
      Slice::row(out.force, i, m.nv).setSlope(nominal_force, force, m.nv, eps);
      Slice::row(out.sensors, i, m.nsensordata)
          .setSlope(nominal_sensors, d.sensordata, m.nsensordata, eps);
      Slice::row(out.inertia, i, m.nC).setSlope(nominal_inertia, d.M, m.nC, eps);
    }
  };
  measure(by_acceleration, mjSTAGE_VEL, d.qacc, m.nv, [&](int i) { d.qacc[i] += eps; });
  measure(by_velocity, lastStageWithoutVelocity(m, d), d.qvel, m.nv,
          [&](int i) { d.qvel[i] += eps; });
  measure(by_position, mjSTAGE_NONE, d.qpos, m.nq, [&](int i) { nudgePosition(m, d, i, eps); });
}

}  // namespace supple
