// A rigid row sets the velocity that the step ends with: u = efc_vel + h J qacc is to reach a goal.
//
// The soft solver finds f = D (aref - J qacc), clamped. With aref raised by R times a multiplier,
// and the multiplier then set to f, each pass shrinks the error by about R / (R + A), where A is
// the row's inverse inertia. That is the augmented Lagrangian method. Starting from the last step's
// forces, one pass is mostly enough, and the errors of successive steps cancel instead of creeping.
//
// A convex cone makes a sliding contact part at mu |u_t|. Taking that much off its goal leaves
// Coulomb's law (De Saxcé and Feng 1998). The passes find it too, as a fixed point.
#include "engine/solver/hard/hard.h"

#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/contact_rows.h"
#include "engine/data/flex_mesh.h"
#include "engine/data/parallel.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/solver/convergence.h"
#include "engine/solver/flex/flexible.h"
#include "engine/solver/hard/curvature.h"
#include "engine/solver/primal.h"
#include "engine/solver/solver.h"

namespace supple {
namespace {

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
// With no forces kept between steps, what a speculative contact gives adds up. In m.
constexpr double kCreepTolerance = 1e-9;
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

// Over all rows. Each island writes only its own.
struct RowVectors {
  double *wanted, *multiplier, *velocity;  // wanted is the acceleration that meets the goal
  const double *reference, *soft;          // efc_aref and efc_R as they were
};

class AugmentedLagrangian {
 public:
  AugmentedLagrangian(const Model& m, WorldData& d, std::span<const Island> islands,
                      const RowVectors& rows, Arena& arena)
      : m_(m),
        d_(d),
        h_(m.opt.timestep),
        hard_(needs(m, kRigidRows)),
        islands_(islands),
        rows_(rows),
        joint_rows_(arena, 16),
        contacts_(arena, 16),
        deep_(arena, 16) {}

  // Rows can contradict each other, or agree only at a great leverage. What is asked is then cut
  // back until they hold. First deep contacts stay soft, then the rest need only stand still, and
  // at last all are soft.
  template <class Solve>
  void solveHard(const LastForces& last, Solve solve) {
    for (int attempt : upTo(3)) {
      if (attempt == 1 && !any_buried_) continue;
      spares_buried_ = attempt > 0;
      all_deep_ = attempt > 1;
      forEachBlock([&](int first) { startHardBlock(first, last); });
      if (iterate(last.known ? 1 : kColdPasses, solve)) return recover(solve);
      forEachRigidRow([&](int r, double) {
        setCompliance(r, rows_.soft[r]);
        d_.efc_aref[r] = rows_.reference[r];
      });
      joint_rows_.resize(0);
      contacts_.resize(0);
      deep_.resize(0);
    }
    solve();
  }

  // Gives true if the soft solution needs mending.
  bool startSpeculative() {
    forEachBlock([&](int first) {
      if (first < d_.ne + d_.nf + d_.nl) return;
      const mjContact& contact = d_.contact[d_.efc_id[first]];
      if (involvesFlex(contact)) return;
      const Cushion cushion(m_, contact.geom[0], contact.geom[1]);
      const double gap = contact.dist - contact.includemargin;
      const double sinking = clamp((cushion.depth + gap) / h_, 0, cushion.speed);
      contacts_.push({&contact, -max(gap, 0) / h_ - sinking});
    });
    return rigidifyOverruns();
  }

  // Gives true if the rows hold.
  template <class Solve>
  bool iterate(int least_passes, Solve solve) {
    double last_error = INFINITY;
    for (int pass = 1, stiffenings = 0;; pass++) {
      shiftReferences();
      solve();
      startFromSolution();
      const double error = updateMultipliers();
      if (pass == kMostPasses) return error < kLiftTolerance;
      const double lift = updateSlips();
      // Rows whose load is far heavier than the bodies that they join gain little in a pass, and
      // are made stiffer. Rows that contradict each other gain nothing, however stiff they are.
      const bool holds = error < (hard_ ? kTolerance : kCreepTolerance);
      if (!holds && error > kSlowRatio * last_error && error < kGrowingRatio * last_error) {
        if (stiffenings++ < kMostStiffenings) {
          forEachRigidRow([&](int r, double) { setCompliance(r, d_.efc_R[r] * kStiffening); });
        } else if (error > kStalledRatio * last_error) {
          return all_deep_ && error < kLiftTolerance;
        }
      }
      const bool more = !hard_ && rigidifyOverruns();
      if (holds && lift < kLiftTolerance && !more && pass >= least_passes) return true;
      last_error = error;
    }
  }

