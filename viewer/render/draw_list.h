// A scene's shapes, sorted into batches that one instanced call can draw.
#pragma once

#include <optional>
#include <tuple>

#include "viewer/render/assets.h"
#include "viewer/render/view.h"
#include "viewer/scene/color.h"

namespace supple::viewer {

// One copy of a mesh, as the vertex shader reads it.
struct Instance {
  float placement[3][4];  // rotation, then position
  float scale[3];
  float stretch;  // how far a capsule's caps move out, in radii
  Color color;
  float emission, specular, shininess;
  float hazy;        // 1 on an endless plane
  float mapping[4];  // scale and offset of uv, or scale of the direction into a cube
};

enum class Finish { kPlain, kFlatTexture, kCubeTexture, kPainted, kUnlit };

// Offscreen pictures are lit at vertices, as MuJoCo's are, since policies were trained on those.
enum class Lighting { kAtPixels, kAtVertices };

// What the instances of a batch share.
struct Style {
  const Mesh* mesh;
  Finish finish;
  GLuint texture;
  float line_width;
  bool two_sided, casts_shadow;

  auto key() const {
    return std::tuple(mesh, finish, texture, line_width, two_sided, casts_shadow);
  }
};

struct Batch {
  Style style;
  int first, count;
};

struct Mirror {
  Plane plane;
  float reflectance;
  Batch face, geom;
};

struct DrawList {
  std::vector<Instance> instances;
  std::vector<Batch> opaque, blended;  // the blended go from far to near
  std::optional<Mirror> mirror;        // its geom is in neither list
  std::optional<Plane> ground;         // the first endless plane under the eye
  std::vector<Sphere> casters;
};

// Also fills in the scene's camdist, transparent and geomorder.
DrawList makeDrawList(mjvScene& scene, const View& view, int viewport_height, float line_width,
                      Lighting lighting, Assets& assets);

}  // namespace supple::viewer
