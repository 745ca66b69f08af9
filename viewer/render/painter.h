// Draws a scene from one eye: shadow maps, the mirror image, solids, sky, then blended shapes.
#pragma once

#include <span>

#include "viewer/render/shaders.h"

namespace supple::viewer {

// Depth is stored as 1 at the near plane and 0 at the far one, which suits a float buffer.
class Painter {
 public:
  Painter(GlObjects& objects, const GlFeatures& features, Assets& assets, const mjVisual& visual);

  void paint(mjvScene& scene, const View& view, mjrRect viewport, const mjrContext& settings);

  // Either may be null. The depths are as stored.
  void paintImage(const mjtByte* rgb, const float* depth, mjrRect viewport);

 private:
  void setLights(const mjvScene& scene, const View& view, const mjrContext& settings);
  void setAtmosphere(const mjvScene& scene, const View& view, const mjrContext& settings);
  void setView(const View& view, const Plane& keep_above, float brightness);
  void sendValues();

  void paintShadowMaps(std::span<const View> lights, int size);
  void paintMirror(const mjvScene& scene, const View& view, const Mirror& mirror);
  void paintShapes(const mjvScene& scene, bool with_sky);
  void paintBatch(const mjvScene& scene, const Batch& batch);
  void submit(const Batch& batch);

  GlFeatures features_;
  Assets& assets_;
  Shaders shaders_;
  Color haze_color_;
  float haze_share_;
  GLuint layout_, empty_layout_, instances_, values_buffer_, shadow_target_, shadow_maps_,
      images_[2];
  std::array<int, 2> shadow_shape_{};  // size and layers
  PassValues values_{};
  DrawList list_;
};

}  // namespace supple::viewer
