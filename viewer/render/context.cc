// Making and freeing contexts, and drawing scenes with them.
#include "viewer/render/context.h"

#include <atomic>
#include <cstring>
#include <memory>
#include <mutex>

#include "engine/base/error.h"
#include "generated/api.h"

namespace supple {
namespace viewer {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<Resources*> live;
};

// Never destroyed, since contexts may be freed while the program exits.
Registry& registry() {
  static Registry& only = *new Registry;
  return only;
}

std::atomic<bool> started = false;

void copySettings(const mjVisual& visual, double extent, mjrContext& con) {
  con.lineWidth = visual.global.linewidth;
  con.shadowClip = extent * visual.map.shadowclip;
  con.shadowScale = visual.map.shadowscale;
  con.shadowSize = visual.quality.shadowsize;
  con.fogStart = extent * visual.map.fogstart;
  con.fogEnd = extent * visual.map.fogend;
  std::ranges::copy(visual.rgba.fog, con.fogRGBA);
  con.offWidth = visual.global.offwidth;
  con.offHeight = visual.global.offheight;
  con.offSamples = visual.quality.offsamples;
  con.readPixelFormat = GL_RGB;
}

void drawLabels(const mjvScene& scene, const View& view, mjrRect viewport, Sketch sketch) {
  const Projection projection = view.projection(0, 1);
  for (const mjvGeom& geom : std::span(scene.geoms, scene.ngeom)) {
    const Vec3d pos = vectorAt(geom.pos);
    if (!geom.label[0] || !(view.depth(pos) > view.near)) continue;
    const auto share = [&](int axis) {
      return (projection[axis](pos) / projection[3](pos) + 1) / 2;
    };
    sketch.text(mjFONT_SHADOW, {geom.label, strnlen(geom.label, sizeof geom.label)},
                viewport.left + share(0) * viewport.width,
                viewport.bottom + share(1) * viewport.height, kWhite);
  }
  sketch.draw(viewport);
}

void drawBorder(const mjvScene& scene, mjrRect area, Sketch sketch) {
  const int width = scene.framewidth;
  for (int side : upTo(2)) {
    sketch.rectangle({area.left + side * (area.width - width), area.bottom, width, area.height},
                     opaque(scene.framergb));
    sketch.rectangle({area.left, area.bottom + side * (area.height - width), area.width, width},
                     opaque(scene.framergb));
  }
  sketch.draw(area);
}

}  // namespace

Resources::Resources(const GlFeatures& features, const mjModel* m, const mjVisual& visual)
    : assets(objects, features, m),
      painter(objects, features, assets, visual),
      canvas(objects),
      fonts(objects) {
  const std::lock_guard lock(registry().mutex);
  registry().live.push_back(this);
}

Resources::~Resources() {
  const std::lock_guard lock(registry().mutex);
  std::erase(registry().live, this);
}

void* requireGl() {
  void* context = currentGlContext();
  if (!context)
    fail("no OpenGL context is current on this thread; make one with EGL, GLFW or OSMesa first");
  return context;
}

Resources& resourcesOf(const mjrContext* con) {
  requireGl();
  if (!con || !con->impl_) fail("the rendering context is empty; call mjr_makeContext first");
  return *static_cast<Resources*>(con->impl_);
}

Resources& currentResources() {
  void* context = requireGl();
  const std::lock_guard lock(registry().mutex);
  for (int i : downFrom(registry().live.size())) {
    if (registry().live[i]->objects.context() == context) return *registry().live[i];
  }
  fail("nothing can be drawn before mjr_makeContext");
}

}  // namespace viewer

using namespace viewer;

void api::mjr_defaultContext(mjrContext* con) { *con = {}; }

void api::mjr_freeContext(mjrContext* con) {
  delete static_cast<Resources*>(con->impl_);
  *con = {};
}

