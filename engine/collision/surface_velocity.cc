#include "engine/collision/surface_velocity.h"

#include "engine/collision/collision.h"

namespace supple {
namespace {

Motion<double> motionOfSide(const Model& m, const WorldData& d, int geom, const Vec3d& point) {
  if (geom < 0) return {};
  return surfaceMotion(m.geom_surfacevel[geom].data(), d.geom_xpos[geom], d.geom_xmat[geom], point);
}

}  // namespace

void setSurfaceVelocities(const Model& m, WorldData& d, int first) {
  if (!m.flg_surfacevel) return;
  for (int c : run(first, d.ncon - first)) {
    mjContact& contact = d.contact[c];
    const Vec3d point = Vec3d::load(contact.pos);
    const Motion<double> relative =
        motionOfSide(m, d, contact.geom[1], point) - motionOfSide(m, d, contact.geom[0], point);
    slidingRates(Mat3d::load(contact.frame), relative).store(contact.surfacevel);
  }
}

}  // namespace supple
