// Poses the bodies of spring bones, and what they carry, from the displacements of their nodes.
#include "engine/data/workspace.h"
#include "engine/dynamics/spring_bone/spring_bone.h"
#include "engine/dynamics/tree/same_frame.h"

namespace supple {
namespace {

// The least rotation that takes one direction to another; none if either has no length.
Quatd turnBetween(const Vec3d& from, const Vec3d& to) {
  const double lengths = sqrt(squaredNorm(from) * squaredNorm(to));
  if (lengths < mjMINVAL) return Quatd::identity();
  const double w = 1 + dot(from, to) / lengths;
  constexpr double kOpposite = 1e-12;  // within a microradian or so, rounding would pick the axis
  return w < kOpposite ? Quatd::of(0, tangentTo(normalized(from)))
                       : normalized(Quatd::of(w, cross(from, to) / lengths));
}

// A body takes over the turn of its parent, so that it does not twist, and then aims at its child.
void bend(const Model& m, WorldData& d, int bone, Quatd* turns, bool* moved) {
  const Mat3d axes = d.xmat[m.springbone_bodyid[bone]];
  const auto displacement = [&](int n) { return axes * nodeState(m, d, bone, n).displacement; };
  for (int n : run(m.springbone_nodeadr[bone], m.springbone_nodenum[bone])) {
    const int b = m.springnode_bodyid[n], parent = m.springnode_parentid[n];
    if (parent >= 0 && m.springnode_bodyid[parent] == b) continue;  // the end of a leaf
    Quatd& turn = turns[n];
    turn = parent < 0 ? Quatd::identity() : turns[parent];
    if (const int aim = m.springnode_aimid[n]; aim >= 0) {
      const Vec3d rigid = rigidPosition(m, d, aim) - d.xpos[b];
      turn = turnBetween(turn * rigid, rigid + displacement(aim) - displacement(n)) * turn;
    }
    d.xpos[b] += displacement(n);
    d.xquat[b] = turn * d.xquat[b];
    d.xmat[b] = d.xquat[b].matrix();
    placeOnBody(d, b, m.body_sameframe[b], m.body_ipos[b], m.body_iquat[b], d.xipos[b], d.ximat[b],
                d.xiquat[b]);
    for (int g : geomsOf(m, b))
      placeOnBody(d, b, m.geom_sameframe[g], m.geom_pos[g], m.geom_quat[g], d.geom_xpos[g],
                  d.geom_xmat[g], d.geom_xquat[g]);
    moved[b] = true;
  }
}

}  // namespace

void bendSpringBones(const Model& m, WorldData& d) {
  Scratch scratch(d);
  auto* turns = scratch.array<Quatd>(m.nspringnode);
  auto* moved = scratch.filled<bool>(m.nbody);
  for (int bone : upTo(m.nspringbone)) bend(m, d, bone, turns, moved);
  for (int s : upTo(m.nsite)) {
    if (const int b = m.site_bodyid[s]; moved[b])
      placeOnBody(d, b, m.site_sameframe[s], m.site_pos[s], m.site_quat[s], d.site_xpos[s],
                  d.site_xmat[s], d.site_xquat[s]);
  }
}

}  // namespace supple
