#include "viewer/rays/ray_renderer.h"

#include "engine/base/error.h"
#include "generated/api.h"
#include "viewer/rays/outline.h"
#include "viewer/rays/tree.h"

namespace supple::viewer {
namespace {

using camera::Object;

camera::Lens lensOf(const View& view, const mjvGLCamera& eye) {
  const int curved = eye.projection == mjPROJ_FISHEYE ? mjPROJ_FISHEYE : mjPROJ_PERSPECTIVE;
  return {view.eye,
          view.right,
          view.up,
          view.forward,
          static_cast<float>(view.left_edge),
          static_cast<float>(view.right_edge),
          static_cast<float>(view.bottom_edge),
          static_cast<float>(view.top_edge),
          static_cast<float>(view.near),
          static_cast<float>(view.far),
          view.parallel ? mjPROJ_ORTHOGRAPHIC : curved,
          std::to_array(eye.distortion)};
}

Bounds localBounds(const Object& object) {
  if (object.mesh) return Bounds::around(object.mesh->tree[0].center, object.mesh->tree[0].half);
  const Vec3d size = object.size;
  switch (object.type) {
    case mjGEOM_SPHERE: return Bounds::around({}, {size.x, size.x, size.x});
    case mjGEOM_CAPSULE: return Bounds::around({}, {size.x, size.x, size.x + size.y});
    case mjGEOM_CYLINDER: return Bounds::around({}, {size.x, size.x, size.y});
    default: return Bounds::around({}, abs(size));
  }
}

Bounds worldBounds(const Object& object) {
  const Mat3d to_world = object.to_world;
  const Bounds local = localBounds(object);
  return Bounds::around(Vec3d(object.pos) + to_world * local.center(),
                        abs(to_world) * abs(local.half()));
}

// How far a point is above a plane, or above the top of a box.
double heightOver(const Object& object, const Vec3d& point) {
  const double top = object.type == mjGEOM_BOX ? object.size.z : 0;
  return dot(Vec3d(object.to_local[2]), point - Vec3d(object.pos)) - top;
}

}  // namespace

void RayRenderer::draw(const mjModel& m, const mjvScene& scene, const camera::Film& film) {
  const mjvGLCamera eye = api::mjv_averageCamera(scene.camera, scene.camera + 1);
  if (!eye.orthographic && eye.frustum_near < mjMINVAL)
    fail("the scene has no camera yet; call mjv_updateScene");
  const View view = View::of(eye, scene, {0, 0, film.width, film.height});
  scenery_.lens = lensOf(view, eye);
  maker_.make(m, scene, view, film, scenery_.objects);
  arrangeObjects();
  if (film.rgb) {
    chooseMirror(scene);
    setLights(scene);
    setAtmosphere(m, scene);
  }
  outlineObjects(film);
  scenery_.tree.clear();
  if (scenery_.lens.isCurved() || (film.rgb && raysGoOn()))
    growTree(boxes_, bounded_, scenery_.tree);
  camera::draw(scenery_, film);
}

void RayRenderer::arrangeObjects() {
  scenery_.planes.clear();
  bounded_.clear();
  boxes_.resize(scenery_.objects.size());
  for (int i : upTo(std::ssize(scenery_.objects))) {
    const Object& object = scenery_.objects[i];
    if (object.type == mjGEOM_PLANE) {
      scenery_.planes.push_back(i);
    } else if (!object.mesh || !object.mesh->triangles.empty()) {
      boxes_[i] = worldBounds(object);
      if (isInRange(boxes_[i].low) && isInRange(boxes_[i].high)) bounded_.push_back(i);
    }
  }
}

void RayRenderer::outlineObjects(const camera::Film& film) {
  scenery_.outlines.clear();
  if (scenery_.lens.isCurved()) return;
  for (int object : bounded_) {
    if (const auto found = outlineOf(scenery_, object, localBounds(scenery_.objects[object]), film))
      scenery_.outlines.push_back(*found);
  }
  std::ranges::sort(scenery_.outlines, {}, [](const camera::Outline& outline) {
    return std::pair(outline.nearest, outline.object);
  });
}

// Whether any ray starts from a surface.
bool RayRenderer::raysGoOn() const {
  const auto passesOn = [](const Object& object) {
    return object.blended || object.reflectance > 0;
  };
  return std::ranges::any_of(scenery_.objects, passesOn) ||
         std::ranges::any_of(scenery_.lights, &camera::Light::casts_shadow);
}

// As with OpenGL, it is the first opaque plane or box that has reflectance and faces the eye.
void RayRenderer::chooseMirror(const mjvScene& scene) {
  bool wanted = scene.flags[mjRND_REFLECTION];
  for (Object& object : scenery_.objects) {
    const bool is_mirror = wanted && object.reflectance > 0 && !object.blended &&
                           (object.type == mjGEOM_PLANE || object.type == mjGEOM_BOX) &&
                           heightOver(object, scenery_.lens.eye) > 0;
    object.reflectance = is_mirror ? std::min(object.reflectance, 1.0F) : 0;
    wanted = wanted && !is_mirror;
  }
}

void RayRenderer::setLights(const mjvScene& scene) {
  constexpr float kNoCutoff = -2;
  scenery_.lights.clear();
  for (const mjvLight& light : std::span(scene.lights, std::clamp(scene.nlight, 0, mjMAXLIGHT))) {
    if (light.type == mjLIGHT_IMAGE) continue;
    const bool spot = light.type == mjLIGHT_SPOT;
    scenery_.lights.push_back(
        {.positional = light.type != mjLIGHT_DIRECTIONAL,
         .casts_shadow = light.castshadow && scene.flags[mjRND_SHADOW],
         .pos = vectorAt(light.pos),
         .direction = normalized(vectorAt(light.dir)),
         .attenuation = vectorAt(light.attenuation),
         .cutoff_cosine = spot ? static_cast<float>(cos(light.cutoff * kDegree)) : kNoCutoff,
         .exponent = spot ? light.exponent : 0,
         .ambient = vectorAt(light.ambient),
         .diffuse = vectorAt(light.diffuse),
         .specular = vectorAt(light.specular)});
  }
}

void RayRenderer::setAtmosphere(const mjModel& m, const mjvScene& scene) {
  scenery_.sky = nullptr;
  for (int id = 0; id < m.ntex && scene.flags[mjRND_SKYBOX] && !scenery_.sky; id++) {
    if (m.tex_type[id] != mjTEXTURE_SKYBOX) continue;
    if (const auto& sky = maker_.assets().get(m, AssetKind::kTexture, id).texture)
      scenery_.sky = &*sky;
  }

  constexpr float kThinnestFog = 1e-3F;
  const auto extent = static_cast<float>(m.stat.extent);
  const float fog_start = extent * m.vis.map.fogstart;
  scenery_.fog = {scene.flags[mjRND_FOG] != 0, vectorAt(m.vis.rgba.fog), fog_start,
                  std::max(extent * m.vis.map.fogend, fog_start + kThinnestFog)};

  // Haze fades the first endless plane under the eye into the sky.
  const float horizon = 0.7F * scenery_.lens.far;
  const float clear_share = std::clamp(1 - m.vis.map.haze, 0.0F, 0.99F);
  scenery_.haze = {false, vectorAt(m.vis.rgba.haze), horizon * std::pow(clear_share, 4.0F),
                   horizon};
  if (!scenery_.sky || !scene.flags[mjRND_HAZE] || m.vis.map.haze <= 0) return;
  for (int plane : scenery_.planes) {
    Object& ground = scenery_.objects[plane];
    if (ground.size.x > 0 || ground.size.y > 0 || heightOver(ground, scenery_.lens.eye) < 0)
      continue;
    ground.hazy = true;
    scenery_.haze.is_on = true;
    scenery_.ground_normal = ground.to_local[2];
    return;
  }
}

}  // namespace supple::viewer
