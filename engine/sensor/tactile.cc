// The tactile sensor. Each vertex of a mesh, placed in a geom's frame, feels how deep it is in the
// geoms that touch that geom's body, and how fast it slides over them.
#include <span>

#include "engine/collision/sdf/distance_field.h"
#include "engine/data/quirks.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/kinematics.h"
#include "engine/sensor/sensor.h"

namespace supple {
namespace {

std::span<const int> geomsTouching(const Model& m, const WorldData& d, int body, Scratch& scratch) {
  int *geoms = scratch.array<int>(d.ncon), *end = geoms;
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    if (contact.geom[0] < 0 || contact.geom[1] < 0) continue;
    for (int side : upTo(2)) {
      const int other = contact.geom[1 - side];
      if (m.body_weldid[m.geom_bodyid[contact.geom[side]]] == m.body_weldid[body] &&
          m.geom_type[other] != mjGEOM_HFIELD && std::find(geoms, end, other) == end) {
        *end++ = other;
      }
    }
  }
  return {geoms, end};
}

}  // namespace

bool readTactileSensor(const Reading& reading) {
  const auto& [m, d, sensor, type, mesh, out] = reading;
  if (type != mjSENS_TACTILE) return false;
  const int pad = m.sensor_refid[sensor], body = m.geom_bodyid[pad], count = m.mesh_vertnum[mesh];
  // Sliding needs two tangents, which follow the normal of each vertex.
  const bool has_tangents = m.mesh_normalnum[mesh] == 3 * count;
  const Mat3d tangent_axes =
      hasQuirk(m.opt, quirk::kTactileAxesAtRest) ? m.mesh_quat[mesh].matrix() : d.geom_xmat[pad];
  std::fill_n(out, 3 * count, 0.0);

  Scratch scratch(d);
  for (int geom : geomsTouching(m, d, body, scratch)) {
    const DistanceField field(m, d, geom);
    for (int i : upTo(count)) {
      const Vec3d vertex = Vec3d::load(m.mesh_vert[m.mesh_vertadr[mesh] + i].data());
      const Vec3d point = d.geom_xpos[pad] + d.geom_xmat[pad] * vertex;
      const double depth = -field.distanceAt(point, 0);
      if (depth <= 0) continue;
      out[i] = max(out[i], depth);
      if (!has_tangents) continue;
      const Vec3d slide =
          pointVelocity(m, d, body, point) -
          pointVelocity(m, d, m.geom_bodyid[geom],
                        hasQuirk(m.opt, quirk::kTactileAxesAtRest) ? d.geom_xpos[geom] : point);
      for (int k : {1, 2}) {
        const Vec3d tangent = Vec3d::load(m.mesh_normal[m.mesh_normaladr[mesh] + 3 * i + k].data());
        out[k * count + i] += abs(dot(slide, tangent_axes * tangent));
      }
    }
  }
  return true;
}

}  // namespace supple
