// The stiffness of the cells and faces of an interpolated flex, in the axes of its lattice.
#include <Eigen/Eigenvalues>

#include "compiler/build/flexes.h"
#include "engine/data/flex_mesh.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

struct GaussRule {
  double points[3], weights[3];

  // 3.12 puts the outer points of the last rule too far out.
  static GaussRule of(int count, bool as_in_312) {
    if (count == 1) return {{0.5}, {1}};
    if (count == 2) return {{0.5 - sqrt(1.0 / 12), 0.5 + sqrt(1.0 / 12)}, {0.5, 0.5}};
    const double reach = 0.5 * sqrt(as_in_312 ? 1 / 0.6 : 0.6);
    return {{0.5 - reach, 0.5, 0.5 + reach}, {5.0 / 18, 4.0 / 9, 5.0 / 18}};
  }
};

// Across a face, its size is the thickness.
Vec3d sizeOf(const Patch& patch, const Vec3d* rest, double thickness) {
  Vec3d size = rest[patch.nodes[patch.size() - 1]] - rest[patch.nodes[0]];
  if (patch.across >= 0) size[patch.across] = thickness;
  return size;
}

// The Hessian of mu tr(e^2) + lambda tr(e)^2 / 2 in the small strain e. A face is a membrane.
Eigen::MatrixXd stiffnessOf(const Patch& patch, const Vec3d& size, double young, double poisson,
                            bool as_in_312) {
  Elasticity material =
      patch.across < 0 ? Elasticity::ofSolid(young, poisson) : Elasticity::ofSheet(young, poisson);
  if (as_in_312) material.mu /= 2;
  const int count = 3 * patch.size();
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(count, count);
  forEachIndex(patch.counts, [&](const Index3& sample) {
    Vec3d local, gradients[Patch::kMostNodes];
    double volume = 1;
    for (int a : upTo(3)) {
      const GaussRule rule = GaussRule::of(patch.counts[a], as_in_312);
      local[a] = rule.points[sample[a]];
      volume *= rule.weights[sample[a]] * size[a];
    }
    patch.forEachGradient(local, [&](int k, const Vec3d& unit) {
      gradients[k] = {unit.x / size.x, unit.y / size.y, unit.z / size.z};
    });
    for (int row : upTo(count)) {
      for (int column : upTo(count)) {
        const Vec3d &g = gradients[row / 3], &h = gradients[column / 3];
        const int a = row % 3, b = column % 3;
        if (a == patch.across || b == patch.across) continue;
        matrix(row, column) += volume * (material.lambda * g[a] * h[b] +
                                         material.mu * (g[b] * h[a] + (a == b ? dot(g, h) : 0)));
      }
    }
  });
  return matrix;
}

// A strain equality holds each mode that deforms a patch, weighted by the root of its stiffness in
// a standard material. Writes the number of modes, then the modes.
void writeModes(const Patch& patch, const Vec3d& size, double* entries) {
  constexpr double kYoung = 10, kPoisson = 0.3;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      stiffnessOf(patch, size, kYoung, kPoisson, true));
  const int count = 3 * patch.size();
  double* next = entries + 1;
  for (int mode : upTo(count)) {
    const double stiffness = solver.eigenvalues()[mode];
    if (stiffness <= 1e-8 * solver.eigenvalues()[count - 1]) continue;
    for (int i : upTo(count)) *next++ = sqrt(stiffness) * solver.eigenvectors()(i, mode);
    entries[0]++;
  }
  if (patch.across < 0) return;

  // A membrane is free to twist into a saddle, which a plate resists.
  const int u = (patch.across + 1) % 3, v = (patch.across + 2) % 3, last = patch.counts[u] - 1;
  const double stiffness = 4 * (1 - kPoisson) *
                           plateRigidity(kYoung, kPoisson, size[patch.across]) /
                           (size[u] * size[v]);
  forEachIndex(patch.counts, [&](const Index3& index) {
    // Only the four corners move, so the unit saddle has halves there.
    next[patch.across] =
        0.5 * sqrt(stiffness) * (1 - 2.0 * index[u] / last) * (1 - 2.0 * index[v] / last);
    next += 3;
  });
  entries[0]++;
}

