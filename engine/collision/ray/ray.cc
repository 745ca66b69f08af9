#include "engine/collision/ray/ray.h"

#include "engine/collision/sdf/distance_field.h"
#include "engine/collision/shape/bounds.h"
#include "engine/collision/terrain/terrain.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

// So that no ray slips between two triangles or two boxes, each is widened by this much: in
// barycentric coordinates, and in t.
constexpr double kSeamSlack = 1e-12;

// Calls visit(t) where the ray crosses the quadric |scale(x - center, weights)| = 1. With p and v
// the ray's origin and direction so scaled, (v . v) t^2 + 2 (p . v) t + p . p - 1 = 0.
template <class Visit>
void crossQuadric(const Ray& ray, const Vec3d& center, const Vec3d& weights, Visit visit) {
  const Vec3d p = scale(ray.origin - center, weights), v = scale(ray.direction, weights);
  const double a = dot(v, v), b = dot(p, v), discriminant = b * b - a * (dot(p, p) - 1);
  if (discriminant < 0 || a < mjMINVAL) return;
  visit((-b - sqrt(discriminant)) / a);
  visit((-b + sqrt(discriminant)) / a);
}

// Calls visit(t, outward) where the ray crosses the two planes at +-half along an axis.
template <class Visit>
void crossSlab(const Ray& ray, int axis, double half, Visit visit) {
  if (abs(ray.direction[axis]) < mjMINVAL) return;
  for (double side : {-1.0, 1.0}) {
    visit((side * half - ray.origin[axis]) / ray.direction[axis], Vec3d::axis(axis) * side);
  }
}

template <class Visit>
void crossBox(const Ray& ray, const Vec3d& half, Visit visit) {
  for (int i : upTo(3)) {
    crossSlab(ray, i, half[i], [&](double t, const Vec3d& outward) {
      const Vec3d past = abs(ray.at(t)) - half;
      if (past[(i + 1) % 3] <= 0 && past[(i + 2) % 3] <= 0) visit(t, outward);
    });
  }
}

void hitCapsuleOrCylinder(const Vec3d& size, const Ray& ray, bool round_ends, Hit& hit) {
  const double inverse = 1 / size.x;
  crossQuadric(ray, {}, {inverse, inverse, 0}, [&](double t) {
    if (abs(ray.at(t).z) <= size.y) hit.offer(t, {ray.at(t).x, ray.at(t).y, 0});
  });
  if (!round_ends) {
    return crossSlab(ray, 2, size.y, [&](double t, const Vec3d& outward) {
      if (std::hypot(ray.at(t).x, ray.at(t).y) <= size.x) hit.offer(t, outward);
    });
  }
  for (double side : {-1.0, 1.0}) {
    const Vec3d center{0, 0, side * size.y};
    crossQuadric(ray, center, {inverse, inverse, inverse}, [&](double t) {
      if (side * ray.at(t).z >= size.y) hit.offer(t, ray.at(t) - center);
    });
  }
}

void hitMeshNode(const Model& m, int mesh, int node, const Ray& ray, Hit& hit) {
  const int index = m.mesh_bvhadr[mesh] + node;
  const double* box = m.bvh_aabb[index].data();
  const auto [enter, leave] =
      passThrough(ray, Bounds::around(Vec3d::load(box), Vec3d::load(box + 3)));
  if (enter > leave || (hit.t >= 0 && enter > hit.t)) return;
  if (m.bvh_nodeid[index] < 0) {
    for (int child : m.bvh_child[index]) hitMeshNode(m, mesh, child, ray, hit);
    return;
  }
  const auto [a, b, c] = cornersOf(m, mesh, m.bvh_nodeid[index]);
  hitTriangle(ray, a, b, c, hit);
}

Hit hitTerrain(const Terrain& terrain, const Ray& ray) {
  const Bounds box{{-terrain.half_width, -terrain.half_length, -terrain.base},
                   {terrain.half_width, terrain.half_length, terrain.height}};
  const auto [enter, leave] = passThrough(ray, box);
  Hit hit;
  // A ray with no direction, or one that is not a number, never leaves.
  if (enter > leave || !std::isfinite(norm(ray.at(leave)))) return hit;
  const auto hitSurface = [&](const Ray& probe, const Vec3d& from, const Vec3d& to, Hit& result) {
    terrain.forEachTriangle(min(from, to), max(from, to), [&](const Terrain::Triangle& nodes) {
      hitTriangle(probe, terrain.point(nodes[0]), terrain.point(nodes[1]), terrain.point(nodes[2]),
                  result);
    });
  };

  // Pieces a cell long keep the search linear in the ray's length.
  const Vec3d span = ray.direction * (leave - enter);
  const int pieces = 1 + static_cast<int>(max(abs(span.x) / terrain.dx, abs(span.y) / terrain.dy));
  for (int i : upTo(pieces)) {
    const double from = enter + (leave - enter) * i / pieces;
    if (hit.t >= 0 && hit.t < from) break;
    hitSurface(ray, ray.at(from), ray.at(from + (leave - enter) / pieces), hit);
  }

  // The walls and the floor are the parts of the bounding box that lie under the surface.
  crossBox({ray.origin - box.center(), ray.direction}, box.half(),
           [&](double t, const Vec3d& outward) {
             if (outward.z > 0 || t < 0 || (hit.t >= 0 && t > hit.t)) return;
             Hit above;
             hitSurface({ray.at(t), Vec3d::axis(2)}, ray.at(t), ray.at(t), above);
             if (above.t >= 0) hit.offer(t, outward);
           });
  return hit;
}

