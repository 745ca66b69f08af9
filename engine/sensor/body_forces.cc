// What each body's parent must exert on it, given all that acts on it from outside the tree.
#include "engine/collision/sweep/lookahead.h"
#include "engine/constraint/constraint.h"
#include "engine/constraint/contact_loop.h"
#include "engine/constraint/kinds/attachment.h"
#include "engine/constraint/kinds/coupling.h"
#include "engine/constraint/rows.h"
#include "engine/data/quirks.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/passive/drive.h"
#include "engine/dynamics/passive/tendon_force.h"
#include "engine/dynamics/tendon/pieces.h"
#include "engine/dynamics/tree/body_run.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/math/scalar/lane_scalars.h"
#include "engine/sensor/sensor.h"

namespace supple {
namespace {

void addExternalForce(const Model& m, WorldData& d, int body, const Vec3d& point,
                      const Vec3d& force, const Vec3d& torque = {}) {
  if (body != kWorld) d.cfrc_ext[body] += forceAt(m, d, body, point, force, torque);
}

void addContacts(const Model& m, WorldData& d) {
  prefetchShared(d, d.nefc, d.efc_type, d.efc_force);
  forEachContact(d, upTo(d.ncon), [&](int c, const mjContact& contact) {
    const Force<double> local = contactForce(d, c);
    if (isZero(local.linear) && isZero(local.angular)) return;
    const Mat3d frame = Mat3d::load(contact.frame);
    const Vec3d force = frame.toLocal(local.linear), torque = frame.toLocal(local.angular);
    if (involvesFlex(contact) && hasQuirk(m.opt, quirk::kUnsensedFlexContacts)) return;
    for (int side : upTo(2)) {
      forEachContactBody(m, d, contact, side, [&](int body, double weight) {
        const double share = side ? weight : -weight;
        const ContactGrip grip(m, d, contact, side, body, pointOn(contact, side));
        addExternalForce(m, d, body, grip.point, force * share, torque * (grip.turns ? share : 0));
      });
    }
  });
}

void addAttachments(const Model& m, WorldData& d) {
  for (int r = 0; r < d.ne; r += blockSize(d, r)) {
    if (!isAttachment(m.eq_type[d.efc_id[r]])) continue;
    const Attachment link(m, d, d.efc_id[r]);
    for (int side : upTo(2)) {
      if (link.bodies[side] != kWorld)
        d.cfrc_ext[link.bodies[side]] += link.forceOn(m, d, side, d.efc_force + r);
    }
  }
}

// The force that tries to lengthen each tendon.
const double* tendonForces(const Model& m, const WorldData& d, Scratch& scratch) {
  auto* forces = scratch.array<double>(m.ntendon);
  drivenTensions(m, d, forces);
  for (int t : upTo(m.ntendon)) {
    forces[t] = -forces[t];
    if (const double armature = tendonArmature(m, t); armature != 0) {
      forces[t] -= armature * (tendonRow(m, d, t).dot(d.qacc) + tendonBias(m, d, t));
    }
  }
  for (int r : upTo(d.ne + d.nf + d.nl)) {
    const int id = d.efc_id[r], type = d.efc_type[r];
    if (type == mjCNSTR_FRICTION_TENDON) forces[id] += d.efc_force[r];
    if (type == mjCNSTR_LIMIT_TENDON) {
      const bool too_short = d.efc_pos[r] == d.ten_length[id] - m.tendon_range[id][0];
      forces[id] += too_short ? d.efc_force[r] : -d.efc_force[r];
    }
    if (type == mjCNSTR_EQUALITY && m.eq_type[id] == mjEQ_TENDON) {
      forces[m.eq_obj1id[id]] += d.efc_force[r];
      if (m.eq_obj2id[id] >= 0) forces[m.eq_obj2id[id]] -= couplingSlope(m, d, id) * d.efc_force[r];
    }
  }
  return forces;
}

// How far the tension rises across each bend that has friction.
const double* bendForces(const Model& m, const WorldData& d, Scratch& scratch) {
  auto* rises = scratch.filled<double>(m.ncap);
  for (int r : run(d.ne, d.nf)) {
    if (d.efc_type[r] == mjCNSTR_FRICTION_CAPSTAN) rises[d.efc_id[r]] = d.efc_force[r];
  }
  return rises;
}

void addTendon(const Model& m, WorldData& d, int tendon, double force, const double* rises) {
  const int first = m.tendon_capadr[tendon];
  for (int bend : run(first, m.tendon_capnum[tendon])) force += d.cap_weight[bend] * rises[bend];
  forEachPiece(m, d, tendon, [&](const TendonPiece<double>& piece) {
    double own = force;
    for (int bend : run(first, piece.bends)) own -= rises[bend];
    const Vec3d span = piece.to.point - piece.from.point;
    const Vec3d along = span * (own * piece.share / max(norm(span), mjMINVAL));
    addExternalForce(m, d, piece.from.body, piece.from.point, -along);
    addExternalForce(m, d, piece.to.body, piece.to.point, along);
  });
}

template <Scalar T>
[[gnu::always_inline]] inline Motion<T> accelerationOf(const Model& m, const Data<T>& d, int body) {
  Motion<T> sum = d.cacc[m.body_parentid[body]];
  for (int i : dofsOf(m, body)) sum += d.cdof_dot[i] * d.qvel[i] + d.cdof[i] * d.qacc[i];
  return sum;
}

}  // namespace

template <Scalar T>
void bodyAccelerations(const Model& m, Data<T>& d) {
  d.cacc[kWorld] = Motion<T>::translation(-gravity(m, d));
  for (int b : rootToLeaves(m)) d.cacc[b] = accelerationOf(m, d, b);
}
SUPPLE_INSTANTIATE(bodyAccelerations);

void bodyForces(const Model& m, WorldData& d) {
  d.cfrc_ext[kWorld] = {};
  for (int b : rootToLeaves(m)) {
    const bool pushed = d.xfrc_applied[b] != std::array<double, 6>{};
    d.cfrc_ext[b] = pushed ? userForce(m, d, b) : Force<double>{};
  }
  addContacts(m, d);
  addAttachments(m, d);
  if (m.ntendon > 0 && !hasQuirk(m.opt, quirk::kUnsensedTendons)) {
    Scratch scratch(d);
    const double* forces = tendonForces(m, d, scratch);
    const double* rises = bendForces(m, d, scratch);
    for (int t : upTo(m.ntendon)) {
      if (!isFixedTendon(m, t) && (forces[t] != 0 || m.tendon_capnum[t] > 0))
        addTendon(m, d, t, forces[t], rises);
    }
  }
  internalForces(m, d);
}

template <Scalar T>
void internalForces(const Model& m, Data<T>& d) {
  d.cacc[kWorld] = Motion<T>::translation(-gravity(m, d));
  forEachBodyRun(m, d, [&](const BodyRun& bodies) {
    for (int b : bodies.rootToLeaves()) {
      const Motion<T> sum = accelerationOf(m, d, b);
      d.cacc[b] = sum;
      d.cfrc_int[b] = d.cinert[b] * sum + cross(d.cvel[b], d.cinert[b] * d.cvel[b]) - d.cfrc_ext[b];
    }
    for (int b : bodies.leavesToRoot()) {
      if (m.body_parentid[b] != kWorld) d.cfrc_int[m.body_parentid[b]] += d.cfrc_int[b];
    }
  });
  d.cfrc_int[kWorld] = {};
  for (int b : leavesToRoot(m)) {
    if (m.body_parentid[b] == kWorld) d.cfrc_int[kWorld] += d.cfrc_int[b];
  }
  d.flg_rnepost = true;
}
SUPPLE_INSTANTIATE(internalForces);

}  // namespace supple
