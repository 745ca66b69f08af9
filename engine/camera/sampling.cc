#include "engine/camera/sampling.h"

#include <algorithm>

namespace supple::camera {
namespace {

Colors blend(const Colors& from, const Colors& to, Floats share) {
  return {mix(from.rgb, to.rgb, share), mix(from.opacity, to.opacity, share)};
}

Colors unpack(const PerRay<uint32_t>& texels) {
  const auto channel = [&](int shift) {
    PerRay<float> values;
    for (int i = 0; i < kRays; i++)
      values[i] = static_cast<float>(static_cast<int>(texels[i] >> shift & 0xFF));
    return Floats::load(values.data());
  };
  return {{channel(0), channel(8), channel(16)}, channel(24)};
}

// The two texels on either side of a coordinate from 0 to 1, and the share of the second.
struct Neighbors {
  Neighbors(Floats coordinate, int count, bool repeats) {
    const Floats place = coordinate * count - 0.5;
    const Floats before = floorOf(place);
    const Floats last = count - 1;
    share = place - before;
    indices[0] = select(before < 0.0, repeats ? last : 0.0, before);
    indices[1] = select(before >= last, repeats ? 0.0 : last, before + 1.0);
  }

  Floats indices[2], share;
};

// From 0 to 255. All rays, wanted or not, must have coordinates from 0 to 1.
Colors sampleLevel(const Texture& texture, int index, Floats u, Floats v, Floats face) {
  const Texture::Level& level = texture.levels[index];
  const uint32_t* texels = texture.texels.data() + level.start;
  const Neighbors across(u, level.width, !texture.cube);
  const Neighbors down(v, level.height, !texture.cube);
  const auto at = [&](int row, int column) {
    const PerRay<float> rows = spread(down.indices[row] + face * level.height);
    const PerRay<float> columns = spread(across.indices[column]);
    PerRay<unsigned> places;
    for (int i = 0; i < kRays; i++)
      places[i] = static_cast<unsigned>(static_cast<int>(rows[i])) * level.width +
                  static_cast<int>(columns[i]);
    PerRay<uint32_t> found;
    for (int i = 0; i < kRays; i++) found[i] = texels[places[i]];
    return unpack(found);
  };
  return blend(blend(at(0, 0), at(0, 1), across.share), blend(at(1, 0), at(1, 1), across.share),
               down.share);
}

// `texels` is the width of a pixel in those of the first level. Each level that some ray needs is
// sampled for all, and weighted by a tent about log2(texels).
[[gnu::flatten]] Colors sampleLevels(const Texture& texture, Floats u, Floats v, Floats face,
                                     Floats texels, Mask wanted) {
  const auto inRange = [](Floats x) { return select(x >= 0.0 && x <= 1.0, x, 0.0); };
  const int last = static_cast<int>(texture.levels.size()) - 1;
  const Floats level = min(log(select(texels > 1.0, texels, 1.0)) * std::numbers::log2e, last);
  Colors sum{};
  for (int index = 0; any(wanted && level > index - 1); index++) {
    const Floats weight = max(1.0 - abs(level - index), 0.0) * (1.0 / 255);
    if (!any(wanted && weight > 0.0)) continue;
    const Colors colors = sampleLevel(texture, index, inRange(u), inRange(v), face);
    sum.rgb += colors.rgb * weight;
    sum.opacity += colors.opacity * weight;
  }
  return sum;
}

}  // namespace

Colors sampleFlat(const Texture& texture, Floats u, Floats v, Floats blur_u, Floats blur_v,
                  Mask wanted) {
  const Texture::Level& first = texture.levels[0];
  const Floats texels = max(blur_u * first.width, blur_v * first.height);
  return sampleLevels(texture, u - floorOf(u), v - floorOf(v), 0.0, texels, wanted);
}

// The faces are +x, -x, +y, -y, +z and -z, turned as in OpenGL's specification.
Colors sampleCube(const Texture& texture, const Vectors& direction, Floats blur, Mask wanted) {
  const auto [x, y, z] = direction;
  const Vectors size = abs(direction);
  const Mask on_x = size.x >= size.y && size.x >= size.z;
  const Mask on_y = !on_x && size.y >= size.z;
  const Floats major = select(on_x, x, select(on_y, y, z));
  const Floats side = select(major < 0.0, Floats(-1.0), 1.0);
  const Floats half = 0.5 / max(abs(major), kTiny);
  const Floats u = 0.5 + half * select(on_x, -side * z, select(on_y, x, side * x));
  const Floats v = 0.5 + half * select(on_y, side * z, -y);
  const Floats face = select(on_x, 0.5, select(on_y, Floats(2.5), 4.5)) - 0.5 * side;
  return sampleLevels(texture, clamp(u, 0.0, 1.0), clamp(v, 0.0, 1.0),
                      texture.faces == 1 ? 0.0 : face, blur * half * texture.levels[0].width,
                      wanted);
}

}  // namespace supple::camera
