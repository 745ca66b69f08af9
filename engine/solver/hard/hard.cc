// The islands of one world, as the Problems of augmented_lagrangian.h.
#include "engine/solver/hard/hard.h"

#include "engine/data/flex_mesh.h"
#include "engine/data/ipc.h"
#include "engine/data/parallel.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/flex/sweep.h"
#include "engine/solver/convergence.h"
#include "engine/solver/flex/flexible.h"
#include "engine/solver/hard/augmented_lagrangian.h"
#include "engine/solver/hard/curvature.h"
#include "engine/solver/primal.h"
#include "engine/solver/solver.h"

namespace supple {
namespace {

using hard::RowKind;
using Block = hard::RigidBlock<double>;

// Some islands that are solved as one.
class IslandProblem {
 public:
  // Without `last`, only contacts are rigid: those with `goals`, or else as their Cushion says.
  IslandProblem(const Model& m, WorldData& d, std::span<const Island> islands,
                const hard::RowVectors<double>& rows, const LastForces* last, const double* goals,
                Arena& arena)
      : m_(m),
        d_(d),
        islands_(islands),
        rows_(rows),
        last_(last),
        goals_(goals),
        blocks_(arena, 16) {
    for (const Island& island : islands) {
      for (size_t i = 0; i < island.rows.size(); i += blockSize(d, island.rows[i]))
        add(island.rows[i]);
    }
  }

  std::span<Block> blocks() const { return {blocks_.begin(), blocks_.end()}; }

  bool solve(bool /*lanes*/) {
    if (solvesWithFlexes(m_)) {
      solveWithFlexes(m_, d_, islands_);
    } else {
      solvePrimal(m_, d_, islands_[0]);
    }
    for (const Island& island : islands_) {
      for (int t : island.trees) {
        const int first = m_.tree_dofadr[t];
        std::copy_n(d_.qacc + first, m_.tree_dofnum[t], d_.qacc_warmstart + first);
      }
    }
    return true;
  }

  IslandLoad<double> load() const {
    IslandLoad<double> total;
    for (const Island& island : islands_) {
      for (int t : island.trees) total.add(IslandLoad<double>::ofTree(m_, d_, t), true);
    }
    return total;
  }

  void takeAcceleration(const double* acceleration) { acceleration_ = acceleration; }

  void rowAccelerations(const Block& block, double* out) const {
    for (int r : block.rows.all()) {
      const JacobianRow row(m_, d_, r);
      double sum = 0;
      for (int k : upTo(row.size)) sum += row[k] * acceleration_[row.columns[k]];
      out[r] = sum;
    }
  }

 private:
  // What holds a flex together, or off another, is its material.
  void add(int first) {
    if (first >= d_.ne + d_.nf + d_.nl) {
      const mjContact& contact = d_.contact[d_.efc_id[first]];
      if (isIpcContact(m_, contact)) return;
      if (last_ && contact.geom[0] >= 0) addHardContact(contact);
      if (goals_) addWithGoal(contact, goals_[d_.efc_id[first]]);
      if (!last_ && !goals_) addSpeculativeContact(contact);
    } else if (last_ && (first >= d_.ne || !isFlexEquality(m_.eq_type[d_.efc_id[first]]))) {
      addRows(first);
    }
  }

  void addRows(int first) {
    const RowKind kind = first < d_.ne           ? RowKind::kEquality
                         : first < d_.ne + d_.nf ? RowKind::kFriction
                                                 : RowKind::kLimit;
    const Motion<double> bends =
        rowCurvature(m_, d_, d_.efc_type[first], d_.efc_id[first], d_.efc_pos[first]);
    for (int i : upTo(blockSize(d_, first))) {
      const int r = first + i;
      blocks_.push({kind, ContactRows(r), true, d_.efc_pos[r] - d_.efc_margin[r]});
      rows_.last[r] = last_->rows[r];
      rows_.bend[r] = bends[(i + 3) % 6];
    }
  }

