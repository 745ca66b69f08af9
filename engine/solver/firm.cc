// A firm row sets the velocity that the step ends with: u = efc_vel + h J qacc is to reach a goal.
//
// The soft solver finds f = D (aref - J qacc), clamped. With aref raised by R times a multiplier,
// and the multiplier then set to f, each pass shrinks the error by about R / (R + A), where A is
// the row's inverse inertia. That is the augmented Lagrangian method. Starting from the last step's
// forces, one pass is mostly enough, and the errors of successive steps cancel instead of creeping.
//
// A convex cone makes a sliding contact part at mu |u_t|. Taking that much off its goal leaves
// Coulomb's law (De Saxcé and Feng 1998). The passes find it too, as a fixed point.
#include "engine/solver/firm.h"

#include "engine/collision/lookahead.h"
#include "engine/constraint/contact_rows.h"
#include "engine/constraint/flex_equality.h"
#include "engine/data/parallel.h"
#include "engine/dynamics/flex_points.h"
#include "engine/dynamics/tendon.h"
#include "engine/solver/flexible.h"
#include "engine/solver/primal.h"
#include "engine/solver/solver.h"

namespace supple {
namespace {

constexpr int kMostPasses = 16, kColdPasses = 3, kMostStiffenings = 3;
constexpr double kStiffening = 0.03;
// R over the estimate of A. Cones are slow to solve when they are much stiffer than this.
constexpr double kContactGive = 1e-3, kOtherGive = 1e-5;
// The passes end when no row would be further off than this after the step.
constexpr double kTolerance = 1e-6;
// With no forces kept between steps, what a speculative contact gives adds up.
constexpr double kCreepTolerance = 1e-9;
// Of a kept force that corrects a position, so that rows that contradict each other stay bounded.
constexpr double kForgetting = 0.02;
// Equalities and limits undo small errors at this speed, if solref asks for less.
constexpr double kLeastRecovery = 0.01;

// Over all rows. Each island writes only its own.
struct RowVectors {
  double *wanted, *multiplier, *velocity;  // wanted is the acceleration that meets the goal
};

// The second derivative of a tendon's length when qacc is zero, or 0 if it may wrap.
double pathCurvature(const Model& m, const State& d, int tendon) {
  const int* kinds = m.wrap_type + m.tendon_adr[tendon];
  const bool wraps = std::any_of(kinds, kinds + m.tendon_num[tendon], isObstacle);
  return wraps || isFixedTendon(m, tendon) ? 0 : tendonBias(m, d, tendon);
}

// The same for the residual of an equality or a limit.
double curvature(const Model& m, const State& d, int row) {
  const int id = d.efc_id[row], type = d.efc_type[row];
  if (type == mjCNSTR_LIMIT_TENDON) {
    const bool too_short = d.efc_pos[row] == d.ten_length[id] - m.tendon_range[id][0];
    return (too_short ? 1 : -1) * pathCurvature(m, d, id);
  }
  if (type != mjCNSTR_EQUALITY) return 0;
  if (m.eq_type[id] == mjEQ_TENDON && m.eq_obj2id[id] < 0) {
    return pathCurvature(m, d, m.eq_obj1id[id]);
  }
  const auto [stiffness, damping, impedance, slope] = d.efc_KBIP[row];
  return -d.efc_aref[row] - damping * d.efc_vel[row] - stiffness * impedance * d.efc_pos[row];
}

// The same for a contact's second geom against its first. Only the spin that they share counts,
// since a surface that rolls does not follow its points.
Vec3d curvature(const Model& m, const State& d, const mjContact& contact) {
  const int bodies[] = {m.geom_bodyid[contact.geom[0]], m.geom_bodyid[contact.geom[1]]};
  const Vec3d spins[] = {d.cvel[bodies[0]].angular, d.cvel[bodies[1]].angular};
  const Vec3d shared = spins[squaredNorm(spins[1]) < squaredNorm(spins[0])];
  const auto of = [&](int side) {
    const Motion<double> bias = biasAcceleration(m, d, bodies[side]);
    const Vec3d center = d.geom_xpos[contact.geom[side]], arm = Vec3d::load(contact.pos) - center;
    return pointAcceleration(m, d, bodies[side], center, bias) + cross(bias.angular, arm) +
           cross(shared, cross(shared, arm));
  };
  return of(1) - of(0);
}

class Passes {
 public:
  Passes(const Model& m, State& d, std::span<const Island> islands, const RowVectors& rows,
         Arena& arena)
      : m_(m),
        d_(d),
        h_(m.opt.timestep),
        hard_(enabled(m, mjENBL_HARD)),
        islands_(islands),
        rows_(rows),
        plain_(arena, 16),
        contacts_(arena, 16) {}

