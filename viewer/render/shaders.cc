#include "viewer/render/shaders.h"

#include <fmt/format.h>

namespace supple::viewer {
namespace {

constexpr const char* kValues = R"(
struct Light {
  vec4 position;
  vec4 direction;    // w: cosine of the cutoff
  vec4 attenuation;  // w: exponent of the spot
  vec4 ambient, diffuse, specular;
};
layout(std140, row_major) uniform Pass {
  mat4 projection;
  vec4 eye;         // a point, or with w = 0 the direction to it
  vec4 depth;       // a plane
  vec4 clip_plane;  // only what is above it is drawn
  vec4 fog_color;   // w: 1 if there is fog
  vec4 haze_color;  // w: 1 if there is haze
  vec4 ranges;      // start and end of the fog, then of the haze
  vec4 levels;      // brightness, light from nowhere, depth that shades to half, near / far
  vec4 ground;      // the plane whose horizon is hazy
  mat4 rays;        // rows: toward the middle of the view, and the steps to its right and top
  Light lights[MOST_LIGHTS];
  mat4 shadow_projections[MOST_SHADOWS];
  vec4 shadow_texels[MOST_SHADOWS];  // x: a texel's share of the map; y: its width where w is 1
};
)";

// Blinn-Phong with OpenGL's classic terms, which MJCF's lights and materials are defined by. Both
// stages start with this, and one of them calls illuminate. HANDED is `out` in one and `in` in the
// other.
constexpr const char* kLighting = R"(
HANDED vec3 point, normal, lookup;
#ifdef PAINTED
HANDED vec3 tint;
#endif
flat HANDED vec4 color, material;  // emission, specular, shininess, hazy
#ifdef AT_VERTICES
HANDED vec3 plain_light, cast_light[MOST_SHADOWS];
#else
vec3 plain_light, cast_light[MOST_SHADOWS];  // the second is of the lights that cast shadows
#endif
vec3 facing, to_eye;

// At pixels, a step would show as a jagged line.
#ifdef AT_VERTICES
#define WITHIN(cutoff, cosine) step(cutoff, cosine)
#define ABOVE_HORIZON(incidence) sign(incidence)
#else
#define WITHIN(cutoff, cosine) smoothstep(cutoff - 0.02, cutoff + 0.02 * (1.0 - cutoff), cosine)
#define ABOVE_HORIZON(incidence) min(20.0 * incidence, 1.0)
#endif

vec3 shine(int index, bool positional) {
  vec3 to_light = -lights[index].direction.xyz;
  float strength = 1.0;
  if (positional) {
    vec4 falloff = lights[index].attenuation;
    vec3 offset = lights[index].position.xyz - point;
    float range = max(length(offset), 1e-20), cutoff = lights[index].direction.w;
    float on_axis = dot(offset, to_light) / range;
    strength = WITHIN(cutoff, on_axis) * pow(max(on_axis, 1e-6), falloff.w) /
               max(falloff.x + range * (falloff.y + range * falloff.z), 1e-6);
    to_light = offset / range;
  }
  float incidence = max(dot(facing, to_light), 0.0);
  float glint = pow(max(dot(facing, normalize(to_light + to_eye)), 1e-6), 128.0 * material.z);
  vec3 direct = lights[index].diffuse.rgb * color.rgb * incidence +
                lights[index].specular.rgb * (material.y * glint * ABOVE_HORIZON(incidence));
  return strength * (lights[index].ambient.rgb * color.rgb + direct);
}

#if defined(PLAIN_LIGHTS) && defined(AT_VERTICES) == defined(VERTEX_STAGE)
#define ILLUMINATES
void illuminate() {
  to_eye = normalize(eye.xyz - point * eye.w);
  plain_light = min(color.rgb * (material.x + levels.y) PLAIN_LIGHTS, 1.0);
  CASTING_LIGHTS
}
#endif
)";

constexpr const char* kGeometryVertex = R"(
layout(location = 0) in vec4 position;
layout(location = 1) in vec3 unit_normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in mat3x4 placement;
layout(location = 6) in vec4 scale;
layout(location = 7) in vec4 instance_color;
layout(location = 8) in vec4 instance_material;
layout(location = 9) in vec4 mapping;
layout(location = 10) in vec4 vertex_tint;
void main() {
#ifdef PAINTED
  tint = vertex_tint.rgb;
#endif
  vec3 local = position.xyz + vec3(0.0, 0.0, position.w * scale.w);
  point = vec4(local * scale.xyz, 1.0) * placement;
  normal = normalize(vec4(unit_normal / scale.xyz, 0.0) * placement);
  color = instance_color;
  material = instance_material;
#ifdef CUBE_TEXTURE
  lookup = local * mapping.xyz;
#else
  lookup = vec3(uv * mapping.xy + mapping.zw, 0.0);
#endif
#ifdef ILLUMINATES
  facing = normal;
  illuminate();
#endif
  gl_Position = projection * vec4(point, 1.0);
  gl_ClipDistance[0] = dot(clip_plane, vec4(point, 1.0));
})";

constexpr const char* kGeometryFragment = R"(
out vec4 result;
#ifdef CUBE_TEXTURE
uniform samplerCube pattern;
#else
uniform sampler2D pattern;
#endif
uniform sampler2DArrayShadow second;

