#include <png.h>

#include <algorithm>
#include <bit>

#include "compiler/assets/image_file.h"
#include "compiler/schema/limits.h"
#include "engine/base/range.h"

namespace supple {
namespace {

// Reads the header, takes libpng's png_set_ calls, and then reads the pixels.
class PngReader {
 public:
  explicit PngReader(std::string_view bytes) : unread_(bytes) {
    if (!info) fail("out of memory");
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  void readHeader() {
    if (unread_.starts_with("\xFF\xD8\xFF")) fail("it is a JPEG image: convert it to PNG");
    guarded([&] {
      png_set_read_fn(png, this, supply);
      png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
#ifdef PNG_IGNORE_ADLER32
      png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);  // the CRC covers the same bytes
#endif
      png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      // Colors are taken as they are stored. Of the chunks that describe them, only sRGB counts.
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS,
                                  reinterpret_cast<png_const_bytep>("sRGB"), 1);
      png_read_info(png, info);
    });
    limits.pixels.check(static_cast<double>(width()) * static_cast<double>(height()));
  }

  int64_t width() const { return png_get_image_width(png, info); }
  int64_t height() const { return png_get_image_height(png, info); }
  bool isSrgb() const {
    png_unknown_chunkp kept = nullptr;
    return png_get_unknown_chunks(png, info, &kept) > 0;
  }

  // Keeps the first `channels` samples of each pixel.
  template <class Sample>
  std::vector<Sample> readPixels(int channels) {
    const int passes = png_set_interlace_handling(png);
    guarded([&] { png_read_update_info(png, info); });
    const int decoded = png_get_channels(png, info);
    const size_t row_size = png_get_rowbytes(png, info) / sizeof(Sample);
    std::vector<Sample> samples(row_size * height());
    guarded([&] {
      for ([[maybe_unused]] int pass : upTo(passes)) {
        for (int64_t row : upTo(height()))
          png_read_row(png, reinterpret_cast<png_bytep>(&samples[row * row_size]), nullptr);
      }
      png_read_end(png, nullptr);
    });
    if (decoded == channels) return samples;
    const int64_t count = width() * height();
    for (int64_t pixel : upTo(count)) {
      for (int i : upTo(channels)) samples[pixel * channels + i] = samples[pixel * decoded + i];
    }
    samples.resize(count * channels);
    return samples;
  }

  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, stop, ignore);
  png_infop info = png_create_info_struct(png);

 private:
  // libpng reports an error by a longjmp, so `calls` must own nothing.
  template <class Calls>
  void guarded(Calls calls) {
    if (setjmp(png_jmpbuf(png))) fail("it cannot be read as PNG: {}", problem_);
    calls();
  }

  static void stop(png_structp png, const char* message) {
    auto* reader = static_cast<PngReader*>(png_get_error_ptr(png));
    copyMessage(message, reader->problem_, sizeof reader->problem_);
    png_longjmp(png, 1);
  }

  static void ignore(png_structp /*png*/, const char* /*warning*/) {}

  static void supply(png_structp png, png_bytep out, size_t count) {
    std::string_view& unread = static_cast<PngReader*>(png_get_io_ptr(png))->unread_;
    if (count > unread.size()) png_error(png, "it is truncated");
    unread.remove_prefix(unread.copy(reinterpret_cast<char*>(out), count));
  }

  std::string_view unread_;
  char problem_[256] = "";
};

}  // namespace

Image readPng(const File& file, int channels) {
  Image::checkChannels(channels);
  return aboutFile(file.path, [&] {
    PngReader reader(file.contents);
    reader.readHeader();
    png_set_expand(reader.png);
    png_set_strip_16(reader.png);
    if (channels > 1) png_set_gray_to_rgb(reader.png);
    if (channels == 4) {
      png_set_add_alpha(reader.png, 0xFF, PNG_FILLER_AFTER);
    } else {
      png_set_strip_alpha(reader.png);
    }
    Image image;
    image.width = reader.width();
    image.height = reader.height();
    image.channels = channels;
    image.srgb = reader.isSrgb();
    image.bytes = reader.readPixels<mjtByte>(channels);
    return image;
  });
}

Levels readPngLevels(const File& file) {
  return aboutFile(file.path, [&] {
    PngReader reader(file.contents);
    reader.readHeader();
    limits.heights.check(static_cast<double>(reader.width() * reader.height()));
    png_set_expand_16(reader.png);
    png_set_strip_alpha(reader.png);
    Levels levels{reader.width(), reader.height(), reader.readPixels<uint16_t>(1)};
    if constexpr (std::endian::native == std::endian::little) {
      for (uint16_t& value : levels.values) value = std::rotl(value, 8);
    }
    return levels;
  });
}

}  // namespace supple
