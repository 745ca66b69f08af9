// The formats that hold images.
#pragma once

#include "compiler/assets/image.h"

namespace supple {

// With 8 bits to a channel. One channel is the red one.
Image readPng(const File& file, int channels);

bool isJpeg(const File& file);
Image readJpeg(const File& file, int channels);

inline Image readPngOrJpeg(const File& file, int channels) {
  return isJpeg(file) ? readJpeg(file, channels) : readPng(file, channels);
}

struct Levels {
  int64_t width = 0, height = 0;
  std::vector<uint16_t> values;  // from the top row
};

// The gray or red channel, scaled to 16 bits.
Levels readPngLevels(const File& file);

// The largest level of a KTX 1 texture, with the faces of a cube stacked. Empty unless it has
// plain 8-bit colors.
std::optional<Image> unpackKtx(const File& file, int channels);

}  // namespace supple
