// A rigid row sets the velocity that the step ends with: u = efc_vel + h J qacc is to reach a goal.
//
// The soft solver finds f = D (aref - J qacc), clamped. With aref raised by R times a multiplier,
// and the multiplier then set to f, each pass shrinks the error by about R / (R + A), where A is
// the row's inverse inertia. That is the augmented Lagrangian method. Starting from the last step's
// forces, one pass is mostly enough, and the errors of successive steps cancel instead of creeping.
//
// A convex cone makes a sliding contact part at mu |u_t|. Taking that much off its goal leaves
// Coulomb's law (De Saxcé and Feng 1998). The passes find it too, as a fixed point.
//
// It is written once, for one island of one world or of each lane. A Problem has the island's
//   blocks()                      RigidBlocks, whose rows are in the efc_ arrays of its data
//   solve(lanes)                  solves softly, fills efc_force, and makes the result the warm
//                                 start; gives the lanes in which that worked
//   load()                        its IslandLoad
//   takeAcceleration(a)           for rowAccelerations(block, out), which writes J a at its rows
#pragma once

#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/contact_rows.h"
#include "engine/constraint/guards/island_loads.h"
#include "engine/data/parameters.h"

namespace supple::hard {

constexpr int kMostPasses = 16;
constexpr int kColdPasses = 3;  // the least, with no forces to start from
constexpr int kMostStiffenings = 3;
constexpr double kStiffening = 0.03;  // the factor on R
// R over the estimate of A. Cones are slow to solve when they are much stiffer than this.
constexpr double kContactCompliance = 3e-3;
constexpr double kOtherCompliance = 1e-5;
constexpr double kLeastComplianceShare = 1e-6;  // of a soft row's own
// The passes end when no row would give more in the step, and no sliding contact lift more. In m.
constexpr double kTolerance = 1e-6;
constexpr double kLiftTolerance = 1e-5;
// With no forces kept between steps, what a speculative contact gives adds up, but what an impact
// gives does not. In m.
constexpr double kCreepTolerance = 1e-9;
constexpr double kStoppingTolerance = 5e-5;
// The share of a kept force that is dropped at each step if it corrects a position, so that rows
// that contradict each other stay bounded.
constexpr double kForgetting = 0.02;
constexpr double kDeepForgetting = 0.2;
// A violation is deep if a step at this speed would not undo it. Others are halved at each step,
// but a contact's only at the second speed if solref asks for less, since it would hop. In m/s.
constexpr double kDeepSpeed = 0.25;
constexpr double kLeastRecovery = 0.01;
// The recovery of a deep one is kept up to this speed, whatever the load.
constexpr double kFastestKept = 0.5;
// By the ratio of a pass's error to the last one's: it is slow, it has stalled, or it is growing.
constexpr double kSlowRatio = 0.2;
constexpr double kStalledRatio = 0.9;
constexpr double kGrowingRatio = 1.1;

enum class RowKind { kEquality, kFriction, kLimit, kContact };

// One row outside the contacts, or all of a contact's.
template <Scalar T>
struct RigidBlock {
  RowKind kind;
  ContactRowsOf<T> rows;
  MaskOf<T> present;
  T gap;  // the position less the margin

  // Under the flag speculative, the Problem sets these two.
  T goal = 0.0;        // a contact's least normal velocity
  bool swept = false;  // it is rigid whatever its velocity

  MaskOf<T> rigid = everywhere<T>(false);
  MaskOf<T> deep = everywhere<T>(false);
  T push = 0.0;    // the acceleration that recovery adds, if it is deep
  T slip = 0.0;    // what the next pass takes off the goal
  T found = 0.0;   // the slip that the last pass ended with
  T change = 0.0;  // how far that was from the one it assumed
  T step = 0.0;    // and from what the pass before found
};

// Over all rows. Each island uses only its own.
template <Scalar T>
struct RowVectors {
  T *wanted, *multiplier, *velocity;  // wanted is the acceleration that meets the goal
  const T *reference, *soft;          // efc_aref and efc_R as they were
  T *last, *bend;  // under the flag hard: the last step's force, and the curvature
};

// Writes `bend` and `last` for the rows of a contact, from its curvature in its frame and its last
// force in the world's.
template <Scalar T>
void describeContact(const Mat3<T>& frame, const Vec3<T>& curvature, const Force<T>& force,
                     int rows, T* bend, T* last) {
  for (int i : upTo(rows)) {
    bend[i] = i < 3 ? curvature[i] : T(0.0);
    last[i] = dot(frame[i % 3], i < 3 ? force.linear : force.angular);
  }
}

// The least normal velocity of a contact under the flag speculative.
template <Scalar T>
T cushionedGoal(const CushionOf<T>& cushion, T gap, T h) {
  return -max(gap, 0.0) / h - clamp((cushion.depth + gap) / h, 0.0, cushion.speed);
}

template <Scalar T, class Problem>
class AugmentedLagrangian {
 public:
  using Mask = MaskOf<T>;
  using Block = RigidBlock<T>;

