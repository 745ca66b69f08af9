// Two boxes, by the separating axis test over their 6 face normals and 9 pairs of edges
// (Gottschalk, Lin and Manocha 1996). With t the offset of the centers, a_i and b_j the axes and h
// the half sizes, the gap along a unit axis L is
//   |t . L| - sum_i ha_i |a_i . L| - sum_j hb_j |b_j . L|
// The widest gap gives the normal. If that is a face's, the other box's incident face is clipped to
// this reference face. If it is two edges', their closest points are the one contact.
#include "engine/collision/colliders.h"
#include "engine/collision/convex/feature.h"
#include "engine/collision/primitive/primitives.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

// Relative. It keeps the corners of equal, stacked boxes from being cut in two by rounding.
constexpr double kClipSlack = 1e-9;
constexpr double kSamePoint = 1e-9;     // m, between the corners of a clipped face
constexpr double kSameGap = 1e-12;      // m; rounding must not switch between equal axes
constexpr double kParallelSine = 1e-6;  // edges this nearly parallel give no axis
// A patch is steadier than a point, so edges must win by this share of the gap, and in a direction
// whose cosine with the face's normal is less than this.
constexpr double kEdgeAdvantage = 0.01, kFaceCosine = 0.999;

// Clips the nearest face of `incident` to a face of `reference`, whose outward normal is `outward`.
void addFacePatch(const Shape& reference, int face, const Vec3d& outward, const Shape& incident,
                  bool reference_is_first, Manifold& manifold) {
  Feature patch = featureFacing(incident, -outward, 1);
  for (int side : {(face + 1) % 3, (face + 2) % 3}) {
    const Vec3d axis = reference.axes.column(side);
    const double middle = dot(axis, reference.pos), half = reference.size[side] * (1 + kClipSlack);
    patch.clip(axis, half + middle);
    patch.clip(-axis, half - middle);
  }
  const double level = dot(outward, reference.pos) + reference.size[face];
  for (int i : upTo(patch.size)) {
    const Vec3d& corner = patch.corners[i];
    if (i > 0 && squaredNorm(corner - patch.corners[i - 1]) < square(kSamePoint)) continue;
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
  const bool a_is_reference = largest(gaps[0]) >= largest(gaps[1]) - kSameGap;
  const Vec3d& face_gaps = gaps[a_is_reference ? 0 : 1];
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
      if (length < kParallelSine) continue;
      const double gap =
          (abs(apart) - dot(abs(across), a.size) - dot(abs(b_in_a.toLocal(across)), b.size)) /
          length;
      if (gap > manifold.margin) return;
      if (gap > edge.gap) edge = {gap, i, j, across / std::copysign(length, apart)};
    }
  }

  const int face = longestAxis(face_gaps);
  const Shape& reference = a_is_reference ? a : b;
  const double side = a_is_reference ? offset[face] : -offset_in_b[face];
  const Vec3d outward = reference.axes.column(face) * std::copysign(1.0, side);

  const Vec3d edge_normal = a.axes * edge.normal;
  const bool edges_win = edge.gap > face_gap + kEdgeAdvantage * abs(face_gap) + kSameGap &&
                         abs(dot(edge_normal, outward)) < kFaceCosine;
  if (!edges_win)
    addFacePatch(reference, face, outward, a_is_reference ? b : a, a_is_reference, manifold);
  if (manifold.size() == 0 && edge.gap >= face_gap) {
    addEdgeCrossing(a, edge.of_a, b, edge.of_b, edge_normal, edge.gap, manifold);
  }
}

}  // namespace supple
