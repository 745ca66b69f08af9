// Height fields, textures and materials.
#include <fmt/ranges.h>

#include "compiler/assets/cache.h"
#include "compiler/assets/image_file.h"
#include "compiler/build/build.h"
#include "compiler/build/stopwatch.h"
#include "compiler/schema/limits.h"
#include "compiler/spec/asset_file.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

struct Grid {
  int64_t rows, columns;
  std::vector<float> heights;  // from the row of least y
};

Grid gridOf(const Levels& levels, bool high_byte_only) {
  Grid grid{levels.height, levels.width};
  grid.heights.reserve(levels.values.size());
  for (int64_t row = grid.rows - 1; row >= 0; row--) {
    for (uint16_t level : std::span(levels.values).subspan(row * grid.columns, grid.columns))
      grid.heights.push_back(static_cast<float>(high_byte_only ? level >> 8 : level));
  }
  return grid;
}

Grid loadGrid(const Build& build, const HeightField& field) {
  if (field.file->empty()) {
    const int64_t count = int64_t{field.nrow} * field.ncol;
    limits.heights.check(static_cast<double>(count));
    if (field.userdata->empty()) return {field.nrow, field.ncol, std::vector<float>(count)};
    if (std::ssize(*field.userdata) != count)
      fail("elevation has {} numbers, not nrow times ncol", field.userdata->size());
    return {field.nrow, field.ncol, *field.userdata};
  }
  if (field.nrow || field.ncol) fail("nrow and ncol come from the file, and cannot be given too");
  const File file = build.readAsset(field, *field.file);
  if (field.content_type->empty() ? lowercase(file.path.extension().string()) == ".png"
                                  : *field.content_type == "image/png") {
    const auto levels = cached(
        {"levels", file.contents}, [&] { return readPngLevels(file); },
        [](const Levels& read) { return std::span(read.values).size_bytes(); });
    return gridOf(*levels, hasQuirk(build.spec.option, quirk::kEightBitHeights));
  }
  BinaryReader reader(file);
  Grid grid{reader.integer(), reader.integer()};
  if (grid.rows < 0 || grid.columns < 0 || isJpeg(file))
    fail("'{}' is neither a PNG image nor a table of heights", file.path.string());
  grid.heights = reader.array<float>(grid.rows * grid.columns);
  reader.expectEnd();
  return grid;
}

bool colorsAMaterial(Build& build, const Texture& texture) {
  return std::ranges::any_of(build.all<Material>(), [&](const Material* material) {
    const std::vector<std::string>& layers = *material->textures;
    return !texture.name.empty() &&
           (layers[mjTEXROLE_RGB] == texture.name || layers[mjTEXROLE_RGBA] == texture.name);
  });
}

bool hasCubeFaces(const Image& image) { return image.height == kCubeFaces * image.width; }

// MuJoCo stores the file's bytes as one row, which only its Filament renderer unpacks. Here that
// is left to what cannot be unpacked and is not drawn, such as the image of a light.
Image loadKtx(Build& build, const Texture& texture, const File& file) {
  const bool flat = texture.type == mjTEXTURE_2D;
  const auto packed = [&] {
    Image row(std::ssize(file.contents), 1, 1);
    std::ranges::copy(file.contents, row.bytes.begin());
    return row;
  };
  if (flat && hasQuirk(build.spec.option, quirk::kPackedKtx)) return packed();
  if (std::optional<Image> image = unpackKtx(file, texture.nchannel)) {
    if (!hasCubeFaces(*image)) image->flip(texture.hflip, texture.vflip);
    return std::move(*image);
  }
  if (flat && !colorsAMaterial(build, texture)) return packed();
  const std::string problem = fmt::format(
      "'{}' is not KTX 1 with plain 8-bit colors, and is drawn white: convert it to PNG",
      file.path.string());
  reportWarning(ModelError(texture.source, texture.name, problem).what());
  return {1, 1, texture.nchannel};
}

bool isKtx(const Texture& texture, const std::filesystem::path& path) {
  return *texture.content_type == "image/ktx" || lowercase(path.extension().string()) == ".ktx";
}

using SharedImage = std::shared_ptr<const Image>;

SharedImage share(Image image) { return std::make_shared<const Image>(std::move(image)); }

size_t bytesOf(const Image& image) { return image.bytes.capacity(); }

SharedImage loadImage(Build& build, const Texture& texture, const std::string& name) {
  const File file = build.readAsset(texture, name);
  if (isKtx(texture, file.path)) return share(loadKtx(build, texture, file));
  const std::string recipe =
      fmt::format("image {} {} {}", texture.nchannel, texture.hflip, texture.vflip);
  const auto decode = [&] {
    Image image = readPngOrJpeg(file, texture.nchannel);
    image.flip(texture.hflip, texture.vflip);
    return image;
  };
  return cached({recipe, file.contents}, decode, bytesOf);
}

