// One step of the nodes of spring bones, with a chain in each lane. Positions are relative to the
// root of their bone, in the world's axes.
#include <bit>
#include <cassert>
#include <complex>
#include <span>
#include <tuple>

#include "engine/data/workspace.h"
#include "engine/dynamics/spring_bone/spring_bone.h"
#include "engine/dynamics/tree/kinematics.h"
#include "engine/math/scalar/pack.h"

namespace supple {
namespace {

// Gives `d` the rigid poses of its present qpos. A step leaves those of its start in mjData, so
// these go to scratch arrays, which last as long as this does.
class PosesAfterStep {
 public:
  PosesAfterStep(const Model& m, WorldData& d) : d_(d), scratch_(d), kept_(arraysOf(d)) {
    const auto lend = [&]<class... T>(int64_t count, T*&... arrays) {
      ((arrays = scratch_.array<T>(count)), ...);
    };
    lend(m.nbody, d.xpos, d.xquat, d.xmat, d.xipos, d.ximat);
    lend(m.njnt, d.xanchor, d.xaxis);
    lend(m.ngeom, d.geom_xpos, d.geom_xmat);
    lend(m.nsite, d.site_xpos, d.site_xmat);
    kinematics(m, d);
  }
  PosesAfterStep(const PosesAfterStep&) = delete;
  ~PosesAfterStep() { arraysOf(d_) = kept_; }

 private:
  template <class V, class Q, class M>
  using PoseArrays = std::tuple<V, Q, M, V, M, V, V, V, M, V, M>;

  static PoseArrays<Vec3d*&, Quatd*&, Mat3d*&> arraysOf(WorldData& d) {
    return std::tie(d.xpos, d.xquat, d.xmat, d.xipos, d.ximat, d.xanchor, d.xaxis, d.geom_xpos,
                    d.geom_xmat, d.site_xpos, d.site_xmat);
  }

