#include "compiler/assets/mass.h"

#include "engine/base/range.h"

namespace supple {
namespace {

// matrix += weight a b'
void addOuter(Mat3d& matrix, const Vec3d& a, const Vec3d& b, double weight) {
  for (int i : upTo(3)) matrix[i] += b * (a[i] * weight);
}

// From the integral of x x' to the inertia tensor.
Mat3d tensorOf(const Mat3d& second_moment) {
  const double trace = second_moment[0].x + second_moment[1].y + second_moment[2].z;
  Mat3d tensor;
  for (int i : upTo(3)) tensor[i] = Vec3d::axis(i) * trace - second_moment[i];
  return tensor;
}

// A shape that is symmetric in its axes, from its mass and the integrals of x^2, y^2 and z^2.
MassProperties fromSquares(double mass, const Vec3d& squares) {
  return {mass, {}, {squares.y + squares.z, squares.z + squares.x, squares.x + squares.y}};
}

MassProperties solidMass(mjtGeom type, const Vec3d& size) {
  const double r = size.x, h = size.y, tube = 2 * kPi * r * r * h, ball = 4 * kPi / 3 * r * r * r;
  const Vec3d tube_squares = Vec3d{r * r / 4, r * r / 4, h * h / 3} * tube;
  const double box = 8 * size.x * size.y * size.z;
  switch (type) {
    case mjGEOM_SPHERE: return solidMass(mjGEOM_ELLIPSOID, {r, r, r});
    case mjGEOM_CYLINDER: return fromSquares(tube, tube_squares);
    case mjGEOM_CAPSULE:
      return fromSquares(
          tube + ball,
          tube_squares + Vec3d{r * r / 5, r * r / 5, r * r / 5 + h * h + 0.75 * r * h} * ball);
    case mjGEOM_ELLIPSOID: return fromSquares(box * kPi / 6, scale(size, size) * (box * kPi / 30));
    case mjGEOM_BOX:
    case mjGEOM_HFIELD: return fromSquares(box, scale(size, size) * (box / 3));
    default: return {};
  }
}

// Knud Thomsen's approximation.
double ellipsoidArea(const Vec3d& radii) {
  constexpr double kPower = 1.6075;
  double mean = 0;
  for (int i : upTo(3)) mean += std::pow(radii[i] * radii[(i + 1) % 3], kPower) / 3;
  return 4 * kPi * std::pow(mean, 1 / kPower);
}

// A thin shell is the derivative of the solid by an equal growth of all its sizes.
MassProperties shellMass(mjtGeom type, const Vec3d& size) {
  const double step = 1e-6 * size.x;
  const Vec3d growth{step, type == mjGEOM_CAPSULE ? 0 : step, step};
  const MassProperties outer = solidMass(type, size + growth),
                       inner = solidMass(type, size - growth);
  const MassProperties shell =
      MassProperties{outer.mass - inner.mass, {}, outer.moments - inner.moments}.scaled(0.5 / step);
  return type == mjGEOM_ELLIPSOID ? shell.scaled(ellipsoidArea(size) / shell.mass) : shell;
}

struct MeshIntegrals {
  double measure = 0;
  Vec3d first{};
  Mat3d second{};
};

// Over the triangles, or over the tetrahedra that they make with `apex`; moments are about `apex`.
MeshIntegrals integrate(std::span<const Vec3d> vertices, std::span<const Triangle> faces,
                        const Vec3d& apex, mjtMeshInertia method) {
  const bool shell = method == mjMESH_INERTIA_SHELL;
  MeshIntegrals sums;
  for (const Triangle& face : faces) {
    const Vec3d a = vertices[face[0]] - apex, b = vertices[face[1]] - apex,
                c = vertices[face[2]] - apex;
    const Vec3d area = cross(b - a, c - a) * 0.5, total = a + b + c;
    double measure = shell ? norm(area) : dot(area, a) / 3;
    if (method == mjMESH_INERTIA_LEGACY) measure = abs(measure);  // which overcounts hollows
    sums.measure += measure;
    sums.first += total * (measure / (shell ? 3 : 4));
    for (const Vec3d& p : {a, b, c, total})
      addOuter(sums.second, p, p, measure / (shell ? 12 : 20));
  }
  return sums;
}

}  // namespace

// Jacobi's rotations, then quarter turns to sort. A library's solver would do, but for its choice
// of signs, and of axes among equal moments: these stay near the given axes, as MuJoCo's do, and
// they are visible in the frames of meshes and inertias.
MassProperties fromTensor(double mass, const Vec3d& center, const Mat3d& tensor,
                          const Sameness& same) {
  Quatd axes = Quatd::identity();
  const auto rotated = [&] { return axes.matrix().transposed() * tensor * axes.matrix(); };
  const double negligible =
      max(1e-12 * largest(abs(Vec3d{tensor[0].x, tensor[1].y, tensor[2].z})), same.product);
  for ([[maybe_unused]] int iteration : upTo(100)) {
    const Mat3d t = rotated();
    // The principal moments in the plane of axes i and j differ by
    //   gap = sqrt((t_ii - t_jj)^2 + (2 t_ij)^2).
    // If that is only rounding, so is the angle that would remove t_ij, and the axes stay.
    Vec3d products{};
    for (int k : upTo(3)) {
      const int i = (k + 1) % 3, j = (k + 2) % 3;
      const double gap = std::hypot(t[i][i] - t[j][j], 2 * t[i][j]);
      if (gap > same.share * max(t[i][i], t[j][j])) products[k] = abs(t[i][j]);
    }
    if (!(largest(products) > negligible)) break;
    const int k = products.z > products.y && products.z > products.x ? 2
                  : products.y > products.x                          ? 1
                                                                     : 0;
    const int i = (k + 1) % 3, j = (k + 2) % 3;
    axes = normalized(
        axes * rotationAbout(Vec3d::axis(k), 0.5 * std::atan(2 * t[i][j] / (t[i][i] - t[j][j]))));
  }
  const Mat3d diagonal = rotated();
  Vec3d moments{diagonal[0].x, diagonal[1].y, diagonal[2].z};
  for (int i : {0, 1, 0}) {
    if (moments[i + 1] - moments[i] <= max(negligible, same.share * moments[i + 1])) continue;
    std::swap(moments[i], moments[i + 1]);
    axes = axes * rotationAbout(Vec3d::axis((i + 2) % 3), kPi / 2);
  }
  return {mass, {center, axes}, moments};
}

MassProperties combine(std::span<const MassProperties> parts) {
  if (parts.size() == 1) return parts[0];
  double mass = 0;
  Vec3d moment{};
  for (const MassProperties& part : parts) {
    mass += part.mass;
    moment += part.frame.pos * part.mass;
  }
  if (mass < mjMINVAL) return {};

  const Vec3d center = moment / mass;
  Mat3d spread{};
  for (const MassProperties& part : parts) {
    addOuter(spread, part.frame.pos - center, part.frame.pos - center, part.mass);
  }
  Mat3d tensor = tensorOf(spread);
  for (const MassProperties& part : parts) {
    const Mat3d axes = part.frame.quat.matrix();
    for (int i : upTo(3)) addOuter(tensor, axes.column(i), axes.column(i), part.moments[i]);
  }
  return fromTensor(mass, center, tensor);
}

// Along principal axis i, the integral of x_i^2 is half the sum of the moments, less moment i.
MassProperties stretched(const MassProperties& shape, const Mat3d& map, double factor) {
  const double half_sum = 0.5 * (shape.moments.x + shape.moments.y + shape.moments.z);
  const Mat3d axes = map * shape.frame.quat.matrix();
  Mat3d spread{};
  for (int i : upTo(3))
    addOuter(spread, axes.column(i), axes.column(i), factor * (half_sum - shape.moments[i]));
  return fromTensor(factor * shape.mass, map * shape.frame.pos, tensorOf(spread));
}

MassProperties primitiveMass(mjtGeom type, const Vec3d& size, bool shell) {
  return shell && type > mjGEOM_HFIELD ? shellMass(type, size) : solidMass(type, size);
}

MassProperties meshMass(std::span<const Vec3d> vertices, std::span<const Triangle> faces,
                        mjtMeshInertia method, const Sameness& same) {
  const MeshIntegrals surface = integrate(vertices, faces, {}, mjMESH_INERTIA_SHELL);
  if (surface.measure < mjMINVAL) fail("the mesh has no area");
  const Vec3d middle = surface.first / surface.measure;
  const MeshIntegrals rough = integrate(vertices, faces, middle, method);
  if (rough.measure < mjMINVAL) {
    fail("the mesh has {} volume: check the winding of its faces, or set inertia=\"shell\"",
         rough.measure < -mjMINVAL ? "negative" : "no");
  }
  const Vec3d center = middle + rough.first / rough.measure;
  const MeshIntegrals central = integrate(vertices, faces, center, method);
  return fromTensor(central.measure, center, tensorOf(central.second), same);
}

Vec3d equivalentBox(const MassProperties& shape) {
  const double sum = shape.moments.x + shape.moments.y + shape.moments.z;
  Vec3d half;
  for (int i : upTo(3)) half[i] = sqrt(max(1.5 * (sum - 2 * shape.moments[i]) / shape.mass, 0));
  return half;
}

}  // namespace supple
