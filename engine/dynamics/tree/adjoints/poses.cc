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
        xaxis(numbers.take<Vec3<Pack>>(m.njnt)),
        subtree_com(numbers.take<Vec3<Pack>>(m.nbody)),
        cinert(numbers.take<Inertia<Pack>>(m.nbody)),
        cdof(numbers.take<Motion<Pack>>(m.nv)) {}

  Vec3<Pack>*xpos, *xipos;
  Mat3<Pack>*xmat, *ximat;
  Quat<Pack>* xquat;
  Vec3<Pack>*xanchor, *xaxis, *subtree_com;
  Inertia<Pack>* cinert;
  Motion<Pack>* cdof;
};

// What they depend on, or the gradients by that.
struct Causes {
  Causes(const Model& m, Numbers numbers)
      : qpos(numbers.take(m.nq)),
        mass(numbers.take(m.nbody)),
        subtree_mass(numbers.take(m.nbody)),
        moments(numbers.take<Vec3<Pack>>(m.nbody)) {}

  Pack *qpos, *mass, *subtree_mass;
  Vec3<Pack>* moments;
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
    std::copy_n(d.subtree_com, m.nbody, out.subtree_com);
    std::copy_n(d.cinert, m.nbody, out.cinert);
    std::copy_n(d.cdof, m.nv, out.cdof);
  }

  // A shift (w, u) changes the rotational inertia J and the first moment h by
  //   dJ = W J - J W + 2 (h . u) 1 - u h' - h u',     dh = w x h + mass u
  Force<Pack> passThroughInertia(int b, Inertia<Pack> by, const Causes& by_causes) const {
    by.xy *= 0.5;
    by.xz *= 0.5;
    by.yz *= 0.5;
    const Mat3<Pack> by_matrix = by.rotational();
    const Pack trace = by.diagonal.x + by.diagonal.y + by.diagonal.z;
    const auto across = [&](const Vec3<Pack>& arm) { return arm * trace - by_matrix * arm; };
    const Vec3<Pack> offset = offsetIn(m, d, b, d.xipos[b]);
    by_causes.mass[b] = dot(offset, across(offset) + by.first_moment) + by.mass;
    for (int k : upTo(3))
      by_causes.moments[b][k] = dot(d.ximat[b].column(k), by_matrix * d.ximat[b].column(k));
    const Inertia<Pack>& inertia = d.cinert[b];
    return {torqueOf(inertia.rotational(), by_matrix) * 2.0 +
                cross(inertia.first_moment, by.first_moment),
            across(inertia.first_moment) * 2.0 + by.first_moment * inertia.mass};
  }

  // To the centers of the bodies, and to the masses. by.subtree_com becomes the gradient by the
  // moment of each body's mass.
  void passThroughCenters(const Poses& by, const Causes& causes, const Causes& by_causes) const {
    for (int b : upTo(m.nbody)) {
      const Pack::Mask massless = causes.subtree_mass[b] < mjMINVAL;
      by.xipos[b] += select(massless, by.subtree_com[b], Vec3<Pack>{});
      Vec3<Pack>& by_moment = by.subtree_com[b];
      by_moment = by_moment * select(massless, 0.0, 1.0 / causes.subtree_mass[b]);
      by_causes.subtree_mass[b] = -dot(by_moment, d.subtree_com[b]);
      if (b == kWorld) continue;
      by_moment += by.subtree_com[m.body_parentid[b]];
      by.xipos[b] += by_moment * causes.mass[b];
      by_causes.mass[b] += dot(by_moment, d.xipos[b]);
    }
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
    const Causes causes(m, x);
    const Causes by_causes(m, by_x);
    const Poses by(m, by_y);
    // To move the origin of the spatial vectors is to move all else the other way.
    auto* loads = arena.array<Force<Pack>>(m.nbody);
    auto* on_joints = arena.filled<Force<Pack>>(m.njnt);
    loads[kWorld] = {};
    for (int b : rootToLeaves(m)) {
      Vec3<Pack>& by_origin = by.subtree_com[m.body_rootid[b]];
      loads[b] = passThroughInertia(b, by.cinert[b], by_causes);
      by_origin -= loads[b].linear;
      for (int j : jointsOf(m, b)) {
        const int fixed = m.jnt_type[j] == mjJNT_FREE ? 3 : 0;
        for (int i : run(m.jnt_dofadr[j] + fixed, dofCount(m.jnt_type[j]) - fixed))
          on_joints[j] += cross(d.cdof[i], Force<Pack>{by.cdof[i].angular, by.cdof[i].linear});
        by_origin -= on_joints[j].linear;
      }
    }
    passThroughCenters(by, causes, by_causes);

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
        load += on_joints[j];
        passToJoint(j, m.jnt_type[j] == mjJNT_FREE ? load + on_anchor : load, causes.qpos,
                    by_causes.qpos);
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
      Placement{m, values},
      {numbersOf(d.qpos, m.nq), numbersOf(own.body_mass, m.nbody),
       numbersOf(own.body_subtreemass, m.nbody), numbersOf(own.body_inertia, m.nbody)},
      {numbersOf(d.xpos, m.nbody), numbersOf(d.xipos, m.nbody), numbersOf(d.xmat, m.nbody),
       numbersOf(d.ximat, m.nbody), numbersOf(d.xquat, m.nbody), numbersOf(d.xanchor, m.njnt),
       numbersOf(d.xaxis, m.njnt), numbersOf(d.subtree_com, m.nbody), numbersOf(d.cinert, m.nbody),
       numbersOf(d.cdof, m.nv)});
  return true;
}

}  // namespace supple::adjoints
