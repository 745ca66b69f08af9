// As in sloped_solver.h,  da = -inverse(M + J' H J) dg.  At a fixed a, -g is the sum of
//   the tree       J' xfrc_applied - (M a + bias)           tree_slopes.h
//   the contacts   J' force, for each pair                  pair_slopes.h
//   the rest       passive forces, actuators, other rows    dependences.h
// The passes for the rest also give the activations, the sensors and the integrator's parts, by the
// state and by the acceleration.
#include "engine/batch/lanes/terms/termwise_step.h"

#include "engine/batch/lanes/pack_step.h"
#include "engine/batch/lanes/seeds.h"
#include "engine/batch/lanes/terms/dependences.h"
#include "engine/batch/lanes/terms/implicit_damping.h"
#include "engine/batch/lanes/terms/pair_slopes.h"
#include "engine/batch/lanes/terms/tree_slopes.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/dynamics/tree/placed_run.h"
#include "engine/step/integrators/tumbling.h"
#include "generated/kernel.h"

namespace supple::lanes {
namespace {

class Terms final : public TermwiseStep, PackStep<DualPack, SlopedCollision<DualPack>> {
 public:
  Terms(const BatchPlan& plan, StepLog& steps_log, bool with_sensors, Dependences dependences)
      : PackStep(plan),
        with_sensors_(with_sensors),
        places_all_(dependences.places_all),
        placed_runs_(std::move(dependences.placed)),
        rest_(outputs_.end, inputs_.end, dependences.list),
        position_passes_(rest_.passesBelow(inputs_.qvel)),
        velocity_passes_(rest_.passesBelow(inputs_.act)) {
    log = &steps_log;
    ask(0);
    placed_.flg_gravcomp = false;  // the recursion has it
    for (int tree : upTo(m_.ntree)) {
      if (isRigidFreeBody(m_, tree)) free_bodies_.push_back(tree);
    }
  }

  bool differentiate(double* row, const StepJacobians& out) override {
    if (any(log->stiff)) return false;
    load({&row, 1}, mjSTATE_INTEGRATION);
    const Optimum& optimum = log->optima[0];
    for (int i : upTo(m_.nv)) optimum_[i] = optimum.acceleration()[i].lane(0);
    lanes_with_lost_slopes = 0;
    slopes_.clear();
    tree_.takePose(*log->values);
    if (compensates_) deriveCompensation();
    if (!addRest(row)) return false;
    pairs_.add(*log, slopes_);
    addTree(row);
    optimum.apply(slopes_.row(0), slopes_.width());
    if (!isAtOptimum() || lanes_with_lost_slopes != 0) return false;

    if (with_sensors_) writeSensors(out);
    if (!out.state_by_state && !out.state_by_control) return true;
    addDamping();
    addTumbling();
    writeState(out);
    return true;
  }

 private:
  // From the last pass to the first, so that a stage which none so far has reached has no slopes.
  bool addRest(const double* row) {
    for (int pass : downFrom(rest_.passes())) {
      const bool is_fresh = pass == rest_.passes() - 1;
      std::copy_n(row + plan_.row.startOf(mjSTATE_ACT), m_.na, act);
      std::copy_n(optimum_.data(), m_.nv, qacc);
      seedInputs(m_, d(), [&](int input) { return rest_.seed(input, pass); });
      if (is_fresh || pass < position_passes_) placeWhatIsNeeded();
      if (is_fresh || pass < velocity_passes_) addVelocities(pass);
      keepForces(pass);
      if (!damping_.derive()) return false;
      if (is_fresh) findStepAcceleration();
      keepIntegratorsParts(pass);
      if (with_sensors_) keepReadings(pass);
      advanceActivations(m_, d(), act_dot);
      keep(outputs_.act, pass, act, m_.na);
    }
    for (int i : upTo(m_.nv)) {
      double* const slopes = slopes_[i];
      rest_.forEachSlope(i, [&](int input, double slope) { slopes[input] = slope; });
      qacc[i].slope = 0.0;
    }
    return true;
  }

  void keep(int first_output, int pass, const DualPack* results, int64_t count) {
    for (int k : upTo(count)) rest_.keep(first_output + k, pass, results[k].slope);
  }

  void placeWhatIsNeeded() {
    if (places_all_) {
      compute(mjSTAGE_POS);
    } else {
      for (const BodyRun& bodies : placed_runs_) placeAndCenterRun(placed_, d(), bodies);
      if (with_sensors_) {
        geoms_.forgetPoses();
        listed_frames_.place(d(), geoms_);
      }
      tendons(m_, d());
      transmission(m_, d());
    }
    if (m_.opt.integrator == mjINT_EULER) return;
    for (int tree : free_bodies_) {
      const int first = m_.tree_bodyadr[tree];
      crb[first] = cinert[first];
      for (int b : run(first + 1, m_.tree_bodynum[tree] - 1)) crb[first] += cinert[b];
    }
  }