  AugmentedLagrangian(const Model& m, Data<T>& d, Problem& problem, const RowVectors<T>& rows)
      : m_(m),
        d_(d),
        problem_(problem),
        blocks_(problem.blocks()),
        h_(timestep(m, d)),
        per_step_(1.0 / h_),
        hard_(needs(m, kRigidRows)),
        rows_(rows) {}

  // Rows can contradict each other, or agree only at a great leverage. What is asked is then cut
  // back until they hold. First deep contacts stay soft, then the rest need only stand still, and
  // at last all are soft. The lanes that are `cold` have no forces to start from.
  void solveHard(Mask lanes, Mask cold) {
    for (int attempt = 0; attempt < 3 && any(lanes); attempt++) {
      const Mask trying = attempt == 1 ? lanes && any_buried_ : lanes;
      if (!any(trying)) continue;
      spares_buried_ = attempt > 0;
      all_deep_ = attempt > 1;
      problem_.takeAcceleration(d_.qacc_warmstart);
      for (Block& block : blocks_) startHard(block, trying && block.present);
      Mask held = iterate(trying, select(cold, T(kColdPasses), T(1.0)));
      if (any(held)) held = held && !isJammed();
      if (!all_deep_ && any(held)) held = held && isGentle();
      recover(held);
      lanes = lanes && !held && !lost_;
      if (any(lanes)) soften();
    }
    if (any(lanes)) problem_.solve(lanes);
  }

  // Makes rigid what the soft solution lets sink too fast or too far. Gives the lanes with any
  // such.
  Mask findOverruns(Mask lanes) {
    problem_.takeAcceleration(d_.qacc);
    return rigidifyOverruns(lanes);
  }
  // Rows that jam stay soft.
  void mend(Mask lanes) {
    if (!any(lanes)) return;
    iterate(lanes, 1.0);
    const Mask jammed = lanes && !lost_ && isJammed();
    if (!any(jammed)) return;
    soften();
    problem_.solve(jammed);
  }

  // For rows that need only keep two geoms from crossing.
  void loosen() { tolerance_ = lift_tolerance_ = kStoppingTolerance; }

 private:
  // Gives the lanes in which the rows hold.
  Mask iterate(Mask running, T least_passes) {
    Mask held = everywhere<T>(false);
    T last_error = INFINITY;
    T stiffenings = 0.0;
    for (int pass = 1; any(running); pass++) {
      shiftReferences();
      const Mask solved = problem_.solve(running);
      lost_ = lost_ || (running && !solved);
      running = running && solved;
      const T error = updateMultipliers(running);
      if (pass == kMostPasses) return held || (running && error < lift_tolerance_);
      problem_.takeAcceleration(d_.qacc);
      const T lift = updateSlips(running);

      // Rows whose load is far heavier than the bodies that they join gain little in a pass, and
      // are made stiffer. Rows that contradict each other gain nothing, however stiff they are.
      const Mask holds = error < tolerance_;
      const Mask slow = running && !holds && error > kSlowRatio * last_error &&
                        error < kGrowingRatio * last_error;
      if (any(slow)) {
        const Mask stiffer = slow && stiffenings < kMostStiffenings;
        const Mask stalled = slow && !stiffer && error > kStalledRatio * last_error;
        stiffenings += select(slow, T(1.0), T(0.0));
        for (const Block& block : blocks_)
          scaleCompliance(block, stiffer && block.rigid, kStiffening);
        held = held || (stalled && everywhere<T>(all_deep_) && error < lift_tolerance_);
        running = running && !stalled;
      }
      const Mask more = hard_ ? everywhere<T>(false) : rigidifyOverruns(running);
      const Mask done = running && holds && lift < lift_tolerance_ && !more && least_passes <= pass;
      held = held || done;
      running = running && !done;
      last_error = error;
    }
    return held;
  }

