#include "viewer/render/painter.h"

#include <algorithm>

#include "viewer/render/shadows.h"

namespace supple::viewer {
namespace {

constexpr Plane kEverywhere{{}, 1};
constexpr int kSoftwareShadowSize = 2048;  // clearing a larger map would take most of a frame

Float4 toFloat4(const Vec3d& v, double w = 0) {
  return {float(v.x), float(v.y), float(v.z), float(w)};
}
Float4 toFloat4(const Plane& plane) { return toFloat4(plane.normal, plane.offset); }

Rows toRows(const Projection& projection) {
  return {toFloat4(projection[0]), toFloat4(projection[1]), toFloat4(projection[2]),
          toFloat4(projection[3])};
}

LightValues valuesOf(const mjvLight& light) {
  const bool spot = light.type == mjLIGHT_SPOT;
  return {toFloat4(vectorAt(light.pos)),
          toFloat4(normalized(vectorAt(light.dir)), spot ? cos(light.cutoff * kDegree) : -2),
          toFloat4(vectorAt(light.attenuation), spot ? light.exponent : 0),
          toFloat4(vectorAt(light.ambient)),
          toFloat4(vectorAt(light.diffuse)),
          toFloat4(vectorAt(light.specular))};
}

bool isShaded(const mjvScene& scene) {
  return !scene.flags[mjRND_SEGMENT] && !scene.flags[mjRND_DEPTH];
}

}  // namespace

Painter::Painter(GlObjects& objects, const GlFeatures& features, Assets& assets,
                 const mjVisual& visual)
    : features_(features),
      assets_(assets),
      shaders_(objects),
      haze_color_(colorAt(visual.rgba.haze)),
      haze_share_(visual.map.haze),
      layout_(objects.vertexArray()),
      empty_layout_(objects.vertexArray()),
      instances_(objects.buffer()),
      values_buffer_(objects.buffer()),
      shadow_target_(objects.framebuffer()),
      shadow_maps_(objects.texture()),
      images_{objects.texture(), objects.texture()} {}

void Painter::paint(mjvScene& scene, const View& view, mjrRect viewport,
                    const mjrContext& settings) {
  const Lighting lighting =
      settings.currentBuffer == mjFB_OFFSCREEN ? Lighting::kAtVertices : Lighting::kAtPixels;
  list_ = makeDrawList(scene, view, viewport.height, settings.lineWidth, lighting, assets_);
  shaders_.resetLights(lighting);
  glTidyUp();
  gl->BindBuffer(GL_ARRAY_BUFFER, instances_);
  gl->BufferData(GL_ARRAY_BUFFER, list_.instances.size() * sizeof(Instance), list_.instances.data(),
                 GL_STREAM_DRAW);
  gl->Enable(GL_DEPTH_TEST);
  setLights(scene, view, settings);
  setAtmosphere(scene, view, settings);

  gl->Viewport(viewport.left, viewport.bottom, viewport.width, viewport.height);
  gl->Scissor(viewport.left, viewport.bottom, viewport.width, viewport.height);
  gl->Enable(GL_SCISSOR_TEST);
  gl->Enable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
  // Blending two ids would give a third.
  glSwitch(GL_MULTISAMPLE, isShaded(scene));
  gl->Disable(GL_DITHER);
  gl->DepthFunc(GL_GEQUAL);
  gl->ClearDepth(0);
  gl->ClearColor(0, 0, 0, 0);
  gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
  if (features_.clip_control) gl->ClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);

  if (list_.mirror) paintMirror(scene, view, *list_.mirror);
  setView(view, kEverywhere, 1);
  paintShapes(scene, scene.flags[mjRND_SKYBOX] && isShaded(scene) && assets_.sky());

  if (features_.clip_control) gl->ClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
  gl->Enable(GL_MULTISAMPLE);
  glTidyUp();
}

void Painter::setLights(const mjvScene& scene, const View& view, const mjrContext& settings) {
  const int size =
      std::min(settings.shadowSize,
               features_.software ? kSoftwareShadowSize : glInteger(GL_MAX_TEXTURE_SIZE));
  const bool shadows = scene.flags[mjRND_SHADOW] && isShaded(scene) && size > 0;
  std::vector<View> shadow_views;
  int count = 0;
  for (const mjvLight& light : std::span(scene.lights, std::clamp(scene.nlight, 0, mjMAXLIGHT))) {
    if (light.type == mjLIGHT_IMAGE || count == kMostLights) continue;
    int layer = -1;
    if (shadows && light.castshadow && light.type != mjLIGHT_POINT &&
        shadow_views.size() < kMostShadows) {
      if (const auto from_light = shadowView(light, list_.casters, view, settings.shadowClip)) {
        layer = shadow_views.size();
        shadow_views.push_back(*from_light);
      }
    }
    shaders_.addLight(count, light.type != mjLIGHT_DIRECTIONAL, layer);
    values_.lights[count++] = valuesOf(light);
  }
  values_.levels = {1, count ? 0 : 0.3f, std::max(settings.shadowClip, 1e-6f), 0};
  if (!shadow_views.empty()) paintShadowMaps(shadow_views, size);
}