  // The bias is the tree's, and stays zero here.
  void addVelocities(int pass) {
    cvel[kWorld] = {};
    if (places_all_) {
      moveRun(m_, d(), BodyRun::all(m_));
    } else {
      for (const BodyRun& bodies : placed_runs_) moveRun(m_, d(), bodies);
    }
    transmissionVelocities(m_, d());
    passiveForce(placed_, d());
    if (compensates_) addCompensation(pass);
    rows_.begin(false);
  }

  // Of gravity, into `spare_`.
  void deriveCompensation() {
    spare_.clear();
    for (int b : rootToLeaves(m_)) {
      if (m_.body_gravcomp[b] == 0) continue;
      double wrench[6] = {};
      (gravity(m_) * (-m_.body_mass[b] * m_.body_gravcomp[b])).store(wrench);
      tree_.addOfWrench(*log->values, b, wrench, spare_);
    }
  }

  // It may count as the actuators' force, and so meet their limits.
  void addCompensation(int pass) {
    for (int i : upTo(m_.nv)) {
      Pack slope = 0.0;
      for (int j : std::span(m_.D_colind + m_.D_rowadr[i], m_.D_rownnz[i]))
        slope += rest_.seed(j, pass) * spare_[i][j];
      qfrc_gravcomp[i] = {spare_[i][inputs_.qacc], slope};
      if (!m_.jnt_actgravcomp[m_.dof_jntid[i]]) qfrc_passive[i] += qfrc_gravcomp[i];
    }
  }

  void keepForces(int pass) {
    actuation(m_, d());
    for (int i : upTo(m_.nv)) qfrc_smooth[i] = qfrc_passive[i] + qfrc_applied[i] + qfrc_actuator[i];
    Force<DualPack> unused;  // only contacts act on bodies
    addForcesOfRows(m_, d(), rows_, {}, unused, qfrc_smooth);
    keep(0, pass, qfrc_smooth, m_.nv);
    for (int i : upTo(m_.nv)) slopes_[i][inputs_.qacc] = qfrc_smooth[i].value.lane(0);
  }

  void findStepAcceleration() {
    stepped_ = optimum_;
    // The step on values has no factor if it has no damping.
    is_damped_ = m_.opt.integrator != mjINT_EULER || any(eulerIsDamped(m_, d()));
    if (!is_damped_) return;
    Scratch scratch(d());
    auto* const product = scratch.array<DualPack>(m_.nv);
    damping_.multiply(optimum_.data(), product);
    for (int i : upTo(m_.nv)) *column_.row(i) = product[i].value;
    damping_.takeFactor(*log->values);
    damping_.solve(column_);
    for (int i : upTo(m_.nv)) {
      slowing_[i] = column_[i][0];
      stepped_[i] += slowing_[i];
    }
  }

  void keepIntegratorsParts(int pass) {
    Scratch scratch(d());
    auto* const result = scratch.array<DualPack>(m_.nv);
    if (is_damped_) {
      damping_.multiply(stepped_.data(), result);
      keep(outputs_.damping, pass, result, m_.nv);
    }
    if (free_bodies_.empty()) return;
    const auto seedOf = [&](int i) { return rest_.seed(inputs_.qacc + i, pass); };
    for (int i : upTo(m_.nv)) result[i] = {stepped_[i], seedOf(i)};
    if (m_.opt.integrator == mjINT_EULER) {
      steadyExplicitTumbling(m_, d(), result, 1);
    } else {
      const auto* plain = scratch.filled<Pack::Mask>(m_.ntree, everywhere<Pack>(false));
      steadyImplicitTumbling(m_, d(), plain, result, 1);
    }
    for (int i : upTo(m_.nv)) rest_.keep(outputs_.tumbling + i, pass, result[i].slope - seedOf(i));
  }

  void keepReadings(int pass) {
    for (int i : upTo(m_.nv)) qacc[i].slope = rest_.seed(inputs_.qacc + i, pass);
    flg_subtreevel = flg_rnepost = false;
    readSensors(mjSTAGE_ACC);
    keep(outputs_.sensordata, pass, sensordata, m_.nsensordata);
  }

  // The column after the inputs is then -g itself.
  void addTree(const double* row) {
    const Data<Pack>& values = *log->values;
    tree_.subtractOfInverseDynamics(row + plan_.row.startOf(mjSTATE_QVEL), optimum_.data(),
                                    slopes_);
    const double* const wrenches = row + plan_.row.startOf(mjSTATE_XFRC_APPLIED);
    for (int64_t b : rootToLeaves(m_)) {
      const double* const wrench = wrenches + 6 * b;
      if (anyOf(6, [&](int k) { return wrench[k] != 0; }))
        tree_.addOfWrench(values, static_cast<int>(b), wrench, slopes_);
    }
    multiplyTree(m_, values.M, log->optima[0].acceleration(), column_.row(0));
    for (int i : upTo(m_.nv))
      slopes_[i][inputs_.qacc] -= column_[i][0] + values.qfrc_bias[i].lane(0);
  }

  bool isAtOptimum() const {
    double mismatch = 0;
    double size = 1;
    for (int i : upTo(m_.nv)) {
      mismatch += square(slopes_[i][inputs_.qacc]);
      size += square(optimum_[i]);
    }
    return mismatch <= square(kMostMismatch) * size;
  }

