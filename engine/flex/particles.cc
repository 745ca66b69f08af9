#include "engine/flex/particles.h"

#include "engine/flex/plate.h"
#include "engine/flex/rod.h"

namespace supple {
namespace {

// Makes all of a list neighbors of each other. Entries of -1 are skipped.
void join(Graph& graph, std::span<const int> nodes) {
  for (int a : nodes) {
    for (int b : nodes) {
      if (a >= 0 && b >= 0) graph[a].push_back(b);
    }
  }
}

void sortNeighbors(Graph& graph) {
  for (std::vector<int>& list : graph) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
}

bool onlySlides(const Model& m, int body) {
  bool slides = m.body_dofnum[body] >= 1 && m.body_dofnum[body] <= 3;
  for (int j : jointsOf(m, body)) slides &= m.jnt_type[j] == mjJNT_SLIDE;
  return slides;
}

// Its elements, or its patches.
Stencil stretchStencil(const FlexMesh& mesh) {
  if (!mesh.is_interpolated) {
    return {
        mesh.pointCount(), {mesh.cornersOf(0), mesh.cornersOf(mesh.element_count)}, mesh.dim + 1};
  }
  const Lattice lattice = mesh.lattice();
  std::vector<int> nodes;
  for (int id : upTo(lattice.patchCount())) {
    const Patch patch = lattice.patch(id);
    nodes.insert(nodes.end(), patch.nodes, patch.nodes + patch.size());
  }
  return {mesh.pointCount(), nodes, lattice.patchSize()};
}

Stencil rodStencil(const FlexMesh& rod) {
  std::vector<int> nodes;
  for (int e : upTo(rod.element_count - 1))
    std::ranges::copy(hingeNodes(rod, e), std::back_inserter(nodes));
  return {rod.pointCount() + rod.element_count, nodes, kHingeNodes};
}

Stencil bendingStencil(const Model& m, const FlexMesh& mesh, const Stencil& stretch) {
  const Stencil* host = mesh.stretches() ? &stretch : nullptr;
  std::vector<int> points;
  if (isPlate(m, mesh)) {
    for (int t : mesh.elements())
      std::ranges::copy(platePoints(m, mesh, t), std::back_inserter(points));
    return {mesh.pointCount(), points, kPlatePoints, host};
  }
  forEachHinge(m, mesh, [&](const std::array<int, 4>& hinge, const double*, double) {
    points.insert(points.end(), hinge.begin(), hinge.end());
  });
  return {mesh.pointCount(), points, 4, host};
}

}  // namespace

Stencil::Stencil(int point_count, const std::vector<int>& elements, int size, const Stencil* host)
    : starts{0} {
  Graph graph(point_count);
  for (int point : upTo(point_count)) graph[point].push_back(point);
  for (size_t first = 0; first < elements.size(); first += size) {
    join(graph, std::span(elements).subspan(first, size));
  }
  sortNeighbors(graph);
  for (int point : upTo(point_count)) {
    for (int other : graph[point]) {
      if (other == point) diagonals.push_back(static_cast<int>(columns.size()));
      if (other == point || !host || host->find(point, other) < 0) columns.push_back(other);
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  for (int row : upTo(point_count)) {
    for (int k = starts[row]; k < starts[row + 1]; k++) mirrors.push_back(find(columns[k], row));
  }
  for (size_t i = 0; i < elements.size(); i++) {
    for (int other : std::span(elements).subspan(i - i % size, size)) {
      const int own = find(other, elements[i]);
      slots.push_back(own >= 0 || !host ? own : ~host->find(other, elements[i]));
    }
  }
}

int Stencil::find(int row, int column) const {
  const auto end = columns.begin() + starts[row + 1];
  const auto found = std::lower_bound(columns.begin() + starts[row], end, column);
  return found != end && *found == column ? static_cast<int>(found - columns.begin()) : -1;
}

Particles& Particles::of(const Model& m, const WorldData& d) {
  std::unique_ptr<Cache>& slot = workspace(d).flex_particles;
  const auto* known = static_cast<Particles*>(slot.get());
  if (!known || known->model_ != m.buffer) slot = std::make_unique<Particles>(m);
  auto& first = static_cast<Particles&>(*slot);
  if (first.elastic_ == integratesElasticity(m)) return first;
  if (!first.other_) first.other_ = std::make_unique<Particles>(m);
  return *first.other_;
}

Particles::Particles(const Model& m)
    : particle_of(m.nbody, -1),
      flexible(m.ntree),
      stencils(m.nflex),
      model_(m.buffer),
      elastic_(integratesElasticity(m)) {
  const std::vector<Vec3d> positions = findParticles(m);
  coupleParticles(m);
  elimination = planElimination(graph_, positions);

  const std::vector<int> old_bodies = bodies;
  Graph reordered;
  for (int p : upTo(count())) particle_of[bodies[p] = old_bodies[elimination.order[p]]] = p;
  for (int old : elimination.order) {
    for (int& neighbor : reordered.emplace_back(std::move(graph_[old]))) {
      neighbor = particle_of[old_bodies[neighbor]];
    }
  }
  graph_ = std::move(reordered);
  placeDofs(m);
}

// Gives where they are at rest, with the flexes set side by side.
std::vector<Vec3d> Particles::findParticles(const Model& m) {
  std::vector<Vec3d> positions;
  Vec3d origin{};
  std::vector<bool> has_child(m.nv);
  for (int i : upTo(m.nv)) {
    if (m.dof_parentid[i] >= 0) has_child[m.dof_parentid[i]] = true;
  }
  for (int f : upTo(m.nflex)) {
    if (m.flex_rigid[f]) continue;
    const FlexMesh mesh(m, f);
    const Vec3d extent = m.flex_size[f] * 2.0;
    origin.x += 2 * extent.x;
    stencils[f].bodies = nodeBodies(m, mesh);
    for (int node : upTo(std::ssize(stencils[f].bodies))) {
      const int body = stencils[f].bodies[node];
      if (m.body_treeid[body] >= 0) flexible[m.body_treeid[body]] = true;
      const bool is_twist = node >= mesh.pointCount();
      if (!(is_twist ? chainLength(m, body) == 1 : onlySlides(m, body))) continue;
      if (has_child[lastDof(m, body)] || particle_of[body] >= 0) continue;
      const int point = is_twist ? *mesh.cornersOf(node - mesh.pointCount()) : node;
      particle_of[body] = count();
      bodies.push_back(body);
      const Vec3d unit = mesh.is_interpolated
                             ? mesh.lattice().unitPosition(mesh.lattice().indexOf(point))
                             : m.flex_vert0[m.flex_vertadr[f] + point];
      positions.push_back(origin + scale(unit, extent));
    }
    origin.x += extent.x;
  }
  return positions;
}

void Particles::coupleParticles(const Model& m) {
  graph_.resize(count());
  for (int f : upTo(m.nflex)) {
    if (m.flex_rigid[f]) continue;
    const FlexMesh mesh(m, f);
    Stencils& own = stencils[f];
    own.stretch = elastic_ && isRod(mesh) ? rodStencil(mesh) : stretchStencil(mesh);
    if (elastic_ && mesh.bends() && !mesh.is_interpolated && !isRod(mesh))
      own.bending = bendingStencil(m, mesh, own.stretch);

    for (const Stencil* stencil : {&own.stretch, &own.bending}) {
      for (int point : upTo(std::ssize(stencil->diagonals))) {
        std::vector<int> near;
        for (int k = stencil->starts[point]; k < stencil->starts[point + 1]; k++) {
          const int particle = particle_of[own.bodies[stencil->columns[k]]];
          if (particle >= 0) near.push_back(particle);
        }
        const int particle = particle_of[own.bodies[point]];
        if (stencil == &own.stretch && m.flex_edgeequality[f] == kVertexEquality) {
          join(graph_, near);
        } else if (particle >= 0) {
          graph_[particle].insert(graph_[particle].end(), near.begin(), near.end());
        }
      }
    }
    if (!elastic_ || !(mesh.stretches() || isRod(mesh))) own.stretch = {};
  }
  sortNeighbors(graph_);
}

void Particles::placeDofs(const Model& m) {
  places.resize(m.nv);
  quads = count();
  int taken = 3;  // of the last quad
  int tree = -1;
  for (int i : downFrom(m.nv)) {
    const int body = m.dof_bodyid[i], particle = particle_of[body];
    if (particle >= 0) {
      places[i] = kQuad * particle + i - m.body_dofadr[body];
      continue;
    }
    if (std::exchange(tree, m.dof_treeid[i]) != m.dof_treeid[i] || taken == 3) {
      quads++;
      taken = 0;
    }
    places[i] = kQuad * (quads - 1) + taken++;
  }
}

const FactorPattern& Particles::pattern() {
  return pattern_ ? *pattern_ : pattern_.emplace(count(), linksOf(graph_, arena_), arena_);
}

}  // namespace supple
