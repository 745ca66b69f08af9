#include "engine/collision/convex/feature.h"

#include "engine/collision/primitive/primitives.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

// Finds features in the shape's own frame.
struct FeatureSearch {
  const Shape& shape;
  Vec3d direction;
  double tolerance;
  Feature& found;

  bool faces(const Vec3d& normal) const {
    const double cosine = dot(normal, direction);
    return cosine > 0 && 1 - cosine * cosine <= tolerance * tolerance;
  }
  double tiltOf(const Vec3d& edge) const { return abs(dot(edge, direction)) / norm(edge); }

  void box() const {
    const Vec3d corner = shape.localSupport(direction);
    const int face = longestAxis(abs(direction)), edge = longestAxis(-abs(direction));
    const auto mirrored = [](Vec3d point, int axis) {
      point[axis] = -point[axis];
      return point;
    };
    found.normal = Vec3d::axis(face) * std::copysign(1.0, direction[face]);
    found.add(corner);
    if (faces(found.normal)) {
      found.add(mirrored(corner, (face + 1) % 3));
      found.add(mirrored(found.corners[1], (face + 2) % 3));
      found.add(mirrored(corner, (face + 2) % 3));
    } else if (abs(direction[edge]) <= tolerance) {
      found.add(mirrored(corner, edge));
    }
  }

  // A capsule's core, or a line along a cylinder's side.
  void side() const {
    const Vec3d end = shape.localSupport(direction);
    found.add(end);
    if (abs(direction.z) <= tolerance) found.add({end.x, end.y, -end.z});
  }

  // A cap is a regular polygon with a corner at the farthest point of the rim.
  void cylinder() const {
    found.normal = {0, 0, std::copysign(1.0, direction.z)};
    if (!faces(found.normal)) return side();
    using primitives::kCapSides, primitives::kLevelAngle;
    const bool level = square(direction.x) + square(direction.y) < square(kLevelAngle);
    Vec3d corner = shape.localSupport(level ? Vec3d{1, 0, direction.z} : direction);
    const double c = cos(2 * kPi / kCapSides), s = sin(2 * kPi / kCapSides);
    for ([[maybe_unused]] int i : upTo(kCapSides)) {
      found.add(corner);
      corner = {c * corner.x - s * corner.y, s * corner.x + c * corner.y, corner.z};
    }
  }

  void mesh() const {
    const Model& m = shape.model;
    const Hull& hull = shape.hull;
    const Hull::Vertex top = hull.farthest(direction);
    const int global = m.mesh_vertadr[shape.data] + hull.mesh_ids[top.id];

    int best = -1;
    for (int k : run(m.mesh_polymapadr[global], m.mesh_polymapnum[global])) {
      const int polygon = m.mesh_polyadr[shape.data] + m.mesh_polymap[k];
      if (best < 0 || dot(m.mesh_polynormal[polygon] - m.mesh_polynormal[best], direction) > 0) {
        best = polygon;
      }
    }
    if (best >= 0 && faces(m.mesh_polynormal[best])) {
      found.normal = m.mesh_polynormal[best];
      const int total = m.mesh_polyvertnum[best], kept = std::min(total, Feature::kMostCorners);
      for (int i : upTo(kept)) {
        const int id = m.mesh_polyvert[m.mesh_polyvertadr[best] + i * total / kept];
        found.add(Vec3d::load(hull.points[id].data()));
      }
      return;
    }
    found.add(top.point);
    double least_tilt = tolerance;
    hull.allNeighbors(top.id, [&](const Hull::Vertex& next) {
      const Vec3d edge = next.point - top.point;
      if (!(square(dot(edge, direction)) < square(least_tilt) * squaredNorm(edge))) return true;
      least_tilt = tiltOf(edge);
      found.size = 1;
      found.add(next.point);
      return true;
    });
  }

  void triangle() const {
    const Vec3d normal = normalOf(shape.corners.data());
    found.normal = dot(normal, direction) < 0 ? -normal : normal;
    if (faces(found.normal)) {
      for (const Vec3d& corner : shape.corners) found.add(corner);
      return;
    }
    found.add(shape.localSupport(direction));
    double least_tilt = tolerance;
    for (const Vec3d& corner : shape.corners) {
      const Vec3d edge = corner - found.corners[0];
      if (isZero(edge) || tiltOf(edge) > least_tilt) continue;
      least_tilt = tiltOf(edge);
      found.size = 1;
      found.add(corner);
    }
  }

  void prism() const {
    assert(shape.corners.size() == 3);
    const Vec3d* top = shape.corners.data();
    found.normal = normalOf(top);
    const Vec3d farthest = shape.localSupport(direction);
    for (int i : upTo(3)) {
      if (faces(found.normal) || !(tiltOf(top[i] - farthest) > tolerance)) found.add(top[i]);
    }
    if (found.size == 0 || direction.z <= 0) {
      found.size = 0;
      found.add(farthest);
    }
  }
};

}  // namespace

Feature featureFacing(const Shape& shape, const Vec3d& direction, double tolerance) {
  Feature feature;
  const FeatureSearch search{shape, shape.axes.toLocal(direction), tolerance, feature};
  switch (shape.type) {
    case mjGEOM_BOX: search.box(); break;
    case mjGEOM_CAPSULE: search.side(); break;
    case mjGEOM_CYLINDER: search.cylinder(); break;
    case mjGEOM_MESH: search.mesh(); break;
    case kPrism: search.prism(); break;
    case kTriangle: search.triangle(); break;
    default: feature.add(shape.localSupport(search.direction));
  }
  for (int i : upTo(feature.size)) feature.corners[i] = shape.toWorld(feature.corners[i]);
  feature.normal = feature.isFace() ? shape.axes * feature.normal : direction;
  return feature;
}

// Sutherland and Hodgman (1974).
void Feature::clip(const Vec3d& outward, double limit) {
  constexpr int kRoom = sizeof corners / sizeof corners[0];
  double excess[kRoom];
  bool cut = false;
  for (int i : upTo(size)) {
    excess[i] = dot(corners[i], outward) - limit;
    cut |= excess[i] > 0;
  }
  if (!cut) return;

  Vec3d old[kRoom];
  std::copy_n(corners, size, old);
  const int count = std::exchange(size, 0);
  for (int i = 0; i < count && size + 2 <= kRoom; i++) {
    if (excess[i] <= 0) add(old[i]);
    const int after_last = count > 2 ? 0 : i;  // a segment does not close
    const int next = i + 1 < count ? i + 1 : after_last;
    if ((excess[i] > 0) != (excess[next] > 0)) {
      add(old[i] + (old[next] - old[i]) * (excess[i] / (excess[i] - excess[next])));
    }
  }
}

void Feature::clipTo(const Feature& face, const Vec3d& direction) {
  assert(face.isFace());
  double winding = 0;
  for (int i : run(2, face.size - 2)) {
    winding += dot(cross(face.corners[i - 1] - face.corners[0], face.corners[i] - face.corners[0]),
                   direction);
  }
  const Vec3d axis = winding > 0 ? direction : -direction;
  for (int i = 0, previous = face.size - 1; i < face.size && size > 0; previous = i++) {
    const Vec3d outward = cross(face.corners[i] - face.corners[previous], axis);
    clip(outward, dot(outward, face.corners[i]));
  }
}

}  // namespace supple
