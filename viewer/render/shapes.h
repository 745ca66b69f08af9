// Triangles for each kind of shape, before they go to the graphics card.
#pragma once

#include <supple/scene.h>

#include <array>
#include <map>
#include <vector>

#include "viewer/scene/geometry.h"

namespace supple::viewer {

struct Vertex {
  float position[3];
  float end;  // from -1 on one cap of a capsule to 1 on the other, which move apart; else 0
  float normal[3];
  float uv[2];
  std::array<mjtByte, 4> tint;  // only of a painted shape
};

struct Shape {
  std::vector<Vertex> vertices;
  std::vector<unsigned> indices;  // empty if the vertices are in order
  bool lines = false;

  unsigned add(const Vec3d& position, const Vec3d& normal, double u, double v, float end = 0);
  // Joins the last rows * columns vertices. Seen from outside, rows run right and follow upward.
  // Which diagonal splits each cell shows in light that is computed at vertices.
  enum class Diagonal { kFalling, kRising };
  void joinGrid(int rows, int columns, Diagonal diagonal = Diagonal::kFalling);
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

// How finely a primitive is cut. Light that is computed at vertices needs flat faces cut too.
struct Cuts {
  int slices, stacks;   // of a sphere
  int tube_stacks = 1;  // along a cylinder; its ends have half as many rings
  int quads = 1;        // along an edge of a box
};

Shape primitiveShape(Primitive primitive, const Cuts& cuts);
Shape discShape(double hole);

// The cells of a plane along one axis, counted from its middle.
struct PlaneCells {
  bool operator==(const PlaneCells&) const = default;

  double width = 1;      // as a share of the way to the edge
  bool endless = false;  // then those far from the middle are merged
};

Shape griddedPlaneShape(const std::array<PlaneCells, 2>& cells);

// Where these have no texture coordinates of their own, x and y stand in.
Shape meshShape(const mjModel& m, int mesh);
// The faces that have colors from its file, by the image that they tint, or -1.
std::map<int, Shape> paintedShapes(const mjModel& m, int mesh);
Shape hullShape(const mjModel& m, int mesh);
Shape heightFieldShape(const mjModel& m, int field);
Shape flexShape(const mjvScene& scene, int first_face, int faces);

// Its faces and texture coordinates. The scene has the rest.
Shape skinShape(const mjModel& m, int skin);

}  // namespace supple::viewer