// The recipe lists all that generateTexture reads. Plain colors are as quick to paint as to copy.
SharedImage builtinImage(const Texture& texture, const mjOption& option) {
  if (texture.builtin != mjBUILTIN_GRADIENT && texture.mark != mjMARK_RANDOM)
    return share(generateTexture(texture, option));
  const std::string recipe =
      fmt::format("builtin {} {} {} {} {} {} {} {} {} {} {}", int{texture.builtin},
                  int{texture.type}, texture.width, texture.height, texture.nchannel,
                  fmt::join(texture.rgb1, " "), fmt::join(texture.rgb2, " "), int{texture.mark},
                  fmt::join(texture.markrgb, " "), texture.random, option.compat);
  return cached(
      {recipe, {}}, [&] { return generateTexture(texture, option); }, bytesOf);
}

// Collects the faces of a cube. Those never given are of the color rgb1.
class CubeAssembler {
 public:
  explicit CubeAssembler(const Texture& texture) : texture_(texture) {}

  void copyFace(int face, const Image& source, int64_t top, int64_t left, int64_t side) {
    if (cube.width == 0) {
      cube = Image(side, kCubeFaces * side, source.channels);
      cube.srgb = source.srgb;
      for (int64_t column : upTo(side)) cube.paint(0, column, texture_.rgb1);
      for (int64_t row : run(1, cube.height - 1))
        std::copy_n(cube.pixel(0, 0), side * cube.channels, cube.pixel(row, 0));
    }
    if (side != cube.width) fail("the faces of the cube differ in size");
    for (int64_t row : upTo(side)) {
      std::copy_n(source.pixel(top + row, left), side * source.channels,
                  cube.pixel(face * side + row, 0));
    }
  }

  Image cube;

 private:
  const Texture& texture_;
};

SharedImage cubeFromGrid(const Texture& texture, const SharedImage& image) {
  const Image& sheet = *image;
  const auto [rows, columns] = texture.gridsize;
  const int64_t side = sheet.width / columns, cells = int64_t{rows} * columns;
  if (side * columns != sheet.width || side * rows != sheet.height) {
    fail("an image of {} by {} pixels is not a grid of {} by {} squares", sheet.width, sheet.height,
         columns, rows);
  }
  if (cells == 1) return image;  // it serves for all six faces
  if (cells != static_cast<int64_t>(strnlen(texture.gridlayout, sizeof texture.gridlayout))) {
    fail("gridlayout needs a character for each of the {} cells", cells);
  }
  CubeAssembler assembler(texture);
  for (int cell : upTo(cells)) {
    const size_t face = std::string_view("RLUDFB").find(texture.gridlayout[cell]);
    if (face == std::string_view::npos) continue;
    assembler.copyFace(static_cast<int>(face), sheet, cell / columns * side, cell % columns * side,
                       side);
  }
  return share(std::move(assembler.cube));
}

SharedImage makeTexture(Build& build, const Texture& texture) {
  if (!texture.data->empty()) {
    limits.pixels.check(1.0 * texture.width * texture.height);
    const int64_t size = int64_t{texture.width} * texture.height * texture.nchannel;
    if (texture.width <= 0 || texture.nchannel <= 0 || size != std::ssize(*texture.data))
      fail("its data has {} bytes, not width times height times nchannel", texture.data->size());
    Image image(texture.width, texture.height, texture.nchannel);
    std::memcpy(image.bytes.data(), texture.data->data(), size);
    image.flip(texture.hflip, texture.vflip);
    return share(std::move(image));
  }
  if (texture.builtin != mjBUILTIN_NONE) return builtinImage(texture, build.spec.option);
  if (!texture.file->empty()) {
    SharedImage image = loadImage(build, texture, *texture.file);
    if (texture.type == mjTEXTURE_2D) return image;
    if (isKtx(texture, *texture.file) && hasCubeFaces(*image)) return image;
    return cubeFromGrid(texture, image);
  }
  if (texture.type == mjTEXTURE_2D) return share({});
  CubeAssembler assembler(texture);
  for (int face : upTo(kCubeFaces)) {
    if ((*texture.cubefiles)[face].empty()) continue;
    const SharedImage image = loadImage(build, texture, (*texture.cubefiles)[face]);
    if (image->width != image->height)
      fail("the face '{}' is not square", (*texture.cubefiles)[face]);
    assembler.copyFace(face, *image, 0, 0, image->width);
  }
  return share(std::move(assembler.cube));
}