 private:
  struct Contact {
    const mjContact* contact;
    double goal;  // the least normal velocity
    bool rigid = false;
    double slip = 0;    // what the next pass takes off the goal
    double found = 0;   // the slip that the last pass ended with
    double change = 0;  // how far that was from the one it assumed
    double step = 0;    // and from what the pass before found
  };

  struct Deep {
    int row;
    double push;  // the acceleration that recovery adds
  };

  template <class Visit>
  void forEachBlock(Visit visit) const {
    for (const Island& island : islands_) {
      for (size_t i = 0; i < island.rows.size(); i += blockSize(d_, island.rows[i])) {
        visit(island.rows[i]);
      }
    }
  }

  // One more pass, in which the deep rows are soft again. Their multipliers bear the load, and what
  // they add to undo the violation is bounded as a soft row's force is.
  template <class Solve>
  void recover(Solve solve) {
    if (deep_.size() == 0) return;
    for (const auto [first, push] : deep_) {
      rows_.wanted[first] += push;
      const int count = first < d_.ne ? 1 : blockSize(d_, first);
      for (int r : run(first, count)) setCompliance(r, rows_.soft[r]);
    }
    shiftReferences();
    solve();
  }

  void startFromSolution() {
    for (const Island& island : islands_) {
      for (int t : island.trees) {
        const int first = m_.tree_dofadr[t];
        std::copy_n(d_.qacc + first, m_.tree_dofnum[t], d_.qacc_warmstart + first);
      }
    }
  }

  void setCompliance(int row, double compliance) {
    d_.efc_R[row] = compliance;
    d_.efc_D[row] = 1 / compliance;
  }

  void stiffen(int first, int count, double compliance) {
    const double factor =
        clamp(compliance * d_.efc_diagA[first] / d_.efc_R[first], kLeastComplianceShare, 1);
    for (int r : run(first, count)) setCompliance(r, d_.efc_R[r] * factor);
  }

  // The speed at which the passes are to undo a violation. A deep one may be more than the bodies
  // can undo, or only by a great leverage. So they just keep it from growing, and `recover` pushes.
  double recoverySpeed(int first, double violation, double sign, double cap) {
    const double rate = recoveryRate(d_, first, h_), speed = min(violation * rate, cap);
    if (!isDeep(violation)) {
      const double least = first < d_.ne + d_.nf + d_.nl ? INFINITY : kLeastRecovery;
      return rate > 0 ? min(max(speed, least), min(0.5 * violation / h_, cap)) : 0;
    }
    const double damping = d_.efc_KBIP[first][1] + h_ * d_.efc_KBIP[first][0];
    const double kept =
        clamp(sign * d_.efc_vel[first], 0, all_deep_ ? 0 : min(speed, kFastestKept));
    deep_.push({first, sign * (speed - kept) * min(damping, 1 / h_)});
    return kept;
  }

  bool isDeep(double violation) const {
    return violation > (all_deep_ ? kTolerance : kDeepSpeed * h_);
  }

  double remembered(double violation) const {
    return 1 - (isDeep(violation) || all_deep_ ? kDeepForgetting : kForgetting);
  }

  // What holds a flex together, or off another, is its material.
  void startHardBlock(int first, const LastForces& last) {
    if (first >= d_.ne + d_.nf + d_.nl) {
      if (d_.contact[d_.efc_id[first]].geom[0] >= 0) startHardContact(first, last);
    } else if (first >= d_.ne || !isFlexEquality(m_.eq_type[d_.efc_id[first]])) {
      const Motion<double> bends = all_deep_ ? Motion<double>{} : curvature(m_, d_, first);
      for (int i : upTo(blockSize(d_, first))) {
        startHardRow(first + i, last.rows[first + i], bends[(i + 3) % 6]);
      }
    }
  }

  // A step moves the residual by h u + h^2 curvature / 2.
  void startHardRow(int r, double last_force, double bend) {
    const bool friction = r >= d_.ne && r < d_.ne + d_.nf;
    const double error = d_.efc_pos[r] - d_.efc_margin[r], sign = error > 0 ? -1 : 1;
    const double goal = r >= d_.ne && error >= 0
                            ? -error / h_
                            : sign * recoverySpeed(r, abs(error), sign, INFINITY);
    rows_.wanted[r] = (goal - d_.efc_vel[r]) / h_ - 0.5 * bend;
    rows_.multiplier[r] = friction ? last_force : remembered(abs(error)) * last_force;
    stiffen(r, 1, kOtherCompliance);
    joint_rows_.push(r);
  }

