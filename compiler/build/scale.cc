#include "compiler/build/scale.h"

#include "compiler/spec/pose.h"
#include "engine/base/range.h"

namespace supple {
namespace {

const Element* holderOf(const Element& element) {
  return element.frame ? element.frame : static_cast<const Element*>(element.parent);
}

void checkFrame(const Frame& frame) {
  for (double factor : frame.scale) {
    if (!(factor > 0) || std::isinf(factor)) fail("scale must be finite and positive");
  }
  if (!(frame.massscale >= 0) || std::isinf(frame.massscale))
    fail("massscale must be finite, and not negative");
  if (!isUniform(frame) && frame.scaling != mjSCALING_GEOMETRY)
    fail("a scale that differs between the axes needs scaling=\"geometry\"");
}

// Stretches by several frames can add up to the same along each axis.
bool isMultipleOfIdentity(const Mat3d& map, double factor) {
  constexpr double kRounding = 1e-12;
  double worst = 0;
  for (int i : upTo(3)) worst = max(worst, largest(abs(map[i] - Vec3d::axis(i) * factor)));
  return worst <= kRounding * factor;
}

Scale within(const Frame& frame, Scale scale) {
  const Vec3d factors = Vec3d::load(frame.scale);
  scale.length *= isUniform(frame) ? factors.x : std::cbrt(factors.x * factors.y * factors.z);
  scale.map = scale.map * diagonalMatrix(factors);
  scale.is_uniform = isMultipleOfIdentity(scale.map, scale.length);
  scale.mass *= massFactorOf(frame);
  if (frame.scaling == mjSCALING_SIMILAR) {
    scale.unit_length *= factors.x;
    scale.unit_mass *= massFactorOf(frame);
  }
  scale.frame = &frame;
  return scale;
}

}  // namespace

Scale Scale::turned(const Quatd& turn) const {
  Scale result = *this;
  if (!is_uniform) result.map = turn.matrix().transposed() * map * turn.matrix();
  return result;
}

Scale between(const Scale& a, const Scale& b) {
  const auto mean = [&](double Scale::*factor) {
    return a.*factor == b.*factor ? a.*factor : std::sqrt(a.*factor * b.*factor);
  };
  const double length = mean(&Scale::length);
  return {.map = diagonalMatrix({length, length, length}),
          .length = length,
          .mass = mean(&Scale::mass),
          .unit_length = mean(&Scale::unit_length),
          .unit_mass = mean(&Scale::unit_mass),
          .frame = a.frame ? a.frame : b.frame};
}

Mat3d inverseOf(const Mat3d& map) {
  const double determinant = dot(map[0], cross(map[1], map[2]));
  return Mat3d::fromColumns(cross(map[1], map[2]) / determinant,
                            cross(map[2], map[0]) / determinant,
                            cross(map[0], map[1]) / determinant);
}

Scales::Scales(Spec& spec) {
  if (std::ranges::none_of(spec.all<Frame>(), isScaling)) return;
  walkTree(spec.world(), [&](Element& element) {
    blame(element, [&] {
      if (const Frame* frame = ifKind<Frame>(&element)) enter(*frame);
      if (const Body* body = ifKind<Body>(&element)) enter(*body);
    });
  });
}

template <class N>
void Scales::enter(const N& container) {
  const Container outer = containerOf(holderOf(container));
  const Pose pose = poseAsGiven(container);
  Container inner{outer.scale.turned(pose.quat), outer.given * pose,
                  outer.scaled * Pose{outer.scale.map * pose.pos, pose.quat}};
  if constexpr (std::is_same_v<N, Frame>) {
    checkFrame(container);
    if (isScaling(container)) inner.scale = within(container, inner.scale);
  }
  inner_.emplace(&container, inner);
}

const Scales::Container& Scales::containerOf(const Element* element) const {
  const auto found = inner_.find(element);
  return found == inner_.end() ? world_ : found->second;
}

const Scale& Scales::around(const Element& element) const {
  return containerOf(holderOf(element)).scale;
}

Scale Scales::of(const Element& element) const {
  if (inner_.contains(&element)) return containerOf(&element).scale;
  const Scale& outer = around(element);
  if (outer.is_uniform) return outer;
  if (element.elemtype == mjOBJ_GEOM)
    return outer.turned(poseAsGiven(static_cast<const Geom&>(element)).quat);
  if (element.elemtype == mjOBJ_SITE)
    return outer.turned(poseAsGiven(static_cast<const Site&>(element)).quat);
  return outer;
}

Scale Scales::commonTo(std::span<const Element* const> elements) const {
  if (elements.empty()) return {};
  const auto holds = [&](const Frame* frame, const Element* element) {
    const Frame* inner = of(*element).frame;
    while (inner && inner != frame) inner = around(*inner).frame;
    return inner == frame;
  };
  const Frame* common = of(*elements.front()).frame;
  for (const Element* element : elements) {
    while (!holds(common, element)) common = around(*common).frame;
  }
  return containerOf(common).scale;
}

Coordinate Scales::coordinateOf(const Joint& joint) const {
  const Scale& scale = around(joint);
  if (joint.type == mjJNT_HINGE || joint.type == mjJNT_BALL) return scale.rotation();
  Coordinate travel = scale.translation();
  if (joint.type == mjJNT_SLIDE) travel.position = scale.along(normalized(Vec3d::load(joint.axis)));
  return travel;
}

Scales::Affine Scales::inWorldNear(const Body& body) const {
  const Container& inner = containerOf(&body);
  if (inner.scale.isIdentity()) return {};
  const Mat3d map = inner.scale.turned(inner.given.quat.inverse()).map;
  return {map, inner.scaled.pos - map * inner.given.pos};
}

}  // namespace supple
