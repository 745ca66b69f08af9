#include "compiler/assets/image.h"

#include <stb_image.h>

#include <algorithm>
#include <memory>
#include <random>

#include "engine/base/range.h"
#include "engine/math/vec3.h"

namespace supple {
namespace {

constexpr int kUp = 2, kDown = 3;

// rgb1 at 1 and rgb2 at -1, along a sigmoid.
Vec3d gradient(const mjsTexture& texture, double position) {
  const double share = clamp(0.5 + position / sqrt(2 + 2 * position * position), 0, 1);
  return Vec3d::load(texture.rgb1) * share + Vec3d::load(texture.rgb2) * (1 - share);
}

// `face` is -1 for a flat texture.
Vec3d colorAt(const mjsTexture& texture, int face, long row, long column, long width, long height) {
  const auto centered = [](long i, long size) {
    return size > 1 ? 2.0 * static_cast<double>(i) / static_cast<double>(size - 1) - 1 : 0;
  };
  if (texture.builtin == mjBUILTIN_GRADIENT) {
    const double x = centered(column, width), y = -centered(row, height), radius = std::hypot(x, y);
    if (face < 0) return gradient(texture, 1 - 2 * radius);
    const double elevation = face == kUp     ? atan2(1, radius)
                             : face == kDown ? -atan2(1, radius)
                                             : atan2(y, std::hypot(1, x));
    return gradient(texture, elevation / (kPi / 2));
  }
  const bool second = texture.builtin == mjBUILTIN_CHECKER
                          ? (row < height / 2) != (column < width / 2)
                          : face == kDown;
  return Vec3d::load(second ? texture.rgb2 : texture.rgb1);
}

}  // namespace

Image::Image(long width, long height, int channels)
    : width(width), height(height), channels(channels) {
  constexpr long kMostPixels = 1L << 30;
  if (width < 1 || height < 1 || width > kMostPixels / height) {
    fail("an image cannot be {} by {} pixels", width, height);
  }
  if (channels < 1 || channels > 4) fail("an image has 1 to 4 channels, not {}", channels);
  bytes.assign(width * height * channels, 255);
}

void Image::paint(long row, long column, const double* rgb) {
  for (int i : upTo(std::min(channels, 3)))
    pixel(row, column)[i] = static_cast<mjtByte>(255 * clamp(rgb[i], 0, 1));
}

void Image::flip(bool horizontally, bool vertically) {
  for (long row : upTo(horizontally ? height : 0)) {
    for (long column : upTo(width / 2)) {
      std::swap_ranges(pixel(row, column), pixel(row, column) + channels,
                       pixel(row, width - 1 - column));
    }
  }
  for (long row : upTo(vertically ? height / 2 : 0)) {
    std::swap_ranges(pixel(row, 0), pixel(row, 0) + width * channels, pixel(height - 1 - row, 0));
  }
}

Image readPng(const File& file, int channels) {
  if (!file.contents.starts_with("\x89PNG") || file.contents.size() > INT32_MAX) {
    fail("'{}' is not a PNG image", file.path.string());
  }
  int width = 0, height = 0, stored = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> rgba(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.contents.data()),
                            static_cast<int>(file.contents.size()), &width, &height, &stored, 4),
      stbi_image_free);
  if (!rgba) fail("'{}' is a damaged PNG image: {}", file.path.string(), stbi_failure_reason());

  Image image(width, height, channels);
  for (long i = 0; i < image.width * image.height; i++) {
    for (int c : upTo(channels)) image.bytes[i * channels + c] = rgba.get()[4 * i + c];
  }
  const std::string_view header(file.contents.data(),
                                std::min(file.contents.find("IDAT"), file.contents.size()));
  image.srgb = header.find(std::string_view("\0\0\0\1sRGB", 8)) != std::string_view::npos;
  return image;
}

Image generateTexture(const mjsTexture& texture) {
  const bool flat = texture.type == mjTEXTURE_2D;
  const long width = texture.width, height = flat ? texture.height : width;
  Image image(width, flat ? height : kCubeFaces * width, texture.nchannel);
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the same model gets the same stars
  for (long line : upTo(image.height)) {
    const long row = line % height;
    for (long column : upTo(width)) {
      const bool marked = texture.mark == mjMARK_EDGE
                              ? row == 0 || row == height - 1 || column == 0 || column == width - 1
                          : texture.mark == mjMARK_CROSS
                              ? row == height / 2 || column == width / 2
                              : texture.mark == mjMARK_RANDOM &&
                                    0x1p-32 * static_cast<double>(random()) < texture.random;
      double rgb[3];
      colorAt(texture, flat ? -1 : static_cast<int>(line / height), row, column, width, height)
          .store(rgb);
      image.paint(line, column, marked ? texture.markrgb : rgb);
    }
  }
  return image;
}

}  // namespace supple
