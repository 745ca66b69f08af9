#include "engine/flex/ipc/adhesion.h"

#include "engine/collision/shape/triangle.h"
#include "engine/data/ipc.h"

namespace supple::ipc {

// What one side brings: nothing if the other has a higher priority, or meets a face that is dry.
double Adhesion::stressOf(const NearPoint& point, int side) const {
  constexpr int kBothFaces = 0, kFrontFace = 1;  // values of flex_adhesionside
  const int flex = point.sides[side].flex, other = point.sides[1 - side].flex;
  if (flex < 0) return 0;
  const int their_priority = other < 0 ? m_.geom_priority[point.geom] : m_.flex_priority[other];
  if (their_priority > m_.flex_priority[flex]) return 0;
  const FlexMesh mesh(m_, flex);
  if (mesh.dim != 2 || m_.flex_adhesionside[flex] == kBothFaces) return m_.flex_adhesion[flex];

  TriangleCorners corners;
  for (int i : upTo(3))
    corners[i] = mesh.vertices(d_)[mesh.cornersOf(point.sides[side].element)[i]];
  const bool on_front = dot(normalOf(corners.data()), side ? -point.normal : point.normal) > 0;
  return on_front == (m_.flex_adhesionside[flex] == kFrontFace) ? m_.flex_adhesion[flex] : 0;
}

// The area between two flexes counts once: by the vertices of the finer, or by half if they are
// one.
double Adhesion::shareOfSide(const NearPoint& point, int side) const {
  const int flex = point.sides[side].flex, other = point.sides[1 - side].flex;
  if (other < 0) return 1;
  if (other == flex) return 0.5;
  const auto rank = [&](int f) { return std::pair(Skin::of(m_, d_, f).mean_area, f); };
  return rank(flex) < rank(other) ? 1 : 0;
}

double Adhesion::pullAt(const NearPoint& point, double of_geom) {
  const double range = bondRangeOf(m_, point.sides[1].flex, point.geom, point.sides[0].flex);
  const double gap = max(point.approach.start_distance - point.approach.standoff, 0);
  if (!(gap < range)) return 0;
  const double stress = max(stressOf(point, 0), stressOf(point, 1));
  if (stress == 0 && of_geom == 0) return 0;
  double pull = 0;
  for (int side : upTo(2)) {
    const int vertex = point.sides[side].soleVertex();
    if (vertex < 0) continue;
    const int own = VertexCarry::sideOf(side ? point.normal : -point.normal);
    if (VertexCarry::of(d_, vertex).sides[own].bond == 0) continue;
    if (std::exchange(is_pulled_[vertex][own], true)) continue;
    const double area = Skin::of(m_, d_, point.sides[side].flex).areaOf(vertex);
    pull += stress * area * shareOfSide(point, side) + of_geom;
  }
  return pull * (1 - gap / range);
}

}  // namespace supple::ipc