  // Sets a row of `spare_` to the derivative of an output, with that through the accelerations.
  void expand(int output, int row) {
    std::fill_n(spare_.row(row), spare_.width(), 0.0);
    rest_.forEachSlope(output, [&](int input, double slope) {
      if (input < inputs_.qacc) {
        spare_[row][input] += slope;
      } else {
        spare_.addToRow(row, slopes_.row(input - inputs_.qacc), slope);
      }
    });
  }

  // From da to dx, as implicit_damping.h has it.
  void addDamping() {
    if (!is_damped_) return;
    for (int i : upTo(m_.nv)) expand(outputs_.damping + i, i);
    damping_.addProduct(slopes_, spare_);
    tree_.subtractOfInertia(slowing_.data(), spare_);
    damping_.solve(spare_);
    for (int i : upTo(m_.nv)) slopes_.addToRow(i, spare_.row(i), 1.0);
  }

  void addTumbling() {
    for (int tree : free_bodies_) {
      const Counter<1> dofs = run(m_.tree_dofadr[tree], 6);
      for (int i : dofs) expand(outputs_.tumbling + i, i);
      for (int i : dofs) slopes_.addToRow(i, spare_.row(i), 1.0);
    }
  }

  void writeRow(const double* slopes, double* by_state, double* by_control, int64_t row) const {
    if (by_state) std::copy_n(slopes, inputs_.ctrl, by_state + row * inputs_.ctrl);
    if (by_control) std::copy_n(slopes + inputs_.ctrl, m_.nu, by_control + row * m_.nu);
  }

  void writeSensors(const StepJacobians& out) {
    for (int k : upTo(m_.nsensordata)) {
      expand(outputs_.sensordata + k, 0);
      writeRow(spare_[0], out.sensors_by_state, out.sensors_by_control, k);
    }
  }

  // v' = v + h x,  and then  q' = q + h v',  or for a quaternion  q' = q exp(h v').
  void writeState(const StepJacobians& out) {
    const double h = m_.opt.timestep;
    const auto write = [&](int row, const double* slopes) {
      writeRow(slopes, out.state_by_state, out.state_by_control, row);
    };
    for (int i : upTo(m_.nv)) {
      slopes_.setRow(i, slopes_.row(i), h);
      slopes_[i][inputs_.qvel + i] += 1;
    }
    forEachPlainCoordinate(m_, [&](int /*q*/, int dof) {
      spare_.setRow(dof, slopes_.row(dof), h);
      spare_[dof][dof] += 1;
    });
    forEachQuaternion(m_, [&](int /*q*/, int dof) {
      const Vec3d spin = lane(Vec3<Pack>::load(log->values->qvel + dof), 0);
      double by_pose[3][3];
      double by_turn[3][3];
      kernel::mjd_quatIntegrate(&spin.x, h, by_pose[0], by_turn[0], nullptr);
      for (int i : upTo(3)) {
        std::fill_n(spare_.row(dof + i), spare_.width(), 0.0);
        for (int k : upTo(3)) spare_.addToRow(dof + i, slopes_.row(dof + k), h * by_turn[i][k]);
        for (int k : upTo(3)) spare_[dof + i][dof + k] += by_pose[i][k];
      }
    });
    for (int i : upTo(m_.nv)) write(i, spare_[i]);
    for (int i : upTo(m_.nv)) write(inputs_.qvel + i, slopes_[i]);
    for (int k : upTo(m_.na)) {
      expand(outputs_.act + k, 0);
      write(inputs_.act + k, spare_[0]);
    }
  }

  const Inputs inputs_{m_};
  const Outputs outputs_{m_};
  const bool with_sensors_, places_all_;
  const bool compensates_ = m_.flg_gravcomp && !passiveDisabled(m_);
  const std::vector<BodyRun> placed_runs_;
  std::vector<int> free_bodies_;  // the trees that are rigid
  CompressedJacobian rest_;
  const int position_passes_, velocity_passes_;
  TreeSlopes tree_{m_};
  PairSlopes pairs_{m_, d(), geoms_, collision_};
  ImplicitDamping damping_{m_, d()};
  bool is_damped_ = false;
  std::vector<double> optimum_ = std::vector<double>(m_.nv);     // a
  std::vector<double> stepped_ = optimum_, slowing_ = optimum_;  // x, and x - a
  SlopeMatrix slopes_{m_.nv, inputs_.qacc + 1};                  // of -g, then of a, of x and of v'
  SlopeMatrix spare_ = slopes_;
  SlopeMatrix column_{m_.nv, 1};
};

}  // namespace

std::unique_ptr<TermwiseStep> TermwiseStep::make(const BatchPlan& plan, StepLog& log,
                                                 bool with_sensors) {
  Dependences dependences(plan, with_sensors);
  if (!dependences.are_known || plan.model.nv == 0) return nullptr;
  return std::make_unique<Terms>(plan, log, with_sensors, std::move(dependences));
}

}  // namespace supple::lanes