void api::mjr_makeContext(const mjModel* m, mjrContext* con, int fontscale) {
  requireGl();
  const GlFeatures features = glFeatures();
  if (features.version < 33)
    fail("drawing needs OpenGL 3.3 or later, and the current context is older");
  api::mjr_freeContext(con);
  mjVisual visual;
  api::mj_defaultVisual(&visual);
  if (m) visual = m->vis;
  try {
    auto* resources = new Resources(features, m, visual);
    con->impl_ = resources;
    con->glInitialized = started = true;
    copySettings(visual, m ? m->stat.extent : 1, *con);
    con->ntexture = std::min<int64_t>(resources->assets.textures().size(), mjMAXTEXTURE);
    for (int id : upTo(con->ntexture)) {
      con->texture[id] = resources->assets.textures()[id].name;
      con->textureType[id] = m->tex_type[id];
    }
    api::mjr_changeFont(fontscale, con);
    setUpBuffers(*con);
    glTidyUp();
  } catch (...) {
    api::mjr_freeContext(con);
    throw;
  }
}

void api::mjr_changeFont(int fontscale, mjrContext* con) {
  if (fontscale < mjFONTSCALE_50 || fontscale > mjFONTSCALE_300)
    fail("the font scale must be from 50 to 300, not {}", fontscale);
  Fonts& fonts = resourcesOf(con).fonts;
  fonts.rasterize(con->fontScale = fontscale);
  con->charHeight = fonts.lineHeight(mjFONT_NORMAL);
  con->charHeightBig = fonts.lineHeight(mjFONT_BIG);
  for (int code : upTo(std::size(con->charWidth))) {
    con->charWidth[code] = fonts.width(mjFONT_NORMAL, std::string(1, code));
    con->charWidthBig[code] = fonts.width(mjFONT_BIG, std::string(1, code));
  }
}

void api::mjr_defaultRendererInfo(mjrRendererInfo* info) { *info = {"classic", ""}; }

void api::mjr_getRendererInfo(mjrRendererInfo* info) {
  *info = {"classic", started ? "opengl" : ""};
}

void api::mjr_uploadTexture(const mjModel* m, const mjrContext* con, int texid) {
  resourcesOf(con).assets.uploadTexture(*m, texid);
}

void api::mjr_uploadMesh(const mjModel* m, const mjrContext* con, int meshid) {
  resourcesOf(con).assets.uploadMesh(*m, meshid);
}

void api::mjr_uploadHField(const mjModel* m, const mjrContext* con, int hfieldid) {
  resourcesOf(con).assets.uploadHeightField(*m, hfieldid);
}

void api::mjr_render(mjrRect viewport, mjvScene* scn, const mjrContext* con) {
  Resources& resources = resourcesOf(con);
  if (scn->ngeom < 0 || scn->ngeom > scn->maxgeom)
    fail("the scene's ngeom is {}, but it has room for {}", scn->ngeom, scn->maxgeom);
  const mjvGLCamera middle = api::mjv_averageCamera(scn->camera, scn->camera + 1);
  const auto drawEye = [&](const mjvGLCamera& camera, mjrRect area) {
    if (area.width <= 0 || area.height <= 0) return;
    if (!(camera.frustum_far > camera.frustum_near)) {
      if (scn->ngeom > 0) fail("the scene has no camera yet; call mjv_updateScene");
      return api::mjr_rectangle(area, 0, 0, 0, 1);
    }
    const View view = View::of(camera, *scn, area);
    resources.painter.paint(*scn, view, area, *con);
    if (!scn->flags[mjRND_SEGMENT]) drawLabels(*scn, view, area, resources.sketch());
  };

  if (scn->stereo == mjSTEREO_NONE) {
    drawEye(middle, viewport);
  } else if (scn->stereo == mjSTEREO_QUADBUFFERED && con->windowStereo &&
             con->currentBuffer == mjFB_WINDOW) {
    for (int side : upTo(2)) {
      gl->DrawBuffer((con->windowDoublebuffer ? GL_BACK_LEFT : GL_FRONT_LEFT) + side);
      drawEye(scn->camera[side], viewport);
    }
    gl->DrawBuffer(con->windowDoublebuffer ? GL_BACK : GL_FRONT);
  } else {
    const int half = viewport.width / 2;
    drawEye(scn->camera[0], {viewport.left, viewport.bottom, half, viewport.height});
    drawEye(scn->camera[1],
            {viewport.left + half, viewport.bottom, viewport.width - half, viewport.height});
  }
  drawBorder(*scn, viewport, resources.sketch());
}

void api::mjr_finish() {
  requireGl();
  gl->Finish();
}

int api::mjr_getError() { return currentGlContext() ? gl->GetError() : 0; }

}  // namespace supple
