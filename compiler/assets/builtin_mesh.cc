#include "compiler/assets/builtin_mesh.h"

#include <algorithm>
#include <numbers>

#include "compiler/assets/hull.h"
#include "compiler/assets/simplices.h"
#include "compiler/schema/limits.h"
#include "compiler/schema/values.h"
#include "engine/base/range.h"

namespace supple {
namespace {

// Takes the numbers of `params` in order, and names the one that is out of range.
class Parameters {
 public:
  Parameters(std::span<const double> values, std::string_view names)
      : values_(values), names_(splitWords(names)) {
    if (values.size() != names_.size()) {
      fail("its params are '{}', but {} numbers are given", names, values.size());
    }
  }

  double real(double least, double most = mjMAXVAL) {
    const double value = values_[next_];
    if (!(value >= least && value <= most))
      fail("{} must be from {} to {}, not {}", names_[next_], least, most, value);
    next_++;
    return value;
  }
  double positive(double most = mjMAXVAL) {
    if (!(values_[next_] > 0)) fail("{} must be positive, not {}", names_[next_], values_[next_]);
    return real(0, most);
  }
  // The default keeps a square grid within memory.
  int count(int least, int most = 2000) { return static_cast<int>(real(least, most)); }

 private:
  std::span<const double> values_;
  std::vector<std::string_view> names_;
  size_t next_ = 0;
};

MeshData icosahedron() {
  constexpr double kPhi = std::numbers::phi;
  MeshData mesh;
  for (int axis : upTo(3)) {
    for (int corner : upTo(4)) {  // of a golden rectangle
      const double narrow = corner % 2 ? 1 : -1, wide = corner / 2 ? -kPhi : kPhi;
      mesh.vertices.push_back(
          normalized(Vec3d::axis(axis) * narrow + Vec3d::axis((axis + 1) % 3) * wide));
    }
  }
  mesh.faces = {{0, 11, 5},  {0, 5, 1},  {0, 1, 7},  {0, 7, 10}, {0, 10, 11}, {1, 5, 9}, {5, 11, 4},
                {11, 10, 2}, {10, 7, 6}, {7, 1, 8},  {3, 9, 4},  {3, 4, 2},   {3, 2, 6}, {3, 6, 8},
                {3, 8, 9},   {4, 9, 5},  {2, 4, 11}, {6, 2, 10}, {8, 6, 7},   {9, 8, 1}};
  return mesh;
}

// Cuts each triangle into four, at the middles of its edges, moved out to the unit sphere.
void subdivide(MeshData& mesh) {
  std::map<std::pair<int, int>, int> middles;
  const auto middle = [&](int a, int b) {
    const auto [entry, added] = middles.emplace(std::minmax(a, b), mesh.vertices.size());
    if (added) mesh.vertices.push_back(normalized(mesh.vertices[a] + mesh.vertices[b]));
    return entry->second;
  };
  for (const auto& [a, b, c] : std::exchange(mesh.faces, {})) {
    const int ab = middle(a, b), bc = middle(b, c), ca = middle(c, a);
    mesh.faces.insert(mesh.faces.end(), {{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}});
  }
}

MeshData sphere(Parameters params) {
  MeshData mesh = icosahedron();
  for (int left = params.count(0, 4); left > 0; left--) subdivide(mesh);
  return mesh;
}

// The lattice on the top half of an octahedron, projected. Ring k below the pole has 4 k vertices.
MeshData hemisphere(Parameters params) {
  const int equator = params.count(0, 10) + 1;
  const auto at = [](int ring, int place) {
    return ring == 0 ? 0 : 1 + 2 * ring * (ring - 1) + place % (4 * ring);
  };
  constexpr Vec3d kCompass[] = {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}, {1, 0, 0}};
  MeshData mesh{{Vec3d::axis(2)}};
  for (int ring = 1; ring <= equator; ring++) {
    for (int place : upTo(4 * ring)) {
      const int quadrant = place / ring, step = place % ring, above = place - quadrant;
      mesh.vertices.push_back(normalized(kCompass[quadrant] * (ring - step) +
                                         kCompass[quadrant + 1] * step +
                                         Vec3d::axis(2) * (equator - ring)));
      mesh.faces.push_back({at(ring - 1, above), at(ring, place), at(ring, place + 1)});
      if (step + 1 < ring)
        mesh.faces.push_back({at(ring - 1, above), at(ring, place + 1), at(ring - 1, above + 1)});
    }
  }
  const int center = static_cast<int>(mesh.vertices.size());
  mesh.vertices.emplace_back();
  for (int place : upTo(4 * equator))
    mesh.faces.push_back({at(equator, place), center, at(equator, place + 1)});
  return mesh;
}

// Its faces are left to the convex hull.
MeshData cone(Parameters params) {
  const int corners = params.count(3, 100000);
  const double top = params.real(0);
  MeshData mesh;
  const auto addPolygon = [&](double radius, double z) {
    for (int i : upTo(corners)) {
      const double angle = 2 * kPi * i / corners;
      mesh.vertices.push_back({radius * std::cos(angle), radius * std::sin(angle), z});
    }
  };
  addPolygon(1, -1);
  top > 0 ? addPolygon(top, 1) : mesh.vertices.push_back(Vec3d::axis(2));
  return mesh;
}

// A point of a superellipse: the cosine and sine, raised to a power with their signs kept.
std::pair<double, double> superCircle(double angle, double exponent) {
  const auto raised = [&](double x) { return std::copysign(std::pow(std::abs(x), exponent), x); };
  return {raised(std::cos(angle)), raised(std::sin(angle))};
}

MeshData supersphere(Parameters params) {
  const int n = params.count(3);
  const double east_west = params.real(0), north_south = params.real(0);
  MeshData mesh{{-Vec3d::axis(2)}};
  for (int ring = 1; ring < n; ring++) {
    const auto [radius, z] = superCircle(-kPi / 2 + ring * kPi / n, north_south);
    for (int i : upTo(n)) {
      const auto [x, y] = superCircle(-kPi + i * 2 * kPi / n, east_west);
      mesh.vertices.push_back({radius * x, radius * y, z});
    }
  }
  mesh.vertices.push_back(Vec3d::axis(2));

  // Rings 0 and n are the poles, where half of each quad has no area.
  const auto at = [&](int ring, int i) {
    return std::clamp(1 + (ring - 1) * n + i % n, 0, 1 + (n - 1) * n);
  };
  for (int ring : upTo(n)) {
    for (int i : upTo(n)) {
      if (ring > 0) mesh.faces.push_back({at(ring, i), at(ring, i + 1), at(ring + 1, i)});
      if (ring < n - 1)
        mesh.faces.push_back({at(ring, i + 1), at(ring + 1, i + 1), at(ring + 1, i)});
    }
  }
  return mesh;
}

MeshData supertorus(Parameters params) {
  const int n = params.count(3);
  const double tube = params.positive(1), minor = params.positive(), major = params.positive();
  const auto at = [&](int i, int j) { return i % n * n + j % n; };
  MeshData mesh;
  for (int i : upTo(n)) {
    const auto [x, y] = superCircle(2 * kPi * i / n, major);
    for (int j : upTo(n)) {
      const auto [out, up] = superCircle(2 * kPi * j / n, minor);
      mesh.vertices.push_back({(1 + tube * out) * x, (1 + tube * out) * y, tube * up});
      mesh.faces.push_back({at(i, j), at(i + 1, j), at(i, j + 1)});
      mesh.faces.push_back({at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)});
    }
  }
  return mesh;
}

