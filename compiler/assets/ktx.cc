// https://registry.khronos.org/KTX/specs/1.0/ktxspec.v1.html
#include <algorithm>

#include "compiler/assets/image_file.h"
#include "engine/base/range.h"

namespace supple {
namespace {

struct Header {
  char identifier[12];
  uint32_t endianness, type, type_size, format, internal_format, base_format;
  uint32_t width, height, depth, layers, faces, levels, metadata_size;
};

// OpenGL's codes.
constexpr uint32_t kUnsignedByte = 0x1401, kSrgb8 = 0x8C41, kSrgb8Alpha8 = 0x8C43;

struct Layout {
  uint32_t format;
  int size;       // of a pixel, in bytes
  int places[4];  // of red, green, blue and alpha in it, or -1
};
constexpr Layout kLayouts[] = {
    {0x1903, 1, {0, 0, 0, -1}},  // GL_RED
    {0x1907, 3, {0, 1, 2, -1}},  // GL_RGB
    {0x1908, 4, {0, 1, 2, 3}},   // GL_RGBA
    {0x1909, 1, {0, 0, 0, -1}},  // GL_LUMINANCE
    {0x190A, 2, {0, 0, 0, 1}},   // GL_LUMINANCE_ALPHA
    {0x80E0, 3, {2, 1, 0, -1}},  // GL_BGR
    {0x80E1, 4, {2, 1, 0, 3}},   // GL_BGRA
};

}  // namespace

std::optional<Image> unpackKtx(const File& file, int channels) {
  if (!file.contents.starts_with("\xABKTX 11\xBB\r\n\x1A\n")) return {};
  BinaryReader reader(file);
  Header header{};
  reader.read(&header, 1);
  const auto* layout = std::ranges::find(kLayouts, header.format, &Layout::format);
  if (header.type != kUnsignedByte || layout == std::end(kLayouts) || header.depth > 1 ||
      header.layers > 1 || (header.faces != 1 && header.faces != kCubeFaces)) {
    return {};
  }
  reader.array<char>(header.metadata_size);
  reader.integer();  // the size of the level

  const int64_t rows = int64_t{std::max(header.height, 1U)} * header.faces;
  Image image(header.width, rows, channels);
  image.srgb = header.internal_format == kSrgb8 || header.internal_format == kSrgb8Alpha8;
  std::vector<mjtByte> stored((image.width * layout->size + 3) / 4 * 4);  // a row is padded
  for (int64_t row : upTo(rows)) {
    reader.read(stored.data(), std::ssize(stored));
    for (int64_t column : upTo(image.width)) {
      for (int i : upTo(channels)) {
        const int place = layout->places[i];
        if (place >= 0) image.pixel(row, column)[i] = stored[column * layout->size + place];
      }
    }
  }
  return image;
}

}  // namespace supple