void Painter::setAtmosphere(const mjvScene& scene, const View& view, const mjrContext& settings) {
  const float horizon = 0.7 * view.far, clear_share = std::clamp(1 - haze_share_, 0.0f, 0.99f);
  const bool hazy = scene.flags[mjRND_HAZE] && scene.flags[mjRND_SKYBOX] && assets_.sky() &&
                    list_.ground && haze_share_ > 0;
  values_.fog_color = toFloat4(vectorAt(settings.fogRGBA), scene.flags[mjRND_FOG]);
  values_.haze_color = withOpacity(haze_color_, hazy);
  values_.ground = toFloat4(list_.ground.value_or(kEverywhere));
  values_.ranges = {settings.fogStart, std::max(settings.fogEnd, settings.fogStart + 1e-3f),
                    horizon * std::pow(clear_share, 4.0f), horizon};
}

void Painter::setView(const View& view, const Plane& keep_above, float brightness) {
  values_.projection = toRows(view.projection(1, features_.clip_control ? 0 : -1));
  values_.eye = view.parallel ? toFloat4(-view.forward) : toFloat4(view.eye, 1);
  values_.depth = toFloat4(Plane::through(view.eye, view.forward));
  values_.clip_plane = toFloat4(keep_above);
  values_.levels[0] = brightness;
  values_.levels[3] = view.parallel ? 0 : view.near / view.far;
  const double half = view.parallel ? 0.5 / view.far : 0.5;
  const Vec3d middle = view.forward + view.right * (half * (view.right_edge + view.left_edge)) +
                       view.up * (half * (view.top_edge + view.bottom_edge));
  values_.rays = {toFloat4(middle),
                  toFloat4(view.right * (half * (view.right_edge - view.left_edge))),
                  toFloat4(view.up * (half * (view.top_edge - view.bottom_edge)))};
  sendValues();
}

void Painter::sendValues() {
  gl->BindBufferBase(GL_UNIFORM_BUFFER, 0, values_buffer_);
  gl->BufferData(GL_UNIFORM_BUFFER, sizeof values_, &values_, GL_STREAM_DRAW);
}

void Painter::paintShadowMaps(std::span<const View> lights, int size) {
  gl->ActiveTexture(GL_TEXTURE1);
  gl->BindTexture(GL_TEXTURE_2D_ARRAY, shadow_maps_);
  if (size != shadow_shape_[0] || std::ssize(lights) > shadow_shape_[1]) {
    shadow_shape_ = {size, int(lights.size())};
    gl->TexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT32F, size, size, lights.size(), 0,
                   GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
    glSampling(GL_TEXTURE_2D_ARRAY, GL_LINEAR, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  }
  gl->ActiveTexture(GL_TEXTURE0);

  const int target = glInteger(GL_DRAW_FRAMEBUFFER_BINDING);
  gl->BindFramebuffer(GL_FRAMEBUFFER, shadow_target_);
  gl->DrawBuffer(GL_NONE);
  gl->ReadBuffer(GL_NONE);
  gl->Viewport(0, 0, size, size);
  gl->DepthFunc(GL_LESS);
  gl->ClearDepth(1);
  // Without the back faces, a light inside a geom gets out of it.
  gl->Enable(GL_CULL_FACE);
  gl->Enable(GL_POLYGON_OFFSET_FILL);
  gl->PolygonOffset(1, 2);
  shaders_.useOutline();
  for (int layer : upTo(lights.size())) {
    const View& light = lights[layer];
    const double width =
        max(light.right_edge - light.left_edge, light.top_edge - light.bottom_edge);
    values_.projection = values_.shadow_projections[layer] = toRows(light.projection(-1, 1));
    values_.shadow_texels[layer] = {1.0f / size, float(width / size)};
    sendValues();
    gl->FramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, shadow_maps_, 0, layer);
    gl->Clear(GL_DEPTH_BUFFER_BIT);
    for (const auto* batches : {&list_.opaque, &list_.blended}) {
      for (const Batch& batch : *batches) {
        if (batch.style.casts_shadow) submit(batch);
      }
    }
    if (list_.mirror && list_.mirror->geom.style.casts_shadow) submit(list_.mirror->geom);
  }
  gl->Disable(GL_POLYGON_OFFSET_FILL);
  gl->BindFramebuffer(GL_FRAMEBUFFER, target);
}

