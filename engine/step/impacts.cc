// One velocity cannot both close a gap and leave at the speed of the rebound. So positions take the
// solution in which the contacts land, and velocities one in which they bounce, by Newton's law.
//
// With v the speed at which a contact closes, g its gap and a its acceleration in free flight, the
// step's velocities are half a step behind its positions. It arrives at the speed w, and leaves at
//   u = e w + a h / 2,   w^2 = (v + a h / 2)^2 + 2 a g
// so that a bounce rises to e^2 of the drop at any time step h. In flight, RK4's are not behind.
#include "engine/step/impacts.h"

#include "engine/collision/sweep/sweep.h"
#include "engine/constraint/constraint.h"
#include "engine/constraint/contact_rows.h"
#include "engine/constraint/springy_contact.h"
#include "engine/data/ipc.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/flex/sweep.h"
#include "engine/solver/hard/hard.h"
#include "engine/solver/solver.h"

namespace supple {
namespace {

constexpr double kNoGoal = -std::numeric_limits<double>::infinity();
// In m. A contact has landed if the step ends within the first, and its rebound starts from the
// second, where its soft spring cannot add to it.
constexpr double kLanded = 1e-4;
constexpr double kClearance = 1e-6;

// Calls visit(its id, contact) for the contacts between geoms and, if asked, those of flexes.
template <bool kWithFlexes = false, class Visit>
void forEachContactOf(const WorldData& d, std::span<const Island> islands, Visit visit) {
  for (const Island& island : islands) {
    for (size_t i = 0; i < island.rows.size(); i += blockSize(d, island.rows[i])) {
      const int row = island.rows[i];
      if (row >= d.ne + d.nf + d.nl && (kWithFlexes || !involvesFlex(d.contact[d.efc_id[row]])))
        visit(d.efc_id[row], d.contact[d.efc_id[row]]);
    }
  }
}

// Calls solve(group) for each set of islands that the solver takes as one.
template <class Solve>
void forEachGroup(const Model& m, std::span<const Island> islands, Solve solve) {
  if (solvesWithFlexes(m)) return solve(islands);
  for (const Island& island : islands) solve(std::span(&island, 1));
}

double gapOf(const Model& m, const mjContact& contact) {
  return contact.dist - contact.includemargin + skin(m);
}

double closingSpeed(const WorldData& d, const mjContact& contact) {
  return -ContactRows(d, contact).normal(d.efc_vel);
}

double rowAcceleration(const Model& m, const WorldData& d, int r) {
  const JacobianRow row(m, d, r);
  double sum = 0;
  for (int k : upTo(row.size)) sum += row[k] * d.qacc[row.columns[k]];
  return sum;
}

// At the end of the step.
double finalClosingSpeed(const Model& m, const WorldData& d, const mjContact& contact) {
  const int first = contact.efc_address;
  double opening = rowAcceleration(m, d, first);
  if (ContactRows(d, contact).pushing > 1)
    opening = 0.5 * (opening + rowAcceleration(m, d, first + 1));
  return closingSpeed(d, contact) - m.opt.timestep * opening;
}

// The share of its speed that a contact's spring and damper would give back, for the damping ratio
// z:
//   e = exp(-pi z / sqrt(1 - z^2))
double restitutionOfSpring(const WorldData& d, const mjContact& contact) {
  const Softness softness = softnessOfRow(d, contact.efc_address);
  if (!softness.isSpringy()) return 0;
  const double squared = 0.25 * square(softness.damping) / softness.stiffness;
  return std::exp(-std::numbers::pi * sqrt(squared / (1 - squared)));
}

class Rebound {
 public:
  Rebound(const Model& m, WorldData& d, Scratch& scratch)
      : m_(m),
        d_(d),
        h_(m.opt.timestep),
        slowest_(slowestBounce(m, d)),
        goals_(scratch.filled<double>(d.ncon, kNoGoal)),
        landings_(scratch.array<Landing>(d.ncon)),
        soft_(scratch.array<Row>(d.nefc)),
        flight_(scratch.array<Flight>(d.nefc)),
        dofs_(scratch.array<Dof>(m.nv)) {}

  void solve(std::span<const Island> group) {
    group_ = group;
    if (!noteLandings()) return;
    forEachRow([&](int r) { soft_[r] = {d_.efc_aref[r], d_.efc_R[r], d_.efc_D[r]}; });
    forEachDof([&](int i) { dofs_[i].landing = d_.qacc[i]; });
    solveFreeFlight();
    aim();
    meetGoals(m_, d_, group_, goals_);
    dropGainedEnergy();
    setLag();
    forEachRow([&](int r) {
      d_.efc_aref[r] = soft_[r].reference;
      d_.efc_R[r] = soft_[r].compliance;
      d_.efc_D[r] = soft_[r].stiffness;
    });
  }

 private:
  struct Landing {
    double restitution;
    double speed, gap;  // at the end of the step
    bool bounces;
  };
  struct Row {
    double reference, compliance, stiffness;
  };
  struct Flight {
    double force, velocity;
  };
  struct Dof {
    double landing, flight, force;  // two accelerations, and the constraints' force in flight
  };

