#include "engine/collision/ray/ray.h"

#include "engine/collision/sdf/distance_field.h"
#include "engine/collision/shape/bounds.h"
#include "engine/collision/terrain/terrain_grid.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

// So that no ray slips between two triangles or two boxes, each is widened by this much: in
// barycentric coordinates, and in t.
constexpr double kSeamSlack = 1e-12;

// A walk down a mesh's tree of boxes, nearer child first.
class MeshCast {
 public:
  MeshCast(const Model& m, int mesh, const Ray& ray)
      : m_(m), mesh_(mesh), root_(m.mesh_bvhadr[mesh]), ray_(ray) {
    // A ray that is parallel to a slab crosses it in a time that is long, yet no NaN.
    constexpr double kSlowest = 1e-200;
    for (int i : upTo(3))
      inverse_[i] = 1 / copysign(max(abs(ray.direction[i]), kSlowest), ray.direction[i]);
    visit(0, entryInto(0));
  }

  Hit hit;

 private:
  // Infinite for a miss. The slab test.
  double entryInto(int node) const {
    constexpr double kWiden = 1 + kSeamSlack;
    const double* box = m_.bvh_aabb[root_ + node].data();
    const Vec3d offset = Vec3d::load(box) - ray_.origin;
    const Vec3d middle = scale(offset, inverse_);
    const Vec3d spread = scale(Vec3d::load(box + 3) * kWiden + kLeastWidth, abs(inverse_));
    const double enter = max(largest(middle - spread), 0) - kSeamSlack;
    const double leave = kSeamSlack - largest(-middle - spread);
    return enter <= leave ? enter : INFINITY;
  }

  void visit(int node, double entry) {
    if (entry == INFINITY || (hit.t >= 0 && entry > hit.t)) return;
    if (const int face = m_.bvh_nodeid[root_ + node]; face >= 0) {
      const auto [a, b, c] = cornersOf(m_, mesh_, face);
      return hitTriangle(ray_, a, b, c, hit);
    }
    const auto& children = m_.bvh_child[root_ + node];
    const double entries[] = {entryInto(children[0]), entryInto(children[1])};
    const int nearer = entries[1] < entries[0];
    visit(children[nearer], entries[nearer]);
    visit(children[1 - nearer], entries[1 - nearer]);
  }

  static constexpr Vec3d kLeastWidth{1e-15, 1e-15, 1e-15};  // m; a ray may lie in a flat box

  const Model& m_;
  const int mesh_, root_;
  const Ray& ray_;
  Vec3d inverse_;
};

// Moves a hit on the mesh of a plugin's shape to the shape itself, by Newton's method. A grazing
// ray, for which that fails, keeps its hit.
void refineHit(const DistanceField& field, const Ray& ray, Hit& hit) {
  constexpr int kIterations = 8;
  constexpr double kGrazingSine = 0.05;
  constexpr double kOnSurface = 1e-14;  // m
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
    if (abs(sample.distance) < kOnSurface) return;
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

Hit hitMesh(const Model& m, int mesh, const Ray& ray) { return MeshCast(m, mesh, ray).hit; }

Hit hitGeom(const Model& m, const WorldData& d, int geom, const Ray& ray) {
  const int type = m.geom_type[geom], asset = m.geom_dataid[geom];
  const Ray local = ray.in(d.geom_xpos[geom], d.geom_xmat[geom]);
  Hit hit;
  if (hasMesh(type)) {
    if (asset >= 0) hit = hitMesh(m, asset, local);
  } else if (type == mjGEOM_HFIELD) {
    if (asset < 0) return {};
    TerrainGrid<double> grid;
    grid.set(0, {m, asset});
    hit = hitTerrain(grid, local, true);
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