// Moves a hit on the mesh of a plugin's shape to the shape itself, by Newton's method. A grazing
// ray, for which that fails, keeps its hit.
void refineHit(const DistanceField& field, const Ray& ray, Hit& hit) {
  constexpr int kIterations = 8;
  constexpr double kGrazingSine = 0.05;
  FieldSample sample = field.at(ray.at(hit.t));
  for (int i = 0; i < kIterations; i++) {
    const double approach = dot(sample.normal, ray.direction);
    if (abs(approach) < kGrazingSine * norm(ray.direction)) return;
    const double t = hit.t - sample.distance / approach;
    const FieldSample next = field.at(ray.at(t));
    if (t < 0 || abs(next.distance) > abs(sample.distance)) return;
    sample = next;
    hit.t = t;
    hit.normal = sample.normal;
  }
}

}  // namespace

// Moller and Trumbore (1997): origin + t direction = a + u (b - a) + v (c - a), by Cramer's rule.
void hitTriangle(const Ray& ray, const Vec3d& a, const Vec3d& b, const Vec3d& c, Hit& hit) {
  const Vec3d normal = cross(b - a, c - a), offset = ray.origin - a;
  const double approach = dot(normal, ray.direction);
  if (approach == 0) return;
  const Vec3d sweep = cross(offset, ray.direction);
  const double u = -dot(c - a, sweep) / approach, v = dot(b - a, sweep) / approach;
  if (min(min(u, v), 1 - u - v) >= -kSeamSlack) hit.offer(-dot(normal, offset) / approach, normal);
}

Hit hitPrimitive(int type, const Vec3d& size, const Ray& ray) {
  Hit hit;
  switch (type) {
    case mjGEOM_PLANE: {
      // Only the front is seen, and only the drawn part.
      if (ray.direction.z > -mjMINVAL) break;
      const double t = -ray.origin.z / ray.direction.z;
      const Vec3d reach = abs(ray.at(t));
      if ((size.x <= 0 || reach.x <= size.x) && (size.y <= 0 || reach.y <= size.y)) {
        hit.offer(t, Vec3d::axis(2));
      }
      break;
    }
    case mjGEOM_SPHERE: return hitPrimitive(mjGEOM_ELLIPSOID, {size.x, size.x, size.x}, ray);
    case mjGEOM_ELLIPSOID: {
      const Vec3d weights{1 / size.x, 1 / size.y, 1 / size.z};
      crossQuadric(ray, {}, weights,
                   [&](double t) { hit.offer(t, scale(ray.at(t), scale(weights, weights))); });
      break;
    }
    case mjGEOM_CAPSULE:
    case mjGEOM_CYLINDER: hitCapsuleOrCylinder(size, ray, type == mjGEOM_CAPSULE, hit); break;
    case mjGEOM_BOX:
      crossBox(ray, size, [&](double t, const Vec3d& outward) { hit.offer(t, outward); });
      break;
    default: fail("geom type {} is not a primitive", type);
  }
  return hit;
}

Hit hitGeom(const Model& m, const WorldData& d, int geom, const Ray& ray) {
  const int type = m.geom_type[geom], asset = m.geom_dataid[geom];
  const Ray local = ray.in(d.geom_xpos[geom], d.geom_xmat[geom]);
  Hit hit;
  if (hasMesh(type)) {
    if (asset >= 0) hitMeshNode(m, asset, 0, local, hit);
  } else if (type == mjGEOM_HFIELD) {
    if (asset >= 0) hit = hitTerrain({m, asset}, local);
  } else {
    hit = hitPrimitive(type, m.geom_size[geom], local);
  }
  hit.geom = geom;
  hit = hit.turned(d.geom_xmat[geom]);
  if (hit.t >= 0 && type == mjGEOM_SDF && m.geom_plugin[geom] >= 0)
    refineHit({m, d, geom}, ray, hit);
  return hit;
}

std::pair<double, double> passThrough(const Ray& ray, const Bounds& box) {
  double enter = 0, leave = INFINITY;
  for (int i : upTo(3)) {
    if (ray.direction[i] == 0) {
      if (ray.origin[i] < box.low[i] || ray.origin[i] > box.high[i]) return {1, 0};
      continue;
    }
    const double a = (box.low[i] - ray.origin[i]) / ray.direction[i];
    const double b = (box.high[i] - ray.origin[i]) / ray.direction[i];
    enter = max(enter, min(a, b));
    leave = min(leave, max(a, b));
  }
  return {enter - kSeamSlack, leave + kSeamSlack};
}

}  // namespace supple
