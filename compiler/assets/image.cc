#include "compiler/assets/image.h"

#include <algorithm>
#include <random>

#include "compiler/schema/limits.h"
#include "engine/base/range.h"
#include "engine/data/quirks.h"
#include "engine/math/spatial/vec3.h"

namespace supple {
namespace {

constexpr int kUp = 2, kDown = 3, kFront = 4;

// rgb1 at 1 and rgb2 at -1, along a sigmoid.
Vec3d gradient(const mjsTexture& texture, double position) {
  const double share = clamp(0.5 + position / sqrt(2 + 2 * position * position), 0, 1);
  return Vec3d::load(texture.rgb1) * share + Vec3d::load(texture.rgb2) * (1 - share);
}

// From -1 to 1.
double centered(int64_t i, int64_t size) {
  return size > 1 ? 2.0 * static_cast<double>(i) / static_cast<double>(size - 1) - 1 : 0;
}

void copyRow(Image& image, int64_t from, int64_t to) {
  std::copy_n(image.pixel(from, 0), image.width * image.channels, image.pixel(to, 0));
}

// A gradient's left half mirrors its right.
void paintMirrored(const mjsTexture& texture, int64_t row, int64_t column, double position,
                   Image& image) {
  double rgb[3];
  gradient(texture, position).store(rgb);
  image.paint(row, column, rgb);
  std::copy_n(image.pixel(row, column), image.channels, image.pixel(row, image.width - 1 - column));
}

void paintRadialGradient(const mjsTexture& texture, Image& image) {
  for (int64_t row : upTo((image.height + 1) / 2)) {
    for (int64_t column : upTo((image.width + 1) / 2)) {
      const double x = centered(column, image.width), y = centered(row, image.height);
      paintMirrored(texture, row, column, 1 - 2 * sqrt(x * x + y * y), image);
    }
    if (const int64_t below = image.height - 1 - row; below != row) copyRow(image, row, below);
  }
}

// By elevation. Each angle serves above and below the horizon, and the four sides are alike.
void paintSkyGradient(const mjsTexture& texture, Image& image) {
  const int64_t side = image.width;
  for (int64_t row : upTo((side + 1) / 2)) {
    const int64_t opposite = side - 1 - row;
    for (int64_t column : upTo((side + 1) / 2)) {
      const double x = centered(column, side), y = -centered(row, side);
      const double on_side = std::atan(y / sqrt(1 + x * x)) / (kPi / 2);
      paintMirrored(texture, row, column, on_side, image);
      paintMirrored(texture, opposite, column, -on_side, image);
      const double on_top = 1 - std::atan(sqrt(x * x + y * y)) / (kPi / 2);
      paintMirrored(texture, kUp * side + row, column, on_top, image);
      paintMirrored(texture, kDown * side + row, column, -on_top, image);
    }
    for (int face : {kUp, kDown}) {
      if (opposite != row) copyRow(image, face * side + row, face * side + opposite);
    }
  }
  for (int face : {1, kFront, kFront + 1}) {
    for (int64_t row : upTo(side)) copyRow(image, row, face * side + row);
  }
}

// Flat or checkered. Only the first row of each half is painted, and the others are copies.
void paintFace(const mjsTexture& texture, int face, int64_t height, Image& image) {
  const int64_t top = face * height;
  for (int64_t row : upTo(height)) {
    const bool upper = row < height / 2;
    if (const int64_t first = upper ? 0 : height / 2; row != first) {
      copyRow(image, top + first, top + row);
      continue;
    }
    for (int64_t column : upTo(image.width)) {
      const bool second = texture.builtin == mjBUILTIN_CHECKER
                              ? (upper != (column < image.width / 2)) != (face >= kFront)
                              : face == kDown;
      image.paint(top + row, column, second ? texture.rgb2 : texture.rgb1);
    }
  }
}

void paintMarks(const mjsTexture& texture, int64_t height, bool is_centered, Image& image) {
  // With this generator and seed a model has the stars that it has in MuJoCo.
  std::mt19937_64 random(42);
  const int64_t width = image.width;
  const auto beforeMiddle = [&](int64_t size) { return is_centered ? (size - 1) / 2 : size / 2; };
  for (int64_t line : upTo(image.height)) {
    const auto mark = [&](int64_t column) { image.paint(line, column, texture.markrgb); };
    const int64_t row = line % height;
    const bool edge = texture.mark == mjMARK_EDGE, cross = texture.mark == mjMARK_CROSS;
    const bool whole = edge ? row == 0 || row == height - 1
                            : cross && (row == height / 2 || row == beforeMiddle(height));
    if (edge) {
      mark(0);
      mark(width - 1);
    }
    if (cross) {
      mark(beforeMiddle(width));
      mark(width / 2);
    }
    if (!whole && texture.mark != mjMARK_RANDOM) continue;
    for (int64_t column : upTo(width)) {
      if (whole || 0x1p-64 * static_cast<double>(random()) < texture.random) mark(column);
    }
  }
}

}  // namespace

Image::Image(int64_t width, int64_t height, int channels)
    : width(width), height(height), channels(channels) {
  if (width < 1 || height < 1) fail("an image cannot be {} by {} pixels", width, height);
  limits.pixels.check(static_cast<double>(width) * static_cast<double>(height));
  checkChannels(channels);
  bytes.assign(width * height * channels, 255);
}

void Image::checkChannels(int channels) {
  if (channels < 1 || channels > 4) fail("an image has 1 to 4 channels, not {}", channels);
}

void Image::paint(int64_t row, int64_t column, const double* rgb) {
  for (int i : upTo(std::min(channels, 3)))
    pixel(row, column)[i] = static_cast<mjtByte>(255 * clamp(rgb[i], 0, 1));
}

void Image::flip(bool horizontally, bool vertically) {
  if (horizontally) {
    for (int64_t row : upTo(height)) {
      for (int64_t column : upTo(width / 2)) {
        std::swap_ranges(pixel(row, column), pixel(row, column) + channels,
                         pixel(row, width - 1 - column));
      }
    }
  }
  if (vertically) {
    for (int64_t row : upTo(height / 2))
      std::swap_ranges(pixel(row, 0), pixel(row, 0) + width * channels, pixel(height - 1 - row, 0));
  }
}

Image generateTexture(const mjsTexture& texture, const mjOption& option) {
  const bool flat = texture.type == mjTEXTURE_2D;
  const int64_t width = texture.width, height = flat ? texture.height : width;
  Image image(width, flat ? height : kCubeFaces * width, texture.nchannel);
  const bool graded = texture.builtin == mjBUILTIN_GRADIENT;
  if (graded && flat) {
    paintRadialGradient(texture, image);
  } else if (graded) {
    paintSkyGradient(texture, image);
  } else {
    for (int face : upTo(image.height / height)) paintFace(texture, face, height, image);
  }
  paintMarks(texture, height, !hasQuirk(option, quirk::kOffCenterCross), image);
  return image;
}

}  // namespace supple
