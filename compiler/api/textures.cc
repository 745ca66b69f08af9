// Textures that a model names and does not hold.
#include "compiler/api/reporting.h"
#include "compiler/assets/image_file.h"
#include "engine/data/allocation.h"
#include "engine/data/field.h"
#include "engine/data/view.h"
#include "generated/api.h"
#include "generated/tools.h"

namespace supple::api {
namespace {

Image decodeTexture(const mjModel& m, int id) {
  if (m.tex_pathadr[id] < 0) fail("it has neither pixels nor a file");
  const File file =
      readFile(std::array{std::filesystem::path(m.paths + m.tex_pathadr[id])}, nullptr);
  const std::string_view type =
      m.tex_contenttypeadr[id] < 0 ? "" : m.paths + m.tex_contenttypeadr[id];
  const bool ktx = type == "image/ktx" || lowercase(file.path.extension().string()) == ".ktx";
  std::optional<Image> image =
      ktx ? unpackKtx(file, m.tex_nchannel[id]) : readPng(file, m.tex_nchannel[id]);
  if (!image)
    fail("'{}' is not KTX 1 with plain 8-bit colors: convert it to PNG", file.path.string());
  const bool stacked = ktx && image->height == kCubeFaces * image->width;
  if (m.tex_type[id] != mjTEXTURE_2D && image->width != image->height && !stacked)
    fail("'{}' is not square, as the faces of a cube are", file.path.string());
  return std::move(*image);
}

Image imageOf(const mjModel& m, int id) {
  if (id < 0 || id >= m.ntex) fail("the texture id {} is out of range", id);
  if (m.tex_adr[id] >= 0) {
    Image image;
    image.width = m.tex_width[id];
    image.height = m.tex_height[id];
    const mjtByte* start = m.tex_data + m.tex_adr[id];
    image.bytes.assign(start, start + image.width * image.height * m.tex_nchannel[id]);
    return image;
  }
  try {
    return decodeTexture(m, id);
  } catch (const Error& error) {
    fail("texture {}: {}", id, error.what());
  }
}

int colorSpaceOf(const mjModel& m, int id, const Image& image) {
  if (m.tex_adr[id] >= 0 || m.tex_colorspace[id] != mjCOLORSPACE_AUTO) return m.tex_colorspace[id];
  return image.srgb ? mjCOLORSPACE_SRGB : mjCOLORSPACE_LINEAR;
}

ModelPtr withAllPixels(const mjModel& m) {
  std::vector<Image> images;
  mjModel header = m;
  header.ntexdata = 0;
  for (int id : upTo(m.ntex))
    header.ntexdata += std::ssize(images.emplace_back(imageOf(m, id)).bytes);
  ModelPtr whole = allocateModel(header);
  for (const Field& field : fieldsOf<mjModel>()) {
    if (field.storage == Storage::kBuffer && field.model_rows != &mjModel::ntexdata)
      std::copy_n(field.pointerIn(&m), field.bytes(m), field.pointerIn(whole.get()));
  }
  mjtByte* next = whole->tex_data;
  for (int id : upTo(m.ntex)) {
    whole->tex_adr[id] = next - whole->tex_data;
    whole->tex_width[id] = static_cast<int>(images[id].width);
    whole->tex_height[id] = static_cast<int>(images[id].height);
    whole->tex_colorspace[id] = colorSpaceOf(m, id, images[id]);
    next = std::ranges::copy(images[id].bytes, next).out;
  }
  return whole;
}

}  // namespace

int mj_loadTexture(const mjModel* m, int id, mjtByte** data, int* width, int* height,
                   int* colorspace, char* error, int error_sz) {
  const auto load = [&] {
    *given(data, "place for the pixels") = nullptr;
    const Image image = imageOf(*given(m, "model"), id);
    *data = static_cast<mjtByte*>(api::mju_malloc(image.bytes.size()));
    std::ranges::copy(image.bytes, *data);
    if (width) *width = static_cast<int>(image.width);
    if (height) *height = static_cast<int>(image.height);
    if (colorspace) *colorspace = colorSpaceOf(*m, id, image);
    return 0;
  };
  return reportingTo(error, error_sz, load, -1);
}

mjModel* mj_embedAssets(const mjModel* m, char* error, int error_sz) {
  return reportingTo(error, error_sz, [&] { return withAllPixels(*given(m, "model")).release(); });
}

}  // namespace supple::api