  void startHardContact(int first, const LastForces& last) {
    const mjContact& contact = d_.contact[d_.efc_id[first]];
    const double gap =
        contact.dist - contact.includemargin + (involvesFlex(contact) ? 0 : skin(m_));
    const bool buried = -gap > kDeepSpeed * h_;
    if (buried && spares_buried_) return;
    any_buried_ |= buried;
    Contact item{&contact,
                 gap > 0 ? -gap / h_ : recoverySpeed(first, -gap, 1, cappedRecovery(m_, INFINITY))};
    rigidify(item);

    const Mat3d frame = Mat3d::load(contact.frame);
    if (!all_deep_ && !involvesFlex(contact) && !isSpeculative(contact)) {
      const Vec3d drift = frame * curvature(m_, d_, contact);
      for (int i : upTo(std::min(contact.dim, 3))) rows_.wanted[first + i] -= 0.5 * drift[i];
    }
    const Force<double>& world = last.contacts[d_.efc_id[first]];
    Force<double> local{frame * world.angular, frame * world.linear};
    local.linear.x *= remembered(-gap);
    const ContactRows rows(d_, contact);
    for (int i : upTo(rows.size))
      rows_.multiplier[first + i] = i < 3 ? local.linear[i] : local.angular[i - 3];
    if (local.linear.x > 0 && item.slip > 0) {  // it goes on as it did
      findVelocities(rows, d_.qacc_warmstart);
      item.slip = min(slipOf(rows, rows_.velocity), 2 * slipOf(rows, d_.efc_vel));
    }
    contacts_.push(item);
  }

  // Slips within the tolerance count as none. Stiff rows would answer their noise with large
  // forces.
  double slipOf(const ContactRows& rows, const double* velocity) const {
    return max(rows.slip(velocity) - 0.5 * kTolerance / h_, 0);
  }

  void rigidify(Contact& item) {
    const ContactRows rows(d_, *item.contact);
    for (int i : upTo(rows.size)) {
      const int r = rows.first + i;
      rows_.wanted[r] = ((i < rows.pushing ? item.goal : 0) - d_.efc_vel[r]) / h_;
      rows_.multiplier[r] = 0;
    }
    stiffen(rows.first, rows.size, kContactCompliance);
    // Too much slip would let it sink, so allow for what the friction of an impact can take away.
    // A cube is four times as easy to push along a face as through its center.
    const double impact = max(item.goal - rows.normal(d_.efc_vel), 0);
    item.slip = max(slipOf(rows, d_.efc_vel) - 4 * square(item.contact->friction[0]) * impact, 0);
    item.rigid = true;
  }

  bool rigidifyOverruns() {
    bool any_new = false;
    for (Contact& item : contacts_) {
      if (item.rigid) continue;
      const ContactRows rows(d_, *item.contact);
      findVelocities(rows, d_.qacc);
      const bool overrun = rows.normal(rows_.velocity) < item.goal - kCreepTolerance / h_;
      if (overrun || isSpeculative(*item.contact)) {
        rigidify(item);
        any_new = true;
      }
    }
    return any_new;
  }

  void findVelocities(const ContactRows& rows, const double* acceleration) const {
    for (int r : run(rows.first, rows.size)) {
      const JacobianRow row(m_, d_, r);
      double sum = 0;
      for (int k : upTo(row.size)) sum += row[k] * acceleration[row.columns[k]];
      rows_.velocity[r] = d_.efc_vel[r] + h_ * sum;
    }
  }

  // Calls visit(row, the slip to take off its goal).
  template <class Visit>
  void forEachRigidRow(Visit visit) const {
    for (int r : joint_rows_) visit(r, 0.0);
    for (const Contact& item : contacts_) {
      if (!item.rigid) continue;
      const ContactRows rows(d_, *item.contact);
      for (int i : upTo(rows.size)) {
        visit(rows.first + i, i < rows.pushing ? item.slip : 0);
      }
    }
  }

  void shiftReferences() {
    forEachRigidRow([&](int r, double slip) {
      d_.efc_aref[r] = rows_.wanted[r] - slip / h_ + d_.efc_R[r] * rows_.multiplier[r];
    });
  }

  // Gives the farthest that a row gave way.
  double updateMultipliers() {
    double most = 0;
    forEachRigidRow([&](int r, double) {
      const double change = d_.efc_force[r] - std::exchange(rows_.multiplier[r], d_.efc_force[r]);
      most = max(most, d_.efc_R[r] * abs(change));
    });
    return most * h_ * h_;
  }

