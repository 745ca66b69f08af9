// Frames scale their contents by changing the spec's own numbers for a while, so that the rest of
// the compiler, and copying a model's edits back, need not know of it.
#pragma once

#include <functional>

#include "compiler/build/scale.h"

namespace supple {

// Changes that are taken back when this ends. A number that nobody has written to since gets the
// very bits that it had, and any other goes through the inverse of the change.
class Changes {
 public:
  Changes() = default;
  Changes(const Changes&) = delete;
  Changes& operator=(const Changes&) = delete;
  ~Changes();

  template <class T>
  void multiply(T& number, double factor) {
    if (factor == 1) return;
    const T given = std::exchange(number, static_cast<T>(number * factor));
    undoBy([&number, factor, given, scaled = number] {
      number = number == scaled ? given : static_cast<T>(number / factor);
    });
  }
  template <class T>
  void multiply(T* numbers, int count, double factor) {
    for (T& number : std::span(numbers, count)) multiply(number, factor);
  }
  void move(double* point, const Scale& scale);
  void undoBy(std::function<void()> step) { steps_.push_back(std::move(step)); }
  void keep() { steps_.clear(); }

 private:
  std::vector<std::function<void()>> steps_;
};

// While this lives, the spec holds the values that its frames' scales give. A mesh or a height
// field that is used at several scales has a copy for each: name@1, name@2 and so on.
class Scaling {
 public:
  explicit Scaling(Spec& spec);

  const Scales& scales() const { return scales_; }

  // Leaves the values so for good, and the frames with no scale. If MJCF cannot hold some value, it
  // does nothing and gives false.
  bool keepIfExpressible();

 private:
  // An actuator's transmission, and the scale that it is in.
  struct Drive {
    Scale scale;
    Coordinate coordinate;
  };

  // scaling.cc
  void scaleTreeElement(Element& element);
  void scaleInertia(Body& body);
  void scaleJoint(Joint& joint);
  template <class N>
  void scaleShape(N& shape);
  void scaleGeom(Geom& geom);
  void scaleCamera(Camera& camera);
  void scaleLight(Light& light);
  void scaleAssets();
  void scaleFlex(Flex& flex);
  void scaleSpringBone(SpringBone& bone);

  // scaling_links.cc: what refers to the tree from outside
  void scaleLinks();
  void scalePair(Pair& pair);
  void scaleTendon(Tendon& tendon);
  void scaleEquality(Equality& equality);
  void scaleActuator(Actuator& actuator);
  void scaleSensor(Sensor& sensor);
  void scaleKeys();

  // Null if there is no such element, which the compiler then reports.
  const Element* find(int type, const std::string& name) const;
  Scale scaleOf(int type, const std::string& name) const;
  Scale scaleOf(const Flex& flex) const;
  Drive driveOf(const Tendon& tendon) const;
  Drive driveOf(const Actuator& actuator) const;
  // Of a joint, a tendon or an actuator.
  Coordinate coordinateOf(const Element* element) const;
  void scaleKeyPart(const Element& owner, mjDoubleVec* mjsKey::*array, std::span<double> values,
                    bool back) const;

  // The coefficients of q, q^2 and q^3, or of its rate, in a force.
  void scalePolynomial(double* coefficients, const Coordinate& q);
  // What joints and tendons have in common.
  template <class N>
  void scaleMechanics(N& node, const Coordinate& q) {
    changes_.multiply(node.range, 2, q.position);
    changes_.multiply(node.margin, q.position);
    changes_.multiply(node.springyield, q.position);
    changes_.multiply(node.solimp_limit[kWidthOfImpedance], q.position);
    changes_.multiply(node.solimp_friction[kWidthOfImpedance], q.position);
    scalePolynomial(node.stiffness, q);
    scalePolynomial(node.damping, q);
    changes_.multiply(node.armature, q.force / q.unit);
    changes_.multiply(node.frictionloss, q.force);
    changes_.multiply(node.actfrcrange, 2, q.force);
  }
  // What geoms, flexes and pairs have in common. The last coefficients of friction are lengths.
  template <class N>
  void scaleContact(N& node, const Scale& scale) {
    changes_.multiply(node.margin, scale.length);
    changes_.multiply(node.gap, scale.length);
    changes_.multiply(node.solimp[kWidthOfImpedance], scale.length);
    const int sliding = std::size(node.friction) / 2;
    changes_.multiply(node.friction + sliding, sliding + 1, scale.length);
  }
  static void rejectPlugin(const mjsPlugin& link, const Scale& scale);

  static constexpr int kWidthOfImpedance = 2;

  Spec& spec_;
  Scales scales_;
  bool is_expressible_ = true;
  Changes changes_;  // last, so that it ends first
};

}  // namespace supple