  void addHardContact(const mjContact& contact) {
    const double gap =
        contact.dist - contact.includemargin + (involvesFlex(contact) ? 0 : skin(m_));
    blocks_.push({RowKind::kContact, ContactRows(d_, contact), true, gap});
    const Mat3d frame = Mat3d::load(contact.frame);
    Vec3d drift{};
    if (!involvesFlex(contact) && !isSpeculative(contact)) {
      const auto [a, b] = contact.geom;
      drift =
          frame * contactCurvature(m_, d_, {m_.geom_bodyid[a], m_.geom_bodyid[b]},
                                   {d_.geom_xpos[a], d_.geom_xpos[b]}, Vec3d::load(contact.pos));
    }
    const int first = contact.efc_address;
    hard::describeContact(frame, drift, last_->contacts[d_.efc_id[first]], blockSize(d_, first),
                          rows_.bend + first, rows_.last + first);
  }

  void addWithGoal(const mjContact& contact, double goal) {
    if (std::isfinite(goal))
      blocks_.push({RowKind::kContact, ContactRows(d_, contact), true, 0, goal, true});
  }

  void addSpeculativeContact(const mjContact& contact) {
    const int flex = contact.flex[1];
    if (involvesFlex(contact) && (contact.geom[0] < 0 || !isThin(m_, flex))) return;
    constexpr double kThickness = 4;  // radii, of whose cushion a sheet may use less than one
    const Cushion cushion =
        flex < 0 ? Cushion(m_, contact.geom[0], contact.geom[1])
                 : Cushion(kThickness * m_.flex_radius[flex], m_.opt.timestep, false);
    const double gap = contact.dist - contact.includemargin;
    const double goal = hard::cushionedGoal(cushion, gap, m_.opt.timestep);
    blocks_.push(
        {RowKind::kContact, ContactRows(d_, contact), true, gap, goal, isSpeculative(contact)});
  }

  const Model& m_;
  WorldData& d_;
  const std::span<const Island> islands_;
  const hard::RowVectors<double> rows_;
  const LastForces* const last_;
  const double* const goals_;
  ArenaList<Block> blocks_;
  const double* acceleration_ = nullptr;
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

// The soft rows are put back afterwards. `last` and `goals` are as IslandProblem takes them.
void solveIslands(const Model& m, WorldData& d, std::span<const Island> islands,
                  const LastForces* last, const double* goals = nullptr, bool roughly = false) {
  Scratch scratch(d);
  const RestoredArray restored[] = {{d.efc_aref, d.nefc, scratch},
                                    {d.efc_R, d.nefc, scratch},
                                    {d.efc_D, d.nefc, scratch},
                                    {d.qacc_warmstart, m.nv, scratch}};
  const auto vector = [&] { return scratch.filled<double>(d.nefc); };
  const hard::RowVectors<double> rows{
      vector(), vector(), vector(), restored[0].original(), restored[1].original(),
      vector(), vector()};
  Model thorough = m;
  makeThorough(thorough.opt);
  if (!solvesWithFlexes(m)) thorough.opt.solver = mjSOL_NEWTON;
  const auto solveTogether = [&](std::span<const Island> group) {
    Scratch own(d);
    IslandProblem problem(thorough, d, group, rows, last, goals, own.arena());
    hard::AugmentedLagrangian<double, IslandProblem> method(m, d, problem, rows);
    if (roughly) method.loosen();
    if (last) {
      method.solveHard(true, !last->known);
    } else {
      method.mend(method.findOverruns(true) || goals);
    }
  };
  if (solvesWithFlexes(m)) return solveTogether(islands);
  forEachInParallel(d, static_cast<int>(islands.size()),
                    [&](int i) { solveTogether(islands.subspan(i, 1)); });
}

}  // namespace

void solveRigidly(const Model& m, WorldData& d, std::span<const Island> islands,
                  const LastForces& last) {
  solveIslands(m, d, islands, &last);
}

void stopOverruns(const Model& m, WorldData& d, std::span<const Island> islands) {
  solveIslands(m, d, islands, nullptr);
}

void meetGoals(const Model& m, WorldData& d, std::span<const Island> islands, const double* goals,
               bool roughly) {
  solveIslands(m, d, islands, nullptr, goals, roughly);
}

}  // namespace supple
