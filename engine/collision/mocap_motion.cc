// A change of pose is a move. One that comes a time t after the last is played out at a steady
// velocity, so that what the body carries goes just as far, whether it is moved in every step or
// once in several. With h the time step,
//   stroke = move + what is left of the last stroke
//   duration = t + (t - h) / 4
//   velocity = stroke / duration
// The quarter bridges a move that comes late. Moves in every step give exactly move / h.
//
// A move is a jump, and has no velocity, unless it is small or fits the one before it.
#include "engine/collision/mocap_motion.h"

#include <bit>

#include "engine/data/parameters.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

constexpr double kLever = 0.2;  // m: a turn counts as the path of a point this far from its axis
// Less is the rounding of a float, per meter from the origin. It adds up until it is a move.
constexpr double kLeastMove = 4e-7;
constexpr double kLongestPause = 0.25;  // s, between the moves of one motion
constexpr double kLongestStroke = 2 * kLongestPause;
// Whatever came before, a move is no jump if it is within both this length, in m, and this factor
// times the square of its time, in m/s^2.
constexpr double kNudge = 0.015;
constexpr double kSuddenStart = 100;
constexpr double kMostSpeedUp = 3;     // the factor on the speed, from one move to the next
constexpr double kAlikeShare = 0.5;    // jumps in a row that differ by less are a motion after all
constexpr double kBridge = 0.25;       // the quarter above
constexpr double kLeastShrink = 0.95;  // of the duration, so that uneven intervals are averaged
constexpr double kNewPace = 0.25;      // an interval below this share of the duration starts afresh
constexpr double kCatchUp = 1.1;       // the most speed, over the move's own, that a backlog gives

template <Scalar T>
T lengthOf(const Motion<T>& move) {
  return norm(move.linear) + kLever * norm(move.angular);
}

template <Scalar T>
Motion<T> selectMove(MaskOf<T> mask, const Motion<T>& a, const Motion<T>& b) {
  return {select(mask, a.angular, b.angular), select(mask, a.linear, b.linear)};
}

// Modified Rodrigues parameters hold a rotation in three numbers.
template <Scalar T>
Vec3<T> toRodrigues(const Quat<T>& q) {
  return q.vector() / (q.w + copysign(T(1.0), q.w));
}

template <Scalar T>
Quat<T> fromRodrigues(const Vec3<T>& p) {
  const T factor = 2.0 / (1.0 + squaredNorm(p));
  return Quat<T>::of(factor - 1.0, p * factor);
}

// A row of mocap_carry.
template <Scalar T>
struct Track {
  Vec3<T> pos, rodrigues;  // after the last move
  Motion<T> stroke;        // or the move alone, if it was a jump
  T duration;              // 0 after a jump
  T age;                   // the time since the last move; 0 in a row that is fresh
};

// Takes in a move, in the lanes that have made one.
template <Scalar T>
void startStroke(Track<T>& track, MaskOf<T> moved, const Motion<T>& move, T h) {
  const T interval = clamp(track.age, h, max(h, kLongestPause));
  const MaskOf<T> recent = track.age <= max(1.5 * h, kLongestPause);
  const MaskOf<T> was_moving = recent && track.duration > 0.0;
  const T per_duration = select(was_moving, 1.0 / max(track.duration, h), T(0.0));
  const T length = lengthOf(move);
  const T last_length = lengthOf(track.stroke);
  const T last_speed = last_length * per_duration;

  const T allowed =
      min(kSuddenStart * square(interval), kNudge) + kMostSpeedUp * last_speed * interval;
  const MaskOf<T> repeats =
      recent && !was_moving && lengthOf(move - track.stroke) <= kAlikeShare * last_length;
  const MaskOf<T> is_motion = length <= allowed || repeats;

  // What was taken for a jump is made up for, unless it was only one step's travel.
  const T left = select(track.duration > 0.0, 1.0 - track.age / max(track.duration, h),
                        select(repeats && interval > 1.5 * h, T(1.0), T(0.0)));
  const Motion<T> stroke = move + track.stroke * max(left, 0.0);
  T duration = interval + kBridge * (interval - h);
  duration = select(was_moving && interval > kNewPace * track.duration,
                    max(duration, kLeastShrink * track.duration), duration);
  const T top_speed = max(max(kCatchUp * length / interval, last_speed), kTiny);
  duration = max(duration, min(lengthOf(stroke) / top_speed, kLongestStroke));

  track.stroke = selectMove(moved, selectMove(is_motion, stroke, move), track.stroke);
  track.duration = select(moved, select(is_motion, duration, T(0.0)), track.duration);
  track.age = select(moved, T(0.0), track.age);
}

