#include "engine/actuator/transmission.h"

#include <cassert>
#include <optional>

#include "engine/data/quirks.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/tree/body_contacts.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

// Each kind gives the length of one output, and appends its moment row.
template <Scalar T>
class Transmission {
 public:
  Transmission(const Model& m, Data<T>& d) : m_(m), d_(d), scratch_(d) {}

  // Its row begins at `start`. Gives where it ends.
  [[gnu::noinline]] int compute(int actuator, int output, int start) {
    const auto [target, reference] = m_.actuator_trnid[actuator];
    gear_ = parameters(m_, d_).actuator_gear[output].data();
    d_.moment_rowadr[output] = start;
    start_ = end_ = start;
    T& length = d_.actuator_length[output];
    switch (const int type = m_.actuator_trntype[actuator]) {
      case mjTRN_JOINT:
      case mjTRN_JOINTINPARENT: length = joint(target, type == mjTRN_JOINTINPARENT); break;
      case mjTRN_TENDON: length = tendon(target); break;
      case mjTRN_SITE: length = reference < 0 ? site(target) : sitePair(target, reference); break;
      case mjTRN_SLIDERCRANK:
        length = sliderCrank(target, reference, parameters(m_, d_).actuator_cranklength[actuator]);
        break;
      case mjTRN_SO3:
        length = turning(target, reference, output - m_.actuator_outadr[actuator]);
        break;
      case mjTRN_BODY: length = adhesion(target); break;
      default: fail("actuator {} has the unknown transmission {}", actuator, type);
    }
    assert(end_ <= m_.nJmom && std::is_sorted(d_.moment_colind + start_, d_.moment_colind + end_));
    d_.moment_rownnz[output] = end_ - start_;
    return end_;
  }

 private:
  void append(int dof, T moment) {
    d_.moment_colind[end_] = dof;
    d_.actuator_moment[end_++] = moment;
  }

  void append(int first_dof, const Vec3<T>& moments) {
    for (int k : upTo(3)) append(first_dof + k, moments[k]);
  }

  // Appends the work of a force on each of two bodies, leaving out the dofs that move both.
  void appendBetween(int body1, const Force<T>& on1, int body2, const Force<T>& on2) {
    forEachDofBetween(m_, body1, body2,
                      [&](int i, int side) { append(i, dot(d_.cdof[i], side ? on2 : on1)); });
    std::reverse(d_.moment_colind + start_, d_.moment_colind + end_);
    std::reverse(d_.actuator_moment + start_, d_.actuator_moment + end_);
  }

  // A ball or free joint.
  T joint(int j, bool in_parent) {
    const T* q = d_.qpos + m_.jnt_qposadr[j];
    const int dof = m_.jnt_dofadr[j], type = m_.jnt_type[j];
    const int skip = type == mjJNT_FREE ? 3 : 0;
    const Quat<T> turn = normalized(Quat<T>::load(q + skip));
    const Vec3<T> axis = Vec3<T>::load(gear_ + skip);
    if (skip) append(dof, Vec3<T>::load(gear_));
    append(dof + skip, in_parent ? turn.inverse() * axis : axis);
    return skip ? T(0.0) : dot(toRotationVector(turn), axis);
  }

  T tendon(int t) {
    const SparseRow<T> row = tendonRow(m_, d_, t);
    const T gear = gear_[0];
    const int start = std::exchange(end_, end_ + row.size);
    for (int k : upTo(row.size)) {
      d_.moment_colind[start + k] = row.columns[k];
      d_.actuator_moment[start + k] = gear * row.values[k];
    }
    return gear * d_.ten_length[t];
  }

  // The gear as a force and torque at one site, in the axes of another.
  Force<T> gearAt(int site, int axes_site) const {
    const Mat3<T>& axes = d_.site_xmat[axes_site];
    return forceAt(m_, d_, m_.site_bodyid[site], d_.site_xpos[site], axes * Vec3<T>::load(gear_),
                   axes * Vec3<T>::load(gear_ + 3));
  }

  T site(int s) {
    appendBetween(kWorld, {}, m_.site_bodyid[s], gearAt(s, s));
    return 0.0;
  }

  T sitePair(int s, int reference) {
    appendBetween(m_.site_bodyid[reference], gearAt(reference, reference) * T(-1.0),
                  m_.site_bodyid[s], gearAt(s, reference));

    const Vec3<T> offset =
        d_.site_xmat[reference].toLocal(d_.site_xpos[s] - d_.site_xpos[reference]);
    return dot(offset, Vec3<T>::load(gear_)) +
           dot(turnBetween(reference, s), Vec3<T>::load(gear_ + 3));
  }