  void startHard(const LastForces& last) {
    forEachBlock([&](int first) {
      if (first >= d_.ne + d_.nf + d_.nl) return startHardContact(first, last);
      if (first < d_.ne && isFlexEquality(m_.eq_type[d_.efc_id[first]])) return;  // a material
      for (int r : run(first, blockSize(d_, first))) startHardRow(r, last.rows[r]);
    });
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

  template <class Solve>
  void iterate(int least_passes, Solve solve) {
    double last_give = INFINITY;
    for (int pass = 1, stiffenings = 0;; pass++) {
      shiftReferences();
      solve();
      if (pass == kMostPasses) return;
      double give = updateMultipliers();
      const double lift = updateSlips();
      // Rows that contradict each other give as much at each pass. Under a load far heavier than
      // the bodies that they join, rows give only a little less, and are made stiffer.
      const double ratio = give / last_give;
      const bool holds =
          give < (hard_ ? kTolerance : kCreepTolerance) || (hard_ && abs(ratio - 1) < 0.005);
      if (!holds && ratio > 0.2 && ratio < 1.005 && stiffenings++ < kMostStiffenings) {
        forEachFirmRow([&](int r, double) { d_.efc_D[r] = 1 / (d_.efc_R[r] *= kStiffening); });
        give = INFINITY;
      }
      const bool more = !hard_ && firmUpOverrun();
      if (holds && lift < (hard_ ? 1 : 10) * kTolerance && !more && pass >= least_passes) return;
      last_give = give;
      for (const Island& island : islands_) {
        for (int t : island.trees) {
          const int first = m_.tree_dofadr[t];
          std::copy_n(d_.qacc + first, m_.tree_dofnum[t], d_.qacc_warmstart + first);
        }
      }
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

  template <class Visit>
  void forEachBlock(Visit visit) const {
    for (const Island& island : islands_) {
      for (size_t i = 0; i < island.rows.size(); i += blockSize(d_, island.rows[i])) {
        visit(island.rows[i]);
      }
    }
  }

  void stiffen(int first, int count, double give) {
    const double factor = min(give * d_.efc_diagA[first] / d_.efc_R[first], 1);
    for (int r : run(first, count)) {
      d_.efc_R[r] *= max(factor, 1e-6);
      d_.efc_D[r] = 1 / d_.efc_R[r];
    }
  }

  // A step moves the residual by h u + h^2 curvature / 2.
  void startHardRow(int r, double last_force) {
    const bool friction = r >= d_.ne && r < d_.ne + d_.nf;
    const double error = d_.efc_pos[r] - d_.efc_margin[r], rate = recoveryRate(d_, r, h_);
    const double quick = rate > 0 ? min(0.5 / h_, kLeastRecovery / max(abs(error), mjMINVAL)) : 0;
    const double goal = r >= d_.ne && error > 0 ? -error / h_ : -error * max(rate, quick);
    rows_.wanted[r] = (goal - d_.efc_vel[r]) / h_ - 0.5 * curvature(m_, d_, r);
    rows_.multiplier[r] = friction ? last_force : (1 - kForgetting) * last_force;
    stiffen(r, 1, kOtherGive);
    plain_.push(r);
  }

  void startHardContact(int first, const LastForces& last) {
    const mjContact& contact = d_.contact[d_.efc_id[first]];
    const double gap =
        contact.dist - contact.includemargin + (involvesFlex(contact) ? 0 : skin(m_));
    Contact item{&contact,
                 gap > 0 ? -gap / h_ : cappedRecovery(m_, -gap * recoveryRate(d_, first, h_))};
    firmUp(item);

    const Mat3d frame = Mat3d::load(contact.frame);
    if (!involvesFlex(contact) && !isSpeculative(contact)) {
      const Vec3d drift = frame * curvature(m_, d_, contact);
      for (int i : upTo(std::min(contact.dim, 3))) rows_.wanted[first + i] -= 0.5 * drift[i];
    }
    const Force<double>& world = last.contacts[d_.efc_id[first]];
    Force<double> local{frame * world.angular, frame * world.linear};
    local.linear.x *= 1 - kForgetting;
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
      if (overrun || isSpeculative(*item.contact)) firmUp(item), any_new = true;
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
      if (steady) along += change * (change - item.change), squares += square(change - item.change);
      item.found = found, item.change = pushes ? change : 0;
    }
    const double leap = squares > 0 ? clamp(-along / squares, -0.5, 4) : 0;
    for (Contact& item : contacts_) {
      if (item.firm) item.slip = max(item.found + leap * item.step, 0);
    }
    return most * h_;
  }

  const Model& m_;
  State& d_;
  const double h_;
  const bool hard_;
  const std::span<const Island> islands_;
  const RowVectors rows_;
  ArenaList<int> plain_;  // the firm rows outside contacts
  ArenaList<Contact> contacts_;
};

// Puts an array back as it was.
class Borrowed {
 public:
  Borrowed(double* array, long size, Scratch& scratch)
      : array_(array), original_(scratch.copy(array, size), size) {}
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { std::ranges::copy(original_, array_); }

 private:
  double* array_;
  std::span<const double> original_;
};

}  // namespace

void solveFirmly(const Model& m, State& d, std::span<const Island> islands,
                 const LastForces& last) {
  Scratch scratch(d);
  const Borrowed borrowed[] = {{d.efc_aref, d.nefc, scratch},
                               {d.efc_R, d.nefc, scratch},
                               {d.efc_D, d.nefc, scratch},
                               {d.qacc_warmstart, m.nv, scratch}};
  const RowVectors rows{scratch.array<double>(d.nefc), scratch.array<double>(d.nefc),
                        scratch.array<double>(d.nefc)};
  const auto solveTogether = [&](std::span<const Island> group, auto solve) {
    Scratch own(d);
    Passes passes(m, d, group, rows, own.arena());
    if (enabled(m, mjENBL_HARD)) {
      passes.startHard(last);
      passes.iterate(last.known ? 1 : kColdPasses, solve);
    } else if (passes.startSpeculative()) {
      passes.iterate(1, solve);
    }
  };
  if (solvesWithFlexes(m)) return solveTogether(islands, [&] { solveWithFlexes(m, d, islands); });
  forEachInParallel(d, static_cast<int>(islands.size()), [&](int i) {
    solveTogether(islands.subspan(i, 1), [&] { solvePrimal(m, d, islands[i]); });
  });
}

}  // namespace supple
