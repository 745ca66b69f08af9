// The steps that compile one flex.
#pragma once

#include "compiler/assets/simplices.h"
#include "compiler/build/build.h"
#include "engine/data/quirks.h"

namespace supple {

// Fails on more nodes than a model can hold.
Lattice latticeOf(const mjsFlex& flex);

// These fail, naming the cause.
void checkDimension(int dim);
void checkElements(std::span<const int> elements, int dim, size_t vertex_count);
std::vector<Vec3d> toVectors(std::span<const double> numbers, const char* attribute);

// Where points lie in a box, from 0 to 1 along each axis, or 0.5 along one with no extent.
std::vector<Vec3d> toUnitCube(std::span<const Vec3d> points, const Bounds& box);

// Edges, flaps, the surface, layers, and the pairs for internal collisions, from flex_elem.
void storeFlexTopology(Build& build, const Flex& flex);

// The patterns of flexedge_J and flexvert_J.
void storeFlexJacobians(Build& build, int flex);

// Lamé's parameters.
struct Elasticity {
  double lambda, mu;

  static Elasticity ofSolid(double young, double poisson) {
    return {young * poisson / ((1 + poisson) * (1 - 2 * poisson)), young / (2 * (1 + poisson))};
  }
  // Under plane stress.
  static Elasticity ofSheet(double young, double poisson) {
    return {young * poisson / (1 - poisson * poisson), young / (2 * (1 + poisson))};
  }
};

inline double plateRigidity(double young, double poisson, double thickness) {
  return young * thickness * thickness * thickness / (12 * (1 - poisson * poisson));
}

// Whether a flex is to be an elastic rod.
inline bool asksForRod(const mjsFlex& flex, const mjOption& option) {
  return flex.dim == 1 && flex.young > 0 && !flex.order && flex.elem->size() >= 4 &&
         !hasQuirk(option, quirk::kLinesIgnoreYoung);
}
// Whether each segment starts where the last one ended, and none returns to a vertex.
bool isOpenChain(std::span<const int> elements);
// Of the hinge that twists one of a rod's `count` elements.
std::string twistName(const std::string& flex, int element, int count);
// Its radius, unless a box section sets that.
double contactRadius(const mjsFlex& flex);

// The bits of mjsFlex.elastic2d.
constexpr int kBends = 1, kStretches = 2;

// flex_stiffness and flex_bending, for a flex whose vertices are at `rest`.
void storeElementStiffness(Build& build, const Flex& flex, std::span<const Vec3d> rest);
// The same for a rod.
void storeRod(Build& build, const Flex& flex, std::span<const Vec3d> rest,
              std::span<const Pose> body_poses);
// The same for an interpolated flex, from flex_node0 and flex_vert0.
void storePatchStiffness(Build& build, const Flex& flex);

}  // namespace supple
