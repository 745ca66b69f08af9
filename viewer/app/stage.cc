#include "viewer/app/stage.h"

#include <png.h>

#include <algorithm>
#include <utility>

namespace supple::viewer {
namespace {

// Room for every decoration, with the contacts of a dense pile.
int shapesNeeded(const mjModel& m) { return 120000 + 12 * (m.ngeom + m.nsite + m.nbody + m.nwrap); }

}  // namespace

Stage::Stage() {
  mjv_defaultScene(&scene_);
  mjr_defaultContext(&context_);
}

Stage::~Stage() {
  mjv_freeScene(&scene_);
  mjr_freeContext(&context_);
}

void Stage::update(Session& session, int font_scale, bool show_targets) {
  const mjModel* m = session.world.model.get();
  if (std::exchange(generation_, session.generation) != session.generation) {
    mjv_makeScene(m, &scene_, m ? shapesNeeded(*m) : 0);
    mjr_makeContext(m, &context_, font_scale);
  }
  if (font_scale != context_.fontScale) mjr_changeFont(font_scale, &context_);
  if (!m) return;
  // A context has these as they were when it was made, and the person may have edited them.
  context_.fogStart = m->stat.extent * m->vis.map.fogstart;
  context_.fogEnd = m->stat.extent * m->vis.map.fogend;
  context_.shadowClip = m->stat.extent * m->vis.map.shadowclip;
  std::ranges::copy(m->vis.rgba.fog, context_.fogRGBA);
  for (const auto& [type, id] : std::exchange(session.stale_assets, {})) {
    (type == mjOBJ_MESH      ? mjr_uploadMesh
     : type == mjOBJ_TEXTURE ? mjr_uploadTexture
                             : mjr_uploadHField)(m, &context_, id);
  }
  mjv_updateScene(m, &session.d(), &session.options, &session.perturb, &session.camera, mjCAT_ALL,
                  &scene_);
  if (show_targets) addTargets(*m, session.d(), scene_);
  const int extras = std::min<int64_t>(session.script_geoms.size(), scene_.maxgeom - scene_.ngeom);
  std::copy_n(session.script_geoms.begin(), extras, scene_.geoms + scene_.ngeom);
  scene_.ngeom += extras;
  std::ranges::copy(session.effects, scene_.flags);
  overlays_ = session.overlays;
}

void Stage::draw(mjrRect viewport) {
  mjr_render(viewport, &scene_, &context_);
  for (const auto& [area, rgb] : overlays_.images)
    mjr_drawPixels(rgb->data(), nullptr, area, &context_);
  for (const auto& [area, figure] : overlays_.figures) mjr_figure(area, figure.get(), &context_);
  for (const auto& [font, position, left, right] : overlays_.texts)
    mjr_overlay(font, position, viewport, left.c_str(), right.c_str(), &context_);
}

std::vector<mjtByte> Stage::read(mjrRect area) const {
  std::vector<mjtByte> pixels(3 * area.width * area.height);
  mjr_readPixels(pixels.data(), nullptr, area, &context_);
  return pixels;
}

void Stage::save(mjrRect area, const std::filesystem::path& path) const {
  if (area.width <= 0 || area.height <= 0)
    throw std::runtime_error("cannot write " + path.string() + ": the scene has no area");
  const int row = 3 * area.width;
  const std::vector<mjtByte> pixels = read(area);
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = png_uint_32(area.width),
                  .height = png_uint_32(area.height),
                  .format = PNG_FORMAT_RGB};
  // OpenGL's first row is the lowest, which a negative stride says.
  if (!png_image_write_to_file(&image, path.string().c_str(), 0, pixels.data(), -row, nullptr))
    throw std::runtime_error("cannot write " + path.string() + ": " + image.message);
}

}  // namespace supple::viewer
