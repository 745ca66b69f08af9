#include "compiler/assets/simplices.h"

#include <set>

#include "compiler/assets/obj.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

// The corners of a square are numbered 2 u + v, and those of a cube 4 x + 2 y + z.
using Halves = std::array<Triangle, 2>;
constexpr Halves kRising{{{0, 2, 3}, {0, 3, 1}}}, kFalling{{{0, 2, 1}, {2, 3, 1}}};
constexpr int kCubeTetrahedra[6][4] = {{0, 2, 4, 3}, {0, 4, 1, 3}, {4, 2, 6, 3},
                                       {4, 6, 7, 3}, {4, 5, 1, 3}, {4, 7, 5, 3}};

double fraction(int index, int count) { return count > 1 ? index / (count - 1.0) : 0; }

void addPoint(Simplices& mesh, const Vec3d& point, double u, double v) {
  mesh.points.push_back(point);
  mesh.texcoords.insert(mesh.texcoords.end(), {static_cast<float>(u), static_cast<float>(v)});
}

Vec3d gridPoint(const Index3& counts, const Vec3d& spacing, const Index3& index) {
  Vec3d point;
  for (int a : upTo(3)) point[a] = spacing[a] * (index[a] - 0.5 * (counts[a] - 1));
  return point;
}

// Moves a point of a square around the z axis onto the circle that the square's sides touch.
Vec3d rounded(const Vec3d& point) {
  const double length = std::hypot(point.x, point.y);
  const double factor = length > 0 ? max(abs(point.x), abs(point.y)) / length : 0;
  return {point.x * factor, point.y * factor, point.z};
}

Vec3d halfSizes(const Index3& counts, const Vec3d& spacing) {
  return -gridPoint(counts, spacing, {});
}

template <class Choose>
void triangulate(Simplices& mesh, const Index3& counts, Choose halves_at) {
  forEachIndex({counts[0] - 1, counts[1] - 1, 1}, [&](const Index3& cell) {
    const int first = flatIndex(counts, cell);
    for (const Triangle& half : halves_at(first)) {
      for (int corner : half) mesh.elements.push_back(first + corner / 2 * counts[1] + corner % 2);
    }
  });
}

// Files repeat a point along the seams of a texture, where the flex must hold together.
void mergeRepeatedPoints(Simplices& mesh) {
  std::map<std::array<double, 3>, int> ids;
  std::vector<int> merged;
  std::vector<Vec3d> distinct;
  for (const Vec3d& point : mesh.points) {
    const auto [entry, added] = ids.try_emplace({point.x, point.y, point.z}, std::ssize(ids));
    if (added) distinct.push_back(point);
    merged.push_back(entry->second);
  }
  for (int& point : mesh.elements) {
    checkId(point, std::ssize(merged), "point");
    point = merged[point];
  }
  mesh.points = distinct;
}

// Triangles that face the apex would make inverted tetrahedra, and are left out.
Simplices joinToApex(const Simplices& surface, const Vec3d& apex) {
  Simplices solid{3, {apex}, {}, surface.texcoords};
  solid.points.insert(solid.points.end(), surface.points.begin(), surface.points.end());
  for (size_t first = 0; first < surface.elements.size(); first += 3) {
    const auto arm = [&](int i) { return surface.points[surface.elements[first + i]] - apex; };
    if (dot(cross(arm(0), arm(1)), arm(2)) < mjMINVAL) continue;
    solid.elements.push_back(0);
    for (int i : upTo(3)) solid.elements.push_back(surface.elements[first + i] + 1);
    if (surface.element_texcoords.empty()) continue;
    for (int i : {0, 0, 1, 2})
      solid.element_texcoords.push_back(surface.element_texcoords[first + i]);
  }
  return solid;
}

