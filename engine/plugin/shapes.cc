// The shapes mujoco.sdf.*, as signed distances. A union is a min, and an intersection a max.
// Each shape is an aggregate of its numbers, in the order of its keys.
#include <bit>

#include "engine/plugin/builtin.h"

namespace supple {
namespace {

constexpr double kDiagonal = std::numbers::sqrt2 / 2;

double lengthOf(double x, double y) { return sqrt(x * x + y * y); }
double wrapped(double x, double period) { return x - period * std::floor(x / period); }

struct Torus {
  static constexpr const char* kKeys[] = {"radius1", "radius2"};
  double ring = 0.35, tube = 0.15;

  bool isSound() const { return ring >= 0 && tube > 0; }
  Vec3d halfSize() const { return {ring + tube, ring + tube, tube}; }
  double distance(const Vec3d& p) const { return lengthOf(lengthOf(p.x, p.y) - ring, p.z) - tube; }
};

// The part of a sphere's surface below a height, thickened to both sides.
struct Bowl {
  static constexpr const char* kKeys[] = {"height", "radius", "thickness"};
  double height = 0.4, radius = 1, thickness = 0.02;

  bool isSound() const { return abs(height) <= radius && thickness > 0; }
  Vec3d halfSize() const { return Vec3d{1, 1, 1} * (radius + thickness); }
  double distance(const Vec3d& p) const {
    const double rim = sqrt(square(radius) - square(height)), out = lengthOf(p.x, p.y);
    const bool faces_opening = p.z * rim > out * height;
    return (faces_opening ? lengthOf(out - rim, p.z - height) : abs(norm(p) - radius)) - thickness;
  }
};

// A point as a nut and a bolt see it. They share a right-angled thread and a hexagonal head.
struct ScrewPoint {
  ScrewPoint(const Vec3d& p, double root_radius)
      : z(p.z), out(lengthOf(p.x, p.y) - root_radius), turns(atan2(p.y, p.x) / (2 * kPi)) {
    const double to_flat = (turns - std::round(6 * turns) / 6) * 2 * kPi;
    across_flats = (out + root_radius) * cos(to_flat);
  }

  double thread() const {
    constexpr double kPitch = 1.0 / 12;
    const double crest = kPitch * abs(wrapped(z / kPitch - turns, 1) - 0.5);
    return (out - crest) * kDiagonal;
  }
  // Negative inside a right-angled cone that opens upward from the root circle at this height.
  double cone(double height) const { return (out - z + height) * kDiagonal; }
  double head() const {
    const double chamfer = (z + out - 0.22) * kDiagonal;
    return std::max({across_flats - 0.5, abs(z + 0.25) - 0.25, chamfer});
  }

  double z, out, turns, across_flats;
};

struct Fastener {
  static constexpr const char* kKeys[] = {"radius"};
  double radius = 0.26;

  bool isSound() const { return radius > 0; }
  static Vec3d halfSize() { return {0.6, 0.6, 1}; }
};

struct Bolt : Fastener {
  double distance(const Vec3d& point) const {
    const ScrewPoint p(point, radius);
    const double shank = std::max({p.thread(), abs(p.z + 0.5) - 0.5, p.cone(-1)});
    return min(shank, p.head());
  }
};

struct Nut : Fastener {
  double distance(const Vec3d& point) const {
    const ScrewPoint p(point, radius);
    const double hole = min(max(p.thread(), p.cone(-0.5)), p.cone(-0.05));
    return max(p.head(), -hole);
  }
};

// A union with a fillet of this size.
double blendedMin(double a, double b, double size) {
  const double share = clamp(0.5 + 0.5 * (b - a) / size, 0.0, 1.0);
  return std::lerp(b, a, share) - size * share * (1 - share);
}

// A spur gear with involute teeth.
struct Gear {
  static constexpr const char* kKeys[] = {"alpha", "diameter", "teeth", "thickness",
                                          "innerdiameter"};
  double phase = 0, diameter = 2.8, teeth = 25, thickness = 0.2, bore = -1;

  bool isSound() const { return diameter > 0 && teeth > 0 && thickness > 0; }
  Vec3d halfSize() const { return {diameter / 2 * 1.25, diameter / 2 * 1.25, thickness / 2 * 1.1}; }

  double distance(const Vec3d& p) const {
    const double radial = outline(lengthOf(p.x, p.y), atan2(p.y, p.x) + phase);
    const double axial = abs(p.z) - thickness / 2;
    return min(max(radial, axial), 0) + lengthOf(max(radial, 0), max(axial, 0));
  }