// That of a mocap body, with its present pose taken in. Not inlined, so that it rounds the same way
// for each caller.
template <Scalar T>
[[gnu::noinline]] Track<T> presentTrack(const Model& m, const Data<T>& d, int body) {
  auto track = std::bit_cast<Track<T>>(d.mocap_carry[m.body_mocapid[body]]);
  const Vec3<T>& pos = d.xpos[body];
  const Quat<T> turn = d.xquat[body] * fromRodrigues(track.rodrigues).inverse();
  const Vec3<T> shift = pos - track.pos;
  const MaskOf<T> fresh = !(track.age > 0.0);
  const MaskOf<T> moved = !fresh && !(lengthOf(Motion<T>{turn.vector() * 2.0, shift}) <=
                                      kLeastMove * (1.0 + norm(track.pos)));
  if (!any(moved || fresh)) return track;
  startStroke(track, moved, {toRotationVector(turn), shift}, timestep(m, d));
  track.pos = select(moved || fresh, pos, track.pos);
  track.rodrigues = select(moved || fresh, toRodrigues(d.xquat[body]), track.rodrigues);
  track.age = select(fresh, T(kLongestStroke), track.age);
  return track;
}

}  // namespace

template <Scalar T>
[[gnu::noinline]] MocapMotion<T> mocapMotion(const Model& m, const Data<T>& d, int body,
                                             const Vec3<T>& point) {
  const int root = m.body_rootid[body];
  const Track<T> track = presentTrack(m, d, root);
  const T h = timestep(m, d);
  const MaskOf<T> plays = track.age < track.duration;
  if (!any(plays)) return {};
  const T per_duration = 1.0 / max(track.duration, h);
  const T rate = clamp((track.duration - track.age) / h, 0.0, 1.0) * per_duration;
  // The bridge is left out, so that nothing is pending when the next move is due.
  const T pending = max(1.0 / (1.0 + kBridge) - (track.age + h) * per_duration, 0.0);
  const Vec3<T> arm = point - track.pos + track.stroke.linear * pending;
  const Motion<T> stroke = selectMove<T>(plays, {track.stroke.angular, track.stroke.at(arm)}, {});
  return {stroke * rate, stroke.linear * pending};
}
SUPPLE_INSTANTIATE(mocapMotion);

template <Scalar T>
MocapMotion<T> relativeMocapMotion(const Model& m, const Data<T>& d, int body1, int body2,
                                   const Vec3<T>& point) {
  if (!mocapMovesPair(m, body1, body2)) return {};
  const auto of = [&](int body) {
    return ridesMocap(m, body) ? mocapMotion(m, d, body, point) : MocapMotion<T>{};
  };
  const MocapMotion<T> first = of(body1), second = of(body2);
  return {second.velocity - first.velocity, second.lead - first.lead};
}
SUPPLE_INSTANTIATE(relativeMocapMotion);

template <Scalar T>
void advanceMocapMotion(const Model& m, Data<T>& d) {
  for (int b : rootToLeaves(m)) {
    if (m.body_mocapid[b] < 0) continue;
    Track<T> track = presentTrack(m, d, b);
    track.age = min(track.age + timestep(m, d), max(track.duration, kLongestStroke));
    auto& row = d.mocap_carry[m.body_mocapid[b]];
    row = std::bit_cast<std::remove_reference_t<decltype(row)>>(track);
  }
}
SUPPLE_INSTANTIATE(advanceMocapMotion);

}  // namespace supple
