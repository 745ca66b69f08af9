// Finding what is under the pointer.
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "generated/api.h"
#include "viewer/scene/builder.h"
#include "viewer/scene/camera.h"

namespace supple {
namespace viewer {
namespace {

constexpr double kMiss = std::numeric_limits<double>::infinity();

struct Ray {
  Vec3d origin, direction;

  Vec3d at(double distance) const { return origin + direction * distance; }

  Vec3d origin_in_scene;  // which is shifted by mjvOption.offset
};

struct Hit {
  double distance = kMiss;
  int body = -1, geom = -1, flex = -1, skin = -1;
  Vec3d point{};
};

Ray rayThrough(const mjvScene& scene, double aspect, double x, double y) {
  const mjvGLCamera lens = api::mjv_averageCamera(scene.camera, scene.camera + 1);
  const Eye eye = eyeInModel(scene);
  const Vec3d offset = eye.right() * (lens.frustum_center + halfWidth(lens, aspect) * (2 * x - 1)) +
                       eye.up * std::lerp<double>(lens.frustum_bottom, lens.frustum_top, y);
  if (lens.orthographic) return {eye.pos + offset, eye.forward};
  return {eye.pos, normalized(eye.forward * lens.frustum_near + offset)};
}

// Of a flex whose vertices are interpolated, the nearest node stands for the vertex.
int bodyOfFlexVertex(const mjModel& m, const mjData& d, int flex, int vertex) {
  if (m.flex_vertbodyid[vertex] >= 0) return m.flex_vertbodyid[vertex];
  const auto distance = [&](int body) {
    return squaredNorm(vectorAt(d.xpos, body) - vectorAt(d.flexvert_xpos, vertex));
  };
  return std::ranges::min(std::span(m.flex_nodebodyid + m.flex_nodeadr[flex], m.flex_nodenum[flex]),
                          {}, distance);
}

// To the triangles that the scene shows, or if there are none, to the edges.
double distanceToFlex(const mjModel& m, const mjData& d, const mjvScene& scene, int flex,
                      const Ray& ray) {
  if (const int faces = scene.flexfaceused[flex]) {
    std::vector<int> corners(3 * faces);
    std::iota(corners.begin(), corners.end(), 0);
    const double distance = api::mju_raySkin(faces, 3 * faces, corners.data(),
                                             scene.flexface + 9 * scene.flexfaceadr[flex],
                                             &ray.origin_in_scene.x, &ray.direction.x, nullptr);
    return distance < 0 ? kMiss : distance;
  }
  double nearest = kMiss;
  for (int edge : run(m.flex_edgeadr[flex], m.flex_edgenum[flex])) {
    const auto end = [&](int side) {
      return vectorAt(d.flexvert_xpos, m.flex_vertadr[flex] + m.flex_edge[2 * edge + side]);
    };
    const Vec3d span = end(1) - end(0), middle = end(0) + span * 0.5,
                size{m.flex_radius[flex], norm(span) / 2, 0};
    const Mat3d axes = zAxisTo(span).matrix();
    const double distance = api::mju_rayGeom(&middle.x, &axes[0].x, &size.x, &ray.origin.x,
                                             &ray.direction.x, mjGEOM_CAPSULE, nullptr);
    if (distance >= 0) nearest = min(nearest, distance);
  }
  return nearest;
}

// A flex is held by its vertex nearest to the hit.
void hitFlexes(const mjModel& m, const mjData& d, const mjvScene& scene, const mjvOption& options,
               const Ray& ray, Hit& hit) {
  if (!showsFlexes(options)) return;
  for (int flex : upTo(m.nflex)) {
    if (!inShownGroup(options.flexgroup, m.flex_group[flex])) continue;
    const double distance = distanceToFlex(m, d, scene, flex, ray);
    if (distance >= hit.distance) continue;
    const auto gap = [&](int vertex) {
      return squaredNorm(vectorAt(d.flexvert_xpos, vertex) - ray.at(distance));
    };
    int nearest = m.flex_vertadr[flex];
    for (int vertex : run(m.flex_vertadr[flex], m.flex_vertnum[flex]))
      nearest = gap(vertex) < gap(nearest) ? vertex : nearest;
    hit = {.distance = distance,
           .body = bodyOfFlexVertex(m, d, flex, nearest),
           .flex = flex,
           .point = vectorAt(d.flexvert_xpos, nearest)};
  }
}

// The bone that weighs most on a vertex.
int bodyOfSkinVertex(const mjModel& m, int skin, int vertex) {
  int body = -1;
  float most = -1;
  for (int bone : run(m.skin_boneadr[skin], m.skin_bonenum[skin])) {
    for (int i : run(m.skin_bonevertadr[bone], m.skin_bonevertnum[bone])) {
      if (m.skin_bonevertid[i] != vertex || m.skin_bonevertweight[i] <= most) continue;
      most = m.skin_bonevertweight[i];
      body = m.skin_bonebodyid[bone];
    }
  }
  return body;
}

void hitSkins(const mjModel& m, const mjvScene& scene, const mjvOption& options, const Ray& ray,
              Hit& hit) {
  if (!options.flags[mjVIS_SKIN]) return;
  for (int skin : upTo(m.nskin)) {
    if (!inShownGroup(options.skingroup, m.skin_group[skin])) continue;
    int vertex = 0;
    const double distance = api::mju_raySkin(m.skin_facenum[skin], m.skin_vertnum[skin],
                                             m.skin_face + 3 * m.skin_faceadr[skin],
                                             scene.skinvert + 3 * m.skin_vertadr[skin],
                                             &ray.origin_in_scene.x, &ray.direction.x, &vertex);
    if (distance < 0 || distance >= hit.distance) continue;
    hit = {.distance = distance,
           .body = bodyOfSkinVertex(m, skin, vertex),
           .skin = skin,
           .point = ray.at(distance)};
  }
}

}  // namespace
}  // namespace viewer

int api::mjv_select(const mjModel* m, const mjData* d, const mjvOption* vopt, mjtNum aspectratio,
                    mjtNum relx, mjtNum rely, const mjvScene* scn, mjtNum* selpnt, int* geomid,
                    int* flexid, int* skinid) {
  using namespace viewer;
  Ray ray = rayThrough(*scn, aspectratio, relx, rely);
  ray.origin_in_scene = ray.origin;
  ray.origin -= vectorAt(vopt->offset);
  Hit hit;
  int geom = -1;
  const double distance = api::mj_ray(m, d, &ray.origin.x, &ray.direction.x, vopt->geomgroup,
                                      vopt->flags[mjVIS_STATIC], -1, &geom, nullptr);
  if (geom >= 0)
    hit = {.distance = distance,
           .body = m->geom_bodyid[geom],
           .geom = geom,
           .point = ray.at(distance)};
  if (fits(*scn, *m)) {
    hitFlexes(*m, *d, *scn, *vopt, ray, hit);
    hitSkins(*m, *scn, *vopt, ray, hit);
  }

  if (hit.body >= 0) hit.point.store(selpnt);
  if (geomid) *geomid = hit.geom;
  if (flexid) *flexid = hit.flex;
  if (skinid) *skinid = hit.skin;
  return hit.body;
}

}  // namespace supple
