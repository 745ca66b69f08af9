#include "viewer/render/sketch.h"

#include <ft2build.h>
#include FT_FREETYPE_H

#include <bit>
#include <memory>

#include "engine/base/error.h"
#include "viewer/render/typeface.h"

namespace supple::viewer {
namespace {

constexpr float kPixelsPerLine = 15;  // at 100%
constexpr float kDescent = 0.24f;     // share of a line below the baseline
constexpr float kLinesAcross = 26;    // the width of the texture, which makes it about square
constexpr int kUnitsPerPixel = 64;    // of FreeType's lengths

}  // namespace

void Fonts::rasterize(int percent) {
  FT_Library library = nullptr;
  FT_Face outlines = nullptr;
  FT_Init_FreeType(&library);
  const std::unique_ptr<FT_LibraryRec_, decltype(&FT_Done_FreeType)> owner(library,
                                                                           FT_Done_FreeType);
  if (FT_New_Memory_Face(library, typeface().data(), typeface().size(), 0, &outlines))
    fail("the font that was built in cannot be read");

  // The glyphs lie on shelves, a pixel apart.
  const float height = std::max(kPixelsPerLine * percent / 100, 9.0f);
  columns_ = std::bit_ceil(static_cast<unsigned>(kLinesAcross * height));
  rows_ = 0;
  std::vector<uint8_t> pixels;
  int column = 0, shelf = 0;
  for (int big : upTo(2)) {
    Face& face = faces_[big];
    face.line_height = std::lround(height * (1 + big));
    FT_Size_RequestRec size{.type = FT_SIZE_REQUEST_TYPE_REAL_DIM,
                            .height = FT_Long{kUnitsPerPixel} * face.line_height};
    FT_Request_Size(outlines, &size);
    for (int i : upTo(kCount)) {
      if (FT_Load_Char(outlines, kFirst + i,
                       FT_LOAD_RENDER | FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP))
        fail("the font that was built in cannot draw the character {}", kFirst + i);
      const FT_GlyphSlotRec& drawn = *outlines->glyph;
      Glyph& glyph = face.glyphs[i];
      glyph = {.width = int(drawn.bitmap.width),
               .height = int(drawn.bitmap.rows),
               .left = drawn.bitmap_left,
               .top = drawn.bitmap_top,
               .advance = int(drawn.advance.x + kUnitsPerPixel / 2) / kUnitsPerPixel};
      if (column + glyph.width >= columns_) {
        column = 0;
        shelf = rows_;
      }
      glyph.column = column;
      glyph.row = shelf;
      column += glyph.width + 1;
      rows_ = std::max(rows_, shelf + glyph.height + 1);
      pixels.resize(rows_ * columns_);
      for (int y : upTo(glyph.height)) {
        std::copy_n(drawn.bitmap.buffer + y * drawn.bitmap.pitch, glyph.width,
                    &pixels[(glyph.row + y) * columns_ + glyph.column]);
      }
    }
  }
  // Solid shapes read the last corner.
  pixels.back() = 255;
  Canvas::setMask(texture_, columns_, rows_, pixels.data());
}

template <class Visit>
float Fonts::layOut(int font, std::string_view text, Visit visit) const {
  float x = 0;
  for (size_t i = 0; i < text.size(); i++) {
    int code = static_cast<uint8_t>(text[i]);
    if (code < kFirst || (code & 0xC0) == 0x80) continue;
    if (code >= 0xC0)
      code = code <= 0xC3 && i + 1 < text.size() ? (code & 3) << 6 | (text[i + 1] & 0x3F) : '?';
    const Glyph& glyph = faces_[font == mjFONT_BIG].glyphs[std::max(code - kFirst, 0)];
    visit(glyph, x);
    x += glyph.advance;
  }
  return x;
}

int Fonts::width(int font, std::string_view text) const {
  return layOut(font, text, [](const Glyph&, float) {});
}

void Sketch::quad(const std::array<std::array<float, 4>, 4>& corners, const Color& color) {
  std::array<uint8_t, 4> bytes;
  for (int i : upTo(4)) bytes[i] = std::lround(255 * std::clamp(color[i], 0.0f, 1.0f));
  for (int i : {0, 1, 2, 0, 2, 3})
    vertices_.push_back({corners[i][0], corners[i][1], corners[i][2], corners[i][3], bytes});
}

void Sketch::rectangle(mjrRect area, const Color& color) {
  const float middle = area.bottom + area.height / 2.0f;
  if (area.width > 0 && area.height > 0)
    line(area.left, middle, area.left + area.width, middle, area.height, color);
}

void Sketch::line(float x0, float y0, float x1, float y1, float width, const Color& color) {
  const float length = std::hypot(x1 - x0, y1 - y0);
  if (!(length > 0) || std::isinf(length)) return;
  const float dx = (y1 - y0) / length * width / 2, dy = (x0 - x1) / length * width / 2;
  quad({{{x0 + dx, y0 + dy, 1, 1},
         {x1 + dx, y1 + dy, 1, 1},
         {x1 - dx, y1 - dy, 1, 1},
         {x0 - dx, y0 - dy, 1, 1}}},
       color);
}

void Sketch::text(int font, std::string_view text, float x, float y, const Color& color) {
  if (font == mjFONT_SHADOW)
    this->text(mjFONT_NORMAL, text, x + 1, y - 1, {0, 0, 0, 0.8f * color[3]});
  const float baseline = std::round(y + kDescent * fonts_.lineHeight(font));
  const float columns = fonts_.columns_, rows = fonts_.rows_;
  fonts_.layOut(font, text, [&](const Fonts::Glyph& glyph, float along) {
    const float left = std::round(x) + along + glyph.left, right = left + glyph.width;
    const float top = baseline + glyph.top, bottom = top - glyph.height;
    const float u0 = glyph.column / columns, u1 = (glyph.column + glyph.width) / columns;
    const float v0 = glyph.row / rows, v1 = (glyph.row + glyph.height) / rows;
    quad({{{left, bottom, u0, v1},
           {right, bottom, u1, v1},
           {right, top, u1, v0},
           {left, top, u0, v0}}},
         color);
  });
}

void Sketch::draw(mjrRect area) {
  if (area.width > 0 && area.height > 0) {
    gl->Viewport(area.left, area.bottom, area.width, area.height);
    canvas_.load(vertices_.data(), vertices_.size(), area.left, area.bottom, area.left + area.width,
                 area.bottom + area.height);
    gl->BindTexture(GL_TEXTURE_2D, fonts_.texture_);
    gl->DrawArrays(GL_TRIANGLES, 0, vertices_.size());
    glTidyUp();
  }
  vertices_.clear();
}

}  // namespace supple::viewer
