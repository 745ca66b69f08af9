// The shaders of a scene, and the values that they all read.
#pragma once

#include <map>

#include "viewer/render/draw_list.h"

namespace supple::viewer {

constexpr int kMostLights = 16, kMostShadows = 4;

using Float4 = std::array<float, 4>;
using Rows = std::array<Float4, 4>;

// These two mirror the uniform block in shaders.cc, which describes the members.
struct LightValues {
  Float4 position, direction, attenuation, ambient, diffuse, specular;
};

struct PassValues {
  Rows projection;
  Float4 eye, depth, clip_plane, fog_color, haze_color, ranges, levels, ground;
  Rows rays;
  LightValues lights[kMostLights];
  Rows shadow_projections[kMostShadows];
  Float4 shadow_texels[kMostShadows];
};

// Compiled when first used, and specialized for the lights, since a software renderer pays for
// every branch.
class Shaders {
 public:
  explicit Shaders(GlObjects& objects) : objects_(objects) {}

  void resetLights(Lighting lighting) {
    lighting_ = lighting;
    plain_lights_.clear();
    casting_lights_.clear();
    shadowed_.clear();
  }
  // `shadow` is the light's layer of the shadow maps, or -1.
  void addLight(int index, bool positional, int shadow);

  void useSurface(Finish finish);
  void useDepthShade() { useGeometry("#define DEPTH_SHADE\n"); }
  void useOutline() { useGeometry("#define OUTLINE\n"); }
  void useSky();
  // Copies the color on texture unit 0 and the depth on unit 1 to the viewport.
  void useImage();

 private:
  void useGeometry(const std::string& definitions);
  void use(const std::string& definitions, const char* vertex, const char* fragment);

  GlObjects& objects_;
  Lighting lighting_ = Lighting::kAtPixels;
  // GLSL: terms of a sum, statements that fill `cast_light`, and terms that dim those.
  std::string plain_lights_, casting_lights_, shadowed_;
  std::map<std::string, GLuint> programs_;
};

}  // namespace supple::viewer
