// The shapes mujoco.sdf.*, as signed distances. A union is a min, and an intersection a max.
// Each is made from its numbers, in the order of its keys. T may carry a gradient, and lanes.
#pragma once

#include <variant>

#include "engine/data/view.h"

namespace supple::shapes {

constexpr double kDiagonal = std::numbers::sqrt2 / 2;

template <class T>
T lengthOf(const T& x, const T& y) {
  return sqrt(x * x + y * y);
}

// From the nearest multiple of the period.
template <class T>
T offsetFromGrid(const T& x, double period) {
  return x - nearbyint(x * (1 / period)) * period;
}

// A union with a fillet of this size.
template <class T>
T blendedMin(const T& a, const T& b, double size) {
  const T share = min(max((b - a) * (0.5 / size) + 0.5, T(0.0)), T(1.0));
  return b + (a - b + (share - 1.0) * size) * share;
}

struct Torus {
  static constexpr const char* kKeys[] = {"radius1", "radius2"};
  static constexpr std::array kDefaults = {0.35, 0.15};
  explicit Torus(const double* numbers) : ring(numbers[0]), tube(numbers[1]) {}

  bool isSound() const { return ring >= 0 && tube > 0; }
  Vec3d halfSize() const { return {ring + tube, ring + tube, tube}; }
  template <class T>
  T distance(const T& x, const T& y, const T& z) const {
    return lengthOf(lengthOf(x, y) - ring, z) - tube;
  }

  double ring, tube;
};

// The part of a sphere's surface below a height, thickened to both sides.
struct Bowl {
  static constexpr const char* kKeys[] = {"height", "radius", "thickness"};
  static constexpr std::array kDefaults = {0.4, 1.0, 0.02};
  explicit Bowl(const double* numbers)
      : height(numbers[0]), radius(numbers[1]), thickness(numbers[2]) {}

  bool isSound() const { return abs(height) <= radius && thickness > 0; }
  Vec3d halfSize() const { return Vec3d{1, 1, 1} * (radius + thickness); }
  template <class T>
  T distance(const T& x, const T& y, const T& z) const {
    const T out = lengthOf(x, y);
    const auto faces_opening = out * height < z * rim;
    const T to_wall = abs(sqrt(x * x + y * y + z * z) - radius);
    if (!any(faces_opening)) return to_wall - thickness;
    return select(faces_opening, lengthOf(out - rim, z - height), to_wall) - thickness;
  }

  double height, radius, thickness;
  double rim = sqrt(max(square(radius) - square(height), 0));
};

// A point as a nut and a bolt see it. They share a right-angled thread and a hexagonal head.
template <class T>
struct ScrewPoint {
  ScrewPoint(const T& x, const T& y, const T& z, double root_radius)
      : z(z),
        out(lengthOf(x, y) - root_radius),
        turns(atan2(y, x) * (0.5 / kPi)),
        across_flats(max(abs(x), abs(x) * 0.5 + abs(y) * (std::numbers::sqrt3 / 2))) {}

  T thread() const {
    constexpr double kPitch = 1.0 / 12;
    const T below_crest = abs(offsetFromGrid(z * (1 / kPitch) - turns, 1));
    return (out + (below_crest - 0.5) * kPitch) * kDiagonal;
  }
  // Negative inside a right-angled cone that opens upward from the root circle at this height.
  T cone(double height) const { return (out - z + height) * kDiagonal; }
  T head() const {
    const T chamfer = (z + out - 0.22) * kDiagonal;
    return max(max(across_flats - 0.5, abs(z + 0.25) - 0.25), chamfer);
  }

  T z, out, turns, across_flats;
};

struct Fastener {
  static constexpr const char* kKeys[] = {"radius"};
  static constexpr std::array kDefaults = {0.26};
  explicit Fastener(const double* numbers) : radius(numbers[0]) {}

  bool isSound() const { return radius > 0; }
  static Vec3d halfSize() { return {0.6, 0.6, 1}; }

