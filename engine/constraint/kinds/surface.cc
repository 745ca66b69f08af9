#include "engine/constraint/kinds/surface.h"

#include <span>

#include "engine/collision/collision.h"
#include "engine/constraint/rows.h"
#include "engine/dynamics/passive/passive.h"
#include "engine/dynamics/tree/flex_points.h"

namespace supple {

void addSurfaceVelocities(WorldData& d) {
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    if (contact.efc_address < 0) continue;
    const double* rates = contact.surfacevel;
    double* rows = d.efc_vel + contact.efc_address;
    for (int64_t i : upTo(std::min(contact.dim - 1, 3))) {
      if (d.efc_type[contact.efc_address] == mjCNSTR_CONTACT_ELLIPTIC) {
        rows[1 + i] += rates[i];
      } else {
        rows[2 * i] += contact.friction[i] * rates[i];
        rows[2 * i + 1] -= contact.friction[i] * rates[i];
      }
    }
  }
}

void addAdhesionForces(const Model& m, WorldData& d) {
  std::fill_n(d.qfrc_adhesion, m.nv, 0.0);
  if (passiveDisabled(m)) return;
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    if (contact.adhesion == 0 || contact.exclude != kActive) continue;
    const Vec3d point = Vec3d::load(contact.pos);
    for (int side : upTo(2)) {
      const Vec3d pull = Vec3d::load(contact.frame) * (side ? -contact.adhesion : contact.adhesion);
      forEachContactBody(m, d, contact, side, [&](int body, double share) {
        applyToBody(m, d, body, forceAt(m, d, body, point, pull * share), d.qfrc_adhesion);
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
