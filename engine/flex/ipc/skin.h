// The vertices, edges and triangles by which a flex touches things: all of a rope or a sheet, and
// the boundary of a solid. Vertices count from the model's first.
#pragma once

#include <vector>

#include "engine/data/flex_mesh.h"
#include "engine/data/workspace.h"

namespace supple::ipc {

// Simplices of one size.
struct Features {
  int count() const { return static_cast<int>(elements.size()); }
  std::span<const int> cornersOf(int64_t feature) const {
    return std::span(corners).subspan(feature * size, size);
  }

  int size = 0;
  std::vector<int> corners;   // of each, ascending
  std::vector<int> elements;  // of the flex: one that each is part of
  std::vector<int> order;     // for an ElementTree
};

struct Skin {
  // It is worked out once for each mjData.
  static const Skin& of(const Model& m, const WorldData& d, int flex);
  Skin(const Model& m, const FlexMesh& mesh);

  const Features& widest() const { return triangles.count() > 0 ? triangles : edges; }
  const Vec3d& restOf(int vertex) const { return rest[vertex - first_vertex]; }
  double areaOf(int vertex) const { return areas[vertex - first_vertex]; }

  int flex, first_vertex;
  Features vertices, edges, triangles;
  std::vector<Vec3d> rest;
  std::vector<double> areas;  // a third of the triangles around each vertex, at rest
  double mean_area = 0;
};

// Those of all the flexes that have ipc, so that no step allocates.
void prepareSkins(const Model& m, const WorldData& d);

}  // namespace supple::ipc
