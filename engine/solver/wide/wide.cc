#include "engine/solver/wide/wide.h"

#include <bit>
#include <cassert>

#include "engine/base/sorting.h"
#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/contact_loop.h"
#include "engine/constraint/kinds/attachment.h"
#include "engine/data/parallel.h"
#include "engine/data/sleep.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/solver/wide/wide_contact.h"
#include "engine/solver/wide/wide_joint.h"

namespace supple {
namespace {

// The constraints of one kind, in colors. No two of a color share a body, so they can be solved in
// lanes and on threads, with the same result in any order.
template <class Bundle>
class ConstraintGraph {
  using Item = typename Bundle::Item;

 public:
  ConstraintGraph(WorldData& d, std::span<const Item> items, int bodies, Arena& arena) : d_(d) {
    // Within a color, patches of a size come together, so that few lanes idle.
    constexpr int kSizes = ContactBundle::kMostPoints;
    int* keys = assignColors(items, bodies, arena);
    for (int i : upTo(std::ssize(items))) keys[i] = keys[i] * kSizes + items[i].size - 1;
    auto* sorted = arena.array<Item>(items.size());
    const int* ends = countingSort(
        items, sorted, int64_t{colors_} * kSizes,
        [&](const Item& item) { return keys[&item - items.data()]; }, arena);

    members_ = arena.array<std::span<const Item>>(items.size() / Pack::kLanes + colors_);
    starts_ = arena.filled<int>(colors_ + 1);
    int next = 0, count = 0;
    for (int color : upTo(colors_)) {
      const int end = ends[(color + 1) * kSizes - 1];
      while (next < end) {
        const int size = std::min(Pack::kLanes, end - next);
        members_[count++] = {sorted + next, sorted + next + size};
        next += size;
      }
      starts_[color + 1] = count;
    }
    bundles_ = arena.array<Bundle>(starts_[colors_]);
  }

  // Calls visit(bundle, its items) in any order.
  template <class Visit>
  void forAll(const LastForces& last, Visit visit) const {
    inParallel(0, starts_[colors_], [&](int i) {
      if (i + 1 < starts_[colors_]) {
        prefetch(bundles_ + i + 1, sizeof(Bundle));
        if constexpr (std::is_same_v<Bundle, ContactBundle>)
          Bundle::prefetch(d_, members_[i + 1], last);
      }
      visit(bundles_[i], members_[i]);
    });
  }
  // Calls visit(bundle), which may write to the bundle's bodies.
  template <class Visit>
  void forEachByColor(Visit visit) const {
    for (int color : upTo(colors_)) {
      inParallel(starts_[color], starts_[color + 1], [&](int i) {
        if (i + 1 < starts_[colors_]) prefetch(bundles_ + i + 1, sizeof(Bundle));
        visit(bundles_[i]);
      });
    }
  }

 private:
  // Each takes the first color that neither of its bodies has. A body that has all of the first 64,
  // such as a tray, counts on from there.
  int* assignColors(std::span<const Item> items, int bodies, Arena& arena) {
    constexpr int kBits = 64;
    auto* taken = arena.filled<uint64_t>(bodies);
    int *beyond = arena.filled<int>(bodies), *colors = arena.array<int>(items.size());
    for (int i : upTo(std::ssize(items))) {
      const auto [a, b] = items[i].bodies;
      int color = std::countr_one(taken[a] | taken[b]);
      if (color < kBits) {
        taken[a] |= uint64_t{1} << color;
        taken[b] |= uint64_t{1} << color;
      } else {
        color += std::max(beyond[a], beyond[b]);
        beyond[a] = beyond[b] = color - kBits + 1;
      }
      // Nothing writes to the fixed body, so any number may share it.
      taken[0] = 0;
      beyond[0] = 0;
      colors[i] = color;
      colors_ = std::max(colors_, color + 1);
    }
    return colors;
  }

  template <class Work>
  void inParallel(int first, int end, Work work) const {
    constexpr int kLeastBundles = 48;
    forEachRunInParallel(d_, end - first, kLeastBundles, [&](int start, int count) {
      for (int i : run(first + start, count)) work(i);
    });
  }