void storePatches(Build& build, const Flex& flex, bool as_modes) {
  Model& m = build.m;
  const FlexMesh mesh(m, flex.id);
  const Lattice lattice = mesh.lattice();
  const std::vector<bool> filled = filledPatches(
      lattice, mesh.dim,
      {m.flex_vert0 + m.flex_vertadr[flex.id], static_cast<size_t>(m.flex_vertnum[flex.id])},
      *flex.elem);
  const size_t entries = square(int64_t{3} * lattice.patchSize());
  const int start = m.flex_stiffnessadr[flex.id] =
      build.draft.extend(&mjModel::nflexstiffness, entries * lattice.patchCount());
  const bool as_in_312 = hasQuirk(build.spec.option, quirk::kWrongCellStiffness);

  // Patches of one size, as all of a flexcomp's cells are, share the work.
  const double* previous = nullptr;
  Vec3d previous_size{};
  for (int id : upTo(lattice.patchCount())) {
    if (!filled[id]) continue;
    const Patch patch = lattice.patch(id);
    const Vec3d size = sizeOf(patch, m.flex_node0 + m.flex_nodeadr[flex.id], flex.thickness);
    if (!(largest(-size) < 0)) fail("its nodes must be listed in the order of their grid");
    double* matrix = m.flex_stiffness + start + id * entries;
    if (previous && !lattice.is_shell && norm(size - previous_size) < 1e-12 * norm(size)) {
      std::copy_n(previous, entries, matrix);
    } else if (as_modes) {
      writeModes(patch, size, matrix);
    } else {
      const Eigen::MatrixXd stiffness =
          stiffnessOf(patch, size, flex.young, flex.poisson, as_in_312);
      std::transform(stiffness.data(), stiffness.data() + entries, matrix, std::negate());
    }
    previous = matrix;
    previous_size = size;
  }
}

// Two faces form a hinge where the midpoints of their edges coincide.
void storeCreases(Build& build, const Flex& flex) {
  Model& m = build.m;
  const Lattice lattice = latticeOf(flex);
  const Vec3d* rest = m.flex_node0 + m.flex_nodeadr[flex.id];
  struct Half {
    int patch;
    Vec3d local, normal;
    double length, width;
  };
  std::map<Index3, Half> unpaired;  // by twice the index of the midpoint
  std::vector<Crease> creases;
  for (int id : upTo(lattice.patchCount())) {
    const Patch patch = lattice.patch(id);
    for (int side : upTo(4)) {
      const int out = (patch.across + 1 + side / 2) % 3, along = 3 - patch.across - out;
      Vec3d local{};
      local[out] = side % 2;
      local[along] = 0.5;
      const Mat3d tangents = patch.tangents(rest, local);
      const Half half{id, local, normalized(tangents[patch.across]), norm(tangents[along]),
                      norm(tangents[out])};
      Index3 midpoint{};
      for (int a : upTo(3))
        midpoint[a] = static_cast<int>(2 * (patch.corner[a] + local[a] * lattice.order));
      const auto [entry, added] = unpaired.try_emplace(midpoint, half);
      if (added) continue;
      const Half& other = entry->second;
      creases.push_back({{1.0 * other.patch, 1.0 * id},
                         {other.local, local},
                         plateRigidity(flex.young, flex.poisson, flex.thickness) *
                             (half.length + other.length) / (half.width + other.width),
                         other.normal - half.normal});
    }
  }
  const size_t bytes = creases.size() * sizeof(Crease);
  const int start = m.flex_bendingadr[flex.id] =
      build.draft.extend(&mjModel::nflexbending, 1 + bytes / sizeof(double));
  m.flex_bending[start] = static_cast<double>(creases.size());
  std::memcpy(m.flex_bending + start + 1, creases.data(), bytes);
}

}  // namespace

void storePatchStiffness(Build& build, const Flex& flex) {
  const bool held = build.m.flex_edgeequality[flex.id] == kStrainEquality;
  const bool stretches =
      !flex.elastic2d ||
      ((flex.elastic2d & kStretches) && !hasQuirk(build.spec.option, quirk::kShellsDoNotStretch));
  if (held || (flex.young > 0 && stretches)) storePatches(build, flex, held);
  if (flex.young > 0 && (flex.elastic2d & kBends)) storeCreases(build, flex);
}

}  // namespace supple
