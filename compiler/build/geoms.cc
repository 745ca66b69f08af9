// Geoms and sites, and the explicit pairs and exclusions between geoms.
#include "compiler/build/build.h"
#include "engine/collision/broad/pair_filter.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

void checkContactDimension(int dimension) {
  if (dimension != 1 && dimension != 3 && dimension != 4 && dimension != 6)
    fail("condim must be 1, 3, 4 or 6");
}

void storeFluid(Model& m, const Geom& geom) {
  if (geom.fluid_ellipsoid <= 0) return;
  double* row = m.geom_fluid[geom.id].data();
  row[0] = geom.fluid_ellipsoid;
  std::ranges::copy(geom.fluid_coefs, row + 1);
}

// It is given in the frame that the geom has before that moves to the center of its mesh.
void storeSurfaceVelocity(Build& build, const Geom& geom) {
  if (geom.meshname->empty()) return;
  const MeshPlan& mesh = *build.meshes.at(&build.find(mjOBJ_MESH, *geom.meshname));
  Pose shift = mesh.frame;
  if (!hasMeshShape(geom.type) && geom.origin->compiler.fitaabb)
    shift.pos = shift * mesh.bounds.center();
  const Motion<double> given{Vec3d::load(geom.surfacevel + 3), Vec3d::load(geom.surfacevel)};
  double* stored = build.m.geom_surfacevel[geom.id].data();
  (shift.quat.inverse() * given.at(shift.pos)).store(stored);
  (shift.quat.inverse() * given.angular).store(stored + 3);
}

void storeGeom(Build& build, const Geom& geom) {
  Model& m = build.m;
  const Placement& placed = build.placements.at(&geom);
  const int g = geom.id, b = m.geom_bodyid[g] = placed.body->id;
  checkContactDimension(geom.condim);
  if (geom.type == mjGEOM_PLANE && lastDof(m, b) >= 0)
    fail("a plane cannot be on a body that moves");
  m.geom_pos[g] = placed.pose.pos;
  m.geom_quat[g] = placed.pose.quat;
  m.geom_size[g] = placed.size;
  m.geom_plugin[g] = instanceId(build, geom.plugin, mjPLUGIN_SDF);
  m.geom_dataid[g] = geom.type == mjGEOM_HFIELD ? build.idOf(mjOBJ_HFIELD, *geom.hfieldname)
                                                : build.optionalId(mjOBJ_MESH, *geom.meshname);
  const bool is_fitted = !hasMeshShape(geom.type) && geom.type != mjGEOM_HFIELD;
  if (is_fitted && !hasQuirk(build.spec.option, quirk::kFittedGeomsNameMeshes))
    m.geom_dataid[g] = -1;
  const bool inherits = hasMeshShape(geom.type) && geom.material->empty();
  m.geom_matid[g] = build.optionalId(
      mjOBJ_MATERIAL, *(inherits ? build.all<Mesh>()[m.geom_dataid[g]]->material : geom.material));
  // The viewer paints a geom that has the built-in color.
  if (hasMeshShape(geom.type) && m.mesh_paintadr[m.geom_dataid[g]] >= 0 &&
      showsPaint(geom, *build.all<Mesh>()[m.geom_dataid[g]]))
    std::copy_n(initialValues<mjsGeom>().rgba, 3, m.geom_rgba[g].data());
  storeFluid(m, geom);
  storeSurfaceVelocity(build, geom);

  if (m.body_geomnum[b]++ == 0) m.body_geomadr[b] = g;
}

// Sorts a kind by the signature of its two bodies, as MuJoCo does, which changes its ids.
template <class N, class SignatureOf>
void sortBySignature(Build& build, SignatureOf signature_of) {
  std::unordered_map<const N*, unsigned> signatures;
  build.each<N>([&](N& node) { signatures[&node] = signature_of(node); });
  std::ranges::stable_sort(build.all<N>(), {}, [&](const N* node) { return signatures[node]; });
  for (int id = 0; N * node : build.all<N>()) node->id = id++;
}

}  // namespace

void storeGeomsAndSites(Build& build) {
  Model& m = build.m;
  build.storePlain<Geom>(&mjModel::ngeom);
  build.each<Geom>([&](Geom& geom) { storeGeom(build, geom); });

  build.storePlain<Site>(&mjModel::nsite);
  build.each<Site>([&](Site& site) {
    const Placement& placed = build.placements.at(&site);
    m.site_bodyid[site.id] = placed.body->id;
    m.site_pos[site.id] = placed.pose.pos;
    m.site_quat[site.id] = placed.pose.quat;
    m.site_size[site.id] = placed.size;
    const int mesh = m.site_dataid[site.id] = build.optionalId(mjOBJ_MESH, *site.meshname);
    const bool inherits = mesh >= 0 && site.material->empty();
    m.site_matid[site.id] = build.optionalId(
        mjOBJ_MATERIAL, *(inherits ? build.all<Mesh>()[mesh]->material : site.material));
  });
}

void storeContactPairs(Build& build) {
  Model& m = build.m;
  const auto geomsOfPair = [&](const Pair& pair) {
    const int a = build.idOf(mjOBJ_GEOM, *pair.geomname1),
              b = build.idOf(mjOBJ_GEOM, *pair.geomname2);
    return m.geom_bodyid[a] <= m.geom_bodyid[b] ? std::pair(a, b) : std::pair(b, a);
  };
  const auto signatureOfPair = [&](const Pair& pair) {
    const auto [a, b] = geomsOfPair(pair);
    return pairSignature(m.geom_bodyid[a], m.geom_bodyid[b]);
  };
  sortBySignature<Pair>(build, signatureOfPair);
  build.storePlain<Pair>(&mjModel::npair);
  build.each<Pair>([&](Pair& pair) {
    checkContactDimension(pair.condim);
    std::tie(m.pair_geom1[pair.id], m.pair_geom2[pair.id]) = geomsOfPair(pair);
    m.pair_signature[pair.id] = signatureOfPair(pair);
  });

  const auto signatureOfExclude = [&](const Exclude& exclude) {
    return pairSignature(build.idOf(mjOBJ_BODY, *exclude.bodyname1),
                         build.idOf(mjOBJ_BODY, *exclude.bodyname2));
  };
  sortBySignature<Exclude>(build, signatureOfExclude);
  build.storePlain<Exclude>(&mjModel::nexclude);
  build.each<Exclude>(
      [&](Exclude& exclude) { m.exclude_signature[exclude.id] = signatureOfExclude(exclude); });
}

}  // namespace supple
