// The gradients by the poses of a body act as a force on it, since a dof moves it rigidly. The
// gradient by the dof is that force's share.
#include "engine/data/parameters.h"
#include "engine/dynamics/tree/adjoints/adjoints.h"
#include "engine/dynamics/tree/adjoints/spatial_adjoints.h"
#include "engine/dynamics/tree/kinematics.h"

namespace supple::adjoints {
namespace {

// A turn by w changes each column of the matrix by  w x column.
Vec3<Pack> torqueOf(const Mat3<Pack>& axes, const Mat3<Pack>& by_axes) {
  return {dot(axes[1], by_axes[2]) - dot(axes[2], by_axes[1]),
          dot(axes[2], by_axes[0]) - dot(axes[0], by_axes[2]),
          dot(axes[0], by_axes[1]) - dot(axes[1], by_axes[0])};
}

// Arrays of poses, or of the gradients by them.
struct Poses {
  Poses(const Model& m, Numbers numbers)
      : xpos(numbers.take<Vec3<Pack>>(m.nbody)),
        xipos(numbers.take<Vec3<Pack>>(m.nbody)),
        xmat(numbers.take<Mat3<Pack>>(m.nbody)),
        ximat(numbers.take<Mat3<Pack>>(m.nbody)),
        xquat(numbers.take<Quat<Pack>>(m.nbody)),
        xanchor(numbers.take<Vec3<Pack>>(m.njnt)),
        xaxis(numbers.take<Vec3<Pack>>(m.njnt)) {}

  Vec3<Pack>*xpos, *xipos;
  Mat3<Pack>*xmat, *ximat;
  Quat<Pack>* xquat;
  Vec3<Pack>*xanchor, *xaxis;
};

struct Placement {
  void forward(Numbers /*x*/, Numbers y, Arena& /*arena*/) const {
    const Poses out(m, y);
    std::copy_n(d.xpos, m.nbody, out.xpos);
    std::copy_n(d.xipos, m.nbody, out.xipos);
    std::copy_n(d.xmat, m.nbody, out.xmat);
    std::copy_n(d.ximat, m.nbody, out.ximat);
    std::copy_n(d.xquat, m.nbody, out.xquat);
    std::copy_n(d.xanchor, m.njnt, out.xanchor);
    std::copy_n(d.xaxis, m.njnt, out.xaxis);
  }

  // A change of the quaternion q turns its body by  2 q* dq / |q|^2,  in the body's axes.
  void passToJoint(int j, const Force<Pack>& load, const Pack* qpos, Pack* by_qpos) const {
    const int type = m.jnt_type[j];
    const int plain = type == mjJNT_FREE ? 3 : type != mjJNT_BALL;
    const Motion<Pack>* axis = d.cdof + m.jnt_dofadr[j];
    const int first = m.jnt_qposadr[j];
    for (int k : upTo(plain)) by_qpos[first + k] = dot(*axis++, load);
    if (type >= mjJNT_SLIDE) return;
    const Vec3<Pack> torque{dot(axis[0], load), dot(axis[1], load), dot(axis[2], load)};
    const auto q = Quat<Pack>::load(qpos + first + plain);
    const Pack squared = max(square(q.w) + squaredNorm(q.vector()), kTiny);
    (q * Quat<Pack>::of(0.0, torque * (2.0 / squared))).store(by_qpos + first + plain);
  }

  void backward(Numbers x, Numbers /*y*/, Numbers by_y, Numbers by_x, Arena& arena) const {
    const Pack* qpos = x.take(m.nq);
    Pack* by_qpos = by_x.take(m.nq);
    const Poses by(m, by_y);
    auto* loads = arena.filled<Force<Pack>>(m.nbody);
    for (int b : leavesToRoot(m)) {
      const auto at = [&](const Vec3<Pack>& point, const Vec3<Pack>& force) {
        return Force<Pack>::acting(offsetIn(m, d, b, point), force);
      };
      Force<Pack> load = loads[b] + at(d.xpos[b], by.xpos[b]) + at(d.xipos[b], by.xipos[b]);
      load.angular += torqueOf(d.xmat[b], by.xmat[b]) + torqueOf(d.ximat[b], by.ximat[b]) +
                      (by.xquat[b] * d.xquat[b].inverse()).vector() * 0.5;
      // A joint's anchor and axis move with the joints before it, but a free one's anchor is the
      // body's origin.
      for (int k : downFrom(m.body_jntnum[b])) {
        const int j = m.body_jntadr[b] + k;
        const Force<Pack> on_anchor = at(d.xanchor[j], by.xanchor[j]);
        passToJoint(j, m.jnt_type[j] == mjJNT_FREE ? load + on_anchor : load, qpos, by_qpos);
        load += on_anchor;
        load.angular += cross(d.xaxis[j], by.xaxis[j]);
      }
      loads[m.body_parentid[b]] += load;
    }
  }

  const Model& m;
  const Data<Pack>& d;
};

}  // namespace

bool placeBodies(const Model& m, Data<Taped>& d, const Data<Pack>& values) {
  const auto& own = parameters(m, d);
  const Tape::Operands fixed{numbersOf(own.body_pos, m.nbody),
                             numbersOf(own.body_quat, m.nbody),
                             numbersOf(mounts(m, d).body_ipos, m.nbody),
                             numbersOf(mounts(m, d).body_iquat, m.nbody),
                             numbersOf(own.jnt_pos, m.njnt),
                             numbersOf(own.jnt_axis, m.njnt),
                             numbersOf(own.qpos0, m.nq),
                             numbersOf(d.mocap_pos, m.nmocap),
                             numbersOf(d.mocap_quat, m.nmocap)};
  for (const std::span<const Taped> numbers : fixed) {
    if (std::ranges::any_of(numbers, &Taped::isActive)) return false;
  }
  Tape::current().apply(
      Placement{m, values}, {numbersOf(d.qpos, m.nq)},
      {numbersOf(d.xpos, m.nbody), numbersOf(d.xipos, m.nbody), numbersOf(d.xmat, m.nbody),
       numbersOf(d.ximat, m.nbody), numbersOf(d.xquat, m.nbody), numbersOf(d.xanchor, m.njnt),
       numbersOf(d.xaxis, m.njnt)});
  return true;
}

}  // namespace supple::adjoints