  double radius;
};

struct Bolt : Fastener {
  using Fastener::Fastener;
  template <class T>
  T distance(const T& x, const T& y, const T& z) const {
    const ScrewPoint<T> p(x, y, z, radius);
    const T shank = max(max(p.thread(), abs(z + 0.5) - 0.5), p.cone(-1));
    return min(shank, p.head());
  }
};

struct Nut : Fastener {
  using Fastener::Fastener;
  template <class T>
  T distance(const T& x, const T& y, const T& z) const {
    const ScrewPoint<T> p(x, y, z, radius);
    const T hole = min(max(p.thread(), p.cone(-0.5)), p.cone(-0.05));
    return max(p.head(), -hole);
  }
};

// A spur gear with involute teeth.
struct Gear {
  static constexpr const char* kKeys[] = {"alpha", "diameter", "teeth", "thickness",
                                          "innerdiameter"};
  static constexpr std::array kDefaults = {0.0, 2.8, 25.0, 0.2, -1.0};
  explicit Gear(const double* numbers)
      : phase(numbers[0]),
        diameter(numbers[1]),
        teeth(numbers[2]),
        thickness(numbers[3]),
        bore(numbers[4]) {}

  bool isSound() const { return diameter > 0 && teeth > 0 && thickness > 0; }
  Vec3d halfSize() const { return {diameter / 2 * 1.25, diameter / 2 * 1.25, thickness / 2 * 1.1}; }

  template <class T>
  T distance(const T& x, const T& y, const T& z) const {
    const T radius = lengthOf(x, y);
    const auto in_hole = radius < T(hole);
    const auto is_plain = in_hole || T(tip + 0.2) < radius;
    T radial = select(in_hole, -radius + hole, radius - tip);
    if (any(!is_plain)) radial = select(is_plain, radial, outline(radius, atan2(y, x) + phase));
    const T axial = abs(z) - thickness / 2;
    const auto past_edge = T(0.0) < min(radial, axial);
    if (!any(past_edge)) return max(radial, axial);
    return select(past_edge, lengthOf(radial, axial), max(radial, axial));
  }

  template <class T>
  T outline(const T& radius, const T& angle) const {
    // The angle from the foot of the nearer flank into the tooth. A gap ends at angle zero.
    const T inward = abs(offsetFromGrid(angle + gap / 2, pitch)) - gap / 2;

    // A flank is radial under the base circle. Above it, it is an involute, whose normals are the
    // tangents of that circle.
    const T tangent = sqrt(max(radius * radius - square(base), T(0.0)));
    const T involute = tangent - (inward + atan2(tangent, T(base))) * base;
    const T flank = select(T(base) < radius, max(-inward, involute), -inward);
    const T top = radius - tip;
    const T corner = blendedMin(max(top, -flank), max(flank, -top), 0.0035 * diameter);
    const T tooth = max(max(top, flank), -corner);
    return max(blendedMin(radius - root, tooth, base - root), -radius + hole);
  }

  double phase, diameter, teeth, thickness, bore;
  // Radii.
  double tip = diameter / 2 + diameter / teeth;
  double root = tip - 2.2 * diameter / teeth;
  double hole = bore >= 0 ? bore / 2 : root - 0.14 * diameter;
  // In radians, from a quadratic fit to the number of teeth.
  double pressure_angle = abs(0.551 + teeth * (3.096e-5 * teeth - 6.557e-3));
  double base = diameter / 2 * cos(pressure_angle);
  double pitch = 2 * kPi / teeth;
  double gap = pitch / 2 - 2 * (std::tan(pressure_angle) - pressure_angle);
};

struct Any {
  // Whether its field is the true distance, and no approximation.
  bool isExact() const {
    return std::holds_alternative<Torus>(shape) || std::holds_alternative<Bowl>(shape);
  }

  std::variant<Torus, Bowl, Bolt, Nut, Gear> shape;
};

// The shape of an instance of a plugin for signed distances. Null if the plugin is the user's.
const Any* find(const Model& m, const mjData* d, int instance);

}  // namespace supple::shapes