  // Rigid rows that are wedged, as against a moving belt, push with forces that no load explains
  // and that no step could bear.
  [[gnu::noinline]] Mask isJammed() const {
    constexpr double kLever = 0.05;  // m, as in guards/hardening.h
    constexpr double kLeverage = 20;
    T most = 0.0;
    for (const Block& block : blocks_) {
      const T mobility = square(h_) * d_.efc_diagA[block.rows.first];
      for (int r : run(block.rows.first, block.rows.pushing)) {
        const T force = abs(d_.efc_force[r]);
        most = max(most, select(block.rigid && force * mobility > kLever, force, T(0.0)));
      }
    }
    return any(most > 0.0) ? most > kLeverage * problem_.load().mostForce() : most > 0.0;
  }

  // Rows that only stop motion do no work at the velocities u that the step ends with. Recovery
  // does, h f . u, and beyond lifting the load, at a great leverage that would fling the bodies.
  [[gnu::noinline]] Mask isGentle() const {
    problem_.takeAcceleration(d_.qacc);
    T power = 0.0;
    T least_inverse_inertia = INFINITY;
    for (const Block& block : blocks_) {
      if (!any(block.present) || block.kind == RowKind::kFriction) continue;
      if (const int r = block.rows.first; block.kind == RowKind::kContact) {
        findVelocities(block);
      } else {
        rows_.velocity[r] = d_.efc_vel[r] + h_ * rows_.wanted[r];
      }
      for (int r : block.rows.all())
        power += select(block.present, d_.efc_force[r] * rows_.velocity[r], T(0.0));
      least_inverse_inertia =
          min(least_inverse_inertia,
              select(block.present, d_.efc_diagA[block.rows.first], T(INFINITY)));
    }
    const Mask strong = h_ * power * least_inverse_inertia > square(kFastestKept);
    return !any(strong) ? !strong : !(strong && power > kFastestKept * problem_.load().applied);
  }

  // One more pass, in which the deep rows are soft again. Their multipliers bear the load, and what
  // they add to undo the violation is bounded as a soft row's force is.
  void recover(Mask held) {
    Mask lanes = everywhere<T>(false);
    for (const Block& block : blocks_) {
      const Mask deep = held && block.deep;
      if (!any(deep)) continue;
      lanes = lanes || deep;
      rows_.wanted[block.rows.first] += select(deep, block.push, T(0.0));
      for (int r : block.rows.all()) setCompliance(r, select(deep, rows_.soft[r], d_.efc_R[r]));
    }
    if (!any(lanes)) return;
    shiftReferences();
    problem_.solve(lanes);
  }

  void soften() {
    for (Block& block : blocks_) {
      block.rigid = block.deep = everywhere<T>(false);
      for (int r : block.rows.all()) {
        setCompliance(r, rows_.soft[r]);
        d_.efc_aref[r] = rows_.reference[r];
      }
    }
  }

  void setCompliance(int row, T compliance) {
    d_.efc_R[row] = compliance;
    if constexpr (kOneWorld<T>) d_.efc_D[row] = 1 / compliance;
  }

  void scaleCompliance(const Block& block, Mask lanes, T factor) {
    if (!any(lanes)) return;
    for (int r : block.rows.all()) setCompliance(r, d_.efc_R[r] * select(lanes, factor, T(1.0)));
  }

  void stiffen(Block& block, Mask lanes, double compliance) {
    const int first = block.rows.first;
    scaleCompliance(
        block, lanes,
        clamp(compliance * d_.efc_diagA[first] / d_.efc_R[first], kLeastComplianceShare, 1));
    block.rigid = block.rigid || lanes;
  }

  // The speed at which the passes are to undo a violation, in the lanes that have one. A deep one
  // may be more than the bodies can undo, or only by a great leverage. So they just keep it from
  // growing, and `recover` pushes.
  T recoverySpeed(Block& block, Mask lanes, T sign, T cap) {
    const int first = block.rows.first;
    const T violation = abs(block.gap);
    const T rate = recoveryRate(d_, first, h_);
    const T speed = min(violation * rate, cap);
    const T least = block.kind == RowKind::kContact ? kLeastRecovery : INFINITY;
    const T shallow =
        select(rate > 0.0, min(max(speed, least), min(0.5 * violation * per_step_, cap)), T(0.0));
    block.deep = lanes && isDeep(violation);
    if (!any(block.deep)) return shallow;

    const T damping = d_.efc_KBIP[first][1] + h_ * d_.efc_KBIP[first][0];
    const T kept =
        clamp(sign * d_.efc_vel[first], 0, all_deep_ ? T(0.0) : min(speed, kFastestKept));
    block.push = sign * (speed - kept) * min(damping, per_step_);
    return select(block.deep, kept, shallow);
  }