// The image goes down first, dimmed and cut to the mirror's face. The geom is then added to it.
void Painter::paintMirror(const mjvScene& scene, const View& view, const Mirror& mirror) {
  setView(view, kEverywhere, 1);
  gl->Enable(GL_STENCIL_TEST);
  gl->StencilFunc(GL_ALWAYS, 1, 1);
  gl->StencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
  gl->DepthMask(0);
  shaders_.useOutline();
  submit(mirror.face);
  gl->DepthMask(1);

  gl->StencilFunc(GL_EQUAL, 1, 1);
  gl->StencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
  gl->FrontFace(GL_CW);
  gl->Enable(GL_CLIP_DISTANCE0);
  setView(view.mirroredIn(mirror.plane), mirror.plane + kEverywhere * (-1e-3 * view.near),
          mirror.reflectance);
  paintShapes(scene, false);
  gl->Disable(GL_CLIP_DISTANCE0);
  gl->FrontFace(GL_CCW);
  gl->Disable(GL_STENCIL_TEST);
  gl->Clear(GL_DEPTH_BUFFER_BIT);

  setView(view, kEverywhere, 1);
  gl->Enable(GL_BLEND);
  gl->BlendFuncSeparate(GL_ONE, GL_ONE, GL_ONE, GL_ZERO);
  paintBatch(scene, mirror.geom);
  gl->Disable(GL_BLEND);
}

void Painter::paintShapes(const mjvScene& scene, bool with_sky) {
  for (const Batch& batch : list_.opaque) paintBatch(scene, batch);
  if (with_sky) {
    shaders_.useSky();
    gl->Disable(GL_CULL_FACE);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    gl->BindTexture(GL_TEXTURE_CUBE_MAP, assets_.sky()->name);
    gl->BindVertexArray(empty_layout_);
    gl->DrawArrays(GL_TRIANGLES, 0, 3);
  }
  gl->DepthMask(0);
  gl->Enable(GL_BLEND);
  gl->BlendFuncSeparate(GL_SRC_ALPHA, scene.flags[mjRND_ADDITIVE] ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA,
                        GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  for (const Batch& batch : list_.blended) paintBatch(scene, batch);
  gl->Disable(GL_BLEND);
  gl->DepthMask(1);
}

void Painter::paintBatch(const mjvScene& scene, const Batch& batch) {
  const Style& style = batch.style;
  if (scene.flags[mjRND_DEPTH] && !scene.flags[mjRND_SEGMENT]) {
    shaders_.useDepthShade();
  } else {
    shaders_.useSurface(style.finish);
  }
  if (style.texture)
    gl->BindTexture(style.finish == Finish::kCubeTexture ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_2D,
                    style.texture);
  glSwitch(GL_CULL_FACE, scene.flags[mjRND_CULL_FACE] && !style.two_sided);
  gl->PolygonMode(GL_FRONT_AND_BACK, scene.flags[mjRND_WIREFRAME] ? GL_LINE : GL_FILL);
  gl->LineWidth(std::max(style.line_width, 1.0f));
  submit(batch);
}

void Painter::submit(const Batch& batch) {
  const Mesh& mesh = *batch.style.mesh;
  if (mesh.count == 0) return;
  gl->BindVertexArray(layout_);
  gl->BindBuffer(GL_ARRAY_BUFFER, mesh.vertices);
  glAttribute(0, 4, sizeof(Vertex), offsetof(Vertex, position));
  glAttribute(1, 3, sizeof(Vertex), offsetof(Vertex, normal));
  glAttribute(2, 2, sizeof(Vertex), offsetof(Vertex, uv));
  glAttribute(10, 4, sizeof(Vertex), offsetof(Vertex, tint), GL_UNSIGNED_BYTE);
  gl->BindBuffer(GL_ARRAY_BUFFER, instances_);
  for (int i : upTo(sizeof(Instance) / sizeof(Float4))) {
    glAttribute(3 + i, 4, sizeof(Instance), batch.first * sizeof(Instance) + i * sizeof(Float4));
    gl->VertexAttribDivisor(3 + i, 1);
  }
  const GLenum mode = mesh.lines ? GL_LINES : GL_TRIANGLES;
  if (!mesh.indexed) return gl->DrawArraysInstanced(mode, 0, mesh.count, batch.count);
  gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh.indices);
  gl->DrawElementsInstanced(mode, mesh.count, GL_UNSIGNED_INT, nullptr, batch.count);
}

void Painter::paintImage(const mjtByte* rgb, const float* depth, mjrRect viewport) {
  glTidyUp();
  gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
  const auto load = [&](int unit, GLenum stored, GLenum format, GLenum type, const void* pixels) {
    gl->ActiveTexture(GL_TEXTURE0 + unit);
    gl->BindTexture(GL_TEXTURE_2D, images_[unit]);
    if (pixels)
      gl->TexImage2D(GL_TEXTURE_2D, 0, stored, viewport.width, viewport.height, 0, format, type,
                     pixels);
    glSampling(GL_TEXTURE_2D, GL_NEAREST, GL_CLAMP_TO_EDGE);
  };
  load(0, GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE, rgb);
  load(1, GL_R32F, GL_RED, GL_FLOAT, depth);
  const bool color = rgb;
  gl->ColorMask(color, color, color, color);
  glSwitch(GL_DEPTH_TEST, depth);
  gl->DepthFunc(GL_ALWAYS);
  gl->Viewport(viewport.left, viewport.bottom, viewport.width, viewport.height);
  sendValues();
  shaders_.useImage();
  gl->BindVertexArray(empty_layout_);
  gl->DrawArrays(GL_TRIANGLES, 0, 3);
  glTidyUp();
}

}  // namespace supple::viewer
