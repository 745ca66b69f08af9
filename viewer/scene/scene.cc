// A scene's memory, its lights, and the order in which it is filled.
#include "engine/base/error.h"
#include "generated/api.h"
#include "viewer/scene/builder.h"
#include "viewer/scene/camera.h"
#include "viewer/scene/deformable.h"

namespace supple {
namespace viewer {
namespace {

template <class T>
T* copyOf(const T* values, int64_t count) {
  T* copy = new T[count];
  std::copy_n(values, count, copy);
  return copy;
}

void allocateFlexes(const mjModel& m, mjvScene& scene) {
  scene.nflex = m.nflex;
  scene.flexedgeadr = copyOf(m.flex_edgeadr, m.nflex);
  scene.flexedgenum = copyOf(m.flex_edgenum, m.nflex);
  scene.flexvertadr = copyOf(m.flex_vertadr, m.nflex);
  scene.flexvertnum = copyOf(m.flex_vertnum, m.nflex);
  scene.flexedge = copyOf(m.flex_edge, 2 * m.nflexedge);
  scene.flexvert = new float[3 * m.nflexvert]();
  for (int** counts : {&scene.flexfaceadr, &scene.flexfacenum, &scene.flexfaceused})
    *counts = new int[m.nflex]();
  int64_t faces = 0;
  for (int flex : upTo(m.nflex)) {
    scene.flexfaceadr[flex] = faces;
    faces += scene.flexfacenum[flex] = mostFaces(m, flex);
  }
  scene.flexface = new float[9 * faces]();
  scene.flexnormal = new float[9 * faces]();
  scene.flextexcoord = new float[6 * faces]();
}

void allocateSkins(const mjModel& m, mjvScene& scene) {
  scene.nskin = m.nskin;
  scene.skinfacenum = copyOf(m.skin_facenum, m.nskin);
  scene.skinvertadr = copyOf(m.skin_vertadr, m.nskin);
  scene.skinvertnum = copyOf(m.skin_vertnum, m.nskin);
  scene.skinvert = new float[3 * m.nskinvert]();
  scene.skinnormal = new float[3 * m.nskinvert]();
}

mjvLight headlight(const mjModel& m, const mjvScene& scene) {
  mjvLight light{.id = -1,
                 .type = mjLIGHT_DIRECTIONAL,
                 .texid = -1,
                 .headlight = 1,
                 .bulbradius = 0.02f,
                 .range = 10};
  const Eye eye = eyeInModel(scene);
  eye.pos.store(light.pos);
  eye.forward.store(light.dir);
  std::ranges::copy(m.vis.headlight.ambient, light.ambient);
  std::ranges::copy(m.vis.headlight.diffuse, light.diffuse);
  std::ranges::copy(m.vis.headlight.specular, light.specular);
  return light;
}

mjvLight modelLight(const mjModel& m, const mjData& d, int id) {
  mjvLight light{.id = id,
                 .type = m.light_type[id],
                 .texid = m.light_texid[id],
                 .cutoff = m.light_cutoff[id],
                 .exponent = m.light_exponent[id],
                 .castshadow = m.light_castshadow[id],
                 .bulbradius = m.light_bulbradius[id],
                 .intensity = m.light_intensity[id],
                 .range = m.light_range[id],
                 .softness = m.light_softness[id]};
  vectorAt(d.light_xpos, id).store(light.pos);
  vectorAt(d.light_xdir, id).store(light.dir);
  vectorAt(m.light_attenuation, id).store(light.attenuation);
  vectorAt(m.light_ambient, id).store(light.ambient);
  vectorAt(m.light_diffuse, id).store(light.diffuse);
  vectorAt(m.light_specular, id).store(light.specular);
  return light;
}

void shift(float* points, int64_t count, const float* offset) {
  for (int64_t i : upTo(3 * count)) points[i] += offset[i % 3];
}

// The flexes, the skins and the model's lights, whose shapes say nothing of where they are.
void shiftSurfacesAndLights(const mjModel& m, const mjvOption& options, mjvScene& scene) {
  if (isZero(vectorAt(options.offset))) return;
  shift(scene.flexvert, m.nflexvert, options.offset);
  for (int flex : upTo(m.nflex)) {
    shift(scene.flexface + int64_t{9} * scene.flexfaceadr[flex],
          int64_t{3} * scene.flexfaceused[flex], options.offset);
  }
  if (options.flags[mjVIS_SKIN]) shift(scene.skinvert, m.nskinvert, options.offset);
  for (int i : upTo(scene.nlight)) {
    if (!scene.lights[i].headlight) shift(scene.lights[i].pos, 1, options.offset);
  }
}

void shiftShapesFrom(int first, const mjvOption& options, mjvScene& scene) {
  for (int i : run(first, scene.ngeom - first)) shift(scene.geoms[i].pos, 1, options.offset);
}

void checkFit(const mjvScene& scene, const mjModel& m) {
  if (!fits(scene, m)) fail("the scene was made for a model with other flexes or skins");
}

}  // namespace

bool fits(const mjvScene& scene, const mjModel& m) {
  if (scene.nflex != m.nflex || scene.nskin != m.nskin) return false;
  for (int flex : upTo(m.nflex)) {
    if (scene.flexvertnum[flex] != m.flex_vertnum[flex] ||
        scene.flexfacenum[flex] != mostFaces(m, flex))
      return false;
  }
  return std::equal(m.skin_vertnum, m.skin_vertnum + m.nskin, scene.skinvertnum);
}

}  // namespace viewer

using namespace viewer;

void api::mjv_makeScene(const mjModel* m, mjvScene* scn, int maxgeom) {
  if (maxgeom < 0) fail("a scene cannot have room for {} shapes", maxgeom);
  api::mjv_freeScene(scn);
  scn->geoms = new mjvGeom[maxgeom]();
  scn->geomorder = new int[maxgeom]();
  scn->maxgeom = maxgeom;
  scn->scale = scn->rotate[0] = 1;
  for (int flag : upTo(mjNRNDFLAG)) scn->flags[flag] = *mjRNDSTRING[flag][1] == '1';
  if (m) {
    allocateFlexes(*m, *scn);
    allocateSkins(*m, *scn);
  }
}

void api::mjv_freeScene(mjvScene* scn) {
  mjvScene& s = *scn;
  delete[] s.geoms;
  for (int* array :
       {s.geomorder, s.flexedgeadr, s.flexedgenum, s.flexvertadr, s.flexvertnum, s.flexfaceadr,
        s.flexfacenum, s.flexfaceused, s.flexedge, s.skinfacenum, s.skinvertadr, s.skinvertnum}) {
    delete[] array;
  }
  for (float* array :
       {s.flexvert, s.flexface, s.flexnormal, s.flextexcoord, s.skinvert, s.skinnormal})
    delete[] array;
  s = {};
}

void api::mjv_makeLights(const mjModel* m, const mjData* d, mjvScene* scn) {
  scn->nlight = 0;
  if (m->vis.headlight.active) scn->lights[scn->nlight++] = headlight(*m, *scn);
  for (int id : upTo(m->nlight)) {
    if (m->light_active[id] && scn->nlight < mjMAXLIGHT)
      scn->lights[scn->nlight++] = modelLight(*m, *d, id);
  }
}

void api::mjv_addGeoms(const mjModel* m, mjData* d, const mjvOption* opt, const mjvPerturb* pert,
                       int catmask, mjvScene* scn) {
  if (scn->ngeom < 0) fail("the scene's ngeom is negative");
  mjvPerturb nothing_selected;
  api::mjv_defaultPerturb(&nothing_selected);
  const int first = scn->ngeom;
  Builder builder(*m, *d, *opt, pert ? *pert : nothing_selected, catmask, *scn);
  for (const auto add : {addFlexes, addSkins, addGeoms, addSites, addTendons, addSliderCranks})
    add(builder);
  if (builder.wants(mjCAT_DECOR)) {
    for (const auto add : {addBodyMarkers, addActuators, addCamerasAndLights, addEqualities,
                           addSensors, addContacts, addBoundingBoxes, addFrames, addSelection}) {
      add(builder);
    }
  }
  shiftShapesFrom(first, *opt, *scn);
}

void api::mjv_updateSkin(const mjModel* m, const mjData* d, mjvScene* scn) {
  checkFit(*scn, *m);
  for (int skin : upTo(m->nskin)) poseSkin(*m, *d, skin, *scn);
}

void api::mjv_updateScene(const mjModel* m, mjData* d, const mjvOption* opt, const mjvPerturb* pert,
                          mjvCamera* cam, int catmask, mjvScene* scn) {
  checkFit(*scn, *m);
  scn->ngeom = 0;
  api::mjv_updateCamera(m, d, cam, scn);
  api::mjv_makeLights(m, d, scn);
  api::mjv_addGeoms(m, d, opt, pert, catmask, scn);
  const int own_shapes = scn->ngeom;
  for (int instance : upTo(m->nplugin)) {
    const mjpPlugin* plugin = mjp_getPluginAtSlot(m->plugin[instance]);
    if (plugin && plugin->visualize) plugin->visualize(m, d, opt, scn, instance);
  }
  shiftShapesFrom(own_shapes, *opt, *scn);
  poseFlexes(*m, *d, *opt, *scn);
  if (opt->flags[mjVIS_SKIN]) api::mjv_updateSkin(m, d, scn);
  shiftSurfacesAndLights(*m, *opt, *scn);
}

}  // namespace supple