  Mask isDeep(T violation) const {
    return violation > (all_deep_ ? T(kTolerance) : kDeepSpeed * h_);
  }

  T remembered(T violation) const {
    return select(isDeep(violation) || everywhere<T>(all_deep_), T(1 - kDeepForgetting),
                  T(1 - kForgetting));
  }

  // A step moves the residual by h u + h^2 curvature / 2.
  void allowForCurvature(const Block& block) {
    if (all_deep_) return;
    for (int r : block.rows.all()) rows_.wanted[r] -= 0.5 * rows_.bend[r];
  }

  void startHard(Block& block, Mask lanes) {
    if (!any(lanes)) return;
    if (block.kind == RowKind::kContact) return startHardContact(block, lanes);
    const int r = block.rows.first;
    const T sign = select(block.gap > 0.0, T(-1.0), T(1.0));
    const Mask clear = everywhere<T>(block.kind != RowKind::kEquality) && block.gap >= 0.0;
    T goal = -block.gap * per_step_;
    if (any(lanes && !clear))
      goal = select(clear, goal, sign * recoverySpeed(block, lanes && !clear, sign, INFINITY));
    rows_.wanted[r] = (goal - d_.efc_vel[r]) * per_step_;
    allowForCurvature(block);
    rows_.multiplier[r] = block.kind == RowKind::kFriction
                              ? rows_.last[r]
                              : remembered(abs(block.gap)) * rows_.last[r];
    stiffen(block, lanes, kOtherCompliance);
  }

  void startHardContact(Block& block, Mask lanes) {
    const Mask buried = lanes && -block.gap > kDeepSpeed * h_;
    any_buried_ = any_buried_ || buried;
    if (spares_buried_) lanes = lanes && !buried;
    if (!any(lanes)) return;
    const Mask clear = block.gap > 0.0;
    const T cap = cappedRecovery(parameters(m_, d_), T(INFINITY));
    block.goal =
        select(clear, -block.gap * per_step_, recoverySpeed(block, lanes && !clear, 1.0, cap));
    block.found = block.change = block.step = 0.0;
    rigidify(block, lanes);
    allowForCurvature(block);

    const int first = block.rows.first;
    for (int r : block.rows.all()) rows_.multiplier[r] = rows_.last[r];
    rows_.multiplier[first] *= remembered(-block.gap);
    const Mask goes_on = lanes && rows_.multiplier[first] > 0.0 && block.slip > 0.0;  // as it did
    if (!any(goes_on)) return;
    findVelocities(block);
    const T slip = min(slipOf(block, rows_.velocity), 2.0 * slipOf(block, d_.efc_vel));
    block.slip = select(goes_on, slip, block.slip);
  }

  // Slips within the tolerance count as none. Stiff rows would answer their noise with large
  // forces.
  T slipOf(const Block& block, const T* velocity) const {
    return max(block.rows.slip(velocity) - 0.5 * kTolerance * per_step_, 0.0);
  }

  // Of a contact.
  void rigidify(Block& block, Mask lanes) {
    const ContactRowsOf<T>& rows = block.rows;
    for (int i : upTo(rows.size)) {
      const int r = rows.first + i;
      rows_.wanted[r] = ((i < rows.pushing ? block.goal : T(0.0)) - d_.efc_vel[r]) * per_step_;
      rows_.multiplier[r] = select(lanes, T(0.0), rows_.multiplier[r]);
    }
    stiffen(block, lanes, kContactCompliance);
    if (rows.size == 1) return;
    // Too much slip would let it sink, so allow for what the friction of an impact can take away.
    // A cube is four times as easy to push along a face as through its center.
    const T impact = max(block.goal - rows.normal(d_.efc_vel), 0.0);
    const T slip = max(slipOf(block, d_.efc_vel) - 4.0 * square(rows.friction[0]) * impact, 0.0);
    block.slip = select(lanes, slip, block.slip);
  }

