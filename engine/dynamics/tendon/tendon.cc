#include "engine/dynamics/tendon/tendon.h"

#include "engine/data/extensions.h"
#include "engine/data/parameters.h"
#include "engine/data/quirks.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tendon/bends.h"
#include "engine/dynamics/tendon/chain.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

// The first object after `wrap` that is no geom.
int afterObstacles(const Model& m, int wrap) {
  while (isObstacle(m.wrap_type[++wrap])) continue;
  return wrap;
}

int spoolHinge(const Model& m, int wrap) {
  const int body = m.geom_bodyid[m.wrap_objid[wrap]];
  return m.body_jntadr[body] + m.body_jntnum[body] - 1;
}

// A spool's wrap_prm is the angle about its hinge from the reference back to the anchor. This turns
// that into the angle about the cylinder's axis, along the path.
template <Scalar T>
double spoolSense(const Model& m, const Data<T>& d, int wrap, int i) {
  const T alignment = dot(d.xaxis[spoolHinge(m, wrap)], d.geom_xmat[m.wrap_objid[wrap]].column(2));
  return lane(alignment, i) > 0 ? -1 : 1;
}

// The geoms from `first` on in world i, in the frame of the first.
template <Scalar T>
Chain chainAt(const Model& m, const Data<T>& d, int first, int i, Arena& arena) {
  const auto& own = parameters(m, d);
  const int count = afterObstacles(m, first) - first;
  const Vec3d origin = lane(d.geom_xpos[m.wrap_objid[first]], i);
  const Mat3d axes = lane(d.geom_xmat[m.wrap_objid[first]], i);
  const auto local = [&](const Vec3<T>& point) { return axes.toLocal(lane(point, i) - origin); };

  auto* cylinders = arena.array<Cylinder>(count);
  for (int w : run(first, count)) {
    const int geom = m.wrap_objid[w];
    const bool spool = m.wrap_type[w] == mjWRAP_SPOOL;
    cylinders[w - first] = {local(d.geom_xpos[geom]), lane(own.geom_size[geom].x, i),
                            spool ? Vec3d{} : local(d.site_xpos[static_cast<int>(m.wrap_prm[w])])};
  }
  Chain chain{local(d.site_xpos[m.wrap_objid[first - 1]]),
              local(d.site_xpos[m.wrap_objid[first + count]]),
              {cylinders, cylinders + count}};
  if (m.wrap_type[first] == mjWRAP_SPOOL) {
    const int q = m.jnt_qposadr[spoolHinge(m, first)];
    const T winding = own.wrap_prm[first] + (d.qpos[q] - own.qpos0[q]);
    chain.winding = spoolSense(m, d, first, i) * lane(winding, i);
  }
  return chain;
}

template <Scalar T>
void setArc(ArcOf<T>& arcs, int i, const Arc& arc) {
  setLane(arcs.enter, i, arc.enter);
  setLane(arcs.leave, i, arc.leave);
  setLane(arcs.length, i, arc.length);
  setLane(arcs.turn, i, arc.turn);
}

// Follows the spatial tendons, summing length and gradient along each straight piece.
template <Scalar T>
class PathWalker {
 public:
  PathWalker(const Model& m, Data<T>& d, T* gradient, BendRecorder<T>& bends)
      : m_(m), d_(d), gradient_(gradient), bends_(bends) {}

  T walk(int tendon) {
    length_ = 0.0;
    share_ = 1;
    by_half_plane_ = m_.tendon_halfplane[tendon] || hasQuirk(m_.opt, quirk::kHalfPlaneSideSites);
    const int first = m_.tendon_adr[tendon], end = first + m_.tendon_num[tendon];
    for (int w = first; w < end; w++) {
      if (m_.wrap_type[w] == mjWRAP_PULLEY) {
        share_ = 1.0 / parameters(m_, d_).wrap_prm[w];
        record({}, kPulleyPoint);
        continue;
      }
      const End here = site(w);
      record(here.point, kSitePoint);
      if (w + 1 == end || m_.wrap_type[w + 1] == mjWRAP_PULLEY) continue;
      if (bends_.isBend(w) && w > first) bends_.addCorner(w, length_);
      if (m_.wrap_type[w + 1] == mjWRAP_SITE) {
        straight(here, site(w + 1));
      } else if (m_.wrap_type[w + 1] != mjWRAP_SPOOL && m_.wrap_type[w + 2] == mjWRAP_SITE) {
        w++;
        passObstacle(here, w, site(w + 1));
      } else {
        passChain(here, w + 1);
        w = afterObstacles(m_, w) - 1;
      }
    }
    return length_;
  }

