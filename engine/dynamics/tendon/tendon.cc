#include "engine/dynamics/tendon/tendon.h"

#include "engine/data/parameters.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tendon/wrap.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/pack.h"

namespace supple {
namespace {

// Follows the spatial tendons, summing length and gradient along each straight piece.
template <Scalar T>
class PathWalker {
 public:
  PathWalker(const Model& m, Data<T>& d, T* gradient) : m_(m), d_(d), gradient_(gradient) {}

  T walk(int tendon) {
    length_ = 0.0;
    share_ = 1;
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
      if (isObstacle(m_.wrap_type[w + 1])) {
        w++;
        passObstacle(here, w, site(w + 1));
      } else {
        straight(here, site(w + 1));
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

  // The drawn path differs in length from world to world, so lanes do not keep it.
  void record(const Vec3<T>& point, int object) {
    if constexpr (kOneWorld<T>) {
      point.store(d_.wrap_xpos[point_count_ / 2].data() + 3 * (point_count_ % 2));
      d_.wrap_obj[point_count_ / 2][point_count_ % 2] = object;
      point_count_++;
    }
  }

  // A unit tension along the piece does the same work wherever on its line it acts.
  void straight(const End& from, const End& to) {
    const Vec3<T> span = to.point - from.point;
    const T distance = norm(span);
    length_ += distance * share_;
    if (m_.body_weldid[from.body] == m_.body_weldid[to.body]) return;
    const Vec3<T> pull = span * (share_ / max(distance, mjMINVAL));
    const Force<T> sides[2] = {forceAt(m_, d_, from.body, from.point, -pull),
                               forceAt(m_, d_, to.body, to.point, pull)};
    forEachDofBetween(m_, from.body, to.body,
                      [&](int i, int side) { gradient_[i] += dot(d_.cdof[i], sides[side]); });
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

    Vec3<T> enter = (start + finish) * 0.5, leave = enter;
    T arc = 0.0;
    bool touched = false;
    for (int i : upTo(kLanes<T>)) {
      const Obstacle obstacle{lane(radius, i), m_.wrap_type[wrap] == mjWRAP_SPHERE};
      const Vec3d lane_side = lane(side, i);
      const auto found = wrapAround(obstacle, lane(start, i), lane(finish, i),
                                    side_site < 0 ? nullptr : &lane_side);
      if (!found) continue;
      setLane(enter, i, found->enter);
      setLane(leave, i, found->leave);
      setLane(arc, i, found->length);
      touched = true;
    }
    // Lanes never take this short cut, which would round differently from the way below.
    if (kOneWorld<T> && !touched) return straight(from, to);

    const End first{center + axes * enter, m_.geom_bodyid[geom]};
    const End second{center + axes * leave, m_.geom_bodyid[geom]};
    record(first.point, geom);
    record(second.point, geom);
    straight(from, first);
    length_ += arc * share_;
    straight(second, to);
  }

  const Model& m_;
  Data<T>& d_;
  T* gradient_;
  T length_ = 0.0;
  T share_ = 1.0;
  int point_count_ = 0;
};

}  // namespace

template <Scalar T>
void tendons(const Model& m, Data<T>& d) {
  if (m.ntendon == 0) return;
  Scratch scratch(d);
  T* gradient = scratch.filled<T>(m.nv);
  PathWalker<T> walker(m, d, gradient);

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
      length = walker.walk(t);
    }
    d.ten_length[t] = length;
    d.ten_wrapnum[t] = walker.pointCount() - d.ten_wrapadr[t];
    for (int k : run(m.ten_J_rowadr[t], m.ten_J_rownnz[t])) {
      d.ten_J[k] = std::exchange(gradient[m.ten_J_colind[k]], T(0.0));
    }
  }
}
SUPPLE_INSTANTIATE(tendons);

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
