// A firm row sets the velocity that the step ends with: u = efc_vel + h J qacc is to reach a goal.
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
#include "engine/constraint/kinds/curvature.h"
#include "engine/constraint/kinds/flex_equality.h"
#include "engine/data/parallel.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/solver/flex/flexible.h"
#include "engine/solver/primal.h"
#include "engine/solver/solver.h"

namespace supple {
namespace {

constexpr int kMostPasses = 16, kColdPasses = 3, kMostStiffenings = 3;
constexpr double kStiffening = 0.03;
// R over the estimate of A. Cones are slow to solve when they are much stiffer than this.
constexpr double kContactGive = 3e-3, kOtherGive = 1e-5;
// The passes end when no row would give more in the step, and no sliding contact lift more.
constexpr double kTolerance = 1e-6, kLiftTolerance = 1e-5;
// With no forces kept between steps, what a speculative contact gives adds up.
constexpr double kCreepTolerance = 1e-9;
// Of a kept force that corrects a position, so that rows that contradict each other stay bounded.
constexpr double kForgetting = 0.02, kDeepForgetting = 0.2;
// A violation is deep if a step at this speed would not undo it. Others are halved at each step,
// but a contact's only at the second speed if solref asks for less, since it would hop.
constexpr double kDeepSpeed = 0.25, kLeastRecovery = 0.01;
// The recovery of a deep one is kept up to this speed, whatever the load.
constexpr double kFastestKept = 0.5;

// Over all rows. Each island writes only its own.
struct RowVectors {
  double *wanted, *multiplier, *velocity;  // wanted is the acceleration that meets the goal
  const double *reference, *soft;          // efc_aref and efc_R as they were
};

class Passes {
 public:
  Passes(const Model& m, WorldData& d, std::span<const Island> islands, const RowVectors& rows,
         Arena& arena)
      : m_(m),
        d_(d),
        h_(m.opt.timestep),
        hard_(enabled(m, mjENBL_HARD)),
        islands_(islands),
        rows_(rows),
        plain_(arena, 16),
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
      forEachFirmRow([&](int r, double) {
        setSoftness(r, rows_.soft[r]);
        d_.efc_aref[r] = rows_.reference[r];
      });
      plain_.resize(0);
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
    return firmUpOverrun();
  }

  // Gives true if the rows hold.
  template <class Solve>
  bool iterate(int least_passes, Solve solve) {
    double last_give = INFINITY;
    for (int pass = 1, stiffenings = 0;; pass++) {
      shiftReferences();
      solve();
      startFromSolution();
      const double give = updateMultipliers();
      if (pass == kMostPasses) return give < kLiftTolerance;
      const double lift = updateSlips();
      // Rows whose load is far heavier than the bodies that they join gain little in a pass, and
      // are made stiffer. Rows that contradict each other gain nothing, however stiff they are.
      const bool holds = give < (hard_ ? kTolerance : kCreepTolerance);
      if (!holds && give > 0.2 * last_give && give < 1.1 * last_give) {
        if (stiffenings++ < kMostStiffenings) {
          forEachFirmRow([&](int r, double) { setSoftness(r, d_.efc_R[r] * kStiffening); });
        } else if (give > 0.9 * last_give) {
          return all_deep_ && give < kLiftTolerance;
        }
      }
      const bool more = !hard_ && firmUpOverrun();
      if (holds && lift < kLiftTolerance && !more && pass >= least_passes) return true;
      last_give = give;
    }
  }

 private:
  struct Contact {
    const mjContact* contact;
    double goal;  // the least normal velocity
    bool firm = false;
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
      for (int r : run(first, count)) setSoftness(r, rows_.soft[r]);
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

  void setSoftness(int row, double softness) {
    d_.efc_R[row] = softness;
    d_.efc_D[row] = 1 / softness;
  }