  // Gives the farthest that a wrong slip lifted or sank a contact. The plain iteration gains only
  // a factor of about mu^2 / (1 + mu^2), so it is extrapolated along its last step (Anderson 1965).
  double updateSlips() {
    double most = 0, along = 0, squares = 0;
    for (Contact& item : contacts_) {
      if (!item.rigid || item.contact->dim == 1) continue;
      const ContactRows rows(d_, *item.contact);
      findVelocities(rows, d_.qacc);
      const double found = slipOf(rows, rows_.velocity), change = found - item.slip;
      const double* forces = d_.efc_force + rows.first;
      const bool pushes = *std::max_element(forces, forces + rows.pushing) > 0;
      most = max(most, pushes ? abs(change) : item.goal - rows.normal(rows_.velocity));
      const bool steady = pushes && item.change != 0;
      item.step = steady ? found - item.found : 0;
      if (steady) {
        along += change * (change - item.change);
        squares += square(change - item.change);
      }
      item.found = found;
      item.change = pushes ? change : 0;
    }
    const double leap = squares > 0 ? clamp(-along / squares, -0.5, 4) : 0;
    for (Contact& item : contacts_) {
      if (item.rigid) item.slip = max(item.found + leap * item.step, 0);
    }
    return most * h_;
  }

  const Model& m_;
  WorldData& d_;
  const double h_;
  const bool hard_;
  const std::span<const Island> islands_;
  const RowVectors rows_;
  ArenaList<int> joint_rows_;  // the rigid rows outside contacts
  ArenaList<Contact> contacts_;
  ArenaList<Deep> deep_;
  bool any_buried_ = false, spares_buried_ = false, all_deep_ = false;
};

// Puts an array back as it was.
class RestoredArray {
 public:
  RestoredArray(double* array, int64_t size, Scratch& scratch)
      : array_(array), original_(scratch.copy(array, size), size) {}
  RestoredArray(const RestoredArray&) = delete;
  RestoredArray& operator=(const RestoredArray&) = delete;
  ~RestoredArray() { std::ranges::copy(original_, array_); }

  const double* original() const { return original_.data(); }

 private:
  double* array_;
  std::span<const double> original_;
};

// Calls run(method, solve) for each group of islands that is solved as one. The soft rows are put
// back afterwards.
template <class Run>
void withMethod(const Model& m, WorldData& d, std::span<const Island> islands, Run run) {
  Scratch scratch(d);
  const RestoredArray restored[] = {{d.efc_aref, d.nefc, scratch},
                                    {d.efc_R, d.nefc, scratch},
                                    {d.efc_D, d.nefc, scratch},
                                    {d.qacc_warmstart, m.nv, scratch}};
  const RowVectors rows{scratch.array<double>(d.nefc), scratch.array<double>(d.nefc),
                        scratch.array<double>(d.nefc), restored[0].original(),
                        restored[1].original()};
  const auto solveTogether = [&](std::span<const Island> group, auto solve) {
    Scratch own(d);
    AugmentedLagrangian method(m, d, group, rows, own.arena());
    run(method, solve);
  };
  // A stiff row that is left unsolved holds an enormous force.
  Model thorough = m;
  thorough.opt.iterations = std::max(m.opt.iterations, kDefaultIterations);
  thorough.opt.ls_iterations = std::max(m.opt.ls_iterations, kDefaultSearchIterations);
  thorough.opt.tolerance = min(m.opt.tolerance, kDefaultTolerance);
  if (solvesWithFlexes(m))
    return solveTogether(islands, [&] { solveWithFlexes(thorough, d, islands); });
  thorough.opt.solver = mjSOL_NEWTON;
  forEachInParallel(d, static_cast<int>(islands.size()), [&](int i) {
    solveTogether(islands.subspan(i, 1), [&] { solvePrimal(thorough, d, islands[i]); });
  });
}

}  // namespace

void solveRigidly(const Model& m, WorldData& d, std::span<const Island> islands,
                  const LastForces& last) {
  withMethod(m, d, islands,
             [&](AugmentedLagrangian& method, auto solve) { method.solveHard(last, solve); });
}

void stopOverruns(const Model& m, WorldData& d, std::span<const Island> islands) {
  withMethod(m, d, islands, [](AugmentedLagrangian& method, auto solve) {
    if (method.startSpeculative()) method.iterate(1, solve);
  });
}

}  // namespace supple
