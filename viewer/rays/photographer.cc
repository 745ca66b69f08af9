// Each thread fills one scene with a world after another, and casts rays at it.
#include "engine/batch/photographer.h"

#include <utility>

#include "generated/api.h"
#include "viewer/rays/ray_renderer.h"
#include "viewer/scene/builder.h"
#include "viewer/scene/deformable.h"

namespace supple {
namespace viewer {
namespace {

mjvOption optionsOf(const mjBatchPictures& pictures) {
  mjvOption options;
  api::mjv_defaultOption(&options);
  std::ranges::fill(options.sitegroup, 0);
  if (pictures.option) options = *pictures.option;
  options.flags[mjVIS_ISLAND] = 0;  // they are no part of the state
  std::ranges::fill(options.offset, 0);
  return options;
}

template <class T>
T* pictureAt(T* pictures, int64_t position, int64_t entries) {
  return pictures ? pictures + position * entries : nullptr;
}

// One thread's scene and renderer.
class Studio {
 public:
  explicit Studio(SharedAssets& assets) : renderer_(assets) {}
  Studio(const Studio&) = delete;
  Studio& operator=(const Studio&) = delete;
  ~Studio() { api::mjv_freeScene(&scene_); }

  void take(const PictureJob& job, int position, const mjModel& m, mjData& d) {
    const mjBatchPictures& pictures = job.pictures;
    pose(m, d);
    fillScene(m, d, job.camera, optionsOf(pictures));
    scene_.flags[mjRND_SHADOW] = pictures.shadows;
    scene_.flags[mjRND_REFLECTION] = pictures.reflections;
    const int64_t pixels = int64_t{pictures.height} * pictures.width;
    renderer_.draw(m, scene_,
                   {pictures.height, pictures.width, pictureAt(pictures.rgb, position, 3 * pixels),
                    pictureAt(pictures.depth, position, pixels),
                    pictureAt(pictures.segmentation, position, 2 * pixels)});
  }

 private:
  static void pose(const mjModel& m, mjData& d) {
    api::mj_kinematics(&m, &d);
    api::mj_comPos(&m, &d);
    api::mj_camlight(&m, &d);
    if (m.nflex > 0) api::mj_flex(&m, &d);
    if (m.ntendon > 0) api::mj_tendon(&m, &d);
  }

  // As mjv_updateScene, but with nothing that comes from forces, which the data has of another
  // world: no decorations, no shapes from plugins, and no tint of a tendon by its friction.
  void fillScene(const mjModel& m, mjData& d, mjvCamera camera, const mjvOption& options) {
    if (!scene_.geoms || !fits(scene_, m) ||
        !std::equal(m.flex_edge, m.flex_edge + 2 * m.nflexedge, scene_.flexedge))
      api::mjv_makeScene(&m, &scene_, static_cast<int>(m.ngeom) + 1);
    const int friction_rows = std::exchange(d.nf, 0);
    while (!addShapes(m, d, options)) api::mjv_makeScene(&m, &scene_, 2 * scene_.maxgeom);
    d.nf = friction_rows;
    api::mjv_updateCamera(&m, &d, &camera, &scene_);
    api::mjv_makeLights(&m, &d, &scene_);
    poseFlexes(m, d, options, scene_);
    if (options.flags[mjVIS_SKIN]) api::mjv_updateSkin(&m, &d, &scene_);
  }

  // Gives whether they all had room.
  bool addShapes(const mjModel& m, mjData& d, const mjvOption& options) {
    scene_.ngeom = 0;
    scene_.status = 1;  // as if it had warned of being full
    api::mjv_addGeoms(&m, &d, &options, nullptr, mjCAT_STATIC | mjCAT_DYNAMIC, &scene_);
    return scene_.ngeom < scene_.maxgeom;
  }

  mjvScene scene_{};
  RayRenderer renderer_;
};

class RayPhotographer : public Photographer {
 public:
  RayPhotographer(const mjModel& shared, int threads) : assets_(shared) {
    while (std::ssize(studios_) < threads) studios_.emplace_back(assets_);
  }

  void take(const PictureJob& job, int position, const mjModel& m, mjData& d, int thread) override {
    studios_[thread].take(job, position, m, d);
  }

 private:
  SharedAssets assets_;
  std::deque<Studio> studios_;
};

}  // namespace
}  // namespace viewer

std::unique_ptr<Photographer> makePhotographer(const mjModel& shared, int threads) {
  return std::make_unique<viewer::RayPhotographer>(shared, threads);
}

}  // namespace supple
