// Images, and those that are generated for textures.
#pragma once

#include <supple/spec.h>

#include "compiler/assets/files.h"

namespace supple {

struct Image {
  Image() = default;
  Image(int64_t width, int64_t height, int channels);

  static void checkChannels(int channels);

  mjtByte* pixel(int64_t row, int64_t column) { return &bytes[(row * width + column) * channels]; }
  const mjtByte* pixel(int64_t row, int64_t column) const {
    return &bytes[(row * width + column) * channels];
  }

  void paint(int64_t row, int64_t column, const double* rgb);
  void flip(bool horizontally, bool vertically);

  int64_t width = 0, height = 0;
  int channels = 0;
  bool srgb = false;
  std::vector<mjtByte> bytes;
};

// The six faces of a cube are stacked: right, left, up, down, front, back.
constexpr int kCubeFaces = 6;

Image generateTexture(const mjsTexture& texture, const mjOption& option);

}  // namespace supple
