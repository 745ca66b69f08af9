#include <turbojpeg.h>

#include <memory>

#include "compiler/assets/image_file.h"

namespace supple {

bool isJpeg(const File& file) { return file.contents.starts_with("\xFF\xD8\xFF"); }

Image readJpeg(const File& file, int channels) {
  Image::checkChannels(channels);
  return aboutFile(file.path, [&] {
    const std::unique_ptr<void, int (*)(tjhandle)> reader(tjInitDecompress(), tjDestroy);
    const auto check = [&](int result) {
      if (result != 0) fail("it cannot be read as JPEG: {}", tjGetErrorStr2(reader.get()));
    };
    const auto* bytes = reinterpret_cast<const unsigned char*>(file.contents.data());
    const size_t size = file.contents.size();
    int width = 0;
    int height = 0;
    int sampling = 0;
    int colorspace = 0;
    check(tjDecompressHeader3(reader.get(), bytes, size, &width, &height, &sampling, &colorspace));
    if (width <= 0 || height <= 0) fail("it cannot be read as JPEG: it has no picture");
    Image image(width, height, channels);
    const int format = channels == 1 ? TJPF_GRAY : channels == 3 ? TJPF_RGB : TJPF_RGBA;
    check(
        tjDecompress2(reader.get(), bytes, size, image.bytes.data(), width, 0, height, format, 0));
    return image;
  });
}

}  // namespace supple
