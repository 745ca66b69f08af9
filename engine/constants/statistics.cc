#include "engine/constants/constants.h"
#include "engine/data/flex_mesh.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

constexpr double kFloorShare = 0.1;     // of a floor's size, which dwarfs what stands on it
constexpr double kEndlessFloor = 0.01;  // m, the radius that counts for a plane of no size
constexpr double kLeastRadius = 1e-5;   // m, of a body, since speeds are scaled by it

double radiusInScene(const Model& m, int geom) {
  if (m.geom_type[geom] != mjGEOM_PLANE) return m.geom_rbound[geom];
  const double size = max(m.geom_size[geom].x, m.geom_size[geom].y);
  return size > 0 ? kFloorShare * size : kEndlessFloor;
}

Bounds sceneBounds(const Model& m, const WorldData& d) {
  Bounds bounds;
  for (int b : rootToLeaves(m)) {
    bounds.include(d.xpos[b]);
    bounds.include(d.xipos[b]);
  }
  for (int j : upTo(m.njnt)) bounds.include(d.xanchor[j]);
  for (int s : upTo(m.nsite)) bounds.include(d.site_xpos[s]);
  for (int g : upTo(m.ngeom)) {
    const double radius = radiusInScene(m, g);
    bounds.include(Bounds::around(d.geom_xpos[g], {radius, radius, radius}));
  }
  return bounds;
}

// A body that carries a point reaches along its edges, or to the bodies of the other nodes.
void reachAcrossFlex(const Model& m, const WorldData& d, const FlexMesh& mesh, double* radii) {
  if (!mesh.is_interpolated) {
    for (int e : mesh.edges()) {
      for (int end : m.flex_edge[e])
        radii[mesh.bodies[end]] = max(radii[mesh.bodies[end]], m.flexedge_length0[e]);
    }
    return;
  }
  const int stride = 1 + mesh.pointCount() / 1000;  // a sample keeps the work linear
  for (int body : mesh.bodies) {
    for (int node = 0; node < mesh.pointCount(); node += stride) {
      radii[body] = max(radii[body], norm(d.xpos[body] - d.xpos[mesh.bodies[node]]));
    }
  }
}

// How far each body's geoms, joints and children's joints are from its center of mass.
const double* bodyRadii(const Model& m, const WorldData& d, Scratch& scratch) {
  auto* radii = scratch.filled<double>(m.nbody, kLeastRadius);
  const auto reach = [&](int body, const Vec3d& point, double beyond) {
    radii[body] = max(radii[body], norm(point - d.xipos[body]) + beyond);
  };
  for (int j : upTo(m.njnt)) {
    reach(m.jnt_bodyid[j], d.xanchor[j], 0);
    reach(m.body_parentid[m.jnt_bodyid[j]], d.xanchor[j], 0);
  }
  for (int g : upTo(m.ngeom)) {
    if (m.geom_rbound[g] > 0) reach(m.geom_bodyid[g], d.geom_xpos[g], m.geom_rbound[g]);
  }
  for (int f : upTo(m.nflex)) reachAcrossFlex(m, d, FlexMesh(m, f), radii);
  return radii;
}

}  // namespace

void setDofLengths(Model& m, const WorldData& d) {
  Scratch scratch(d);
  const double* radii = bodyRadii(m, d, scratch);
  for (int i : upTo(m.nv)) {
    const int joint = m.dof_jntid[i], type = m.jnt_type[joint];
    const bool slides = type == mjJNT_SLIDE || (type == mjJNT_FREE && i < m.jnt_dofadr[joint] + 3);
    m.dof_length[i] = slides ? 1 : radii[m.dof_bodyid[i]];
  }
}

void setStatistics(Model& m, const WorldData& d) {
  mjStatistic& stat = m.stat = {.meaninertia = 1, .meanmass = 1, .meansize = 0.2, .extent = 2};
  Scratch scratch(d);
  const double* radii = bodyRadii(m, d, scratch);
  if (const auto bodies = static_cast<double>(m.nbody - 1); bodies > 0) {
    stat.meansize = std::accumulate(radii + 1, radii + m.nbody, 0.0) / bodies;
    stat.meanmass = m.body_subtreemass[kWorld] / bodies;
  }
  if (const Bounds bounds = sceneBounds(m, d); bounds.low.x <= bounds.high.x) {
    bounds.center().store(stat.center);
    stat.extent = 2 * max(largest(bounds.half()), stat.meansize);
  }
  if (m.nv > 0) {
    double trace = 0;
    for (int i : upTo(m.nv)) trace += d.M[diagonalOf(m, i)];
    stat.meaninertia = trace / static_cast<double>(m.nv);
  }
}

}  // namespace supple
