// A hinge stores |c'x - fold n|^2 / 2, where c weighs its four points and n is the mean normal of
// its triangles. The quadratic part is x' Q x / 2 along each axis, with Q = c c'.
#include "engine/flex/elasticity.h"

namespace supple {
namespace {

// forces -= Q x
void subtractProduct(const double* q, const Quad* x, const std::array<int, 4>& points,
                     Quad* forces) {
  for (int point : points) {
    forces[point] -= (x[0] * q[0] + x[1] * q[1]) + (x[2] * q[2] + x[3] * q[3]);
    q += 4;
  }
}

// The gradient of fold n'(c'x).
void addRestFold(const double* q, double fold, const Quad* x, const std::array<int, 4>& points,
                 Quad* forces) {
  const double* row = q + 8;  // the weight of a flap is negative, so this row of Q gives c
  const double to_weight = -1 / sqrt(row[2]);
  const Vec3d edge = toVec3(x[1] - x[0]), flaps[2] = {toVec3(x[2] - x[0]), toVec3(x[3] - x[0])};
  const Vec3d areas[2] = {cross(edge, flaps[0]), cross(flaps[1], edge)};
  const double inverses[2] = {1 / max(norm(areas[0]), mjMINVAL), 1 / max(norm(areas[1]), mjMINVAL)};
  const Vec3d both = areas[0] * inverses[0] + areas[1] * inverses[1];
  constexpr double kFoldedFlat = 0.01;  // radians from closed, where the normals cancel
  const double inverse = 1 / max(norm(both), kFoldedFlat);
  const Vec3d normal = both * inverse;
  for (int i : upTo(4)) forces[points[i]] += toQuad(normal) * (fold * to_weight * row[i]);

  const Vec3d sum =
      (edge * row[1] + flaps[0] * row[2] + flaps[1] * row[3]) * (fold * to_weight * inverse);
  const Vec3d across = sum - normal * dot(normal, sum);
  for (int side : upTo(2)) {
    const Vec3d unit = areas[side] * inverses[side];
    const Vec3d turn = (across - unit * dot(unit, across)) * (side ? -inverses[1] : inverses[0]);
    const Quad on_end = toQuad(cross(flaps[side], turn)), on_flap = toQuad(cross(turn, edge));
    forces[points[1]] += on_end;
    forces[points[2 + side]] += on_flap;
    forces[points[0]] -= on_end + on_flap;
  }
}

// What 3.12 has in its place: a multiple of the volume between the four points.
void addCubicTerm(double coefficient, const Quad* x, const std::array<int, 4>& points,
                  Quad* forces) {
  const auto arm = [&](int k) { return toVec3(x[1 + k % 3] - x[0]); };
  for (int i : upTo(3)) {
    const Quad push = toQuad(cross(arm(i + 1), arm(i + 2))) * coefficient;
    forces[points[1 + i]] -= push;
    forces[points[0]] += push;
  }
}

}  // namespace

void addBendingForce(const Model& m, const FlexMesh& mesh, const PointForces& forces) {
  forEachHinge(m, mesh, [&](const std::array<int, 4>& points, const double* q, double fold) {
    Quad x[4];
    for (int i = 0; i < 4; i++) x[i] = loadPadded(forces.positions + points[i]);
    subtractProduct(q, x, points, forces.spring);
    if (fold != 0) addRestFold(q, fold, x, points, forces.spring);
    if (q[16] != 0) addCubicTerm(q[16], x, points, forces.spring);
    if (!forces.velocities) return;
    for (int i = 0; i < 4; i++) x[i] = forces.velocities[points[i]];
    subtractProduct(q, x, points, forces.damper);
  });
}

void addBendingStiffness(const Model& m, const FlexMesh& mesh, EvenAssembly assembly) {
  forEachHinge(m, mesh, [&](const std::array<int, 4>&, const double* q, double) {
    if (assembly.skips(4)) return;
    for (int k = 0; k < 16; k++) assembly.add(q[k]);
  });
}

}  // namespace supple
