#include "engine/collision/surface_velocity.h"

#include "engine/collision/collision.h"
#include "engine/collision/sweep/lookahead.h"

namespace supple {
namespace {

Motion<double> motionOfSide(const Model& m, const WorldData& d, int geom, const Vec3d& point) {
  if (geom < 0 || !m.flg_surfacevel) return {};
  return surfaceMotion(m.geom_surfacevel[geom].data(), d.geom_xpos[geom], d.geom_xmat[geom], point);
}

// For a flex, that of one vertex or node stands for all that the contact moves.
int bodyOfSide(const Model& m, const mjContact& contact, int side) {
  if (contact.geom[side] >= 0) return m.geom_bodyid[contact.geom[side]];
  const int f = contact.flex[side];
  if (f < 0) return kWorld;
  if (m.flex_interp[f] != 0) return m.flex_nodebodyid[m.flex_nodeadr[f]];
  int vertex = contact.vert[side];
  if (vertex < 0)
    vertex = m.flex_elem[m.flex_elemdataadr[f] + contact.elem[side] * (m.flex_dim[f] + 1)];
  return m.flex_vertbodyid[m.flex_vertadr[f] + vertex];
}

}  // namespace

std::optional<MocapMotion<double>> mocapMotionAt(const Model& m, const WorldData& d,
                                                 const mjContact& contact) {
  if (!infersMocapMotion(m)) return {};
  const int first = bodyOfSide(m, contact, 0), second = bodyOfSide(m, contact, 1);
  if (!mocapMovesPair(m, first, second)) return {};
  return relativeMocapMotion(m, d, first, second, Vec3d::load(contact.pos));
}

void setSurfaceVelocities(const Model& m, WorldData& d, int first) {
  if (!m.flg_surfacevel && !infersMocapMotion(m)) return;
  for (int c : run(first, d.ncon - first)) {
    mjContact& contact = d.contact[c];
    const auto mocap = mocapMotionAt(m, d, contact);
    if (!m.flg_surfacevel && !mocap) continue;
    const Vec3d point = Vec3d::load(contact.pos);
    const Mat3d frame = Mat3d::load(contact.frame);
    Motion<double> relative =
        motionOfSide(m, d, contact.geom[1], point) - motionOfSide(m, d, contact.geom[0], point);
    if (mocap) {
      relative += mocap->velocity;
      contact.includemargin -=
          mocap->pendingDepth(frame[0], contact.includemargin - skin(m) - contact.dist);
    }
    slidingRates(frame, relative).store(contact.surfacevel);
  }
}

}  // namespace supple
