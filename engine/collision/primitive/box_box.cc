// Two boxes, by the separating axis test over their 6 face normals and 9 pairs of edges.
#include "engine/collision/colliders.h"
#include "engine/collision/convex/feature.h"
#include "engine/collision/primitive/primitives.h"

namespace supple {
namespace {

// Clips the nearest face of `other` to a face of `reference`, whose outward normal is `outward`.
void addFacePatch(const Shape& reference, int face, const Vec3d& outward, const Shape& other,
                  bool reference_is_first, Manifold& manifold) {
  Feature patch = featureFacing(other, -outward, 1);
  for (int side : {(face + 1) % 3, (face + 2) % 3}) {
    const Vec3d axis = reference.axes.column(side);
    // The slack keeps the corners of equal, stacked boxes from being cut in two by rounding.
    const double middle = dot(axis, reference.pos), half = reference.size[side] * (1 + 1e-9);
    patch.clip(axis, half + middle);
    patch.clip(-axis, half - middle);
  }
  const double level = dot(outward, reference.pos) + reference.size[face];
  for (int i : upTo(patch.size)) {
    const Vec3d& corner = patch.corners[i];
    if (i > 0 && squaredNorm(corner - patch.corners[i - 1]) < 1e-18) continue;
    const double distance = dot(outward, corner) - level;
    manifold.add({distance,
                  corner - outward * (0.5 * distance),
                  reference_is_first ? outward : -outward,
                  {}});
  }
}

void addEdgeCrossing(const Shape& a, int edge_a, const Shape& b, int edge_b, const Vec3d& normal,
                     double distance, Manifold& manifold) {
  const auto edgeCenter = [](const Shape& box, int edge, const Vec3d& direction) {
    Vec3d corner = box.localSupport(box.axes.toLocal(direction));
    corner[edge] = 0;
    return box.toWorld(corner);
  };
  const Vec3d center_a = edgeCenter(a, edge_a, normal), center_b = edgeCenter(b, edge_b, -normal);
  const Vec3d axis_a = a.axes.column(edge_a);
  const auto nearest = primitives::nearestOnSegments(center_b - center_a, axis_a, a.size[edge_a],
                                                     b.axes.column(edge_b), b.size[edge_b]);
  manifold.add(distance, center_a + axis_a * nearest.first, normal);
}

}  // namespace

void boxBox(const Shape& a, const Shape& b, Arena& /*scratch*/, Manifold& manifold) {
  const Mat3d b_in_a = a.axes.transposed() * b.axes;
  const Mat3d extents = abs(b_in_a);
  const Vec3d offset = a.toLocal(b.pos), offset_in_b = b_in_a.toLocal(offset);
  const Vec3d gaps[2] = {abs(offset) - a.size - extents * b.size,
                         abs(offset_in_b) - b.size - extents.toLocal(a.size)};
  const bool a_leads = largest(gaps[0]) >= largest(gaps[1]) - 1e-12;
  const Vec3d& face_gaps = gaps[a_leads ? 0 : 1];
  const double face_gap = largest(face_gaps);
  if (face_gap > manifold.margin) return;

  struct {
    double gap = -INFINITY;
    int of_a = 0, of_b = 0;
    Vec3d normal{};
  } edge;
  for (int i : upTo(3)) {
    for (int j : upTo(3)) {
      const Vec3d across = cross(Vec3d::axis(i), b_in_a.column(j));
      const double length = norm(across), apart = dot(across, offset);
      if (length < 1e-6) continue;
      const double gap =
          (abs(apart) - dot(abs(across), a.size) - dot(abs(b_in_a.toLocal(across)), b.size)) /
          length;
      if (gap > manifold.margin) return;
      if (gap > edge.gap) edge = {gap, i, j, across / std::copysign(length, apart)};
    }
  }

  const int face = face_gaps.x == face_gap ? 0 : face_gaps.y == face_gap ? 1 : 2;
  const Shape& reference = a_leads ? a : b;
  const double side = a_leads ? offset[face] : -offset_in_b[face];
  const Vec3d outward = reference.axes.column(face) * std::copysign(1.0, side);

  // A patch is steadier than a point, so edges must win clearly, and in a different direction.
  const Vec3d edge_normal = a.axes * edge.normal;
  const bool edges_win =
      edge.gap > face_gap + 0.01 * abs(face_gap) + 1e-12 && abs(dot(edge_normal, outward)) < 0.999;
  if (!edges_win) addFacePatch(reference, face, outward, a_leads ? b : a, a_leads, manifold);
  if (manifold.size() == 0 && edge.gap >= face_gap) {
    addEdgeCrossing(a, edge.of_a, b, edge.of_b, edge_normal, edge.gap, manifold);
  }
}

}  // namespace supple