float unshadowed(int layer) {
  // Looking up from a little above the surface keeps it from shading itself.
  mat4 to_map = shadow_projections[layer];
  float texel = shadow_texels[layer].y * (to_map * vec4(point, 1.0)).w;
  vec4 clip = to_map * vec4(point + facing * (2.0 * texel), 1.0);
  vec3 spot = clip.xyz / clip.w * 0.5 + 0.5;
  vec4 center = vec4(spot.xy, layer, min(spot.z, 1.0));
  vec4 a = vec4(0.9, 0.4, 0.0, 0.0) * shadow_texels[layer].x, b = vec4(-a.y, a.x, 0.0, 0.0);
  float lit = texture(second, center + a) + texture(second, center - a) +
              texture(second, center + b) + texture(second, center - b);
  return clip.w > 0.0 && max(abs(clip.x), abs(clip.y)) < clip.w ? lit / 4.0 : 1.0;
}

void main() {
  float distance_ahead = dot(depth, vec4(point, 1.0));
#if defined(OUTLINE)
  result = vec4(0.0);
#elif defined(DEPTH_SHADE)
  result = vec4(vec3(levels.z / (levels.z + distance_ahead)), 1.0);
#elif !defined(PLAIN_LIGHTS)
  result = vec4(color.rgb * levels.x, color.a);
#else
  vec3 offset = eye.xyz - point * eye.w;
  facing = normalize(gl_FrontFacing ? normal : -normal);
#ifdef ILLUMINATES
  illuminate();
#endif
  // Models count on a light that casts shadows being able to brighten a texture past its own color.
  result = vec4(plain_light SHADOWED, color.a);
#if defined(CUBE_TEXTURE)
  result *= texture(pattern, lookup);
#elif defined(FLAT_TEXTURE)
  result *= texture(pattern, lookup.xy);
#elif defined(PAINTED)
  result.rgb *= texture(pattern, lookup.xy).rgb * tint;
#endif
  float haze = haze_color.w * material.w * smoothstep(ranges.z, ranges.w, length(offset));
  float fog = fog_color.w * clamp((distance_ahead - ranges.x) / (ranges.y - ranges.x), 0.0, 1.0);
  result.rgb = mix(mix(min(result.rgb, 1.0), haze_color.rgb, haze), fog_color.rgb, fog) * levels.x;
#endif
})";

// One triangle that covers the viewport, on the far plane.
constexpr const char* kCoverVertex = R"(
out vec2 place;
void main() {
  place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  gl_Position = vec4(place, 0.0, 1.0);
})";

constexpr const char* kSkyFragment = R"(
uniform samplerCube sky;
in vec2 place;
out vec4 result;
void main() {
  vec3 ray = normalize((vec4(1.0, place, 0.0) * rays).xyz);
  float haze = haze_color.w * (1.0 - smoothstep(-0.01, 0.06, dot(ray, ground.xyz)));
  vec3 shade = mix(texture(sky, vec3(ray.x, ray.z, -ray.y)).rgb, haze_color.rgb, haze);
  result = vec4(mix(shade, fog_color.rgb, fog_color.w) * levels.x, 1.0);
  // It is an upright cylinder about the eye, as tall as wide, at 0.7 of the far plane's distance.
  float share = 0.7 * dot(ray, depth.xyz) / max(length(ray.xy), abs(ray.z));
  gl_FragDepth = share > 0.0 ? levels.w * (1.0 / share - 1.0) / (1.0 - levels.w) : 0.0;
})";

constexpr const char* kImageFragment = R"(
uniform sampler2D image, second;
in vec2 place;
out vec4 result;
void main() {
  result = vec4(texture(image, place * 0.5 + 0.5).rgb, 1.0);
  gl_FragDepth = texture(second, place * 0.5 + 0.5).r;
})";

}  // namespace

void Shaders::addLight(int index, bool positional, int shadow) {
  if (shadow < 0) {
    plain_lights_ += fmt::format(" + shine({}, {})", index, positional);
  } else {
    casting_lights_ +=
        fmt::format(" cast_light[{}] = min(shine({}, {}), 1.0);", shadow, index, positional);
    shadowed_ += fmt::format(" + cast_light[{0}] * unshadowed({0})", shadow);
  }
}

void Shaders::useSurface(Finish finish) {
  if (finish == Finish::kUnlit) return useGeometry("");
  const char* texture = finish == Finish::kCubeTexture   ? "CUBE_TEXTURE"
                        : finish == Finish::kFlatTexture ? "FLAT_TEXTURE"
                        : finish == Finish::kPainted     ? "PAINTED"
                                                         : "NO_TEXTURE";
  useGeometry(
      fmt::format("#define {}\n#define PLAIN_LIGHTS {}\n#define CASTING_LIGHTS {}\n#define "
                  "SHADOWED {}\n#define {}\n",
                  texture, plain_lights_, casting_lights_, shadowed_,
                  lighting_ == Lighting::kAtVertices ? "AT_VERTICES" : "AT_PIXELS"));
}

void Shaders::useSky() { use("#define SKY\n", kCoverVertex, kSkyFragment); }

void Shaders::useImage() { use("#define IMAGE\n", kCoverVertex, kImageFragment); }

void Shaders::useGeometry(const std::string& definitions) {
  static const std::string vertex =
      std::string("#define VERTEX_STAGE\n#define HANDED out\n") + kLighting + kGeometryVertex;
  static const std::string fragment =
      std::string("#define HANDED in\n") + kLighting + kGeometryFragment;
  use(definitions, vertex.c_str(), fragment.c_str());
}

void Shaders::use(const std::string& definitions, const char* vertex, const char* fragment) {
  GLuint& program = programs_[definitions];
  if (!program) {
    const std::string start = fmt::format("#define MOST_LIGHTS {}\n#define MOST_SHADOWS {}\n{}{}",
                                          kMostLights, kMostShadows, definitions, kValues);
    program = objects_.program(start + vertex, start + fragment);
  }
  gl->UseProgram(program);
}

}  // namespace supple::viewer
