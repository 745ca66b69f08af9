#include "engine/flex/plate.h"

#include "engine/math/spatial/dihedral.h"

namespace supple {
namespace {

// The ends and the flaps of an edge. The last is -1 on the border.
std::array<int, 4> hingePoints(const Model& m, const FlexMesh& mesh, int edge) {
  const int e = m.flex_edgeadr[mesh.id] + edge;
  return {m.flex_edge[e][0], m.flex_edge[e][1], m.flex_edgeflap[e][0], m.flex_edgeflap[e][1]};
}

const int* edgesOf(const Model& m, const FlexMesh& mesh, int64_t triangle) {
  return m.flex_elemedge + m.flex_elemedgeadr[mesh.id] + 3 * triangle;
}

double elasticAngle(const Dihedral& fold, const PlateHinge& hinge, double yielded) {
  const double angle = fold.angle() - hinge.rest - yielded;
  return abs(angle) < std::numbers::pi ? angle : std::remainder(angle, 2 * std::numbers::pi);
}

// A flap at the height h from the edge has the gradient -n / h, and the ends balance the flaps.
std::array<Quad, 4> angleGradient(const Dihedral& fold, const PlateHinge& hinge) {
  constexpr double kCollapsed = 0.2;  // of a height at rest; below it the force fades, not grows
  std::array<Quad, 4> gradient{};
  const double per_length = 1 / max(fold.length, mjMINVAL);
  for (int side : upTo(2)) {
    const double squared_height = max(squaredNorm(fold.normals[side]) * square(per_length),
                                      square(kCollapsed / hinge.weights[2 + side]));
    gradient[2 + side] = toQuad(fold.normals[side]) * (-per_length / squared_height);
    gradient[1] -= gradient[2 + side] * (dot(fold.flaps[side], fold.edge) * square(per_length));
  }
  gradient[0] = -(gradient[1] + gradient[2] + gradient[3]);
  return gradient;
}

}  // namespace

std::array<int, kPlatePoints> platePoints(const Model& m, const FlexMesh& mesh, int64_t triangle) {
  std::array<int, kPlatePoints> points;
  for (int k : upTo(3)) {
    const int corner = points[k] = mesh.cornersOf(triangle)[k];
    const auto [a, b, left, right] = hingePoints(m, mesh, edgesOf(m, mesh, triangle)[k]);
    points[3 + k] = right < 0 ? corner : left == corner ? right : left;
  }
  return points;
}

void addPlateForce(const Model& m, WorldData& d, const FlexMesh& mesh, const PointForces& forces) {
  struct Fold {
    std::array<Quad, 4> gradient;
    double angle, rate, elastic_moment, viscous_moment;
  };
  const Plate plate(m, mesh);
  const double* yielded = plasticBending(m, d, mesh);
  const int count = m.flex_edgenum[mesh.id];
  Scratch scratch(d);
  auto* folds = scratch.array<Fold>(count);
  forEachChunk(d, count, [&](Counter<1> edges) {
    for (int e : edges) {
      Fold& fold = folds[e] = {};
      const auto points = hingePoints(m, mesh, e);
      if (points[3] < 0) continue;
      const Dihedral dihedral(forces.positions, points);
      fold.angle = elasticAngle(dihedral, plate.hinges[e], yielded ? yielded[e] : 0);
      fold.gradient = angleGradient(dihedral, plate.hinges[e]);
      if (!forces.velocities) continue;
      Quad rate{};
      for (int i : upTo(4)) rate += fold.gradient[i] * forces.velocities[points[i]];
      fold.rate = sum(rate);
    }
  });
  forEachOwner(d, count, count, [&](Counter<1> own_edges) {
    for (int t : mesh.elements()) {
      const int* edges = edgesOf(m, mesh, t);
      if (std::none_of(edges, edges + 3, [&](int e) { return own_edges.contains(e); })) continue;
      Fold* own[] = {folds + edges[0], folds + edges[1], folds + edges[2]};
      const Mat3d& stiffness = plate.triangles[t].stiffness;
      const Vec3d elastic = stiffness * Vec3d{own[0]->angle, own[1]->angle, own[2]->angle};
      const Vec3d viscous = stiffness * Vec3d{own[0]->rate, own[1]->rate, own[2]->rate};
      for (int k : upTo(3)) {
        if (!own_edges.contains(edges[k])) continue;
        own[k]->elastic_moment += elastic[k];
        own[k]->viscous_moment += viscous[k];
      }
    }
  });
  forEachOwner(d, mesh.pointCount(), mesh.pointCount(), [&](Counter<1> own_points) {
    for (int e : upTo(count)) {
      const auto points = hingePoints(m, mesh, e);
      if (points[3] < 0) continue;
      for (int i : upTo(4)) {
        if (!own_points.contains(points[i])) continue;
        forces.spring[points[i]] -= folds[e].gradient[i] * folds[e].elastic_moment;
        if (forces.damper)
          forces.damper[points[i]] -= folds[e].gradient[i] * folds[e].viscous_moment;
      }
    }
  });
}

// It is C' k C, where a row of C has a hinge's weights. The signs in k tell only which way the
// hinges face, and along every axis that does not matter.
void addPlateStiffness(const Model& m, const FlexMesh& mesh, EvenAssembly assembly) {
  const Plate plate(m, mesh);
  for (int t : mesh.elements()) {
    if (assembly.skips(kPlatePoints)) continue;
    const int* corners = mesh.cornersOf(t);
    Vec3d columns[kPlatePoints]{};
    for (int k : upTo(3)) {
      const int edge = edgesOf(m, mesh, t)[k];
      const auto points = hingePoints(m, mesh, edge);
      const double* weights = plate.hinges[edge].weights;
      const int end = points[0] != corners[(k + 1) % 3], side = points[2] != corners[k];
      columns[(k + 1) % 3][k] = weights[end];
      columns[(k + 2) % 3][k] = weights[1 - end];
      columns[k][k] = weights[2 + side];
      columns[3 + k][k] = weights[3 - side];
    }
    const Mat3d stiffness = abs(plate.triangles[t].stiffness);
    for (const Vec3d& left : columns) {
      const Vec3d moments = stiffness * left;
      for (const Vec3d& right : columns) assembly.add(dot(moments, right));
    }
  }
}

void yieldPlate(const Model& m, const FlexMesh& mesh, const Vec3d* positions, double* kept) {
  const Plate plate(m, mesh);
  for (int e : upTo(m.flex_edgenum[mesh.id])) {
    const auto points = hingePoints(m, mesh, e);
    if (points[3] < 0) continue;
    const double angle = elasticAngle({positions, points}, plate.hinges[e], kept[e]);
    const double most = m.flex_yield[mesh.id][1] / plate.hinges[e].fiber;
    kept[e] += angle - clamp(angle, -most, most);
  }
}

}  // namespace supple
