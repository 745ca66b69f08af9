// When a step needs more than soft contacts: if two geoms would pass through each other, or are to
// bounce. These tests are made at every step, in one world and in lanes, so they come before any
// sweep.
#pragma once

#include "engine/collision/contact_parameters.h"
#include "engine/data/parameters.h"
#include "engine/data/quirks.h"

namespace supple {

// Shares of a pair's crossing depth, at which it would come out on the other side.
constexpr double kSweptShare = 0.5;    // a pair that travels less in a step is not swept
constexpr double kDeepestShare = 0.8;  // one that would sink deeper is stopped
constexpr double kBuriedShare = 0.95;  // one that is deeper was put there, and is left alone

// A geom's part of the crossing depth, from the box around it in its own frame.
template <Scalar T>
[[gnu::always_inline]] inline T crossingDepthOf(int type, const Vec3<T>& center,
                                                const Vec3<T>& half) {
  // Nothing comes out under a plane. It counts as a thick table, which spares feet and stops shots.
  constexpr double kGround = 0.1;  // m
  // A hull can be thinner than its box, and a distance field may be hollow.
  constexpr double kShareOfHull = 0.85;
  constexpr double kShareOfField = 0.1;
  const T least = min(min(half.x, half.y), half.z);
  switch (type) {
    case mjGEOM_PLANE: return kGround;
    case mjGEOM_HFIELD: return min(half.z - center.z, kGround);
    case mjGEOM_MESH: return kShareOfHull * least;
    case mjGEOM_SDF: return kShareOfField * least;
    default: return least;
  }
}

// A spring of frequency w and a damper b stop the speed v within about v / (w + 0.86 b). That is
// exact without damping, and at critical damping. This gives the time that v is multiplied by.
inline double stoppingTime(double frequency, double damping) {
  return 1 / max(frequency + 0.5 * (std::numbers::e - 1) * damping, mjMINVAL);
}

template <Scalar T>
T builtInStoppingTime(T timestep) {
  constexpr double kBuiltInTime = 0.02;  // of solref
  return max(2.0 * timestep, kBuiltInTime) * (1 / std::numbers::e);
}

// Of a point that is now at `depth`, and sinks at `speed` through the step h.
template <Scalar T>
MaskOf<T> wouldCross(T crossing_depth, T depth, T speed, T h, T stopping_time) {
  const T end = depth + h * speed;
  return speed > 0.0 && end > 0.0 && depth < kBuriedShare * crossing_depth &&
         square(end) + square(speed * stopping_time) > square(kDeepestShare * crossing_depth);
}

// A slower impact does not bounce, since the flight would last only a few steps.
template <Scalar T>
T slowestBounce(const Model& m, const Data<T>& d) {
  constexpr double kWithoutGravity = 1e-3;  // m/s
  return 2.0 * norm(gravity(m, d)) * timestep(m, d) + kWithoutGravity;
}

// `own` is parameters(m, d).
template <class Own, class T = ScalarOf<Own>>
MaskOf<T> hasRestitution(const Model& m, const Own& own) {
  MaskOf<T> found = everywhere<T>(false);
  if constexpr (kOneWorld<T>) {
    uint64_t bits = 0;
    for (int g : upTo(m.ngeom)) bits |= std::bit_cast<uint64_t>(own.geom_restitution[g]);
    for (int p : upTo(m.npair)) bits |= std::bit_cast<uint64_t>(own.pair_restitution[p]);
    found = bits != 0;
  } else {
    for (int g : upTo(m.ngeom)) found = found || own.geom_restitution[g] > 0.0;
    for (int p : upTo(m.npair)) found = found || own.pair_restitution[p] > 0.0;
  }
  return found;
}

// The velocities of all bodies through a step.
template <Scalar T>
class BodyTwists {
 public:
  BodyTwists(const Model& m, const Data<T>& d, const T* velocity, Arena& arena)
      : m_(m), d_(d), twists_(arena.array<Motion<T>>(m.nbody)) {
    twists_[kWorld] = {};
    for (int b : rootToLeaves(m)) {
      Motion<T> twist = twists_[m.body_parentid[b]];
      for (int i : dofsOf(m, b)) twist += d.cdof[i] * velocity[i];
      twists_[b] = twist;
    }
  }
  // As the step starts.
  BodyTwists(const Model& m, const Data<T>& d, Arena& arena)
      : m_(m), d_(d), twists_(arena.copy(d.cvel, m.nbody)) {}

  const Vec3<T>& spinOf(int body) const { return twists_[body].angular; }
  Vec3<T> velocityAt(int body, const Vec3<T>& point) const {
    return twists_[body].at(point - d_.subtree_com[m_.body_rootid[body]]);
  }

  // The most that a body moves within `lever` of a point.
  T speedAround(int body, const Vec3<T>& point, T lever) const {
    return norm(velocityAt(body, point)) + lever * norm(spinOf(body));
  }
  // The same against another body.
  T speedAround(int body, const Vec3<T>& point, T lever, int other) const {
    return norm(velocityAt(body, point) - velocityAt(other, point)) +
           lever * norm(spinOf(body) - spinOf(other));
  }

  // Along a normal from the first body to the second.
  T closingSpeed(int first, int second, const Vec3<T>& point, const Vec3<T>& normal) const {
    return dot(normal, velocityAt(first, point) - velocityAt(second, point));
  }

  // The most at which two geoms can close. Each has a `pos` and a `lever`, as leverOf gives it.
  T closingSpeed(GeomPair pair, const auto& a, const auto& b, const Mat3<T>& axes_of_a) const {
    const int first = m_.geom_bodyid[pair.first], second = m_.geom_bodyid[pair.second];
    if (m_.geom_type[pair.first] == mjGEOM_PLANE) {
      const Vec3<T> up = axes_of_a.column(2);
      return closingSpeed(first, second, b.pos, up) +
             b.lever * norm(cross(spinOf(second) - spinOf(first), up));
    }
    return min(speedAround(first, a.pos, a.lever, second),
               speedAround(second, b.pos, b.lever, first));
  }

 private:
  const Model& m_;
  const Data<T>& d_;
  Motion<T>* const twists_;
};

// The speed at which a unit spin about a geom's origin can move its surface outward.
template <Scalar T>
[[gnu::always_inline]] inline T leverOf(int type, const Vec3<T>& size, T radius) {
  return type == mjGEOM_SPHERE ? T(0.0) : type == mjGEOM_CAPSULE ? size.y : radius;
}

// What a step is swept for.
struct SweepRule {
  static SweepRule of(const Model& m, bool cushions, bool bounces) {
    return {cushions, !cushions && !hasQuirk(m.opt, quirk::kTunnelling), bounces};
  }
  bool any() const { return cushions || guards || bounces; }

  bool cushions;  // any overlap that lookahead.h's Cushion does not allow
  bool guards;    // geoms that would cross
  bool bounces;   // some geom or pair has restitution
};

}  // namespace supple