  void stiffen(int first, int count, double give) {
    const double factor = clamp(give * d_.efc_diagA[first] / d_.efc_R[first], 1e-6, 1);
    for (int r : run(first, count)) setSoftness(r, d_.efc_R[r] * factor);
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
    stiffen(r, 1, kOtherGive);
    plain_.push(r);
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
    firmUp(item);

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

  void firmUp(Contact& item) {
    const ContactRows rows(d_, *item.contact);
    for (int i : upTo(rows.size)) {
      const int r = rows.first + i;
      rows_.wanted[r] = ((i < rows.pushing ? item.goal : 0) - d_.efc_vel[r]) / h_;
      rows_.multiplier[r] = 0;
    }
    stiffen(rows.first, rows.size, kContactGive);
    // Too much slip would let it sink, so allow for what the friction of an impact can take away.
    // A cube is four times as easy to push along a face as through its center.
    const double impact = max(item.goal - rows.normal(d_.efc_vel), 0);
    item.slip = max(slipOf(rows, d_.efc_vel) - 4 * square(item.contact->friction[0]) * impact, 0);
    item.firm = true;
  }

  bool firmUpOverrun() {
    bool any_new = false;
    for (Contact& item : contacts_) {
      if (item.firm) continue;
      const ContactRows rows(d_, *item.contact);
      findVelocities(rows, d_.qacc);
      const bool overrun = rows.normal(rows_.velocity) < item.goal - kCreepTolerance / h_;
      if (overrun || isSpeculative(*item.contact)) {
        firmUp(item);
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
  void forEachFirmRow(Visit visit) const {
    for (int r : plain_) visit(r, 0.0);
    for (const Contact& item : contacts_) {
      const ContactRows rows(d_, *item.contact);
      for (int i : upTo(item.firm ? rows.size : 0)) {
        visit(rows.first + i, i < rows.pushing ? item.slip : 0);
      }
    }
  }

  void shiftReferences() {
    forEachFirmRow([&](int r, double slip) {
      d_.efc_aref[r] = rows_.wanted[r] - slip / h_ + d_.efc_R[r] * rows_.multiplier[r];
    });
  }

  // Gives the farthest that a row gave way.
  double updateMultipliers() {
    double most = 0;
    forEachFirmRow([&](int r, double) {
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
      if (!item.firm || item.contact->dim == 1) continue;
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
      if (item.firm) item.slip = max(item.found + leap * item.step, 0);
    }
    return most * h_;
  }

  const Model& m_;
  WorldData& d_;
  const double h_;
  const bool hard_;
  const std::span<const Island> islands_;
  const RowVectors rows_;
  ArenaList<int> plain_;  // the firm rows outside contacts
  ArenaList<Contact> contacts_;
  ArenaList<Deep> deep_;
  bool any_buried_ = false, spares_buried_ = false, all_deep_ = false;
};

// Puts an array back as it was.
class Borrowed {
 public:
  Borrowed(double* array, long size, Scratch& scratch)
      : array_(array), original_(scratch.copy(array, size), size) {}
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { std::ranges::copy(original_, array_); }

  const double* original() const { return original_.data(); }

 private:
  double* array_;
  std::span<const double> original_;
};

}  // namespace

void solveFirmly(const Model& m, WorldData& d, std::span<const Island> islands,
                 const LastForces& last) {
  Scratch scratch(d);
  const Borrowed borrowed[] = {{d.efc_aref, d.nefc, scratch},
                               {d.efc_R, d.nefc, scratch},
                               {d.efc_D, d.nefc, scratch},
                               {d.qacc_warmstart, m.nv, scratch}};
  const RowVectors rows{scratch.array<double>(d.nefc), scratch.array<double>(d.nefc),
                        scratch.array<double>(d.nefc), borrowed[0].original(),
                        borrowed[1].original()};
  const auto solveTogether = [&](std::span<const Island> group, auto solve) {
    Scratch own(d);
    Passes passes(m, d, group, rows, own.arena());
    if (enabled(m, mjENBL_HARD)) {
      passes.solveHard(last, solve);
    } else if (passes.startSpeculative()) {
      passes.iterate(1, solve);
    }
  };
  // A stiff row that is left unsolved holds an enormous force.
  Model patient = m;
  patient.opt.iterations = std::max(m.opt.iterations, 100);
  patient.opt.ls_iterations = std::max(m.opt.ls_iterations, 50);
  patient.opt.tolerance = min(m.opt.tolerance, 1e-8);
  if (solvesWithFlexes(m))
    return solveTogether(islands, [&] { solveWithFlexes(patient, d, islands); });
  patient.opt.solver = mjSOL_NEWTON;
  forEachInParallel(d, static_cast<int>(islands.size()), [&](int i) {
    solveTogether(islands.subspan(i, 1), [&] { solvePrimal(patient, d, islands[i]); });
  });
}

}  // namespace supple