  int pointCount() const { return point_count_; }

 private:
  struct End {
    Vec3<T> point;
    int body;
  };

  End site(int wrap) const {
    const int id = m_.wrap_objid[wrap];
    return {d_.site_xpos[id], m_.site_bodyid[id]};
  }

  // Lanes keep their paths only for the geometric stiffness, in the form that pieces.h reads.
  void record(const Vec3<T>& point, int object) {
    if (!kOneWorld<T> && !tracksTension(m_)) return;
    point.store(d_.wrap_xpos[point_count_ / 2].data() + 3 * (point_count_ % 2));
    d_.wrap_obj[point_count_ / 2][point_count_ % 2] = object;
    point_count_++;
  }

  void straight(const End& from, const End& to) {
    const Vec3<T> span = to.point - from.point;
    const T distance = norm(span);
    length_ += distance * share_;
    if (bends_.isActive()) [[unlikely]]
      bends_.headFor(span);
    if (m_.body_weldid[from.body] == m_.body_weldid[to.body]) return;
    addPull(from, to, span * (share_ / max(distance, mjMINVAL)));
  }

  // A unit tension along the piece does the same work wherever on its line it acts.
  [[gnu::always_inline]] void addPull(const End& from, const End& to, const Vec3<T>& pull) {
    const Force<T> sides[2] = {forceAt(m_, d_, from.body, from.point, -pull),
                               forceAt(m_, d_, to.body, to.point, pull)};
    forEachDofBetween(m_, from.body, to.body,
                      [&](int i, int side) { gradient_[i] += dot(d_.cdof[i], sides[side]); });
  }

  // The two ends of an arc that is given in the frame of a geom, which need not be its own.
  std::array<End, 2> placeArc(const ArcOf<T>& arc, int frame, int geom) {
    const auto place = [&](const Vec3<T>& local) {
      const End end{d_.geom_xpos[frame] + d_.geom_xmat[frame] * local, m_.geom_bodyid[geom]};
      record(end.point, geom);
      return end;
    };
    return {place(arc.enter), place(arc.leave)};
  }

  void addArc(int wrap, const ArcOf<T>& arc) {
    if (m_.wrap_type[wrap] == mjWRAP_SPOOL) {
      bends_.addWound(arc.length);
    } else if (bends_.isBend(wrap)) {
      bends_.add(wrap, arc.turn, length_ + 0.5 * arc.length);
    }
    length_ += arc.length * share_;
  }

  // A world that misses the obstacle touches it, with no arc, midway along its straight line.
  void passObstacle(const End& from, int wrap, const End& to) {
    const int geom = m_.wrap_objid[wrap], side_site = static_cast<int>(m_.wrap_prm[wrap]);
    const Vec3<T>& center = d_.geom_xpos[geom];
    const Mat3<T>& axes = d_.geom_xmat[geom];
    const Vec3<T> start = axes.toLocal(from.point - center),
                  finish = axes.toLocal(to.point - center);
    const Vec3<T> side = side_site < 0 ? Vec3<T>{} : axes.toLocal(d_.site_xpos[side_site] - center);
    const T radius = parameters(m_, d_).geom_size[geom].x;

    const Vec3<T> middle = (start + finish) * 0.5;
    ArcOf<T> arc{middle, middle, 0.0, 0.0};
    const Obstacle<T> obstacle{radius, m_.wrap_type[wrap] == mjWRAP_SPHERE, by_half_plane_};
    const bool touched =
        any(wrapAround(obstacle, start, finish, side_site < 0 ? nullptr : &side, arc));
    // Lanes never take this short cut, which would round differently from the way below.
    if (kOneWorld<T> && !touched) {
      straight(from, to);
      return addArc(wrap, arc);
    }

    const auto [enter, leave] = placeArc(arc, geom, geom);
    straight(from, enter);
    addArc(wrap, arc);
    straight(leave, to);
  }

