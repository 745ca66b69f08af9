// What the frames around an element make of its numbers.
#pragma once

#include <span>
#include <unordered_map>

#include "compiler/spec/spec.h"
#include "engine/math/spatial/quat.h"

namespace supple {

// The factors on one coordinate q: that of a joint, of a tendon, or of an actuator's transmission.
struct Coordinate {
  double position = 1;  // on q itself
  // The part of that which is a change of units, and the factor on the force along q. The gain of
  // a spring, a damper or a servo gains `force / unit`.
  double unit = 1, force = 1;
};

struct Scale {
  bool isIdentity() const { return !frame; }
  bool changesUnits() const { return unit_length != 1 || unit_mass != 1; }

  // In axes that are turned against these.
  Scale turned(const Quatd& turn) const;
  // The factor on lengths along an axis.
  double along(const Vec3d& axis) const { return is_uniform ? length : norm(map * axis); }

  double energy() const { return unit_mass * unit_length * unit_length; }
  Coordinate rotation() const { return {1, 1, energy()}; }
  Coordinate translation() const { return {length, unit_length, unit_mass * unit_length}; }

  Mat3d map = Mat3d::identity();  // of points, in the element's own axes
  bool is_uniform = true;
  double length = 1;  // for those with no direction: the geometric mean along the axes
  double mass = 1;
  double unit_length = 1, unit_mass = 1;  // from only those frames whose scaling is `similar`
  const Frame* frame = nullptr;           // the innermost that scales
};

// For what joins two elements: the geometric mean of their scales.
Scale between(const Scale& a, const Scale& b);

// The scale of each element of the tree, from the frames as they are when this is made.
class Scales {
 public:
  explicit Scales(Spec& spec);

  bool empty() const { return inner_.empty(); }

  // That of the frame or the body which it is given in.
  const Scale& around(const Element& element) const;
  // In its own axes. For a frame, that of its contents.
  Scale of(const Element& element) const;
  // That of the frames which hold them all.
  Scale commonTo(std::span<const Element* const> elements) const;

  // For a free joint, that of its translation.
  Coordinate coordinateOf(const Joint& joint) const;
  // Where a point of the world goes that is near a body at rest: to `offset + map * point`.
  struct Affine {
    Mat3d map = Mat3d::identity();
    Vec3d offset{};
  };
  Affine inWorldNear(const Body& body) const;

 private:
  struct Container {
    Scale scale;
    Pose given, scaled;  // in the world
  };

  template <class N>
  void enter(const N& container);
  const Container& containerOf(const Element* element) const;

  std::unordered_map<const Element*, Container> inner_;  // by body or frame
  Container world_;
};

Mat3d inverseOf(const Mat3d& map);

}  // namespace supple
