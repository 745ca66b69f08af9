// Flat triangles, colored and masked by a texture: what text and plots are made of.
#pragma once

#include <cstdint>

#include "viewer/render/gl.h"

namespace supple::viewer {

class Canvas {
 public:
  struct Vertex {
    float x, y, u, v;
    std::array<uint8_t, 4> color;
  };

  explicit Canvas(GlObjects& objects);

  // Gets ready to draw from these vertices. (left, bottom) and (right, top) are the viewport's
  // corners in their coordinates.
  void load(const void* vertices, size_t count, float left, float bottom, float right,
            float top) const;

  // Fills a texture with opacities, one byte per pixel.
  static void setMask(GLuint texture, int width, int height, const uint8_t* opacities);

 private:
  GLuint program_, layout_, vertices_;
};

}  // namespace supple::viewer