  WorldData& d_;
  int colors_ = 0;
  int* starts_;  // of each color's bundles
  std::span<const Item>* members_;
  Bundle* bundles_;
};

bool extendsPatch(const WorldData& d, const ContactBundle::Item& patch, const mjContact& contact) {
  constexpr double kSameNormal = 1 - 1e-10;  // the cosine of 1.4e-5 radians
  const mjContact& first = d.contact[patch.contacts[0]];
  return patch.size < ContactBundle::kMostPoints && first.geom[0] == contact.geom[0] &&
         first.geom[1] == contact.geom[1] && first.dim == contact.dim &&
         dot(Vec3d::load(first.frame), Vec3d::load(contact.frame)) > kSameNormal &&
         isSpeculative(first) == isSpeculative(contact);
}

class SubstepSolver {
 public:
  SubstepSolver(const Model& m, WorldData& d, std::span<const Island> islands, Arena& arena)
      : m_(m),
        d_(d),
        substep_(m.opt.timestep / m.opt.wide_substeps),
        trees_(arena, m.ntree + 1),
        joints_(arena, d.ne / 3),
        patches_(arena, d.ncon) {
    trees_.push(-1);
    int* of_tree = arena.filled<int>(m.ntree);
    for (const Island& island : islands) {
      for (int t : island.trees) {
        of_tree[t] = static_cast<int>(trees_.size());
        trees_.push(t);
      }
    }
    const int count = static_cast<int>(trees_.size());
    bodies_ = {count, arena.filled<FreeBodies::BodyMotion>(count),
               arena.filled<FreeBodies::MassProperties>(count), of_tree};
    velocity_gains_ = arena.array<Motion<double>>(count);
    forEachBody([&](int i) { load(i); });
    for (const Island& island : islands) listJoints(island.rows);
    listPatches();
  }

  void solve(const LastForces& last, Arena& arena) {
    const ConstraintGraph<JointBundle> joints(d_, joints_, bodies_.count, arena);
    const ConstraintGraph<ContactBundle> contacts(d_, patches_, bodies_.count, arena);
    const auto forAll = [&](auto visit) {
      joints.forAll(last, visit);
      contacts.forAll(last, visit);
    };
    const auto byColor = [&](auto visit) {
      joints.forEachByColor(visit);
      contacts.forEachByColor(visit);
    };
    forAll(
        [&](auto& bundle, auto items) { bundle.prestep(m_, d_, bodies_, items, last, substep_); });

    for (int substep : upTo(m_.opt.wide_substeps)) {
      // To gain what it gained in the last substep is a body's warm start, with gravity included.
      for (int i : run(1, bodies_.count - 1)) {
        Motion<double>& velocity = bodies_.motions[i].velocity;
        velocity += std::exchange(velocity_gains_[i], velocity * -1.0);
      }
      if (substep == 0) {
        byColor([&](auto& bundle) { bundle.warmStart(bodies_); });
      } else {
        joints.forEachByColor([&](JointBundle& bundle) { bundle.updateArms(bodies_); });
      }
      for (int left : downFrom(m_.opt.wide_iterations)) {
        byColor([&](auto& bundle) { bundle.solve(bodies_, substep_, left == 0); });
      }
      for (int i : run(1, bodies_.count - 1)) {
        FreeBodies::BodyMotion& motion = bodies_.motions[i];
        motion.displacement += motion.velocity * substep_;
        velocity_gains_[i] += motion.velocity;
      }
    }

    forAll([&](auto& bundle, auto items) { bundle.publish(m_, d_, items, last, substep_); });
    workspace(d_).kept.lag.assign(m_.nv, 0.0);
    forEachBody([&](int i) { publish(i); });
  }

 private:
  template <class Visit>
  void forEachBody(Visit visit) {
    constexpr int kLeastBodies = 256;
    forEachRunInParallel(d_, bodies_.count - 1, kLeastBodies, [&](int first, int count) {
      for (int i : run(first + 1, count)) visit(i);
    });
  }

  // A free joint moves its body's origin in world axes, and turns it in the body's own.
  Motion<double> atCenter(int body, const double* rates) const {
    const Vec3d angular = d_.xmat[body] * Vec3d::load(rates + 3);
    return {angular, Vec3d::load(rates) + cross(angular, d_.subtree_com[body] - d_.xpos[body])};
  }

  void load(int i) {
    const int body = m_.tree_bodyadr[trees_[i]], dof = m_.tree_dofadr[trees_[i]];
    assert(m_.jnt_type[m_.dof_jntid[dof]] == mjJNT_FREE && m_.tree_dofnum[trees_[i]] == 6);
    const Inertia<double>& inertia = d_.crb[body];
    bodies_.masses[i] = {d_.subtree_com[body], 1 / inertia.mass,
                         Symmetric3<double>::of(inertia.rotational()).inverse()};
    const Motion<double> velocity = atCenter(body, d_.qvel + dof);
    bodies_.motions[i].velocity = velocity;
    const Vec3d spin = velocity.angular;
    Motion<double> acceleration = atCenter(body, d_.qacc_smooth + dof);
    acceleration.linear += cross(spin, cross(spin, d_.subtree_com[body] - d_.xpos[body]));
    velocity_gains_[i] = acceleration * substep_;
  }