  template <class Visit>
  void forEachRow(Visit visit) const {
    for (const Island& island : group_) std::ranges::for_each(island.rows, visit);
  }
  template <class Visit>
  void forEachDof(Visit visit) const {
    for (const Island& island : group_) {
      for (int tree : island.trees) {
        for (int i : run(m_.tree_dofadr[tree], m_.tree_dofnum[tree])) visit(i);
      }
    }
  }

  // Gives true if any contact bounces. One that was stopped only so that it would not pass through
  // keeps the bounce of its spring.
  bool noteLandings() {
    bool any_bounces = false;
    forEachContactOf(d_, group_, [&](int c, const mjContact& contact) {
      const bool swept = isSpeculative(contact);
      const bool keeps_spring = swept && !needs(m_, kRigidRows | kSweptContacts);
      Landing& landing = landings_[c];
      landing.restitution = contact.restitution > 0 ? min(contact.restitution, 1)
                            : keeps_spring          ? restitutionOfSpring(d_, contact)
                                                    : 0;
      landing.speed = finalClosingSpeed(m_, d_, contact);
      landing.gap = gapOf(m_, contact) - h_ * landing.speed;
      landing.bounces = landing.restitution > 0 && landing.gap < kLanded &&
                        closingSpeed(d_, contact) > (swept ? 0.5 : 1) * slowest_;
      any_bounces |= landing.bounces;
    });
    return any_bounces;
  }

  void turnOff(const mjContact& contact) {
    const ContactRows rows(d_, contact);
    std::fill_n(d_.efc_aref + rows.first, rows.pushing, -mjMAXVAL);
  }

  // Its rows become so soft that only their references matter.
  void freezeForce(const mjContact& contact) {
    constexpr double kSoftening = 1e5;
    for (int r : ContactRows(d_, contact).all()) {
      d_.efc_R[r] *= kSoftening;
      d_.efc_D[r] /= kSoftening;
      d_.efc_aref[r] = d_.efc_R[r] * flight_[r].force;
    }
  }

  // What the step would do without the impacts.
  void solveFreeFlight() {
    forEachContactOf(d_, group_, [&](int c, const mjContact& contact) {
      if (landings_[c].bounces || isSpeculative(contact)) turnOff(contact);
    });
    meetGoals(m_, d_, group_, goals_);
    forEachRow([&](int r) {
      flight_[r] = {d_.efc_force[r], d_.efc_vel[r] + h_ * rowAcceleration(m_, d_, r)};
    });
    forEachDof([&](int i) {
      dofs_[i].flight = d_.qacc[i];
      dofs_[i].force = d_.qfrc_constraint[i];
    });
  }

  // An elastic contact that is struck through its bodies takes its turn in the next step. So a blow
  // runs along a row of balls, and only the last one leaves (Smith et al. 2012).
  void aim() {
    const auto moves = [&](int geom) { return lastDof(m_, m_.geom_bodyid[geom]) >= 0; };
    forEachContactOf(d_, group_, [&](int c, const mjContact& contact) {
      const Landing& landing = landings_[c];
      if (landing.bounces) {
        goals_[c] = reboundSpeed(contact, landing.restitution);
      } else if (landing.restitution > 0) {
        if (!isSpeculative(contact) && moves(contact.geom[0]) && moves(contact.geom[1]))
          freezeForce(contact);
      } else if (landing.gap < kLanded && (isSpeculative(contact) || needs(m_, kRigidRows))) {
        goals_[c] = 0;
      }
    });
  }

  // While qacc is that of free flight.
  double reboundSpeed(const mjContact& contact, double restitution) const {
    const double speed = closingSpeed(d_, contact);
    const double gain = finalClosingSpeed(m_, d_, contact) - speed;  // a h
    const double fall = max(gapOf(m_, contact), -kLanded) - kClearance;
    const double behind = m_.opt.integrator == mjINT_RK4 ? 0 : 0.5 * gain;
    const double arrival = sqrt(max(square(speed + behind) + 2 * gain * fall / h_, 0));
    return arrival > gain ? max(restitution * arrival + behind, 0) : 0;
  }

  // With friction, or unequal restitutions, Newton's law can gain energy (Kane 1984). The share s
  // of the impulses p then does the work
  //   s p . u0 + s^2 p . (u1 - u0) / 2
  // where u0 is the velocity in free flight, and u1 that of the rebound.
  void dropGainedEnergy() {
    double linear = 0;
    double quadratic = 0;
    forEachRow([&](int r) {
      const double force = d_.efc_force[r] - flight_[r].force;
      const double velocity = d_.efc_vel[r] + h_ * rowAcceleration(m_, d_, r);
      linear += force * flight_[r].velocity;
      quadratic += 0.5 * force * (velocity - flight_[r].velocity);
    });
    // What a contact gained in falling the last of its way is its own.
    forEachContactOf(d_, group_, [&](int c, const mjContact& contact) {
      if (!landings_[c].bounces) return;
      const ContactRows rows(d_, contact);
      const double flight =
          rows.pushing > 1 ? 0.5 * (flight_[rows.first].velocity + flight_[rows.first + 1].velocity)
                           : flight_[rows.first].velocity;
      for (int r : run(rows.first, rows.pushing))
        linear -= 0.5 * d_.efc_force[r] * max(goals_[c] + flight, 0);
    });
    if (!(linear + quadratic > 0)) return;
    const double share = clamp(-linear / max(quadratic, mjMINVAL), 0, 1);
    const auto scale = [&](double& value, double base) { value = base + share * (value - base); };
    forEachRow([&](int r) { scale(d_.efc_force[r], flight_[r].force); });
    forEachDof([&](int i) {
      scale(d_.qacc[i], dofs_[i].flight);
      scale(d_.qfrc_constraint[i], dofs_[i].force);
    });
  }