// Why its file alone cannot stand for it, or null.
const char* reasonToEmbed(const Build& build, const Texture& texture) {
  if (!texture.data->empty() || texture.builtin != mjBUILTIN_NONE || texture.file->empty())
    return "it does not come from one file";
  if (texture.hflip || texture.vflip) return "it is flipped";
  if (texture.type != mjTEXTURE_2D && (texture.gridsize[0] != 1 || texture.gridsize[1] != 1))
    return "it is cut from a grid";
  if (build.files && build.files->holdsLeafOf(portablePath(*texture.file))) {
    const auto path = resolvedPathOf(texture, *texture.file);
    std::error_code ignored;
    if (build.files->find(path, MemoryFiles::Match::kTail) ||
        !std::filesystem::exists(path, ignored))
      return "its file is only in memory";
  }
  return nullptr;
}

bool isLeftInFile(const Build& build, const Texture& texture) {
  const bool by_policy =
      texture.embed == mjEMBED_AUTO && (build.spec.compiler.passthrough & mjPASSTHROUGH_TEXTURES);
  if (!by_policy && texture.embed != mjEMBED_FALSE) return false;
  const char* reason = reasonToEmbed(build, texture);
  if (reason && !by_policy) fail("embed cannot be false, since {}", reason);
  return !reason;
}

void storeReference(Build& build, const Texture& texture) {
  Model& m = build.m;
  Image::checkChannels(texture.nchannel);
  m.tex_adr[texture.id] = -1;
  m.tex_colorspace[texture.id] = texture.colorspace;
  m.tex_nchannel[texture.id] = texture.nchannel;
  const std::filesystem::path path = isInPackage(texture, *texture.file)
                                         ? build.readAsset(texture, *texture.file).path
                                         : resolvedPathOf(texture, *texture.file);
  m.tex_pathadr[texture.id] = build.storeAmongPaths(path.string());
  m.tex_contenttypeadr[texture.id] = build.storeAmongPaths(*texture.content_type);
}

}  // namespace

void storeHeightFields(Build& build) {
  Model& m = build.m;
  build.storePlain<HeightField>(&mjModel::nhfield);
  build.each<HeightField>([&](HeightField& field) {
    const Grid grid = loadGrid(build, field);
    if (grid.rows < 2 || grid.columns < 2) fail("it needs at least 2 rows and 2 columns");
    if (!std::ranges::all_of(grid.heights, [](float h) { return std::isfinite(h); }))
      fail("a height is not finite");
    m.hfield_nrow[field.id] = static_cast<int>(grid.rows);
    m.hfield_ncol[field.id] = static_cast<int>(grid.columns);
    m.hfield_pathadr[field.id] = build.storePath(field, *field.file);
    int next = m.hfield_adr[field.id] =
        build.draft.extend(&mjModel::nhfielddata, grid.heights.size());
    const auto [low, high] = std::ranges::minmax(grid.heights);
    for (float height : grid.heights)
      m.hfield_data[next++] = high > low ? (height - low) / (high - low) : 0;
  });
}

void storeTextures(Build& build) {
  const Stopwatch assets(build.spec, mjCTIMER_ASSETS), textures(build.spec, mjCTIMER_TEXTURE);
  Model& m = build.m;
  build.storePlain<Texture>(&mjModel::ntex);
  build.each<Texture>([&](Texture& texture) {
    if (isLeftInFile(build, texture)) return storeReference(build, texture);
    const SharedImage made = makeTexture(build, texture);
    const Image& image = *made;
    if (image.bytes.empty()) fail("it needs a file or a builtin pattern");
    const int id = texture.id;
    const bool from_file = texture.builtin == mjBUILTIN_NONE;
    m.tex_colorspace[id] = texture.colorspace != mjCOLORSPACE_AUTO || !from_file
                               ? texture.colorspace
                           : image.srgb ? mjCOLORSPACE_SRGB
                                        : mjCOLORSPACE_LINEAR;
    m.tex_width[id] = static_cast<int>(image.width);
    m.tex_height[id] = static_cast<int>(image.height);
    m.tex_nchannel[id] = image.channels;
    m.tex_pathadr[id] = build.storePath(texture, *texture.file);
    m.tex_adr[id] = m.ntexdata;
    build.draft.reserve(&mjModel::ntexdata, image.bytes.size());
    build.draft.fillLater([id, made](Model& m) {
      std::memcpy(m.tex_data + m.tex_adr[id], made->bytes.data(), made->bytes.size());
    });
  });
  build.storePlain<Material>(&mjModel::nmat);
  build.each<Material>([&](Material& material) {
    for (int role : upTo(mjNTEXROLE)) {
      m.mat_texid[material.id][role] = build.optionalId(mjOBJ_TEXTURE, (*material.textures)[role]);
    }
  });
}

}  // namespace supple
