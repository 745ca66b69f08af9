// Linear blend skinning.
#include <vector>

#include "viewer/scene/builder.h"
#include "viewer/scene/deformable.h"

namespace supple::viewer {

void poseSkin(const mjModel& m, const mjData& d, int skin, mjvScene& scene) {
  const int first = m.skin_vertadr[skin], count = m.skin_vertnum[skin];
  std::vector<Vec3d> points(count), normals(count);
  for (int bone : run(m.skin_boneadr[skin], m.skin_bonenum[skin])) {
    const Pose bound{vectorAt(m.skin_bonebindpos, bone), quatAt(m.skin_bonebindquat, bone)};
    const Pose motion = bodyPose(d, m.skin_bonebodyid[bone]) * bound.inverse();
    for (int i : run(m.skin_bonevertadr[bone], m.skin_bonevertnum[bone])) {
      const int vertex = m.skin_bonevertid[i];
      points[vertex] += motion * vectorAt(m.skin_vert, first + vertex) * m.skin_bonevertweight[i];
    }
  }
  for (int face : run(m.skin_faceadr[skin], m.skin_facenum[skin])) {
    const int* corner = m.skin_face + 3 * face;
    const Vec3d area =
        cross(points[corner[1]] - points[corner[0]], points[corner[2]] - points[corner[0]]);
    for (int i : upTo(3)) normals[corner[i]] += area;
  }
  for (int vertex : upTo(count)) {
    const Vec3d normal = normalized(normals[vertex]);
    normal.store(scene.skinnormal + 3 * (first + vertex));
    (points[vertex] + normal * m.skin_inflate[skin]).store(scene.skinvert + 3 * (first + vertex));
  }
}

void addSkins(Builder& b) {
  const mjModel& m = b.m;
  if (!b.shows(mjVIS_SKIN)) return;
  for (int skin : upTo(m.nskin)) {
    if (!inShownGroup(b.options.skingroup, m.skin_group[skin])) continue;
    const Color color = b.colorOf(m.skin_matid[skin], m.skin_rgba + 4 * skin, mjCAT_DYNAMIC);
    const Vec3d first_bone = vectorAt(b.d.xpos, m.skin_bonebodyid[m.skin_boneadr[skin]]);
    mjvGeom& shape = b.add({mjOBJ_SKIN, skin}, mjGEOM_SKIN, {0.1, 0.1, 0.1}, first_bone,
                           Mat3d::identity(), color, mjCAT_DYNAMIC);
    b.dress(shape, m.skin_matid[skin]);
    b.name(shape, mjLABEL_SKIN);
    shape.texcoord = m.skin_texcoordadr[skin] >= 0;
    if (b.perturb.skinselect == skin) shape.emission += m.vis.global.glow;
  }
}

}  // namespace supple::viewer