// The middle of a cell of [-1, 1]. `fovea` crowds the cells toward 0.
double cellCenter(int cell, int cells, double fovea = 0) {
  const auto edge = [&](int i) {
    const double even = 2.0 * i / cells - 1;
    return fovea * std::pow(even, 5) + (1 - fovea) * even;
  };
  return (edge(cell) + edge(cell + 1)) / 2;
}

// A tactile mesh has three normals for each vertex: the axes of the frame in which it reports.
void useFirstAxisAsNormal(MeshData& mesh) {
  for (const auto& [a, b, c] : mesh.faces) mesh.face_normals.push_back({3 * a, 3 * b, 3 * c});
}

MeshData wedge(Parameters params) {
  const int columns = params.count(1), rows = params.count(1);
  const double width = params.positive(180) * kPi / 180, height = params.positive(90) * kPi / 180;
  const double fovea = params.real(0, 1);
  MeshData mesh;
  for (int column : upTo(columns)) {
    const double azimuth = width * cellCenter(column, columns, fovea);
    const Vec3d level{std::sin(azimuth), 0, -std::cos(azimuth)}, right{-level.z, 0, level.x};
    for (int row : upTo(rows)) {
      const double elevation = height * cellCenter(row, rows, fovea);
      const Vec3d out = level * std::cos(elevation) + Vec3d::axis(1) * std::sin(elevation);
      mesh.vertices.push_back(out);
      mesh.normals.insert(mesh.normals.end(), {out, right, cross(right, out)});
    }
  }
  if (columns < 2 || rows < 2) fail("a single row or column has no volume");
  mesh.faces = convexHull(mesh.vertices, -1);
  useFirstAxisAsNormal(mesh);
  return mesh;
}

