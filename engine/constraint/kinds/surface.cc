#include "engine/constraint/kinds/surface.h"

#include <span>

#include "engine/collision/collision.h"
#include "engine/collision/surface_velocity.h"
#include "engine/constraint/block.h"
#include "engine/constraint/guards/sliding.h"
#include "engine/constraint/rows.h"
#include "engine/data/ipc.h"
#include "engine/dynamics/passive/passive.h"
#include "engine/dynamics/tree/flex_points.h"

namespace supple {

bool addSurfaceVelocities(const Model& m, WorldData& d) {
  if (!m.flg_surfacevel && !infersMocapMotion(m)) return false;
  bool added = false;
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    if (contact.efc_address < 0) continue;
    const auto mocap = mocapMotionAt(m, d, contact);
    if (!m.flg_surfacevel && !mocap) continue;
    added = true;
    double rates[kMostBlockRows] = {};  // along the contact's directions
    std::ranges::copy(contact.surfacevel, rates + 1);
    if (mocap) {
      const Mat3d frame = Mat3d::load(contact.frame);
      rates[0] = dot(frame[0], mocap->velocity.linear);
      for (int t : {1, 2}) rates[3 + t] = dot(frame[t], mocap->velocity.angular);
    }
    double* rows = d.efc_vel + contact.efc_address;
    if (d.efc_type[contact.efc_address] != mjCNSTR_CONTACT_PYRAMIDAL) {
      for (int i : upTo(contact.dim)) rows[i] += rates[i];
      continue;
    }
    for (int i : upTo(contact.dim - 1)) rates[1 + i] *= contact.friction[i];
    headingOf(contact).turn(rates[1], rates[2]);
    for (int64_t i : upTo(contact.dim - 1)) {
      rows[2 * i] += rates[0] + rates[1 + i];
      rows[2 * i + 1] += rates[0] - rates[1 + i];
    }
  }
  return added;
}

void addAdhesionForces(const Model& m, WorldData& d) {
  std::fill_n(d.qfrc_adhesion, m.nv, 0.0);
  if (passiveDisabled(m)) return;
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    if (contact.adhesion == 0 || contact.exclude != kActive || isIpcContact(m, contact)) continue;
    const Vec3d point = Vec3d::load(contact.pos);
    for (int side : upTo(2)) {
      const Vec3d pull = Vec3d::load(contact.frame) * (side ? -contact.adhesion : contact.adhesion);
      forEachContactBody(m, d, contact, side, [&](int body, double share) {
        const ContactGrip grip(m, d, contact, side, body, point);
        applyToBody(m, d, body, forceAt(m, d, body, grip.point, pull * share), d.qfrc_adhesion);
      });
    }
  }
  for (int i : upTo(m.nv)) d.qfrc_passive[i] += d.qfrc_adhesion[i];
}

void addAdhesionBias(WorldData& d) {
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    const int first = contact.efc_address;
    if (contact.adhesion == 0 || first < 0) continue;
    const int rows = d.efc_type[first] == mjCNSTR_CONTACT_PYRAMIDAL ? blockSize(d, first) : 1;
    for (int r : run(first, rows)) d.efc_aref[r] += d.efc_R[r] * contact.adhesion / rows;
  }
}

}  // namespace supple
