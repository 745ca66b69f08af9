// Triangles for each kind of shape, before they go to the graphics card.
#pragma once

#include <supple/scene.h>

#include <vector>

#include "viewer/scene/geometry.h"

namespace supple::viewer {

struct Vertex {
  float position[3];
  float end;  // 1 or -1 on the caps of a capsule, which move apart; else 0
  float normal[3];
  float uv[2];
};

struct Shape {
  std::vector<Vertex> vertices;
  std::vector<unsigned> indices;  // empty if the vertices are in order
  bool lines = false;

  unsigned add(const Vec3d& position, const Vec3d& normal, double u, double v, float end = 0);
  // Joins the last rows * columns vertices. Seen from outside, rows run right and follow upward.
  void joinGrid(int rows, int columns);
};

// Each reaches 1 from its origin along each axis, to be scaled by a geom's size.
enum class Primitive {
  kPlane,
  kSphere,
  kCapsule,
  kCylinder,
  kBox,
  kArrow,
  kPin,
  kDoubleArrow,
  kLine,
  kLineBox,
  kTriangle,
  kCount
};

Shape primitiveShape(Primitive primitive, int slices, int stacks);

// Where these have no texture coordinates of their own, x and y stand in.
Shape meshShape(const mjModel& m, int mesh);
Shape hullShape(const mjModel& m, int mesh);
Shape heightFieldShape(const mjModel& m, int field);
Shape flexShape(const mjvScene& scene, int flex);

// Its faces and texture coordinates. The scene has the rest.
Shape skinShape(const mjModel& m, int skin);

}  // namespace supple::viewer