  WorldData& d_;
  Scratch scratch_;
  PoseArrays<Vec3d*, Quatd*, Mat3d*> kept_;
};

// What the nodes of a bone share during one step. It is nothing but numbers, as are the next two.
template <Scalar T>
struct Drive {
  Mat3<T> axes, axes_before;  // of the root
  Vec3<T> lag;                // the root's movement that the nodes do not take part in
  Vec3<T> push;               // movement from gravity and the constant force
  T retention, pull;          // shares of the last movement, and of the way to the ideal position
  T leeway, stretch;          // as shares of a bone's length
};

// Points must have `side * (distance - reach) >= 0`, with the distance from a segment or, if
// `normal` is not zero, from a plane. With a `side` of 0 there is no collider.
template <Scalar T>
struct Collider {
  Vec3<T> center, axis, normal;
  T half_length, reach, side;
};

template <Scalar T>
struct Node {
  Vec3<T> rigid, before, after;
};

// The struct of Packs that holds `one(lane)` in each lane.
template <template <class> class S, class One>
S<Pack> gather(One one) {
  constexpr size_t kNumbers = sizeof(S<double>) / sizeof(double);
  double columns[kNumbers][Pack::kLanes];
  for (int lane : upTo(Pack::kLanes)) {
    const auto numbers = std::bit_cast<std::array<double, kNumbers>>(S<double>(one(lane)));
    for (int i : upTo(kNumbers)) columns[i][lane] = numbers[i];
  }
  return std::bit_cast<S<Pack>>(columns);
}

// The model is drawn as it hangs, so gravity acts only as far as the root has turned from there.
Vec3d unbalancedGravity(const Model& m, const WorldData& d, int root) {
  const Vec3d down = gravity(m);
  if (isZero(down)) return {};
  Quatd rest = Quatd::identity();
  for (int b = root; b != kWorld; b = m.body_parentid[b]) rest = normalized(m.body_quat[b]) * rest;
  const double cosine = dot(d.xquat[root] * (rest.inverse() * down), down) / squaredNorm(down);
  return down * (1 - clamp(cosine, 0, 1));
}

// The Verlet step x' = x + retention (x - x_last) + pull (ideal - x) has the roots of
// z^2 - (1 + retention - pull) z + retention. Making them exp(s h), for the roots s of
// s^2 + 2 decay s + omega^2, gives a free node the oscillator's exact motion at any timestep.
Drive<double> driveOf(const Model& m, const WorldData& d, int bone) {
  const int root = m.springbone_bodyid[bone];
  const SpringRootState& last = rootState(m, d, bone);
  const bool started = norm(last.quat) > 0;
  const double h = m.opt.timestep;
  const double omega = min(2 * kPi * m.springbone_frequency[bone] * h, kPi / 2);  // no aliasing
  const double decay = m.springbone_dampratio[bone] * omega + 0.5 * m.springbone_drag[bone] * h;
  const auto spread = std::sqrt(std::complex(square(decay) - square(omega)));
  const double pull =
      std::real((1.0 - std::exp(spread - decay)) * (1.0 - std::exp(-spread - decay)));
  // Per step. Below these, the quotients lose their digits to rounding, and their limits stand in.
  constexpr double kLeastOmega = 1e-4, kLeastDecay = 1e-8;
  // A steady acceleration a must hold the node a / omega^2 from its ideal position.
  const double reach = omega > kLeastOmega   ? pull / square(omega)
                       : decay > kLeastDecay ? -std::expm1(-2 * decay) / (2 * decay)
                                             : 1;
  const Vec3d acceleration =
      m.springbone_force[bone] + unbalancedGravity(m, d, root) * m.springbone_gravity[bone];
  return {.axes = d.xmat[root],
          .axes_before = started ? normalized(last.quat).matrix() : d.xmat[root],
          .lag = started ? (d.xpos[root] - last.pos) * (1 - m.springbone_inertia[bone]) : Vec3d{},
          .push = acceleration * (reach * h * h),
          .retention = std::exp(-2 * decay),
          .pull = pull,
          .leeway = 2 * (1 - m.springbone_stiffness[bone]),
          .stretch = m.springbone_stretch[bone]};
}

Collider<double> colliderOf(const Model& m, const WorldData& d, int bone, int slot) {
  if (slot >= m.springbone_collidernum[bone]) return {};
  const int collider = m.springbone_collideradr[bone] + slot, g = m.springcollider_geomid[collider];
  const bool plane = m.geom_type[g] == mjGEOM_PLANE;
  const double side = m.springcollider_inside[collider] ? -1 : 1;
  const double reach = (plane ? 0 : m.geom_size[g].x) + side * m.springbone_radius[bone];
  const Vec3d z = d.geom_xmat[g].column(2);
  return {.center = d.geom_xpos[g] - d.xpos[m.springbone_bodyid[bone]],
          .axis = z,
          .normal = plane ? z : Vec3d{},
          .half_length = m.geom_type[g] == mjGEOM_CAPSULE ? m.geom_size[g].y : 0,
          .reach = plane ? reach : max(reach, 0),
          .side = side};
}

Vec3<Pack> withLengthIn(const Vec3<Pack>& v, Pack least, Pack most) {
  const Pack length = max(norm(v), mjMINVAL);
  return v * (clamp(length, least, most) / length);
}

// Swings a bone from `start` to `tip` until its tip is on the plane that touches the collider where
// it is nearest. Pushing the tip out and restoring the length would hardly move a bone that points
// at the collider. A lane that is clear is left alone, so that it does not depend on its neighbors.
bool swingClear(const Collider<Pack>& collider, const Vec3<Pack>& start, Pack least, Pack most,
                Vec3<Pack>& tip) {
  // As shares of the bone's length: an overlap that is left alone, so that the rounds end, and an
  // offset too short to have a direction.
  constexpr double kSlop = 1e-6, kNoDirection = 1e-9;
  const Vec3<Pack> offset = tip - collider.center;
  const Pack along = clamp(dot(offset, collider.axis), -collider.half_length, collider.half_length);
  const Vec3<Pack> radial = offset - collider.axis * along;
  const Vec3<Pack> outward =
      select(squaredNorm(collider.normal) > 0.5, collider.normal, normalized(radial));
  const Pack shortfall = collider.reach - dot(radial, outward);
  const auto overlaps = collider.side * shortfall > most * kSlop;
  if (!any(overlaps)) return false;

  const Vec3<Pack> pushed = tip + outward * shortfall - start;
  const Pack length = clamp(norm(pushed), least, most), height = dot(pushed, outward);
  const Pack rise = clamp(height, -length, length);
  const Vec3<Pack> level = pushed - outward * height;
  const Vec3<Pack> heading =
      select(norm(level) > most * kNoDirection, normalized(level), tangentTo(outward));
  tip =
      select(overlaps,
             start + outward * rise + heading * sqrt(max(square(length) - square(rise), 0.0)), tip);
  return true;
}

// Moves `node.after` from where it would go freely to where it may be.
void constrain(const Drive<Pack>& drive, std::span<const Collider<Pack>> colliders,
               const Node<Pack>& parent, Node<Pack>& node) {
  const Vec3<Pack> bone = node.rigid - parent.rigid, ideal = parent.after + bone;
  const Pack length = norm(bone), give = length * drive.stretch;
  const Vec3<Pack> near_ideal = bone + withLengthIn(node.after - ideal, 0.0, length * drive.leeway);
  node.after = parent.after + withLengthIn(near_ideal, length - give, length + give);

  constexpr int kMostRounds = 8;  // leaving one collider can mean entering another
  for ([[maybe_unused]] int round : upTo(kMostRounds)) {
    bool moved = false;
    for (const Collider<Pack>& collider : colliders)
      moved |= swingClear(collider, parent.after, length - give, length + give, node.after);
    if (!moved) break;
  }
}

// Chains that hang from nodes which have moved already. Spare lanes repeat the last chain, and a
// lane whose chain has ended repeats its last node. Neither is stored.
void advanceChains(const Model& m, WorldData& d, int first, int count, const Drive<double>* drives,
                   Node<double>* nodes) {
  assert(count >= 1 && count <= Pack::kLanes);
  const auto chainIn = [&](int lane) { return first + std::min(lane, count - 1); };
  const auto boneIn = [&](int lane) { return m.springchain_boneid[chainIn(lane)]; };
  int links = 0, slots = 0;
  for (int lane : upTo(count)) {
    links = std::max(links, m.springchain_nodenum[first + lane]);
    slots = std::max(slots, m.springbone_collidernum[boneIn(lane)]);
  }
  Scratch scratch(d);
  const std::span colliders(scratch.array<Collider<Pack>>(slots), slots);
  for (int slot : upTo(slots))
    colliders[slot] =
        gather<Collider>([&](int lane) { return colliderOf(m, d, boneIn(lane), slot); });
  const auto drive = gather<Drive>([&](int lane) { return drives[boneIn(lane)]; });
  auto parent = gather<Node>(
      [&](int lane) { return nodes[m.springnode_parentid[m.springchain_nodeadr[chainIn(lane)]]]; });

  const double h = m.opt.timestep;
  const auto asBefore = [&](const Vec3<Pack>& v) {
    return drive.axes_before * drive.axes.toLocal(v);
  };
  for (int link : upTo(links)) {
    const auto nodeIn = [&](int lane) {
      const int chain = chainIn(lane);
      return m.springchain_nodeadr[chain] + std::min(link, m.springchain_nodenum[chain] - 1);
    };
    const auto stateIn = [&](int lane) -> auto& {
      return nodeState(m, d, boneIn(lane), nodeIn(lane));
    };
    const auto displacement = gather<Vec3>([&](int lane) { return stateIn(lane).displacement; });
    const auto velocity = gather<Vec3>([&](int lane) { return stateIn(lane).velocity; });
    Node<Pack> node;
    node.rigid = gather<Vec3>([&](int lane) {
      return rigidPosition(m, d, nodeIn(lane)) - d.xpos[m.springbone_bodyid[boneIn(lane)]];
    });
    node.before = asBefore(node.rigid) + drive.axes_before * displacement;
    const Vec3<Pack> ideal = parent.before + asBefore(node.rigid - parent.rigid);
    node.after = node.before + velocity * (drive.retention * h) +
                 (ideal - node.before) * drive.pull + drive.push - drive.lag;
    constrain(drive, colliders, parent, node);

    const Vec3<Pack> bent = drive.axes.toLocal(node.after - node.rigid);
    const Vec3<Pack> moved = (node.after + drive.lag - node.before) / h;
    for (int i : upTo(count)) {
      if (link >= m.springchain_nodenum[first + i]) continue;
      stateIn(i) = {lane(bent, i), lane(moved, i)};
      if (link + 1 < m.springchain_nodenum[first + i]) continue;  // branches start at the end
      nodes[nodeIn(i)] = {lane(node.rigid, i), lane(node.before, i), lane(node.after, i)};
    }
    parent = node;
  }
}

}  // namespace

void advanceSpringBones(const Model& m, WorldData& d) {
  const PosesAfterStep poses(m, d);
  Scratch scratch(d);
  auto* drives = scratch.array<Drive<double>>(m.nspringbone);
  auto* nodes = scratch.filled<Node<double>>(m.nspringnode);  // a root stays at zero
  for (int bone : upTo(m.nspringbone)) {
    const int root = m.springbone_bodyid[bone];
    drives[bone] = driveOf(m, d, bone);
    rootState(m, d, bone) = {d.xpos[root], d.xquat[root]};
  }
  for (int first = 0, count = 0; first < m.nspringchain; first += count) {
    for (count = 1; count < Pack::kLanes && first + count < m.nspringchain; count++) {
      if (m.springchain_level[first + count] != m.springchain_level[first]) break;
    }
    advanceChains(m, d, first, count, drives, nodes);
  }
}

}  // namespace supple
