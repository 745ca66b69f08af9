#include "engine/flex/metric.h"

#include "engine/data/neo_hookean.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/flex/edges.h"
#include "engine/flex/passive.h"
#include "engine/flex/plate.h"
#include "engine/flex/rod.h"

namespace supple {
namespace {

constexpr size_t kBlockNumbers = sizeof(Block3) / sizeof(double);

size_t numbersIn(const Particles::Stencils& stencils) {
  return kBlockNumbers * stencils.stretch.columns.size() +
         kQuad * static_cast<size_t>(quadsFor(std::ssize(stencils.bending.columns)));
}

Counter<1> entriesOf(const Stencil& stencil, Counter<1> rows) {
  if (stencil.columns.empty()) return upTo(0);
  return {stencil.starts[*rows.begin()], stencil.starts[*rows.end()]};
}

bool slidesAlongWorldAxes(const Model& m, const WorldData& d, int body) {
  if (m.body_dofnum[body] != 3 || m.dof_parentid[m.body_dofadr[body]] >= 0) return false;
  const Motion<double>* axes = d.cdof + m.body_dofadr[body];
  return axes[0].linear.x == 1 && axes[1].linear.y == 1 && axes[2].linear.z == 1;
}

// Some rows of K x. Each is added to its particle's part of `result`, or else put in `others`.
template <bool kStretch, bool kBending>
void multiplyRows(const Metric::Part& part, Counter<1> rows, const Quad* __restrict x,
                  Quad* __restrict result, Quad* __restrict others) {
  const Stencil &stretch = part.stencils->stretch, &bending = part.stencils->bending;
  const int *block_starts = stretch.starts.data(), *block_columns = stretch.columns.data();
  const int *starts = bending.starts.data(), *columns = bending.columns.data();
  const Block3* blocks = part.stretch;
  const double* entries = part.bending;
  for (int row : rows) {
    Quad force{};
    if constexpr (kStretch) {
      Quad a{}, b{}, c{};
      for (int64_t k = block_starts[row], end = block_starts[row + 1]; k < end; k++) {
        const Quad* block = blocks[k].columns;
        const Quad other = x[block_columns[k]];
        a += block[0] * other;
        b += block[1] * other;
        c += block[2] * other;
      }
      force = sums(a, b, c, Quad{});
    }
    if constexpr (kBending) {
      Quad a{}, b{}, c{};
      int64_t k = starts[row];
      const int64_t end = starts[row + 1];
      for (; k + 3 <= end; k += 3) {
        a += entries[k] * x[columns[k]];
        b += entries[k + 1] * x[columns[k + 1]];
        c += entries[k + 2] * x[columns[k + 2]];
      }
      if (k < end) a += entries[k] * x[columns[k]];
      if (k + 1 < end) b += entries[k + 1] * x[columns[k + 1]];
      force += (a + b) + c;
    }
    if (part.direct[row] >= 0) {
      result[part.direct[row]] += force;
    } else {
      others[row] = force;
    }
  }
}

}  // namespace

Metric::Metric(const Model& m, WorldData& d, Arena& arena, bool with_edges)
    : particles(Particles::of(m, d)), m_(m), d_(d), diagonal_(zeros(arena)) {
  loadInertia(d, arena);
  if (integratesElasticity(m)) loadStiffness(d, arena);
  loadSprings(d, with_edges, arena);
}

void Metric::loadInertia(const WorldData& d, Arena& arena) {
  const int* places = particles.places.data();
  Coupling *first = arena.array<Coupling>(m_.nC - m_.nv), *next = first;
  for (int i : upTo(m_.nv)) {
    numbers(diagonal_)[places[i]] = d.M[diagonalOf(m_, i)];
    for (int k : run(m_.M_rowadr[i], m_.M_rownnz[i] - 1)) {
      if (d.M[k] != 0 || d.qLD[k] != 0)
        *next++ = {places[i], places[m_.M_colind[k]], d.M[k], d.qLD[k]};
    }
  }
  couplings = {first, next};
}

Metric::Part Metric::linkPoints(const WorldData& d, const FlexMesh& mesh, Arena& arena) const {
  const std::vector<int>& bodies = particles.stencils[mesh.id].bodies;
  int* direct = arena.array<int>(bodies.size());
  bool* is_taken = arena.filled<bool>(particles.count());  // threads may not share a particle
  ArenaList<Part::Column> columns(arena, 16);
  for (int p : upTo(std::ssize(bodies))) {
    const bool is_aligned = p >= mesh.pointCount() || slidesAlongWorldAxes(m_, d, bodies[p]);
    direct[p] = is_aligned ? particles.particle_of[bodies[p]] : -1;
    if (direct[p] >= 0 && !std::exchange(is_taken[direct[p]], true)) continue;
    direct[p] = -1;
    forEachNodeColumn(m_, d, mesh, p, [&](int dof, const Vec3d& velocity) {
      columns.push({toQuad(velocity), p, particles.places[dof]});
    });
  }
  return {mesh.id, &particles.stencils[mesh.id], nullptr, nullptr, direct, columns};
}

void Metric::loadStiffness(WorldData& d, Arena& arena) {
  const bool assembled = d.efm_K_val;
  if (!assembled) {
    size_t size = 0;
    for (const Particles::Stencils& stencils : particles.stencils) size += numbersIn(stencils);
    d.nefmK = static_cast<int>(size);
    d.efm_K_val = workspace(d).rows.array<double>(size);
    constexpr int kLeastRun = 1 << 17;
    forEachRunInParallel(d, d.nefmK, kLeastRun, [&](int first, int count) {
      std::fill_n(d.efm_K_val + first, count, 0.0);
    });
  }
  ArenaList<Part> found(arena, m_.nflex);
  double* values = d.efm_K_val;
  int most_points = 0;
  for (int f : upTo(m_.nflex)) {
    const Particles::Stencils& stencils = particles.stencils[f];
    if (numbersIn(stencils) == 0) continue;
    const FlexMesh mesh(m_, f);
    Part part = linkPoints(d, mesh, arena);
    if (!stencils.stretch.columns.empty()) part.stretch = reinterpret_cast<Block3*>(values);
    if (!stencils.bending.columns.empty()) {
      part.bending = values + kBlockNumbers * stencils.stretch.columns.size();
    }
    values += numbersIn(stencils);
    most_points = std::max(most_points, part.nodeCount());
    found.push(part);
    if (assembled) continue;

    const Assembly<Block3> blocks{part.stretch, stencils.stretch.slots.data()};
    if (isRod(mesh)) {
      addRodStiffness(m_, d, mesh, blocks);
    } else if (part.stretch && mesh.is_interpolated) {
      addPatchStiffness(mesh, pointPositions(d, mesh, arena), blocks);
    } else if (isNeoHookean(m_, mesh)) {
      addNeoHookeanStiffness(m_, d, mesh, blocks);
    } else if (part.stretch) {
      setStretchStiffness(m_, d, mesh, stencils.stretch, part.stretch);
    }
    if (!part.bending) continue;
    const auto addBending = isPlate(m_, mesh) ? addPlateStiffness : addBendingStiffness;
    forEachOwner(d, part.nodeCount(), part.nodeCount(), [&](Counter<1> rows) {
      addBending(m_, mesh,
                 {part.bending, part.stretch, stencils.bending.slots.data(),
                  entriesOf(stencils.bending, rows), entriesOf(stencils.stretch, rows)});
    });
  }
  parts = found;
  velocities_ = arena.array<Quad>(most_points);
  forces_ = arena.array<Quad>(most_points);
}

void Metric::loadSprings(const WorldData& d, bool with_edges, Arena& arena) {
  const std::span<const ContactSpring> contacts = contactSprings(m_, d, arena);
  const auto forEachSpring = [&](auto visit) {
    for (const ContactSpring& contact : contacts) visit(contact.row, contact.stiffness, 0.0);
    if (!with_edges) return;
    for (int f : upTo(m_.nflex)) {
      const FlexMesh mesh(m_, f);
      const double stiffness = max(m_.flex_edgestiffness[f], 0);
      const double damping = max(m_.flex_edgedamping[f], 0);
      if (!mesh.hasFreeVertices() || stiffness + damping == 0) continue;
      for (int e : mesh.edges()) visit(edgeRow(m_, d, e), stiffness, damping);
    }
  };
  size_t count = 0;
  size_t entries = 0;
  forEachSpring([&](const SparseRow<double>& row, double, double) {
    count++;
    entries += row.size;
  });

  ArenaList<Spring> found(arena, count);
  int* quads = arena.array<int>(entries);
  Quad* values = arena.array<Quad>(entries);
  forEachSpring([&](const SparseRow<double>& row, double stiffness, double damping) {
    size_t width = 0;
    for (int k : upTo(row.size)) {
      const int place = particles.places[row.columns[k]];
      if (width == 0 || quads[width - 1] != place / kQuad) {
        quads[width] = place / kQuad;
        values[width++] = Quad{};
      }
      numbers(values + width - 1)[place % kQuad] = row.values[k];
    }
    if (width > 0) found.push({{quads, width}, values, stiffness, damping});
    quads += width;
    values += width;
  });
  springs = found;
}

Quad* Metric::zeros(Arena& arena) const {
  Quad* vector = arena.array<Quad>(quads());
  std::fill_n(vector, quads(), Quad{});
  return vector;
}

Quad* Metric::gather(const double* by_dof, Arena& arena) const {
  Quad* vector = zeros(arena);
  for (int i : upTo(m_.nv)) numbers(vector)[particles.places[i]] = by_dof[i];
  return vector;
}

void Metric::multiply(const Quad* x, Quad* result) const {
  forEachChunk(d_, quads(), [x, result, diagonal = diagonal_](Counter<1> some) {
    for (int q : some) result[q] = diagonal[q] * x[q];
  });
  for (const std::span<const Coupling> entries : {couplings, added_couplings}) {
    for (const Coupling& entry : entries) {
      numbers(result)[entry.row] += entry.inertia * numbers(x)[entry.column];
      numbers(result)[entry.column] += entry.inertia * numbers(x)[entry.row];
    }
  }
  addStiffness(x, elasticWeight(), viscousWeight(), result);
}

void Metric::addStiffness(const Quad* x, double elastic, double viscous, Quad* result) const {
  for (const Part& part : parts) {
    const int count = part.nodeCount();
    const double weight = elastic + viscous * implicitDamping(m_, part.flex);
    Quad *velocities = velocities_, *forces = forces_;
    const int* direct = part.direct;
    forEachChunk(d_, count, [=](Counter<1> points) {
      for (int p : points) velocities[p] = direct[p] < 0 ? Quad{} : x[direct[p]] * weight;
    });
    for (const Part::Column& column : part.columns) {
      velocities[column.point] += column.velocity * (numbers(x)[column.place] * weight);
    }
    const auto multiply = !part.bending  ? multiplyRows<true, false>
                          : part.stretch ? multiplyRows<true, true>
                                         : multiplyRows<false, true>;
    forEachChunk(d_, count,
                 [&](Counter<1> rows) { multiply(part, rows, velocities, result, forces); });
    for (const Part::Column& column : part.columns) {
      numbers(result)[column.place] += sum(column.velocity * forces[column.point]);
    }
  }
  for (const Spring& spring : springs) {
    const double weight = elastic * spring.stiffness + viscous * spring.damping;
    if (weight == 0) continue;
    Quad rates{};
    for (int k : upTo(std::ssize(spring.quads))) rates += spring.row[k] * x[spring.quads[k]];
    const double force = weight * sum(rates);
    for (int k : upTo(std::ssize(spring.quads))) result[spring.quads[k]] += spring.row[k] * force;
  }
}

double Metric::cost() const {
  size_t thirds = int64_t{3} * quads() + 3 * (couplings.size() + added_couplings.size());
  for (const Spring& spring : springs) thirds += 5 * spring.quads.size();
  for (const Part& part : parts) {
    thirds += 3 * part.stencils->stretch.columns.size() + part.stencils->bending.columns.size() +
              3 * part.columns.size();
  }
  return static_cast<double>(thirds) / 3;
}

}  // namespace supple
