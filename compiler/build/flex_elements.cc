// The stiffness of triangles and tetrahedra.
#include "compiler/build/flexes.h"
#include "engine/data/flex_material.h"
#include "engine/data/quirks.h"
#include "engine/math/spatial/linear_element.h"

namespace supple {
namespace {

LinearElement elasticElement(int dim, const int* corners, std::span<const Vec3d> rest) {
  const LinearElement element(dim, corners, rest);
  if (element.is_flat) {
    fail("the element at vertices {}, {} and {} is flat, so it cannot be elastic", corners[0],
         corners[1], corners[2]);
  }
  return element;
}

// The shear between a triangle's threads, for a unit growth of each edge's squared length. The warp
// runs where the texture's second coordinate is constant, and the weft across it.
Vec3d shearOfWeave(const Model& m, int flex, int64_t e, const LinearElement& element) {
  if (m.flex_texcoordadr[flex] < 0) fail("'shear' needs texcoord, which lays out the threads");
  const int* ids = m.flex_elemtexcoord + m.flex_elemdataadr[flex] + 3 * e;
  Vec3d slopes[2]{};  // of the two coordinates
  for (int i : upTo(3)) {
    for (int k : upTo(2))
      slopes[k] +=
          element.gradients[i] * double{m.flex_texcoord[m.flex_texcoordadr[flex] + ids[i]][k]};
  }
  const Vec3d normal = cross(slopes[0], slopes[1]);
  if (!(norm(normal) > 1e-6 * norm(slopes[0]) * norm(slopes[1])))
    fail("'shear' needs texture coordinates that span an area, and element {} has none", e);
  const Vec3d weft = normalized(slopes[1]), warp = normalized(cross(weft, normal));
  Vec3d shear;
  for (int a : upTo(3)) {
    const Vec3d& from = element.gradients[kSimplexEdges[2][a][0]];
    const Vec3d& to = element.gradients[kSimplexEdges[2][a][1]];
    shear[a] = -0.25 * (dot(from, warp) * dot(to, weft) + dot(from, weft) * dot(to, warp));
  }
  return shear;
}

// Let s be the growth of each edge's squared length. Green's strain is the sum of -s sym(g g') / 2
// over the edges, with g and g' the gradients at their ends. The energy of Saint Venant and
// Kirchhoff, mu tr(E^2) + lambda tr(E)^2 / 2 per volume, is then s' k s / 4. A weave with the
// shear modulus G adds 2 (G - mu) E12^2.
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

  const bool is_woven = dim == 2 && flex.shear > 0;
  if (is_woven && flex.stressyield[0] > 0) fail("a sheet with 'shear' cannot yield in stretch");

  const FlexMesh mesh(m, flex.id);
  const int start = m.flex_stiffnessadr[flex.id] = build.draft.extend(
      &mjModel::nflexstiffness, static_cast<size_t>(kStretchEntries) * mesh.element_count);
  for (int64_t e : mesh.elements()) {
    const LinearElement element = elasticElement(dim, mesh.cornersOf(e), rest);
    const Vec3d shear = is_woven ? shearOfWeave(m, flex.id, e, element) : Vec3d{};
    const auto gram = [&](int i, int j) { return dot(element.gradients[i], element.gradients[j]); };
    double* entry = m.flex_stiffness + start + e * kStretchEntries;
    for (int row : upTo(edgeCount(dim))) {
      for (int column = row; column < edgeCount(dim); column++) {
        const auto [i, j] = kSimplexEdges[dim][row];
        const auto [k, l] = kSimplexEdges[dim][column];
        const double weave =
            is_woven ? 16 * (flex.shear - material.mu) * shear[row] * shear[column] : 0;
        *entry++ = 0.5 * element.measure * depth *
                   (material.mu * (gram(i, k) * gram(j, l) + gram(i, l) * gram(j, k)) +
                    material.lambda * gram(i, j) * gram(k, l) + weave);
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

  // Its curvature is its angle times its length, over the area of its triangles.
  HingeScale scale(double thickness) const {
    const double length = norm(x[1] - x[0]);
    return {sqrt(stiffness) * length, (norm(left) + norm(right)) / (length * thickness)};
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
  const bool yields = flex.stressyield[1] > 0;
  if (yields && as_in_312) fail("bending cannot yield under compat=\"3.12\"");
  const int64_t edge_count = m.flex_edgenum[flex.id];
  const int start = m.flex_bendingadr[flex.id] =
      build.draft.extend(&mjModel::nflexbending, (kBendingEntries + (yields ? 3 : 1)) * edge_count);
  double *matrices = m.flex_bending + start, *folds = matrices + kBendingEntries * edge_count;

  const FlexMesh mesh(m, flex.id);
  for (int e : mesh.elements()) {
    const int* corners = mesh.cornersOf(e);
    elasticElement(2, corners, rest);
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
      if (yields)
        reinterpret_cast<HingeScale*>(folds + edge_count)[edge] = hinge.scale(flex.thickness);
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