  Vec3<T> turnBetween(int reference, int s) const {
    const auto orientation = [&](int i) {
      const Quat<T>& body = d_.xquat[m_.site_bodyid[i]];
      const Quat<T>& turn = parameters(m_, d_).site_quat[i];
      return hasQuirk(m_.opt, quirk::kSiteTurnsBeforeBody) ? turn * body : body * turn;
    };
    return rotationBetween(orientation(reference), orientation(s));
  }

  // One component of the rotation vector of a ball joint, or of a site against another. Its moment
  // is a torque about that axis of the child, and has no gear.
  T turning(int target, int reference, int axis) {
    if (reference < 0) {
      append(m_.jnt_dofadr[target] + axis, 1.0);
      return toRotationVector(normalized(Quat<T>::load(d_.qpos + m_.jnt_qposadr[target])))[axis];
    }
    const Force<T> torque{d_.site_xmat[target].column(axis), {}};
    appendBetween(m_.site_bodyid[reference], torque * T(-1.0), m_.site_bodyid[target], torque);
    return turnBetween(reference, target)[axis];
  }

  // The slider sits at x along the axis a, a rod's length r from the crank at offset p:
  //   x = a.p - sqrt((a.p)^2 + r^2 - p.p).  A rod that cannot reach leaves x = a.p.
  T sliderCrank(int crank, int slider, T rod) {
    const Vec3<T> axis = d_.site_xmat[slider].column(2);
    const Vec3<T> offset = d_.site_xpos[crank] - d_.site_xpos[slider];
    const T along = dot(axis, offset);
    const T root = sqrt(max(along * along + rod * rod - squaredNorm(offset), 0.0));
    const T lean = select(root > 0.0, 1.0 / root, T(0.0));
    const Vec3<T> push = (axis + (offset - axis * along) * lean) * gear_[0];

    const int crank_body = m_.site_bodyid[crank], slider_body = m_.site_bodyid[slider];
    appendBetween(slider_body, forceAt(m_, d_, slider_body, d_.site_xpos[crank], -push), crank_body,
                  forceAt(m_, d_, crank_body, d_.site_xpos[crank], push));
    return gear_[0] * (along - root);
  }

  // Pulls equally on all of a body's contacts, those in the gap included. Lanes have none
  // yet, and leave room for batch/lanes/adhesion.h.
  T adhesion(int body) {
    if constexpr (kOneWorld<T>) {
      if (!contacts_) {
        contacts_.emplace(m_, d_, scratch_.arena());
        sums_ = scratch_.filled<double>(m_.nv);
      }
      int count = 0, first = static_cast<int>(m_.nv), last = -1;
      for (int c : contacts_->of(body)) {
        const mjContact& contact = d_.contact[c];
        if (contact.geom[0] < 0 || contact.geom[1] < 0) continue;  // as in MuJoCo, not on a flex
        const int bodies[2] = {m_.geom_bodyid[contact.geom[0]], m_.geom_bodyid[contact.geom[1]]};
        if (contact.exclude > 1) continue;
        const Vec3d point = Vec3d::load(contact.pos), normal = Vec3d::load(contact.frame);
        forEachDofBetween(m_, bodies[0], bodies[1], [&](int i, int side) {
          first = std::min(first, i);
          last = std::max(last, i);
          sums_[i] +=
              dot(d_.cdof[i], forceAt(m_, d_, bodies[side], point, side ? -normal : normal));
        });
        count++;
      }
      for (int i = first; i <= last; i++) {
        if (sums_[i] != 0) append(i, std::exchange(sums_[i], 0) / count);
      }
    } else {
      for (int i : upTo(m_.nv)) append(i, 0.0);
    }
    return 0.0;
  }

  const Model& m_;
  Data<T>& d_;
  Scratch scratch_;
  std::optional<BodyContacts> contacts_;
  double* sums_ = nullptr;  // by dof, and zero between actuators
  const T* gear_ = nullptr;
  int start_ = 0, end_ = 0;
};

}  // namespace

template <Scalar T>
void transmission(const Model& m, Data<T>& d) {
  Transmission<T> rows(m, d);
  for (int end = 0; int a : upTo(m.nactuator)) {
    const int output = m.actuator_outadr[a], j = m.actuator_trnid[a][0];
    if (drivesJoint(m.actuator_trntype[a]) && m.jnt_type[j] >= mjJNT_SLIDE) [[likely]] {
      const T gear = parameters(m, d).actuator_gear[output][0];
      d.actuator_length[output] = gear * d.qpos[m.jnt_qposadr[j]];
      d.moment_rowadr[output] = end;
      d.moment_rownnz[output] = 1;
      d.moment_colind[end] = m.jnt_dofadr[j];
      d.actuator_moment[end] = gear;
      end++;
    } else {
      for (int k : run(output, m.actuator_outnum[a])) end = rows.compute(a, k, end);
    }
  }
}
SUPPLE_INSTANTIATE(transmission);

}  // namespace supple