  void listJoints(std::span<const int> rows) {
    for (size_t i = 0; i < rows.size(); i += blockSize(d_, rows[i])) {
      const int e = d_.efc_id[rows[i]];
      assert(d_.efc_type[rows[i]] == mjCNSTR_EQUALITY && isAttachment(m_.eq_type[e]));
      const auto indexOf = [&](int side) { return bodies_.indexOf(m_, attachedBody(m_, e, side)); };
      joints_.push({{indexOf(0), indexOf(1)}, m_.eq_type[e] == mjEQ_WELD ? 2 : 1, rows[i]});
    }
  }

  void listPatches() {
    for (int c : upTo(d_.ncon)) {
      prefetchAfter(d_, c, true);
      const mjContact& contact = d_.contact[c];
      if (!hasNoRows(contact) || involvesFlex(contact)) continue;
      if (patches_.size() == 0 || !extendsPatch(d_, patches_.end()[-1], contact)) {
        const auto indexOf = [&](int side) {
          return bodies_.indexOf(m_, m_.geom_bodyid[contact.geom[side]]);
        };
        if (indexOf(0) == indexOf(1)) continue;
        patches_.push({{indexOf(0), indexOf(1)}, 0, {}});
      }
      ContactBundle::Item& patch = patches_.end()[-1];
      patch.contacts[patch.size++] = c;
    }
  }

  void publish(int i) {
    const int body = m_.tree_bodyadr[trees_[i]], dof = m_.tree_dofadr[trees_[i]];
    const double h = m_.opt.timestep;
    const auto& [velocity, displacement] = bodies_.motions[i];
    const Vec3d offset = d_.subtree_com[body] - d_.xpos[body];
    const Vec3d turned =
        isZero(offset) ? offset : fromRotationVector(displacement.angular) * offset;
    const Mat3d& axes = d_.xmat[body];

    double final[6], mean[6], excess[6];
    velocity.at(-turned).store(final);
    axes.toLocal(velocity.angular - cross(displacement.angular, velocity.angular)).store(final + 3);
    ((displacement.linear + offset - turned) / h).store(mean);
    (axes.toLocal(displacement.angular) / h).store(mean + 3);
    for (int k : upTo(6)) {
      d_.qacc[dof + k] = (final[k] - d_.qvel[dof + k]) / h;
      excess[k] = d_.qacc[dof + k] - d_.qacc_smooth[dof + k];
      workspace(d_).kept.lag[dof + k] = mean[k] - final[k];
    }
    const Force<double> force = d_.crb[body] * atCenter(body, excess);
    for (int k : run(dof, 6)) d_.qfrc_constraint[k] = dot(d_.cdof[k], force);
  }

  const Model& m_;
  WorldData& d_;
  const double substep_;
  ArenaList<int> trees_;
  FreeBodies bodies_{};
  Motion<double>* velocity_gains_;  // in a substep
  ArenaList<JointBundle::Item> joints_;
  ArenaList<ContactBundle::Item> patches_;
};

}  // namespace

bool suitsWide(const Model& m, const WorldData& d, const Island& island, const bool* is_free) {
  return enoughForWide(m, std::ssize(island.trees)) && d.nisland > 0 &&
         (island.rows.empty() || island.rows.back() < d.ne) &&
         std::ranges::all_of(island.trees, [&](int tree) { return is_free[tree]; });
}

void solveWide(const Model& m, WorldData& d, std::span<const Island> islands,
               const LastForces& last) {
  if (m.opt.wide_substeps < 1 || m.opt.wide_iterations < 1) {
    fail("wide_substeps and wide_iterations must be at least 1, not {} and {}", m.opt.wide_substeps,
         m.opt.wide_iterations);
  }
  Scratch scratch(d);
  SubstepSolver(m, d, islands, scratch.arena()).solve(last, scratch.arena());
}

void catchUpWithSubsteps(const Model& m, WorldData& d) {
  std::vector<double>& lag = workspace(d).kept.lag;
  if (std::ssize(lag) != m.nv) {
    lag.clear();
    return;
  }
  for (int j : upTo(m.njnt)) {
    if (m.jnt_type[j] != mjJNT_FREE || bodyAsleep(d, m.jnt_bodyid[j])) continue;
    double* pose = d.qpos + m.jnt_qposadr[j];
    const double* rates = lag.data() + m.jnt_dofadr[j];
    (Vec3d::load(pose) + Vec3d::load(rates) * m.opt.timestep).store(pose);
    const Vec3d turn = Vec3d::load(rates + 3) * m.opt.timestep;
    if (!isZero(turn)) normalized(Quatd::load(pose + 3) * Quatd::of(1, turn * 0.5)).store(pose + 3);
  }
  lag.clear();
}

}  // namespace supple