// Empties, from the outside in, the cells that no element touches.
std::vector<bool> enclosedCells(const Index3& cells, const std::vector<bool>& touched) {
  std::vector<bool> filled(touched.size(), true);
  std::vector<Index3> open;
  const auto enter = [&](const Index3& cell) {
    const int id = flatIndex(cells, cell);
    if (touched[id] || !filled[id]) return;
    filled[id] = false;
    open.push_back(cell);
  };
  forEachIndex(cells, [&](const Index3& cell) {
    for (int a : upTo(3)) {
      if (cell[a] == 0 || cell[a] == cells[a] - 1) enter(cell);
    }
  });
  while (!open.empty()) {
    const Index3 cell = open.back();
    open.pop_back();
    for (int side : upTo(6)) {
      Index3 next = cell;
      next[side / 2] = std::clamp(cell[side / 2] + side % 2 * 2 - 1, 0, cells[side / 2] - 1);
      enter(next);
    }
  }
  return filled;
}

}  // namespace

Simplices makeGrid(int dim, Index3 counts, const Vec3d& spacing) {
  std::fill(counts.begin() + dim, counts.end(), 1);
  Simplices mesh{dim};
  forEachIndex(counts, [&](const Index3& index) {
    addPoint(mesh, gridPoint(counts, spacing, index), fraction(index[0], counts[0]),
             fraction(index[1], counts[1]));
  });
  if (dim == 1) {
    for (int i : upTo(counts[0] - 1)) mesh.elements.insert(mesh.elements.end(), {i, i + 1});
  } else if (dim == 2) {
    triangulate(mesh, counts, [](int) { return kRising; });
  } else {
    forEachIndex({counts[0] - 1, counts[1] - 1, counts[2] - 1}, [&](const Index3& cell) {
      for (const auto& tetrahedron : kCubeTetrahedra) {
        for (int corner : tetrahedron) {
          mesh.elements.push_back(flatIndex(counts, cell) +
                                  flatIndex(counts, {corner / 4, corner / 2 % 2, corner % 2}));
        }
      }
    });
  }
  return mesh;
}

Simplices makeDisc(const Index3& counts, const Vec3d& spacing) {
  Simplices mesh = makeGrid(2, counts, spacing);
  // Diagonals point away from the center, or the triangles at the corners would flatten.
  mesh.elements.clear();
  triangulate(mesh, {counts[0], counts[1], 1}, [&](int first) {
    return (mesh.points[first].x < 0) == (mesh.points[first].y < 0) ? kRising : kFalling;
  });
  for (Vec3d& point : mesh.points) point = scale(rounded(point), halfSizes(counts, spacing));
  return mesh;
}

Simplices makeCircle(int count, double spacing) {
  Simplices mesh{1};
  const int sides = count - 1;
  const double turn = 2 * kPi / sides, radius = 0.5 * spacing / sin(0.5 * turn);
  for (int i : upTo(sides)) {
    addPoint(mesh, Vec3d{cos(i * turn), sin(i * turn), 0} * radius, fraction(i, count), 0);
    mesh.elements.insert(mesh.elements.end(), {i, (i + 1) % sides});
  }
  return mesh;
}

Simplices makeCrust(int dim, const Index3& counts, const Vec3d& spacing, Roundness roundness) {
  struct Side {
    int across, u, v;
    bool high;
    Halves halves;  // in 2D, wound to face outward
  };
  constexpr Halves kUnder{{{0, 3, 2}, {0, 1, 3}}}, kBehind{{{2, 0, 1}, {2, 1, 3}}};
  constexpr Side kSides[] = {{2, 0, 1, false, kUnder},  {2, 0, 1, true, kRising},
                             {1, 0, 2, false, kRising}, {1, 0, 2, true, kBehind},
                             {0, 1, 2, false, kBehind}, {0, 1, 2, true, kRising}};
  constexpr Halves kInSolid{{{0, 2, 3}, {0, 1, 3}}};

  Simplices mesh{dim};
  if (dim == 3) addPoint(mesh, {}, 0, 0);
  std::map<Index3, int> ids;
  for (const Side& side : kSides) {
    if (dim == 2 && side.across == 2 && side.high) continue;
    const auto indexAt = [&](int u, int v) {
      Index3 index{};
      index[side.across] = side.high ? counts[side.across] - 1 : 0;
      index[side.u] = u;
      index[side.v] = v;
      return index;
    };
    forEachIndex({counts[side.u], counts[side.v], 1}, [&](const Index3& at) {
      const Index3 index = indexAt(at[0], at[1]);
      if (!ids.try_emplace(index, std::ssize(mesh.points)).second) return;
      Vec3d unit;
      for (int a : upTo(3)) unit[a] = 2 * fraction(index[a], counts[a]) - 1;
      if (roundness == Roundness::kCylinder) unit = rounded(unit);
      if (roundness == Roundness::kEllipsoid) unit = normalized(unit);
      addPoint(mesh, scale(unit, halfSizes(counts, spacing)), fraction(at[0], counts[side.u]),
               fraction(at[1], counts[side.v]));
    });
    forEachIndex({counts[side.u] - 1, counts[side.v] - 1, 1}, [&](const Index3& at) {
      for (const Triangle& half : dim == 3 ? kInSolid : side.halves) {
        if (dim == 3) mesh.elements.push_back(0);
        for (int corner : half) {
          mesh.elements.push_back(ids.at(indexAt(at[0] + corner / 2, at[1] + corner % 2)));
        }
      }
    });
  }
  return mesh;
}

