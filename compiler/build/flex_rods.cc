// The stiffness of rods, and the joints that twist them.
#include "compiler/build/flexes.h"
#include "engine/data/flex_material.h"
#include "engine/math/spatial/rod_geometry.h"

namespace supple {
namespace {

// The director of a box lies along its shorter side.
struct Section {
  explicit Section(const mjsFlex& flex) {
    if (flex.section == mjFLEXSECTION_CIRCLE) {
      const double r = flex.radius, moment = 0.25 * std::numbers::pi * square(square(r));
      moments = {moment, moment, 2 * moment};
      reach = {r, r, r};
      return;
    }
    // Saint-Venant's torsion of a rectangle, by Roark's formulas.
    const auto [b, a] = std::minmax(flex.sectionsize[0], flex.sectionsize[1]);
    const double torsion =
        a * b * b * b * (16.0 / 3 - 3.36 * b / a * (1 - square(square(b / a)) / 12));
    moments = {4 * b * a * a * a / 3, 4 * a * b * b * b / 3, torsion};
    reach = {a, b, torsion * (3 * a + 1.8 * b) / (8 * square(a * b))};
  }

  Vec3d moments;  // of its area: about the director, across it, and in torsion
  Vec3d reach;    // the greatest strain, for a unit of each curvature and of twist
};

// A box's first size is along y or, if the rod starts within 60 degrees of y, along z.
Vec3d firstDirector(const mjsFlex& flex, const Vec3d& tangent) {
  const Vec3d axis = Vec3d::axis(abs(tangent.y) < 0.5 ? 1 : 2);
  const Vec3d first = normalized(axis - tangent * dot(axis, tangent));
  const bool is_wide =
      flex.section == mjFLEXSECTION_BOX && flex.sectionsize[0] > flex.sectionsize[1];
  return is_wide ? cross(tangent, first) : first;
}

// Gives false if an element has neither a joint nor a body to turn it.
bool findJoints(const Build& build, const Flex& flex, std::span<RodSegment> segments) {
  const Model& m = build.m;
  const FlexMesh mesh(m, flex.id);
  std::unordered_map<std::string_view, int> hinges;
  for (const Joint* joint : build.all<Joint>()) {
    if (joint->type == mjJNT_HINGE) hinges.emplace(joint->name, joint->id);
  }
  for (int e : mesh.elements()) {
    const int* ends = mesh.cornersOf(e);
    if (const auto hinge = hinges.find(twistName(flex.name, e, mesh.element_count));
        hinge != hinges.end()) {
      segments[e].joint = hinge->second;
    } else if (m.body_weldid[mesh.bodies[ends[0]]] == m.body_weldid[mesh.bodies[ends[1]]]) {
      segments[e].joint = RodSegment::kClamped;
    } else {
      return false;
    }
  }
  return true;
}

// A round rod that is straight at rest bends alike at any twist.
void dropTwist(const Flex& flex, std::span<RodSegment> segments) {
  const std::string problem =
      fmt::format("it has no hinges from '{}_twist_0' to '{}_twist', as a flexcomp makes them",
                  flex.name, flex.name);
  const bool is_curved =
      std::ranges::any_of(segments, [](const RodSegment& own) { return !isZero(own.rest); });
  if (is_curved || flex.section != mjFLEXSECTION_CIRCLE || flex.stressyield[1] > 0)
    fail("{}, so it must be straight and round, and cannot yield", problem);
  reportWarning(ModelError(flex.source, flex.name, problem + ", so it does not twist").what());
  for (RodSegment& segment : segments) {
    segment.joint = RodSegment::kTwistless;
    segment.stiffness.z = 0;
  }
}

}  // namespace

bool isOpenChain(std::span<const int> elements) {
  std::set<int> seen{elements[0]};
  for (size_t i = 1; i < elements.size(); i += 2) {
    if (!seen.insert(elements[i]).second) return false;
    if (i + 1 < elements.size() && elements[i + 1] != elements[i]) return false;
  }
  return true;
}

std::string twistName(const std::string& flex, int element, int count) {
  return element + 1 == count ? flex + "_twist" : fmt::format("{}_twist_{}", flex, element);
}

double contactRadius(const mjsFlex& flex) {
  if (flex.dim != 1 || flex.section != mjFLEXSECTION_BOX) return flex.radius;
  const double least = std::ranges::min(flex.sectionsize);
  if (!(least > 0)) fail("section=\"box\" needs two positive numbers in sectionsize");
  if (flex.radius != least && flex.radius != initialValues<mjsFlex>().radius)
    fail("the radius of a box section is its lesser half size: leave 'radius' out");
  return least;
}

// A hinge between elements of the lengths l0 and l1 has the stiffnesses E I / (l0 + l1) and
// G J / (l0 + l1).
void storeRod(Build& build, const Flex& flex, std::span<const Vec3d> rest,
              std::span<const Pose> body_poses) {
  Model& m = build.m;
  const FlexMesh mesh(m, flex.id);
  if (!isOpenChain(*flex.elem)) {
    fail(
        "the attribute 'young' is not supported on a ring or on branches: each element of a rod "
        "must start where the last one ended");
  }
  const Section section(flex);
  if (!(section.moments.x > 0)) fail("a rod needs a positive radius");
  const double shear =
      flex.shear > 0 ? flex.shear : Elasticity::ofSolid(flex.young, flex.poisson).mu;
  const Vec3d rigidity = scale(section.moments, Vec3d{flex.young, flex.young, shear});

  std::vector<RodSegment> segments(mesh.element_count);
  double last_length = 0;
  for (int e : mesh.elements()) {
    const Vec3d span = rest[mesh.cornersOf(e)[1]] - rest[mesh.cornersOf(e)[0]];
    if (!(norm(span) > mjMINVAL)) fail("element {} of the rod has no length", e);
    const double lengths = norm(span) + std::exchange(last_length, norm(span));
    RodSegment& own = segments[e];
    own.tangent = normalized(span);
    if (e == 0) {
      own.director = firstDirector(flex, own.tangent);
      continue;
    }
    RodSegment& last = segments[e - 1];
    own.director = transport(last.director, last.tangent, own.tangent);
    last.stiffness = rigidity / lengths;
    last.fiber = scale(section.reach, Vec3d{2, 2, 2 / std::numbers::sqrt3}) / lengths;
    constexpr double kStraight = 1e-4;  // radians, which rounding in a file may leave
    const Vec3d binormal = curvatureBinormal(last.tangent, own.tangent);
    if (norm(binormal) > kStraight)
      last.rest = {dot(binormal, last.director), dot(binormal, cross(last.tangent, last.director)),
                   0};
  }
  if (!findJoints(build, flex, segments)) dropTwist(flex, segments);
  for (int e : mesh.elements()) {
    RodSegment& own = segments[e];
    if (own.joint != RodSegment::kClamped) continue;
    const Mat3d axes = body_poses[mesh.bodies[*mesh.cornersOf(e)]].quat.matrix();
    own.tangent = axes.toLocal(own.tangent);
    own.director = axes.toLocal(own.director);
  }

  const size_t bytes = std::span(segments).size_bytes();
  const int start = build.draft.extend(&mjModel::nflexbending, bytes / sizeof(double));
  m.flex_bendingadr[flex.id] = start;
  std::memcpy(m.flex_bending + start, segments.data(), bytes);
}

}  // namespace supple
