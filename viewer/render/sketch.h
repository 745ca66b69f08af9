// Text, rectangles and lines in pixel coordinates.
#pragma once

#include <supple/render.h>

#include <string_view>

#include "viewer/render/canvas.h"
#include "viewer/scene/color.h"

namespace supple::viewer {

inline bool contains(mjrRect area, int x, int y) {
  return x >= area.left && x < area.left + area.width && y >= area.bottom &&
         y < area.bottom + area.height;
}

// The Latin-1 characters in the normal and the big size, on one texture.
class Fonts {
 public:
  explicit Fonts(GlObjects& objects) : texture_(objects.texture()) {}

  void rasterize(int percent);

  // `font` is an mjtFont.
  int lineHeight(int font) const { return faces_[font == mjFONT_BIG].line_height; }
  int width(int font, std::string_view text) const;

 private:
  friend class Sketch;
  static constexpr int kFirst = ' ', kCount = 256 - kFirst;

  // In pixels.
  struct Glyph {
    int column, row, width, height;  // in the texture, whose first row is the top one
    int left, top;                   // from the pen, on the baseline
    int advance;
  };

  struct Face {
    std::array<Glyph, kCount> glyphs;
    int line_height;
  };

  // Calls visit(glyph, x) along UTF-8 text, and gives the width.
  template <class Visit>
  float layOut(int font, std::string_view text, Visit visit) const;

  GLuint texture_;
  int columns_ = 1, rows_ = 1;  // of the texture
  Face faces_[2]{};
};

// Collects shapes, then draws them at once.
class Sketch {
 public:
  Sketch(const Canvas& canvas, const Fonts& fonts) : canvas_(canvas), fonts_(fonts) {}

  const Fonts& fonts() const { return fonts_; }

  void rectangle(mjrRect area, const Color& color);
  void line(float x0, float y0, float x1, float y1, float width, const Color& color);
  // (x, y) is the lower left of the line of text.
  void text(int font, std::string_view text, float x, float y, const Color& color);

  // Draws what has been collected, cut to `area`, and starts afresh.
  void draw(mjrRect area);

 private:
  void quad(const std::array<std::array<float, 4>, 4>& corners, const Color& color);

  const Canvas& canvas_;
  const Fonts& fonts_;
  std::vector<Canvas::Vertex> vertices_;
};

}  // namespace supple::viewer
