#include "viewer/rays/outline.h"

#include "engine/base/range.h"

namespace supple::viewer {
namespace {

// With x to the right, y upward and z ahead. The bits of an index tell the corner's sides.
std::array<Vec3d, 8> cornersInView(const camera::Lens& lens, const camera::Object& object,
                                   const Bounds& box) {
  const Mat3d to_view{{lens.right, lens.up, lens.forward}};
  const Mat3d axes = to_view * Mat3d(object.to_world);
  std::array<Vec3d, 8> corners{to_view * (Vec3d(object.pos) - Vec3d(lens.eye)) + axes * box.low};
  for (int axis : upTo(3)) {
    const Vec3d edge = axes.column(axis) * (box.high[axis] - box.low[axis]);
    for (int i : upTo(1 << axis)) corners[i + (1 << axis)] = corners[i] + edge;
  }
  return corners;
}

// Of the part of the box that is past the near plane: its image, and its depths.
Bounds projected(const camera::Lens& lens, const std::array<Vec3d, 8>& corners) {
  Bounds image;
  const auto include = [&](const Vec3d& point) {
    const double shrink = lens.projection == mjPROJ_ORTHOGRAPHIC ? 1 : 1 / point.z;
    image.include(Vec3d{point.x * shrink, point.y * shrink, point.z});
  };
  for (int i : upTo(8)) {
    const Vec3d& corner = corners[i];
    if (corner.z < lens.near) continue;
    include(corner);
    for (int axis : upTo(3)) {
      const Vec3d& other = corners[i ^ 1 << axis];
      if (other.z >= lens.near) continue;
      include(corner + (other - corner) * ((corner.z - lens.near) / (corner.z - other.z)));
    }
  }
  return image;
}

}  // namespace

std::optional<camera::Outline> outlineOf(const camera::Scenery& scenery, int object,
                                         const Bounds& box, const camera::Film& film) {
  constexpr double kRounding = 0.25;  // pixels
  const camera::Lens& lens = scenery.lens;
  const Bounds image = projected(lens, cornersInView(lens, scenery.objects[object], box));
  if (image.low.z > lens.far) return std::nullopt;

  // The pixels whose middles lie between two places: the first, and the one after the last.
  const auto pixelsBetween = [](double from, double to, double start, double end, int count) {
    const auto firstAfter = [&](double place, double shift) {
      const double pixel = (place - start) / (end - start) * count - 0.5 + shift;
      return static_cast<int>(std::ceil(clamp(pixel, 0, count)));
    };
    const int first = std::min(firstAfter(from, -kRounding), firstAfter(to, -kRounding));
    return std::pair(first, std::max(firstAfter(from, kRounding), firstAfter(to, kRounding)));
  };
  const auto [left, right] =
      pixelsBetween(image.low.x, image.high.x, lens.left_edge, lens.right_edge, film.width);
  const auto [top, bottom] =
      pixelsBetween(image.high.y, image.low.y, lens.top_edge, lens.bottom_edge, film.height);
  if (left == right || top == bottom) return std::nullopt;
  return camera::Outline{object, left,   right,
                         top,    bottom, static_cast<float>(image.low.z - lens.near)};
}

}  // namespace supple::viewer
