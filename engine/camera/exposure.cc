// Draws a picture, a tile of pixels at a time.
#include "engine/camera/lens.h"
#include "engine/camera/shading.h"
#include "generated/kernel.h"

namespace supple::camera {
namespace {

constexpr int kTileWidth = kRays >= 8 ? 4 : 2;
constexpr int kTileHeight = kRays / kTileWidth;

class Exposure {
 public:
  Exposure(const Scenery& scenery, const Film& film)
      : scenery_(scenery),
        lens_(scenery.lens),
        film_(film),
        optics_(scenery.lens),
        curved_(lens_.isCurved()),
        pixel_width_((lens_.right_edge - lens_.left_edge) / static_cast<float>(film.width)),
        pixel_height_((lens_.top_edge - lens_.bottom_edge) / static_cast<float>(film.height)) {
    for (int lane : upTo(kRays)) {
      const auto [row, column] = std::div(lane, kTileWidth);
      columns_.setLane(lane, column + 0.5);
      rows_.setLane(lane, row + 0.5);
    }
  }

  void drawRow(int top) {
    outlines_.clear();
    for (const Outline& outline : scenery_.outlines) {
      if (outline.bottom > top && outline.top < top + kTileHeight) outlines_.push_back(outline);
    }
    for (int left = 0; left < film_.width; left += kTileWidth) drawTile(top, left);
  }

 private:
  void drawTile(int top, int left) const {
    const Floats column = columns_ + left;
    const Floats row = rows_ + top;
    const Sight sight = optics_.sightOf(lens_.left_edge + column * pixel_width_,
                                        lens_.top_edge - row * pixel_height_,
                                        column < film_.width && row < film_.height);
    const Hits hits = curved_
                          ? trace(scenery_, sight.rays)
                          : traceFromEye(scenery_, sight.rays, outlines_, left, left + kTileWidth);
    if (film_.depth) {
      const PerRay<float> depths =
          spread(select(hits.object >= 0.0, (hits.t + lens_.near) * sight.depth_rate, lens_.far));
      forEachPixel(top, left, [&](int lane, int64_t pixel) { film_.depth[pixel] = depths[lane]; });
    }
    if (film_.segmentation) storeLabels(top, left, hits);
    if (film_.rgb) storeColors(top, left, shade(scenery_, sight.rays, hits, coneOfPixels()));
  }

  Cone coneOfPixels() const {
    const float side = std::max(pixel_width_, pixel_height_);
    if (lens_.projection == mjPROJ_ORTHOGRAPHIC) return {side, 0.0};
    return {side * lens_.near, side};
  }

  // Calls visit(lane, pixel) for those of the tile that are in the image.
  template <class Visit>
  void forEachPixel(int top, int left, Visit visit) const {
    const auto visitAll = [&](auto height, auto width) {
      for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++)
          visit(row * kTileWidth + column, int64_t{top + row} * film_.width + left + column);
      }
    };
    const int height = std::min(kTileHeight, film_.height - top);
    const int width = std::min(kTileWidth, film_.width - left);
    if (height * width == kRays) return visitAll(Exactly<kTileHeight>(), Exactly<kTileWidth>());
    visitAll(height, width);
  }

  void storeLabels(int top, int left, const Hits& hits) const {
    PerRay<std::array<int, 2>> labels;
    labels.fill({-1, -1});
    forEachValue(hits.object, hits.object >= 0.0, [&](float index, Mask lanes) {
      const std::array<int, 2> label = scenery_.objects[static_cast<int>(index)].label;
      if (!any(!lanes)) return labels.fill(label);
      forEachLane(lanes, [&](int lane) { labels[lane] = label; });
    });
    forEachPixel(top, left, [&](int lane, int64_t pixel) {
      std::ranges::copy(labels[lane], film_.segmentation + 2 * pixel);
    });
  }

  void storeColors(int top, int left, const Vectors& colors) const {
    PerRay<int> levels[3];
    unrolled<3>([&](int channel) {
      const Floats color = colors[channel];
      const PerRay<float> each = spread(select(color > 0.0, min(color, 1.0), 0.0) * 255.0 + 0.5);
      for (int lane = 0; lane < kRays; lane++) levels[channel][lane] = static_cast<int>(each[lane]);
    });
    mjtByte* rgb = film_.rgb;
    forEachPixel(top, left, [&](int lane, int64_t pixel) {
      unrolled<3>([&](int channel) { rgb[3 * pixel + channel] = levels[channel][lane]; });
    });
  }

  const Scenery& scenery_;
  const Lens& lens_;
  const Film film_;
  Optics optics_;
  bool curved_;
  std::vector<Outline> outlines_;  // that reach into the row of tiles
  float pixel_width_, pixel_height_;
  Floats columns_ = 0.0, rows_ = 0.0;  // of the middle of each lane's pixel, in its tile
};

}  // namespace
}  // namespace supple::camera

void supple::kernel::drawScenery(const camera::Scenery& scenery, const camera::Film& film) {
  camera::Exposure exposure(scenery, film);
  for (int top = 0; top < film.height; top += camera::kTileHeight) exposure.drawRow(top);
}
