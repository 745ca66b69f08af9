// Meshes of segments, triangles or tetrahedra, as a flexcomp makes them or reads them.
#pragma once

#include <supple/model.h>

#include "compiler/assets/mesh.h"
#include "engine/math/spatial/lattice.h"

namespace supple {

struct Simplices {
  int dim = 0;
  std::vector<Vec3d> points;
  std::vector<int> elements;  // dim + 1 points each
  std::vector<float> texcoords;
  std::vector<int> element_texcoords;  // empty if the texture coordinates go with the points
};

// Centered on the origin. Only the first `dim` counts and spacings are used.
Simplices makeGrid(int dim, Index3 counts, const Vec3d& spacing);
Simplices makeDisc(const Index3& counts, const Vec3d& spacing);
// The last of the `count` points is the first again.
Simplices makeCircle(int count, double spacing);

enum class Roundness { kBox, kCylinder, kEllipsoid };
// In 3D, each triangle of the surface is joined to the center. In 2D the top is left open.
Simplices makeCrust(int dim, const Index3& counts, const Vec3d& spacing, Roundness roundness);

// A mesh's edges, its triangles, or its triangles joined to `apex`.
Simplices toSimplices(const MeshData& surface, int dim, const Vec3d& apex);

// From OBJ or STL: its lines, its triangles, or its triangles joined to `apex`.
Simplices readSimplices(const File& file, int dim, const Vec3d& apex, MeshReading reading);

// Versions 2.2 and 4.1, text or binary. Keeps the elements of the highest dimension. Version 2.2
// lists an element once for each physical group that it is in, and MuJoCo keeps the repeats.
Simplices readGmsh(const File& file, bool keep_repeats);

// Which patches of a lattice over the unit cube have material: all of a shell's, or the cells that
// the mesh touches or encloses.
std::vector<bool> filledPatches(const Lattice& lattice, int dim, std::span<const Vec3d> unit_points,
                                std::span<const int> elements);

}  // namespace supple
