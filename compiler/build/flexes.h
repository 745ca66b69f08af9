// The steps that compile one flex.
#pragma once

#include "compiler/assets/simplices.h"
#include "compiler/build/build.h"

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

// The bits of mjsFlex.elastic2d.
constexpr int kBends = 1, kStretches = 2;

// flex_stiffness and flex_bending, for a flex whose vertices are at `rest`.
void storeElementStiffness(Build& build, const Flex& flex, std::span<const Vec3d> rest);
// The same for an interpolated flex, from flex_node0 and flex_vert0.
void storePatchStiffness(Build& build, const Flex& flex);

}  // namespace supple
