// The API's ray casts.
#include "engine/collision/ray/ray_caster.h"
#include "engine/data/workspace.h"
#include "engine/flex/ray.h"
#include "generated/kernel.h"

namespace supple::kernel {
namespace {

Ray rayOf(const mjtNum* pnt, const mjtNum* vec) { return {Vec3d::load(pnt), Vec3d::load(vec)}; }

mjtNum report(const Hit& hit, int* geomid, mjtNum* normal) {
  if (geomid) *geomid = hit.geom;
  if (normal) hit.normal.store(normal);
  return hit.t;
}

}  // namespace

mjtNum mj_ray(const Model& m, const WorldData& d, const mjtNum* pnt, const mjtNum* vec,
              const mjtByte* geomgroup, mjtBool flg_static, int bodyexclude, int* geomid,
              mjtNum* normal) {
  const Hit hit = RayCaster(m, d).cast(rayOf(pnt, vec), {geomgroup, flg_static, bodyexclude});
  return report(hit, geomid, normal);
}

mjtNum mj_rayFlex(const Model& m, const WorldData& d, int flex_layer, mjtBool flg_vert,
                  mjtBool flg_edge, mjtBool flg_face, mjtBool flg_skin, int flexid,
                  const mjtNum* pnt, const mjtNum* vec, int* vertid, mjtNum* normal) {
  checkId(flexid, m.nflex, "flex");
  int unused = 0;
  const FlexParts parts{flg_vert, flg_edge, flg_face, flg_skin, flex_layer};
  return report(hitFlex(m, d, flexid, parts, rayOf(pnt, vec), vertid ? *vertid : unused), nullptr,
                normal);
}

void mj_multiRay(const Model& m, WorldData& d, const mjtNum* pnt, const mjtNum* vec,
                 const mjtByte* geomgroup, mjtBool flg_static, int bodyexclude, int* geomid,
                 mjtNum* dist, mjtNum* normal, int nray, mjtNum cutoff) {
  const RayFilter filter{geomgroup, flg_static, bodyexclude, cutoff};
  Scratch scratch(d);
  const RayCaster caster(m, d, nray, scratch.arena());
  for (int64_t i : upTo(nray)) {
    const Ray ray = rayOf(pnt, vec + 3 * i);
    const Hit hit = squaredNorm(ray.direction) < mjMINVAL ? Hit{} : caster.cast(ray, filter);
    dist[i] = report(hit, geomid ? geomid + i : nullptr, normal ? normal + 3 * i : nullptr);
  }
}

mjtNum mj_rayHfield(const Model& m, const WorldData& d, int geomid, const mjtNum* pnt,
                    const mjtNum* vec, mjtNum* normal) {
  checkId(geomid, m.ngeom, "geom");
  if (m.geom_type[geomid] != mjGEOM_HFIELD) fail("geom {} is not a height field", geomid);
  return report(hitGeom(m, d, geomid, rayOf(pnt, vec)), nullptr, normal);
}

mjtNum mj_rayMesh(const Model& m, const WorldData& d, int geomid, const mjtNum* pnt,
                  const mjtNum* vec, mjtNum* normal) {
  checkId(geomid, m.ngeom, "geom");
  if (m.geom_type[geomid] != mjGEOM_MESH) fail("geom {} is not a mesh", geomid);
  return report(hitGeom(m, d, geomid, rayOf(pnt, vec)), nullptr, normal);
}

mjtNum mju_rayGeom(const mjtNum* pos, const mjtNum* mat, const mjtNum* size, const mjtNum* pnt,
                   const mjtNum* vec, int geomtype, mjtNum* normal) {
  const Mat3d axes = Mat3d::load(mat);
  const Ray local = rayOf(pnt, vec).in(Vec3d::load(pos), axes);
  return report(hitPrimitive(geomtype, Vec3d::load(size), local).turned(axes), nullptr, normal);
}

mjtNum mju_raySkin(int nface, int nvert, const int* face, const float* vert, const mjtNum* pnt,
                   const mjtNum* vec, int* vertid) {
  const Ray ray = rayOf(pnt, vec);
  const auto vertex = [&](int64_t v) { return Vec3d::load(vert + 3 * v); };
  Hit hit;
  for (const int* corners = face; corners < face + int64_t{3} * nface; corners += 3) {
    for (int k : upTo(3)) checkId(corners[k], nvert, "vertex");
    const double before = hit.t;
    hitTriangle(ray, vertex(corners[0]), vertex(corners[1]), vertex(corners[2]), hit);
    if (hit.t == before || !vertid) continue;
    *vertid = *std::ranges::min_element(corners, corners + 3, {},
                                        [&](int v) { return norm(vertex(v) - ray.at(hit.t)); });
  }
  return hit.t;
}

}  // namespace supple::kernel
