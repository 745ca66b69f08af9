#include "viewer/render/sketch.h"

#include <bit>

#include "viewer/render/typeface.h"

namespace supple::viewer {
namespace {

constexpr float kPixelsPerLine = 15;  // at 100%
constexpr float kDescent = 0.24f;     // share of a line below the baseline

}  // namespace

void Fonts::rasterize(int percent) {
  const float height = std::max(kPixelsPerLine * percent / 100, 9.0f);
  side_ = std::bit_ceil(static_cast<unsigned>(26 * height));
  std::vector<uint8_t> pixels(side_ * side_);
  stbtt_pack_context packer;
  stbtt_PackBegin(&packer, pixels.data(), side_, side_ - 2, 0, 1, nullptr);
  for (int big : upTo(2)) {
    Face& face = faces_[big];
    face.line_height = std::lround(height * (1 + big));
    stbtt_PackFontRange(&packer, typeface().data(), 0, face.line_height, kFirst, kCount,
                        face.glyphs.data());
  }
  stbtt_PackEnd(&packer);
  // Solid shapes read the last corner.
  pixels.back() = 255;
  Canvas::setMask(texture_, side_, side_, pixels.data());
}

template <class Visit>
float Fonts::layOut(int font, std::string_view text, Visit visit) const {
  float x = 0;
  for (size_t i = 0; i < text.size(); i++) {
    int code = static_cast<uint8_t>(text[i]);
    if (code < kFirst || (code & 0xC0) == 0x80) continue;
    if (code >= 0xC0)
      code = code <= 0xC3 && i + 1 < text.size() ? (code & 3) << 6 | (text[i + 1] & 0x3F) : '?';
    const stbtt_packedchar& glyph = faces_[font == mjFONT_BIG].glyphs[std::max(code - kFirst, 0)];
    visit(glyph, x);
    x += std::round(glyph.xadvance);
  }
  return x;
}

int Fonts::width(int font, std::string_view text) const {
  return layOut(font, text, [](const stbtt_packedchar&, float) {});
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
  const float baseline = std::round(y + kDescent * fonts_.lineHeight(font)), side = fonts_.side_;
  fonts_.layOut(font, text, [&](const stbtt_packedchar& glyph, float along) {
    const float left = std::round(x) + along + glyph.xoff,
                right = left + (glyph.xoff2 - glyph.xoff);
    const float top = baseline - glyph.yoff, bottom = baseline - glyph.yoff2;
    const float u0 = glyph.x0 / side, u1 = glyph.x1 / side, v0 = glyph.y0 / side,
                v1 = glyph.y1 / side;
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