  // A leg can have no length, between idlers that pinch the tendon, so it brings its own heading.
  [[gnu::noinline]] void passChain(End from, int first) {
    struct Legs {
      Vec3<T> heading;
      T length;
      ArcOf<T> arc;
    };
    const int count = afterObstacles(m_, first) - first;
    Scratch scratch(d_);
    auto* legs = scratch.array<Legs>(count + 1);
    auto* found = scratch.array<Leg>(count + 1);
    for (int i : upTo(kLanes<T>)) {
      followChain(chainAt(m_, d_, first, i, scratch.arena()), found, scratch.arena());
      for (int k : upTo(count + 1)) {
        setLane(legs[k].heading, i, found[k].heading);
        setLane(legs[k].length, i, found[k].length);
        setArc(legs[k].arc, i, found[k].arc);
      }
    }

    const int frame = m_.wrap_objid[first];
    const auto runTo = [&](const End& to, const Legs& leg) {
      const Vec3<T> heading = d_.geom_xmat[frame] * leg.heading;
      length_ += leg.length * share_;
      bends_.headFor(heading);
      addPull(from, to, heading * share_);
    };
    for (int k : upTo(count)) {
      if (!kOneWorld<T> || found[k].touches) {
        const auto [enter, leave] = placeArc(legs[k].arc, frame, m_.wrap_objid[first + k]);
        runTo(enter, legs[k]);
        from = leave;
      }
      addArc(first + k, legs[k].arc);
    }
    runTo(site(first + count), legs[count]);
  }

  const Model& m_;
  Data<T>& d_;
  T* gradient_;
  BendRecorder<T>& bends_;
  T length_ = 0.0;
  T share_ = 1.0;
  bool by_half_plane_ = false;
  int point_count_ = 0;
};

}  // namespace

template <Scalar T>
void tendons(const Model& m, Data<T>& d) {
  if (m.ntendon == 0) return;
  Scratch scratch(d);
  T* gradient = scratch.filled<T>(m.nv);
  BendRecorder<T> bends(m, d, gradient);
  PathWalker<T> walker(m, d, gradient, bends);

  for (int t : upTo(m.ntendon)) {
    d.ten_wrapadr[t] = walker.pointCount();
    T length = 0.0;
    if (isFixedTendon(m, t)) {
      for (int w : run(m.tendon_adr[t], m.tendon_num[t])) {
        const T coefficient = parameters(m, d).wrap_prm[w];
        length += coefficient * d.qpos[m.jnt_qposadr[m.wrap_objid[w]]];
        gradient[m.jnt_dofadr[m.wrap_objid[w]]] += coefficient;
      }
    } else {
      if (m.ncap > 0) bends.begin(t);
      length = walker.walk(t);
    }
    d.ten_length[t] = length;
    d.ten_wrapnum[t] = walker.pointCount() - d.ten_wrapadr[t];
    for (int k : run(m.ten_J_rowadr[t], m.ten_J_rownnz[t])) {
      d.ten_J[k] = std::exchange(gradient[m.ten_J_colind[k]], T(0.0));
    }
    if (m.tendon_capnum[t] > 0) bends.finish();
  }
}
SUPPLE_INSTANTIATE(tendons);

void windSpools(Model& m, WorldData& d) {
  for (int w : upTo(m.nwrap)) {
    if (m.wrap_type[w] != mjWRAP_SPOOL) continue;
    Scratch scratch(d);
    m.wrap_prm[w] = spoolSense(m, d, w, 0) * windingOf(chainAt(m, d, w, 0, scratch.arena()));
  }
}

// For a piece along the unit vector u, l'' = u.a + (|v|^2 - (u.v)^2) / l, with v and a relative.
template <Scalar T>
T tendonBias(const Model& m, const Data<T>& d, int tendon) {
  T sum = 0.0;
  T share = 1.0;
  for (int w : run(m.tendon_adr[tendon], m.tendon_num[tendon] - 1)) {
    if (m.wrap_type[w] == mjWRAP_PULLEY) share = 1.0 / parameters(m, d).wrap_prm[w];
    if (m.wrap_type[w] != mjWRAP_SITE || m.wrap_type[w + 1] != mjWRAP_SITE) continue;
    Vec3<T> span{}, velocity{}, acceleration{};
    for (int end : upTo(2)) {
      const int site = m.wrap_objid[w + end], body = m.site_bodyid[site];
      const Vec3<T>& point = d.site_xpos[site];
      const double sign = 2 * end - 1;
      span += point * sign;
      velocity += pointVelocity(m, d, body, point) * sign;
      acceleration += pointAcceleration(m, d, body, point, biasAcceleration(m, d, body)) * sign;
    }
    const T length = max(norm(span), mjMINVAL);
    const Vec3<T> along = span / length;
    sum += share * (dot(along, acceleration) +
                    (squaredNorm(velocity) - square(dot(along, velocity))) / length);
  }
  return sum;
}
SUPPLE_INSTANTIATE(tendonBias);

}  // namespace supple