Simplices toSimplices(const MeshData& surface, int dim, const Vec3d& apex) {
  Simplices mesh{2, surface.vertices, {}, surface.texcoords};
  for (const Triangle& face : surface.faces)
    mesh.elements.insert(mesh.elements.end(), face.begin(), face.end());
  for (const Triangle& face : surface.face_texcoords)
    mesh.element_texcoords.insert(mesh.element_texcoords.end(), face.begin(), face.end());
  // Merging renumbers the points, so what goes with them must be held by element.
  const std::vector<int> unmerged = mesh.elements;
  mergeRepeatedPoints(mesh);
  if (mesh.element_texcoords.empty() && !mesh.texcoords.empty() &&
      (dim == 3 || mesh.points.size() < surface.vertices.size())) {
    mesh.element_texcoords = unmerged;
  }
  if (dim > 1) return dim == 3 ? joinToApex(mesh, apex) : mesh;

  Simplices edges{1, mesh.points};
  std::set<std::pair<int, int>> seen;
  for (const Triangle& face : toTriangles(mesh.elements)) {
    for (int i : upTo(3)) {
      const int from = face[i], to = face[(i + 1) % 3];
      if (seen.emplace(std::min(from, to), std::max(from, to)).second)
        edges.elements.insert(edges.elements.end(), {from, to});
    }
  }
  return edges;
}

Simplices readSimplices(const File& file, int dim, const Vec3d& apex, MeshReading reading) {
  const std::string extension = lowercase(file.path.extension().string());
  if (extension == ".msh") fail("'{}' needs type=\"gmsh\"", file.path.string());
  const MeshData data = readMesh(file, "", reading);
  checkMesh(data, 2);
  if (dim > 1 && !data.faces.empty()) return toSimplices(data, dim, apex);
  Simplices lines{1, data.vertices};
  if (dim == 1 && extension == ".obj")
    lines.elements = aboutFile(file.path, [&] { return readObjSegments(file); });
  if (lines.elements.empty())
    fail("'{}' has no {}", file.path.string(), dim == 1 ? "lines" : "faces");
  mergeRepeatedPoints(lines);
  return lines;
}

std::vector<bool> filledPatches(const Lattice& lattice, int dim, std::span<const Vec3d> unit_points,
                                std::span<const int> elements) {
  std::vector<bool> touched(lattice.patchCount(), lattice.is_shell);
  if (lattice.is_shell) return touched;
  for (size_t first = 0; first < elements.size(); first += dim + 1) {
    Bounds bounds;
    for (int point : elements.subspan(first, dim + 1)) bounds.include(unit_points[point]);
    const Index3 low = lattice.cellAt(bounds.low), high = lattice.cellAt(bounds.high);
    forEachIndex({high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1},
                 [&](const Index3& step) {
                   touched[flatIndex(lattice.cells, low) + flatIndex(lattice.cells, step)] = true;
                 });
  }
  return dim == 2 ? enclosedCells(lattice.cells, touched) : touched;
}

}  // namespace supple
