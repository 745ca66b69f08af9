// The API's questions about the shapes of geoms.
#include "engine/collision/sdf/distance_field.h"
#include "engine/collision/shape/shape.h"
#include "engine/data/plugins.h"
#include "generated/kernel.h"

namespace supple::kernel {
namespace {

int geomOf(const Model& m, const mjSDF& field, int shape) {
  const int type = field.geomtype[shape], id = field.id[shape];
  const bool of_plugin = type == mjGEOM_SDF && field.plugin[shape];
  const bool of_mesh = type == mjGEOM_SDF || type == mjGEOM_MESH;
  if (!of_mesh) {
    checkId(id, m.ngeom, "geom");
    return id;
  }
  for (int g : upTo(m.ngeom)) {
    if (m.geom_type[g] == type && (of_plugin ? m.geom_plugin : m.geom_dataid)[g] == id) return g;
  }
  fail("no geom has the {} {}", of_plugin ? "plugin instance" : "mesh", id);
}

FieldSample sample(const Model& m, const WorldData& d, const mjSDF* field, const Vec3d& point) {
  if (!field) fail("the distance field is null");
  checkId(field->type, mjSDFTYPE_COLLISION + 1, "type of distance field");
  const FieldSample a = DistanceField(m, d, geomOf(m, *field, 0)).atLocal(point);
  if (field->type == mjSDFTYPE_SINGLE) return a;

  const Mat3d turn = Mat3d::load(field->relmat);
  FieldSample b =
      DistanceField(m, d, geomOf(m, *field, 1)).atLocal(turn * point + Vec3d::load(field->relpos));
  b.normal = turn.toLocal(b.normal);
  const FieldSample& farther = a.distance > b.distance ? a : b;
  if (field->type == mjSDFTYPE_INTERSECTION) return farther;
  if (field->type == mjSDFTYPE_MIDSURFACE)
    return {a.distance - b.distance, normalized(a.normal - b.normal)};
  return {a.distance + b.distance + abs(farther.distance),
          a.normal + b.normal + farther.normal * std::copysign(1.0, farther.distance)};
}

}  // namespace

const mjpPlugin* mjc_getSDF(const Model& m, int id) {
  checkId(id, m.ngeom, "geom");
  if (m.geom_plugin[id] < 0) fail("geom {} has no plugin", id);
  return &pluginOf(*raw(m), m.geom_plugin[id]);
}

mjtNum mjc_distance(const Model& m, const WorldData& d, const mjSDF* s, const mjtNum* x) {
  return sample(m, d, s, Vec3d::load(x)).distance;
}

void mjc_gradient(const Model& m, const WorldData& d, const mjSDF* s, mjtNum* gradient,
                  const mjtNum* x) {
  sample(m, d, s, Vec3d::load(x)).normal.store(gradient);
}

int mj_maxContact(const Model& m, int g1, int g2, int /*has_margin*/) {
  checkId(g1, m.ngeom, "geom");
  checkId(g2, m.ngeom, "geom");
  const int first = std::min(m.geom_type[g1], m.geom_type[g2]);
  const int second = std::max(m.geom_type[g1], m.geom_type[g2]);
  const auto either = [&](int type) { return first == type || second == type; };
  if (second == mjGEOM_SDF) return mjMAXCONPAIR;
  if (second < mjGEOM_SPHERE) return 0;
  if (first == mjGEOM_HFIELD) return mjMAXCONPAIR;
  if (first != mjGEOM_PLANE && !meetAsHulls(m, g1, g2) && (isConcave(m, g1) || isConcave(m, g2)))
    return mjMAXCONPAIR;
  if (either(mjGEOM_SPHERE) || either(mjGEOM_ELLIPSOID)) return 1;
  if (second == mjGEOM_CAPSULE) return 2;
  return first == mjGEOM_BOX && second == mjGEOM_BOX ? 8 : 4;
}

}  // namespace supple::kernel
