// Surfaces that move while their geoms do not, such as belts.
#include "engine/collision/collision.h"

namespace supple {
namespace {

Motion<double> surfaceMotion(const Model& m, const WorldData& d, int geom, const Vec3d& point) {
  if (geom < 0) return {};
  const double* given = m.geom_surfacevel[geom].data();
  const Vec3d spin = d.geom_xmat[geom] * Vec3d::load(given + 3);
  return {spin, d.geom_xmat[geom] * Vec3d::load(given) + cross(spin, point - d.geom_xpos[geom])};
}

}  // namespace

void setSurfaceVelocities(const Model& m, WorldData& d, int first) {
  if (!m.flg_surfacevel) return;
  for (int c : run(first, d.ncon - first)) {
    mjContact& contact = d.contact[c];
    const Vec3d point = Vec3d::load(contact.pos);
    const Motion<double> relative =
        surfaceMotion(m, d, contact.geom[1], point) - surfaceMotion(m, d, contact.geom[0], point);
    const Mat3d frame = Mat3d::load(contact.frame);
    const Vec3d slide = frame * relative.linear;
    Vec3d{slide.y, slide.z, dot(frame[0], relative.angular)}.store(contact.surfacevel);
  }
}

}  // namespace supple