MeshData plate(Parameters params) {
  const int columns = params.count(2), rows = params.count(2);
  MeshData mesh;
  for (int column : upTo(columns)) {
    for (int row : upTo(rows)) {
      mesh.vertices.push_back({cellCenter(column, columns), cellCenter(row, rows), -1});
      for (int axis : upTo(3)) mesh.normals.push_back(Vec3d::axis(axis));
      if (column + 1 == columns || row + 1 == rows) continue;
      const int here = column * rows + row, across = here + rows;
      mesh.faces.push_back({here, across, here + 1});
      mesh.faces.push_back({across + 1, here + 1, across});
    }
  }
  useFirstAxisAsNormal(mesh);
  return mesh;
}

struct Shape {
  MeshData (*generate)(Parameters);
  const char* params;
};

// In the order of kBuiltinMeshes.
constexpr Shape kShapes[] = {{sphere, "subdivision"},
                             {hemisphere, "resolution"},
                             {cone, "nvert radius"},
                             {supersphere, "resolution e n"},
                             {supertorus, "resolution radius s t"},
                             {wedge, "res_phi res_theta fov_phi fov_theta gamma"},
                             {plate, "res_x res_y"}};

// The shapes of a flexcomp, which follow the others among kBuiltinMeshes.
enum class LatticeShape { kGrid, kBox, kCylinder, kEllipsoid, kSquare, kDisc };

Simplices latticeShape(LatticeShape shape, std::span<const double> values) {
  const bool is_flat = shape >= LatticeShape::kSquare;
  const bool has_dim = !is_flat && values.size() > 6;
  Parameters params(values, has_dim ? "nx ny nz dx dy dz dim" : "nx ny nz dx dy dz");
  Index3 counts;
  for (int& count : counts) count = params.count(1, 1000000);
  Vec3d spacing;
  for (int a : upTo(3)) spacing[a] = params.real(-mjMAXVAL);
  const int dim = has_dim ? params.count(2, 3) : is_flat ? 2 : 3;

  const bool is_crust = shape != LatticeShape::kGrid && !is_flat;
  const int axes = is_crust ? 3 : dim;
  for (int a : upTo(3)) {
    if (a < axes && counts[a] < 2)
      fail("this shape needs a count of 2 or more along {} axes", axes);
    if (a >= axes && counts[a] != 1) fail("nz must be 1 in two dimensions");
  }
  limits.points.check(1.0 * counts[0] * counts[1] * counts[2]);
  if (is_crust) {
    const int roundness = static_cast<int>(shape) - static_cast<int>(LatticeShape::kBox);
    return makeCrust(dim, counts, spacing, static_cast<Roundness>(roundness));
  }
  return shape == LatticeShape::kDisc ? makeDisc(counts, spacing) : makeGrid(dim, counts, spacing);
}

std::vector<float> flattened(const std::vector<Vec3d>& points) {
  std::vector<float> numbers(3 * points.size());
  for (size_t i = 0; i < points.size(); i++) points[i].store(&numbers[3 * i]);
  return numbers;
}

std::vector<int> flattened(const std::vector<Triangle>& triangles) {
  std::vector<int> indices;
  for (const Triangle& corners : triangles)
    indices.insert(indices.end(), corners.begin(), corners.end());
  return indices;
}

}  // namespace

void makeBuiltinMesh(mjsMesh& mesh, std::string_view shape, std::span<const double> params) {
  const int place = readKeyword(shape, kBuiltinMeshes);
  const int among_lattices = place - static_cast<int>(std::size(kShapes));
  Simplices lattice;
  MeshData data;
  if (among_lattices < 0) {
    data = kShapes[place].generate({params, kShapes[place].params});
  } else {
    lattice = latticeShape(static_cast<LatticeShape>(among_lattices), params);
    data.vertices = lattice.points;
    if (lattice.dim == 2) data.faces = toTriangles(lattice.elements);  // a solid's are its hull's
  }
  *mesh.uservert = flattened(data.vertices);
  *mesh.usernormal = flattened(data.normals);
  *mesh.userface = flattened(data.faces);
  *mesh.userfacenormal = flattened(data.face_normals);
  *mesh.usertet = lattice.dim == 3 ? lattice.elements : std::vector<int>();
  mesh.usernode->clear();
  for (const Vec3d& node : lattice.points)
    mesh.usernode->insert(mesh.usernode->end(), {node.x, node.y, node.z});

  // These have no volume.
  const bool is_plate = among_lattices < 0 && kShapes[place].generate == plate;
  const bool by_default =
      mesh.inertia == mjMESH_INERTIA_AUTO || mesh.inertia == mjMESH_INERTIA_LEGACY;
  if (is_plate || (lattice.dim == 2 && by_default)) mesh.inertia = mjMESH_INERTIA_SHELL;
}

}  // namespace supple
