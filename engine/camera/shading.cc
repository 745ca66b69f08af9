// The terms are those of viewer/render/shaders.cc, so that both renderers draw a scene alike.
#include "engine/camera/shading.h"

#include "engine/camera/surface.h"

namespace supple::camera {
namespace {

// How far a ray keeps from the surface that it leaves or aims at, as a share of the size of the
// coordinates. It is some tens of times their rounding.
constexpr double kClearance = 4e-6;

Vectors atMostWhite(const Vectors& color) { return min(color, Vectors{1.0, 1.0, 1.0}); }

// For a base from 0 to 1 and an exponent of 1 or more, it is within a level of color, and several
// times as fast as pow. With z = (sqrt(base) - 1) / (sqrt(base) + 1),
//   y = exponent log(base) = 4 exponent (z + z^3 / 3 + z^5 / 5 + ...)
//   exp(y) = (1 + s + s^2 / 2 + ...)^64, where s = y / 64
Floats power(Floats base, Floats exponent) {
  constexpr double kLeastLogarithm = -8;
  const Mask visible = exponent * (base - 1.0) > kLeastLogarithm;  // as log(base) <= base - 1
  if (!any(visible)) return 0.0;
  const Floats root = sqrt(max(base, 0.0));
  const Floats z = (root - 1.0) / (root + 1.0);
  const Floats zz = z * z;
  const Floats series =
      z * (1.0 + zz * (1.0 / 3 + zz * (1.0 / 5 + zz * (1.0 / 7 + zz * (1.0 / 9)))));
  const Floats s = max(exponent * series * (4.0 / 64), -1.0);
  Floats result = 1.0 + s * (1.0 + 0.5 * s);
  unrolled<6>([&](int /*i*/) { result *= result; });
  return select(visible, result, 0.0);
}

// The rays run from the light, so that one inside a geom gets out of it.
Mask shadowed(const Scenery& scenery, const Light& light, const Surfaces& surfaces, Floats pixel,
              Mask lit) {
  if (scenery.tree.empty() || !any(lit)) return everywhere<Floats>(false);
  const Node& all = scenery.tree[0];
  Vectors source = light.pos;
  if (!light.positional) {
    const Vectors offset = surfaces.point - all.center;
    const Floats beyond = dot(offset, light.direction) + 2 * norm(all.half);
    source = surfaces.point - light.direction * max(beyond, 0.0);
  }
  // Aiming a little above the surface keeps it from shading itself.
  const Floats lift = 0.25 * pixel + kClearance * largest(abs(source) + abs(surfaces.point));
  const Vectors target = surfaces.point + surfaces.normal * lift;
  if (!light.positional) source += surfaces.normal * lift;
  return blocked(scenery, {{source, target - source}, select(lit, Floats(1.0), -1.0)});
}

struct Viewed : Spot {
  Vectors to_eye;
};

// Blinn and Phong. With n the normal, l the way to the light and h halfway from that to the eye,
//   light = strength (color (ambient + diffuse n . l) + specular (n . h)^(128 shininess))
Vectors shine(const Light& light, const Surfaces& surfaces, const Viewed& spot) {
  Vectors to_light = -light.direction;
  Floats strength = 1.0;
  if (light.positional) {
    const Vectors offset = light.pos - spot.point;
    const Floats range = max(norm(offset), kTiny);
    const Floats on_axis = dot(offset, to_light) / range;
    const auto [constant, linear, quadratic] = light.attenuation;
    to_light = offset / range;
    strength = select(on_axis >= light.cutoff_cosine, Floats(1.0), 0.0) /
               max(constant + range * (linear + range * quadratic), 1e-6);
    if (!any(strength > 0.0)) return {};
    if (light.exponent != 0) strength *= power(on_axis, light.exponent);
  }
  const Floats incidence = max(dot(spot.normal, to_light), 0.0);
  Vectors sum = scale(surfaces.color, light.ambient + light.diffuse * incidence);
  const Floats gloss = surfaces.specular * min(20.0 * incidence, 1.0);
  if (!isZero(light.specular) && any(gloss > 0.0)) {
    const Floats alignment = dot(spot.normal, normalized(to_light + spot.to_eye));
    sum += light.specular * (gloss * power(alignment, 128.0 * surfaces.shininess));
  }
  return sum * strength;
}

// As with OpenGL offscreen, a mesh is lit at the corners of its triangles, since policies were
// trained on such pictures. A light that casts shadows can brighten a texture past its own color.
Vectors illuminate(const Scenery& scenery, const Rays& rays, const Hits& hits, const Vectors& eye,
                   const Surfaces& surfaces, Floats pixel) {
  constexpr double kWithoutLights = 0.3;
  const int count = any(surfaces.on_mesh) ? 3 : 1;
  const bool parallel = scenery.lens.projection == mjPROJ_ORTHOGRAPHIC;
  Viewed spots[3];
  for (int i : upTo(count)) {
    Viewed& spot = spots[i];
    spot.point = select(surfaces.on_mesh, surfaces.corners[i].point, surfaces.point);
    spot.normal = select(surfaces.on_mesh, surfaces.corners[i].normal, surfaces.normal);
    spot.to_eye = normalized(parallel ? -rays.direction : eye - spot.point);
  }
  const auto interpolated = [&](auto light_at) {
    Vectors sum{};
    for (int i : upTo(count)) sum += atMostWhite(light_at(spots[i])) * surfaces.weights[i];
    return sum;
  };

  Vectors sum = interpolated([&](const Viewed& spot) {
    Vectors plain =
        surfaces.color * (surfaces.emission + (scenery.lights.empty() ? kWithoutLights : 0));
    for (const Light& light : scenery.lights) {
      if (!light.casts_shadow) plain += shine(light, surfaces, spot);
    }
    return plain;
  });
  for (const Light& light : scenery.lights) {
    if (!light.casts_shadow) continue;
    const Vectors color =
        interpolated([&](const Viewed& spot) { return shine(light, surfaces, spot); });
    const Mask lit = hits.object >= 0.0 && largest(color) > 0.0;
    sum += select(shadowed(scenery, light, surfaces, pixel, lit), Vectors{}, color);
  }
  return select(surfaces.unlit > 0.0, surfaces.color, atMostWhite(scale(sum, surfaces.pattern)));
}

Vectors veiled(const Scenery& scenery, const Surfaces& surfaces, Vectors color) {
  const Vectors offset = surfaces.point - scenery.lens.eye;
  if (const Veil& haze = scenery.haze; haze.is_on) {
    const Floats share = surfaces.hazy * smoothstep(haze.start, haze.end, norm(offset));
    color = mix<Vectors>(color, haze.color, share);
  }
  if (const Veil& fog = scenery.fog; fog.is_on) {
    const Floats share = (dot(offset, scenery.lens.forward) - fog.start) / (fog.end - fog.start);
    color = mix<Vectors>(color, fog.color, clamp(share, 0.0, 1.0));
  }
  return color;
}

Vectors skyAlong(const Scenery& scenery, const Rays& rays, const Cone& cone, Mask wanted) {
  constexpr float kHazyBelow = -0.01F, kClearAbove = 0.06F;  // sines of the elevation
  if (scenery.fog.is_on) return scenery.fog.color;
  const auto [x, y, z] = rays.direction;
  const Vectors color = sampleCube(*scenery.sky, {x, z, -y}, cone.growth, wanted).rgb;
  if (!scenery.haze.is_on) return color;
  const Floats rise = dot(normalized(rays.direction), scenery.ground_normal);
  return mix<Vectors>(scenery.haze.color, color, smoothstep(kHazyBelow, kClearAbove, rise));
}

}  // namespace

// Each ray goes on through what is see-through, or off the mirror, and adds up what it meets.
[[gnu::flatten]] Vectors shade(const Scenery& scenery, Rays rays, Hits hits, Cone cone) {
  constexpr int kMostLayers = 32;
  constexpr double kLeastWeight = 0.5 / 255;
  Vectors sum{};
  Floats weight = 1.0;
  Vectors eye = scenery.lens.eye;  // or its image in the mirror
  Mask mirrored = everywhere<Floats>(false);
  for (int layer = 1;; layer++) {
    const Mask met = hits.object >= 0.0;
    const Mask to_sky = !met && !mirrored && rays.reach >= 0.0;
    if (scenery.sky && any(to_sky))
      sum += select(to_sky, skyAlong(scenery, rays, cone, to_sky) * weight, Vectors{});
    if (!any(met)) return sum;

    cone.width += hits.t * cone.growth;
    const Surfaces surfaces = surfacesAt(scenery, rays, hits, cone.width);
    const Vectors lit = illuminate(scenery, rays, hits, eye, surfaces, cone.width);
    sum += select(met, veiled(scenery, surfaces, lit) * (weight * surfaces.opacity), Vectors{});

    const Mask reflects = surfaces.reflectance > 0.0;
    weight *= select(reflects, surfaces.reflectance, 1.0 - surfaces.opacity);
    const Mask goes_on = met && weight > kLeastWeight;
    if (layer == kMostLayers || !any(goes_on)) return sum;
    const Floats clearance = kClearance * largest(abs(surfaces.point) + abs(rays.origin));
    const auto reflected = [&](const Vectors& v) {
      return select(reflects, v - surfaces.normal * (2.0 * dot(surfaces.normal, v)), v);
    };
    eye = surfaces.point + reflected(eye - surfaces.point);
    rays.origin = surfaces.point + surfaces.normal * select(reflects, clearance, -clearance);
    rays.direction = reflected(rays.direction);
    rays.reach = select(goes_on, rays.reach - hits.t, -1.0);
    mirrored = mirrored || reflects;
    hits = trace(scenery, rays);
  }
}

}  // namespace supple::camera