  // The positions take as much of the rebound as clears the contacts.
  void setLag() {
    double share = 0;
    forEachContactOf(d_, group_, [&](int c, const mjContact& contact) {
      const Landing& landing = landings_[c];
      if (!landing.bounces || landing.gap < -kLanded) return;
      const double room = h_ * (landing.speed - finalClosingSpeed(m_, d_, contact));
      if (room > 0) share = max(share, min((kClearance - landing.gap) / room, 1));
    });
    std::vector<double>& lag = workspace(d_).kept.lag;
    lag.resize(m_.nv);
    forEachDof([&](int i) { lag[i] = (1 - share) * h_ * (dofs_[i].landing - d_.qacc[i]); });
  }

  const Model& m_;
  WorldData& d_;
  const double h_, slowest_;
  double* const goals_;      // by contact
  Landing* const landings_;  // by contact
  Row* const soft_;          // the rows as they were
  Flight* const flight_;     // by row
  Dof* const dofs_;
  std::span<const Island> group_;
};

}  // namespace

void landImpacts(const Model& m, WorldData& d, std::span<const Island> islands) {
  constexpr int kMostRounds = 8;
  Scratch scratch(d);
  auto* goals = scratch.filled<double>(d.ncon, kNoGoal);
  const bool guards = !hasQuirk(m.opt, quirk::kTunnelling);
  const double slowest = slowestBounce(m, d);
  const auto mustStop = [&](const mjContact& contact) {
    if (isIpcContact(m, contact)) return false;
    if (involvesFlex(contact) && !isSpeculative(contact))
      return guards && wouldCrushFlex(m, contact, finalClosingSpeed(m, d, contact));
    return isSpeculative(contact) ||
           (contact.restitution > 0 && closingSpeed(d, contact) > slowest) ||
           (guards && wouldCross(m, contact, finalClosingSpeed(m, d, contact)));
  };
  forEachGroup(m, islands, [&](std::span<const Island> group) {
    bool bounces = false;
    // One that is stopped may drive another through.
    for (int round = 0; round < kMostRounds; round++) {
      bool more = false;
      forEachContactOf<true>(d, group, [&](int c, const mjContact& contact) {
        if (goals[c] != kNoGoal || !mustStop(contact)) return;
        goals[c] = -max(gapOf(m, contact), 0) / m.opt.timestep;
        more = true;
        bounces = bounces || contact.restitution > 0;
      });
      if (!more) return;
      meetGoals(m, d, group, goals, !bounces);
    }
  });
}

void reboundImpacts(const Model& m, WorldData& d, std::span<const Island> islands) {
  const auto mayBounce = [&](const mjContact& contact) {
    return contact.restitution > 0 || (isSpeculative(contact) && !isIpcContact(m, contact));
  };
  if (std::none_of(d.contact, d.contact + d.ncon, mayBounce)) return;
  Scratch scratch(d);
  Rebound rebound(m, d, scratch);
  forEachGroup(m, islands, [&](std::span<const Island> group) { rebound.solve(group); });
}

void catchUpWithImpacts(const Model& m, WorldData& d, bool free_too) {
  const std::vector<double>& lag = workspace(d).kept.lag;
  if (std::ssize(lag) != m.nv) return;
  const double h = m.opt.timestep;
  for (int j : upTo(m.njnt)) {
    const int type = m.jnt_type[j];
    if ((type == mjJNT_FREE && !free_too) || bodyAsleep(d, m.jnt_bodyid[j])) continue;
    double* position = d.qpos + m.jnt_qposadr[j];
    int dof = m.jnt_dofadr[j];
    const int straight = type == mjJNT_FREE ? 3 : type == mjJNT_BALL ? 0 : 1;
    for (int k = 0; k < straight; k++) *position++ += h * lag[dof++];
    if (type >= mjJNT_SLIDE || isZero(Vec3d::load(&lag[dof]))) continue;
    const Vec3d taken = Vec3d::load(d.qvel + dof) * h;
    const Vec3d wanted = taken + Vec3d::load(&lag[dof]) * h;
    (Quatd::load(position) * fromRotationVector(-taken) * fromRotationVector(wanted))
        .store(position);
  }
}

}  // namespace supple
