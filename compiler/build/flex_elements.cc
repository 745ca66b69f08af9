// The stiffness of triangles and tetrahedra.
#include "compiler/build/flexes.h"
#include "engine/data/flex_material.h"
#include "engine/data/neo_hookean.h"
#include "engine/data/quirks.h"
#include "engine/math/spatial/dihedral.h"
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

void storeNeoHookean(Build& build, const Flex& flex, std::span<const Vec3d> rest) {
  const FlexMesh mesh(build.m, flex.id);
  build.m.flex_stiffnessadr[flex.id] = build.draft.extend(
      &mjModel::nflexstiffness, static_cast<size_t>(kStretchEntries) * mesh.element_count);
  const auto [lambda, mu] = Elasticity::ofSolid(flex.young, flex.poisson);
  for (int e : mesh.elements()) {
    const LinearElement element = elasticElement(3, mesh.cornersOf(e), rest);
    NeoHookeanElement& own = neoHookeanElement(build.m, mesh, e);
    own.mark = NeoHookeanElement::kMark;
    own.mu = mu * element.measure;
    own.bulk = (lambda + mu) * element.measure;
    std::ranges::copy(element.gradients, own.gradients);
  }
}

double cotangent(const Vec3d& corner, const Vec3d& a, const Vec3d& b) {
  return dot(a - corner, b - corner) / norm(cross(a - corner, b - corner));
}

// While edges keep their lengths, the cotangent-weighted sum of a hinge's four points is its length
// times its fold (Wardetzky et al. 2007).
struct Hinge {
  Hinge(std::span<const Vec3d> x, const std::array<int, 4>& p)
      : fold(x.data(), p),
        near{cotangent(x[p[0]], x[p[1]], x[p[2]]), cotangent(x[p[0]], x[p[1]], x[p[3]])},
        far{cotangent(x[p[1]], x[p[0]], x[p[2]]), cotangent(x[p[1]], x[p[0]], x[p[3]])},
        weights{far[0] + far[1], near[0] + near[1], -near[0] - far[0], -near[1] - far[1]},
        area(0.5 * (norm(fold.normals[0]) + norm(fold.normals[1]))) {}

  Dihedral fold;
  double near[2], far[2], weights[4];
  double area;  // of its two triangles
};

// An edge of the length l, between triangles of the area A together, gives both the curvature
// c = l angle / A across itself. A triangle's shape operator S is the sum of its three, and with
// the rigidity D it has the energy D ((1 - nu) tr(S^2) + nu tr(S)^2) / 2 per area.
void storePlate(Build& build, const Flex& flex, std::span<const Vec3d> rest) {
  Model& m = build.m;
  const FlexMesh mesh(m, flex.id);
  const int start = build.draft.extend(&mjModel::nflexbending, Plate::size(m, mesh));
  m.flex_bendingadr[flex.id] = start;
  m.flex_bending[start] = kPlateMark;
  const Plate plate(m, mesh);
  const double rigidity = plateRigidity(flex.young, flex.poisson, flex.thickness);
  for (int64_t t : mesh.elements()) {
    const int* corners = mesh.cornersOf(t);
    const LinearElement element = elasticElement(2, corners, rest);
    const Vec3d normal = cross(element.gradients[1], element.gradients[2]);
    Vec3d curvatures{};  // for a radian of each edge
    for (int k : upTo(3)) {
      const int edge = m.flex_elemedge[m.flex_elemedgeadr[flex.id] + 3 * t + k];
      const auto [a, b] = m.flex_edge[m.flex_edgeadr[flex.id] + edge];
      const auto [left, right] = m.flex_edgeflap[m.flex_edgeadr[flex.id] + edge];
      if (right < 0 || (corners[k] != left && corners[k] != right)) continue;
      const Hinge hinge(rest, {a, b, left, right});
      const double curvature = hinge.fold.length / hinge.area;
      curvatures[k] = copysign(curvature, dot(normal, hinge.fold.normals[corners[k] != left]));
      PlateHinge& own = plate.hinges[edge];
      own.rest = hinge.fold.angle();
      own.fiber = 0.5 * flex.thickness * curvature;
      for (int i : upTo(4)) own.weights[i] = hinge.weights[i] / hinge.fold.length;
    }
    for (int i : upTo(3)) {
      for (int j : upTo(3)) {
        const double cosine =
            dot(normalized(element.gradients[i]), normalized(element.gradients[j]));
        plate.triangles[t].stiffness[i][j] = element.measure * rigidity * curvatures[i] *
                                             curvatures[j] *
                                             ((1 - flex.poisson) * square(cosine) + flex.poisson);
      }
    }
  }
}

// After the cubic shells of Garg et al. (2007). A folded hinge is not at rest, so its fold is 0.
void storeHingesAsIn312(Build& build, const Flex& flex, std::span<const Vec3d> rest) {
  Model& m = build.m;
  if (flex.stressyield[1] > 0) fail("bending cannot yield under compat=\"3.12\"");
  const double rigidity =
      plateRigidity(flex.young, flex.poisson, flex.thickness) * 0.75 * (1 - flex.poisson);
  const int start = m.flex_bendingadr[flex.id] = build.draft.extend(
      &mjModel::nflexbending, int64_t{kBendingEntries + 1} * m.flex_edgenum[flex.id]);

  const FlexMesh mesh(m, flex.id);
  for (int e : mesh.elements()) {
    const int* corners = mesh.cornersOf(e);
    elasticElement(2, corners, rest);
    for (int k : upTo(3)) {
      const int64_t edge = m.flex_elemedge[m.flex_elemedgeadr[flex.id] + 3 * e + k];
      const auto [left, right] = m.flex_edgeflap[m.flex_edgeadr[flex.id] + edge];
      if (right < 0 || left != corners[k]) continue;
      // 3.12 takes the ends in the triangle's order here, though they are used in ascending order.
      const Hinge hinge(rest, {corners[(k + 1) % 3], corners[(k + 2) % 3], left, right});
      const auto& [fold, near, far, weights, area] = hinge;
      const double stiffness = rigidity / area;
      const double cosine = dot(normalized(fold.normals[0]), normalized(fold.normals[1]));
      double* entries = m.flex_bending + start + kBendingEntries * edge;
      for (int i : upTo(16)) entries[i] = cosine * stiffness * weights[i / 4] * weights[i % 4];
      entries[16] = stiffness * dot(fold.normals[0], fold.flaps[1]) * (near[0] - far[0]) *
                    (far[1] - near[1]) / std::pow(fold.length, 3);
    }
  }
}

}  // namespace

void storeElementStiffness(Build& build, const Flex& flex, std::span<const Vec3d> rest) {
  if (!(flex.young > 0)) return;
  if (flex.elastic3d) return storeNeoHookean(build, flex, rest);
  if (flex.dim == 3 || (flex.elastic2d & kStretches)) storeStretch(build, flex, rest);
  if (!(flex.elastic2d & kBends)) return;
  const bool as_in_312 = hasQuirk(build.spec.option, quirk::kWrongBending);
  as_in_312 ? storeHingesAsIn312(build, flex, rest) : storePlate(build, flex, rest);
}

}  // namespace supple
