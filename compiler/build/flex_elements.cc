// The stiffness of triangles and tetrahedra.
#include "compiler/build/flexes.h"
#include "engine/data/flex_mesh.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

// The gradients of an element's barycentric coordinates, and its area or volume.
struct LinearElement {
  Vec3d gradients[4];
  double measure;

  LinearElement(int dim, const int* corners, std::span<const Vec3d> rest) {
    const auto arm = [&](int i) { return rest[corners[i]] - rest[corners[0]]; };
    const Vec3d a = arm(1), b = arm(2), c = dim == 3 ? arm(3) : normalized(cross(a, b));
    const double determinant = dot(cross(a, b), c);
    measure = abs(determinant) / (dim == 3 ? 6 : 2);
    if (!(abs(determinant) > 1e-12 * norm(a) * norm(b) * norm(c))) {
      fail("the element at vertices {}, {} and {} is flat, so it cannot be elastic", corners[0],
           corners[1], corners[2]);
    }
    gradients[1] = cross(b, c) / determinant;
    gradients[2] = cross(c, a) / determinant;
    gradients[3] = dim == 3 ? cross(a, b) / determinant : Vec3d{};
    gradients[0] = -(gradients[1] + gradients[2] + gradients[3]);
  }
};

// Let s be the growth of each edge's squared length. Green's strain is the sum of -s sym(g g') / 2
// over the edges, with g and g' the gradients at their ends. The energy of Saint Venant and
// Kirchhoff, mu tr(E^2) + lambda tr(E)^2 / 2 per volume, is then s' k s / 4.
void storeStretch(Build& build, const Flex& flex, std::span<const Vec3d> rest) {
  Model& m = build.m;
  const int dim = flex.dim;
  Elasticity material = dim == 3 ? Elasticity::ofSolid(flex.young, flex.poisson)
                                 : Elasticity::ofSheet(flex.young, flex.poisson);
  double depth = dim == 3 ? 1 : flex.thickness;
  if (hasQuirk(build.spec.option, quirk::kWrongLameConstants)) {
    material.lambda = 2 * Elasticity::ofSolid(flex.young, flex.poisson).lambda;
    if (dim == 2) depth /= 4;
  }

  const FlexMesh mesh(m, flex.id);
  const int start = m.flex_stiffnessadr[flex.id] = build.draft.extend(
      &mjModel::nflexstiffness, static_cast<size_t>(kStretchEntries) * mesh.element_count);
  for (int64_t e : mesh.elements()) {
    const LinearElement element(dim, mesh.cornersOf(e), rest);
    const auto gram = [&](int i, int j) { return dot(element.gradients[i], element.gradients[j]); };
    double* entry = m.flex_stiffness + start + e * kStretchEntries;
    for (int row : upTo(edgeCount(dim))) {
      for (int column = row; column < edgeCount(dim); column++) {
        const auto [i, j] = kSimplexEdges[dim][row];
        const auto [k, l] = kSimplexEdges[dim][column];
        *entry++ = 0.5 * element.measure * depth *
                   (material.mu * (gram(i, k) * gram(j, l) + gram(i, l) * gram(j, k)) +
                    material.lambda * gram(i, j) * gram(k, l));
      }
    }
  }
}

double cotangent(const Vec3d& corner, const Vec3d& a, const Vec3d& b) {
  return dot(a - corner, b - corner) / norm(cross(a - corner, b - corner));
}

// While edges keep their lengths, the cotangent-weighted sum of a hinge's four points is its length
// times its fold (Wardetzky et al. 2007).
struct Hinge {
  // With this stiffness, a plate that is bent into a cylinder has its true energy.
  Hinge(const std::array<Vec3d, 4>& points, double rigidity)
      : x(points),
        near{cotangent(x[0], x[1], x[2]), cotangent(x[0], x[1], x[3])},
        far{cotangent(x[1], x[0], x[2]), cotangent(x[1], x[0], x[3])},
        weights{far[0] + far[1], near[0] + near[1], -near[0] - far[0], -near[1] - far[1]},
        left(cross(x[1] - x[0], x[2] - x[0])),
        right(cross(x[3] - x[0], x[1] - x[0])),
        stiffness(2 * rigidity / (norm(left) + norm(right))) {}

  void writeMatrix(double factor, double* entries) const {
    for (int k : upTo(16)) entries[k] = factor * stiffness * weights[k / 4] * weights[k % 4];
  }

  // The weighted sum along the mean normal, times the root of the stiffness.
  double fold() const {
    Vec3d sum{};
    for (int i : upTo(4)) sum += (x[i] - x[0]) * weights[i];
    const double along = dot(sum, normalized(normalized(left) + normalized(right)));
    return abs(along) < 1e-9 * norm(x[1] - x[0]) ? 0 : sqrt(stiffness) * along;
  }

  // After the cubic shells of Garg et al. (2007). A folded hinge is then not at rest.
  void writeAsIn312(double* entries) const {
    writeMatrix(dot(normalized(left), normalized(right)), entries);
    entries[16] = stiffness * dot(left, x[3] - x[0]) * (near[0] - far[0]) * (far[1] - near[1]) /
                  std::pow(norm(x[1] - x[0]), 3);
  }

  std::array<Vec3d, 4> x;
  double near[2], far[2], weights[4];
  Vec3d left, right;  // twice the area vectors of its triangles
  double stiffness;
};

void storeBending(Build& build, const Flex& flex, std::span<const Vec3d> rest) {
  Model& m = build.m;
  const bool as_in_312 = hasQuirk(build.spec.option, quirk::kWrongBending);
  const double rigidity = plateRigidity(flex.young, flex.poisson, flex.thickness) *
                          (as_in_312 ? 0.75 * (1 - flex.poisson) : 1);
  const int64_t edge_count = m.flex_edgenum[flex.id];
  const int start = m.flex_bendingadr[flex.id] =
      build.draft.extend(&mjModel::nflexbending, (kBendingEntries + 1) * edge_count);
  double *matrices = m.flex_bending + start, *folds = matrices + kBendingEntries * edge_count;

  const FlexMesh mesh(m, flex.id);
  for (int e : mesh.elements()) {
    const int* corners = mesh.cornersOf(e);
    [[maybe_unused]] const LinearElement not_flat(2, corners, rest);
    for (int k : upTo(3)) {
      const int64_t edge = m.flex_elemedge[m.flex_elemedgeadr[flex.id] + 3 * e + k];
      const auto [left, right] = m.flex_edgeflap[m.flex_edgeadr[flex.id] + edge];
      if (right < 0 || left != corners[k]) continue;
      // 3.12 takes the ends in the triangle's order here, though they are used in ascending order.
      int a = corners[(k + 1) % 3], b = corners[(k + 2) % 3];
      if (a > b && !as_in_312) std::swap(a, b);
      const Hinge hinge({rest[a], rest[b], rest[left], rest[right]}, rigidity);
      double* entries = matrices + kBendingEntries * edge;
      as_in_312 ? hinge.writeAsIn312(entries) : hinge.writeMatrix(1, entries);
      folds[edge] = as_in_312 ? 0 : hinge.fold();
    }
  }
}

}  // namespace

void storeElementStiffness(Build& build, const Flex& flex, std::span<const Vec3d> rest) {
  if (!(flex.young > 0)) return;
  if (flex.dim == 3 || (flex.elastic2d & kStretches)) storeStretch(build, flex, rest);
  if (flex.elastic2d & kBends) storeBending(build, flex, rest);
}

}  // namespace supple
