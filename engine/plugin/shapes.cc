// The plugins mujoco.sdf.*.
#include "engine/plugin/shapes.h"

#include "engine/math/spatial/sloped.h"
#include "engine/plugin/builtin.h"

namespace supple {
namespace {

// `text_of` gives the text of the key at an index.
template <class Shape, class TextOf>
auto readNumbers(TextOf text_of) {
  auto numbers = Shape::kDefaults;
  for (int i : upTo(std::ssize(numbers))) {
    for (double given : configNumbers(Shape::kKeys[i], text_of(i), 1)) numbers[i] = given;
  }
  if (!Shape(numbers.data()).isSound()) fail("no shape has these sizes");
  return numbers;
}

template <class Shape>
Shape readShape(const Config& config) {
  return Shape(readNumbers<Shape>([&](int i) { return config.text(Shape::kKeys[i]); }).data());
}

template <class Shape>
struct Configured : shapes::Any {
  Configured(const Model& m, int instance) : Any{readShape<Shape>({*raw(m), instance})} {}
};

template <class Shape>
const Shape& shapeIn(const mjData* d, int instance) {
  return std::get<Shape>(instanceIn<shapes::Any>(d, instance).shape);
}

template <class Shape>
mjpPlugin describeShape(const char* name) {
  static_assert(sizeof(Configured<Shape>) == sizeof(shapes::Any), "both are read at one address");
  mjpPlugin plugin = describePlugin<Configured<Shape>>(name, Shape::kKeys, mjPLUGIN_SDF);
  plugin.sdf_distance = [](const mjtNum* p, const mjData* d, int i) {
    return shapeIn<Shape>(d, i).distance(p[0], p[1], p[2]);
  };
  plugin.sdf_gradient = [](mjtNum* gradient, const mjtNum* point, const mjData* d, int i) {
    const auto distance = [&](const auto&... p) { return shapeIn<Shape>(d, i).distance(p...); };
    withGradient(distance, Vec3d::load(point)).gradient.store(gradient);
  };
  plugin.sdf_staticdistance = [](const mjtNum* p, const mjtNum* numbers) {
    return Shape(numbers).distance(p[0], p[1], p[2]);
  };
  plugin.sdf_attribute = [](mjtNum* numbers, const char**, const char** texts) {
    std::ranges::copy(readNumbers<Shape>([&](int i) { return texts[i]; }), numbers);
  };
  plugin.sdf_aabb = [](mjtNum* box, const mjtNum* numbers) {
    Vec3d{}.store(box);
    Shape(numbers).halfSize().store(box + 3);
  };
  return plugin;
}

}  // namespace

const shapes::Any* shapes::find(const Model& m, const mjData* d, int instance) {
  const bool is_builtin = m.plugin[instance] < std::ssize(kBuiltinPlugins);
  return is_builtin && pluginOf(*raw(m), instance).sdf_distance ? &instanceIn<Any>(d, instance)
                                                                : nullptr;
}

mjpPlugin boltPlugin() { return describeShape<shapes::Bolt>("mujoco.sdf.bolt"); }
mjpPlugin bowlPlugin() { return describeShape<shapes::Bowl>("mujoco.sdf.bowl"); }
mjpPlugin gearPlugin() { return describeShape<shapes::Gear>("mujoco.sdf.gear"); }
mjpPlugin nutPlugin() { return describeShape<shapes::Nut>("mujoco.sdf.nut"); }
mjpPlugin torusPlugin() { return describeShape<shapes::Torus>("mujoco.sdf.torus"); }

}  // namespace supple
