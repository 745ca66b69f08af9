#include "engine/collision/broad/geom_boxes.h"

namespace supple {
namespace {

// The first run of `count` vertices that is off every coordinate plane, so that a scaling along
// any axis moves it.
int runToWatch(const Model& m, int mesh, int count, const Vec3d& half) {
  constexpr double kOffPlane = 1e-3;  // as a share of the mesh's half size
  const int first = m.mesh_vertadr[mesh];
  assert(m.mesh_vertnum[mesh] >= count);
  for (int start : run(first, m.mesh_vertnum[mesh] - count + 1)) {
    Vec3d reach{};
    for (int v : run(start, count)) reach = max(reach, abs(Vec3d::load(m.mesh_vert[v].data())));
    if (largest(half * kOffPlane - reach) <= 0) return start;
  }
  return first;
}

}  // namespace

void GeomBoxes::MeshBox::remake(const Model& m, int geom) {
  const CoreBox box = currentCoreBox(m, geom);
  center = toQuad(box.center);
  half = toQuad(box.half);
  radius = boundingRadius(mjGEOM_MESH, box);
  stated_radius = m.geom_rbound[geom];
  mesh = m.geom_dataid[geom];
  first_watched = mesh < 0 ? 0 : runToWatch(m, mesh, kWatched, box.half);
  std::memcpy(watched, m.mesh_vert + first_watched, sizeof watched);
}

}  // namespace supple