  // Gives the lanes that had any.
  [[gnu::noinline]] Mask rigidifyOverruns(Mask running) {
    Mask any_new = everywhere<T>(false);
    for (Block& block : blocks_) {
      Mask lanes = running && block.present && !block.rigid;
      if (!any(lanes)) continue;
      findVelocities(block);
      if (!block.swept)
        lanes =
            lanes && block.rows.normal(rows_.velocity) < block.goal - kCreepTolerance * per_step_;
      if (!any(lanes)) continue;
      rigidify(block, lanes);
      any_new = any_new || lanes;
    }
    return any_new;
  }

  // At the end of the step, with the acceleration that the problem last took.
  void findVelocities(const Block& block) const {
    problem_.rowAccelerations(block, rows_.velocity);
    for (int r : block.rows.all()) rows_.velocity[r] = d_.efc_vel[r] + h_ * rows_.velocity[r];
  }

  // Not inlined, so that each pass rounds the same way.
  [[gnu::noinline]] void shiftReferences() {
    for (const Block& block : blocks_) {
      if (!any(block.rigid)) continue;
      for (int i : upTo(block.rows.size)) {
        const int r = block.rows.first + i;
        const T wanted =
            i < block.rows.pushing ? rows_.wanted[r] - block.slip * per_step_ : rows_.wanted[r];
        d_.efc_aref[r] =
            select(block.rigid, wanted + d_.efc_R[r] * rows_.multiplier[r], d_.efc_aref[r]);
      }
    }
  }

  // Gives the farthest that a row gave way.
  [[gnu::noinline]] T updateMultipliers(Mask running) {
    T most = 0.0;
    for (const Block& block : blocks_) {
      const Mask lanes = running && block.rigid;
      if (!any(lanes)) continue;
      for (int r : block.rows.all()) {
        const T given = d_.efc_R[r] * abs(d_.efc_force[r] - rows_.multiplier[r]);
        most = max(most, select(lanes, given, T(0.0)));
        rows_.multiplier[r] = select(lanes, d_.efc_force[r], rows_.multiplier[r]);
      }
    }
    return most * h_ * h_;
  }

  // Gives the farthest that a wrong slip lifted or sank a contact. The plain iteration gains only
  // a factor of about mu^2 / (1 + mu^2), so it is extrapolated along its last step (Anderson 1965).
  [[gnu::noinline]] T updateSlips(Mask running) {
    T most = 0.0;
    T along = 0.0;
    T squares = 0.0;
    for (Block& block : blocks_) {
      const Mask lanes = running && block.rigid;
      if (block.rows.size == 1 || !any(lanes)) continue;
      findVelocities(block);
      const T found = slipOf(block, rows_.velocity);
      const T change = found - block.slip;
      Mask pushes = everywhere<T>(false);
      for (int r : run(block.rows.first, block.rows.pushing))
        pushes = pushes || d_.efc_force[r] > 0.0;
      const T wrong = select(pushes, abs(change), block.goal - block.rows.normal(rows_.velocity));
      most = max(most, select(lanes, wrong, T(0.0)));
      const Mask steady = lanes && pushes && block.change != 0.0;
      const T turn = select(steady, change - block.change, T(0.0));
      along += select(steady, change, T(0.0)) * turn;
      squares += square(turn);
      block.step = select(steady, found - block.found, T(0.0));
      block.found = found;
      block.change = select(lanes && pushes, change, T(0.0));
    }
    const T leap = select(squares > 0.0, clamp(-along / squares, -0.5, 4), T(0.0));
    for (Block& block : blocks_) {
      if (block.rows.size > 1)
        block.slip =
            select(running && block.rigid, max(block.found + leap * block.step, 0.0), block.slip);
    }
    return most * h_;
  }

  const Model& m_;
  Data<T>& d_;
  Problem& problem_;
  const std::span<Block> blocks_;
  const T h_, per_step_;
  const bool hard_;
  const RowVectors<T> rows_;
  double tolerance_ = hard_ ? kTolerance : kCreepTolerance, lift_tolerance_ = kLiftTolerance;
  Mask any_buried_ = everywhere<T>(false);
  Mask lost_ = everywhere<T>(false);  // the lanes in which a solve failed
  bool spares_buried_ = false, all_deep_ = false;
};

}  // namespace supple::hard