  double outline(double radius, double angle) const {
    const double addendum = diameter / teeth, tip = diameter / 2 + addendum,
                 root = tip - 2.2 * addendum;
    const double hole = bore >= 0 ? bore / 2 : root - 0.14 * diameter;
    if (radius < hole) return hole - radius;
    if (radius > tip + 0.2) return radius - tip;

    // In radians, from a quadratic fit to the number of teeth.
    const double pressure_angle = abs(0.551 + teeth * (3.096e-5 * teeth - 6.557e-3));
    const double base = diameter / 2 * cos(pressure_angle), pitch = 2 * kPi / teeth;
    const double gap = pitch / 2 - 2 * (std::tan(pressure_angle) - pressure_angle);
    // The angle from the foot of the nearer flank into the tooth. A gap ends at angle zero.
    const double inward = pitch / 2 - abs(wrapped(angle + gap / 2, pitch) - pitch / 2) - gap / 2;

    // A flank is radial under the base circle. Above it, it is an involute, whose normals are the
    // tangents of that circle.
    double flank = -inward;
    if (radius > base) {
      const double tangent = sqrt(square(radius) - square(base));
      flank = max(flank, tangent - base * (inward + std::acos(base / radius)));
    }
    const double top = radius - tip;
    const double corner = blendedMin(max(top, -flank), max(flank, -top), 0.0035 * diameter);
    const double tooth = std::max({top, flank, -corner});
    return max(blendedMin(radius - root, tooth, base - root), hole - radius);
  }
};

template <class Shape>
using Numbers = std::array<double, std::size(Shape::kKeys)>;

template <class Shape>
Shape fromNumbers(const double* given) {
  Numbers<Shape> numbers;
  std::copy_n(given, numbers.size(), numbers.begin());
  return std::bit_cast<Shape>(numbers);
}

// `text_of` gives the text of the key at an index.
template <class Shape, class TextOf>
Numbers<Shape> readNumbers(TextOf text_of) {
  auto numbers = std::bit_cast<Numbers<Shape>>(Shape{});
  for (int i : upTo(std::ssize(numbers))) {
    for (double given : configNumbers(Shape::kKeys[i], text_of(i), 1)) numbers[i] = given;
  }
  if (!std::bit_cast<Shape>(numbers).isSound()) fail("no shape has these sizes");
  return numbers;
}

template <class Shape>
struct Configured : Shape {
  Configured(const Model& m, int instance)
      : Shape(std::bit_cast<Shape>(readNumbers<Shape>([&](int i) {
          return Config{*raw(m), instance}.text(Shape::kKeys[i]);
        }))) {}
};

template <class Shape>
mjpPlugin describeShape(const char* name) {
  mjpPlugin plugin = describePlugin<Configured<Shape>>(name, Shape::kKeys, mjPLUGIN_SDF);
  plugin.sdf_distance = [](const mjtNum* point, const mjData* d, int i) {
    return instanceIn<Configured<Shape>>(d, i).distance(Vec3d::load(point));
  };
  plugin.sdf_gradient = [](mjtNum* gradient, const mjtNum* point, const mjData* d, int i) {
    constexpr double kStep = 1e-8;
    const Shape& shape = instanceIn<Configured<Shape>>(d, i);
    const Vec3d p = Vec3d::load(point);
    const double here = shape.distance(p);
    for (int k : upTo(3)) gradient[k] = (shape.distance(p + Vec3d::axis(k) * kStep) - here) / kStep;
  };
  plugin.sdf_staticdistance = [](const mjtNum* point, const mjtNum* numbers) {
    return fromNumbers<Shape>(numbers).distance(Vec3d::load(point));
  };
  plugin.sdf_attribute = [](mjtNum* numbers, const char**, const char** texts) {
    std::ranges::copy(readNumbers<Shape>([&](int i) { return texts[i]; }), numbers);
  };
  plugin.sdf_aabb = [](mjtNum* box, const mjtNum* numbers) {
    Vec3d{}.store(box);
    fromNumbers<Shape>(numbers).halfSize().store(box + 3);
  };
  return plugin;
}

}  // namespace

mjpPlugin boltPlugin() { return describeShape<Bolt>("mujoco.sdf.bolt"); }
mjpPlugin bowlPlugin() { return describeShape<Bowl>("mujoco.sdf.bowl"); }
mjpPlugin gearPlugin() { return describeShape<Gear>("mujoco.sdf.gear"); }
mjpPlugin nutPlugin() { return describeShape<Nut>("mujoco.sdf.nut"); }
mjpPlugin torusPlugin() { return describeShape<Torus>("mujoco.sdf.torus"); }

}  // namespace supple
