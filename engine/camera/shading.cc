// The terms are those of viewer/render/shaders.cc, so that both renderers draw a scene alike.
#include "engine/camera/shading.h"

#include "engine/camera/surface.h"

namespace supple::camera {
namespace {

// How far a ray keeps from the surface that it leaves or aims at, as a share of the size of the
// coordinates. It is some tens of times their rounding.
constexpr double kClearance = 4e-6;

Vectors atMostWhite(const Vectors& color) { return min(color, Vectors{1.0, 1.0, 1.0}); }

// For a base from 0 to 1, to within a hundredth of a level of color.
Floats power(Floats base, Floats exponent) {
  const Floats logarithm = exponent * log(max(base, 1e-6));
  return any(logarithm > -10.0) ? select(logarithm > -10.0, expm1(logarithm) + 1.0, 0.0) : 0.0;
}

// The rays run from the light, so that one inside a geom gets out of it.
Mask shadowed(const Scenery& scenery, const Light& light, const Surfaces& surfaces, Floats pixel,
              Mask lit) {
  if (scenery.tree.empty() || !any(lit)) return everywhere<Floats>(false);
  const Node& all = scenery.tree[0];
  Vectors source = light.pos;
  if (!light.positional) {
    const Vectors offset = surfaces.point - (all.low + all.high) * 0.5F;
    const Floats beyond = dot(offset, light.direction) + norm(Vectors(all.high - all.low));
    source = surfaces.point - light.direction * max(beyond, 0.0);
  }
  // Aiming a little above the surface keeps it from shading itself.
  const Floats lift = 0.25 * pixel + kClearance * largest(abs(source) + abs(surfaces.point));
  const Vectors target = surfaces.point + surfaces.normal * lift;
  if (!light.positional) source += surfaces.normal * lift;
  return blocked(scenery, {{source, target - source}, select(lit, Floats(1.0), -1.0)});
}

// Blinn and Phong. With n the normal, l the way to the light and h halfway from that to the eye,
//   light = strength (color (ambient + diffuse n . l) + specular (n . h)^(128 shininess))
Vectors shine(const Light& light, const Surfaces& surfaces, const Vectors& to_eye) {
  Vectors to_light = -light.direction;
  Floats strength = 1.0;
  if (light.positional) {
    const Vectors offset = light.pos - surfaces.point;
    const Floats range = max(norm(offset), kTiny);
    const Floats on_axis = dot(offset, to_light) / range;
    const auto [constant, linear, quadratic] = light.attenuation;
    to_light = offset / range;
    strength = select(on_axis >= light.cutoff_cosine, Floats(1.0), 0.0) /
               max(constant + range * (linear + range * quadratic), 1e-6);
    if (!any(strength > 0.0)) return {};
    if (light.exponent != 0) strength *= power(on_axis, light.exponent);
  }
  const Floats incidence = max(dot(surfaces.normal, to_light), 0.0);
  Vectors sum = scale(surfaces.color, light.ambient + light.diffuse * incidence);
  const Floats gloss = surfaces.specular * min(20.0 * incidence, 1.0);
  if (!isZero(light.specular) && any(gloss > 0.0)) {
    const Floats alignment = dot(surfaces.normal, normalized(to_light + to_eye));
    sum += light.specular * (gloss * power(alignment, 128.0 * surfaces.shininess));
  }
  return sum * strength;
}

// A light that casts shadows can brighten a texture past its own color.
Vectors illuminate(const Scenery& scenery, const Surfaces& surfaces, const Vectors& to_eye,
                   Floats pixel, Mask met) {
  constexpr double kWithoutLights = 0.3;
  Vectors plain =
      surfaces.color * (surfaces.emission + (scenery.lights.empty() ? kWithoutLights : 0));
  Vectors cast{};
  for (const Light& light : scenery.lights) {
    const Vectors color = shine(light, surfaces, to_eye);
    if (light.casts_shadow) {
      const Mask dark = shadowed(scenery, light, surfaces, pixel, met && largest(color) > 0.0);
      cast += select(dark, Vectors{}, atMostWhite(color));
    } else {
      plain += color;
    }
  }
  const Vectors lit = atMostWhite(scale(atMostWhite(plain) + cast, surfaces.pattern));
  return select(surfaces.unlit > 0.0, surfaces.color, lit);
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
Vectors shade(const Scenery& scenery, Rays rays, Hits hits, Cone cone) {
  constexpr int kMostLayers = 32;
  constexpr double kLeastWeight = 0.5 / 255;
  Vectors sum{};
  Floats weight = 1.0;
  Mask mirrored = everywhere<Floats>(false);
  for (int layer = 1;; layer++) {
    const Mask met = hits.object >= 0.0;
    const Mask to_sky = !met && !mirrored && rays.reach >= 0.0;
    if (scenery.sky && any(to_sky))
      sum += select(to_sky, skyAlong(scenery, rays, cone, to_sky) * weight, Vectors{});
    if (!any(met)) return sum;

    cone.width += hits.t * cone.growth;
    const Surfaces surfaces = surfacesAt(scenery, rays, hits, cone.width);
    const Vectors lit = illuminate(scenery, surfaces, -normalized(rays.direction), cone.width, met);
    sum += select(met, veiled(scenery, surfaces, lit) * (weight * surfaces.opacity), Vectors{});

    const Mask reflects = surfaces.reflectance > 0.0;
    weight *= select(reflects, surfaces.reflectance, 1.0 - surfaces.opacity);
    const Mask goes_on = met && weight > kLeastWeight;
    if (layer == kMostLayers || !any(goes_on)) return sum;
    const Floats clearance = kClearance * largest(abs(surfaces.point) + abs(rays.origin));
    const Vectors bounce = surfaces.normal * (2.0 * dot(surfaces.normal, rays.direction));
    rays.origin = surfaces.point + surfaces.normal * select(reflects, clearance, -clearance);
    rays.direction = select(reflects, rays.direction - bounce, rays.direction);
    rays.reach = select(goes_on, rays.reach - hits.t, -1.0);
    mirrored = mirrored || reflects;
    hits = trace(scenery, rays);
  }
}

}  // namespace supple::camera
