#include "engine/dynamics/tree/flex_points.h"

#include <cassert>

#include "engine/data/quirks.h"

namespace supple {

const Vec3d* pointPositions(const WorldData& d, const FlexMesh& mesh, Arena& arena) {
  if (!mesh.is_interpolated) return mesh.vertices(d);
  const Lattice lattice = mesh.lattice();
  auto* positions = arena.array<Vec3d>(mesh.pointCount() + 1);  // a Quad may be read at the last
  positions[mesh.pointCount()] = {};
  for (int node : mesh.points()) positions[node] = mesh.position(d, node);
  if (!lattice.is_shell) return positions;
  for (int node : mesh.points()) {
    if (!lattice.follows(node)) continue;
    positions[node] = {};
    lattice.forEachLeader(
        node, [&](int leader, double weight) { positions[node] += positions[leader] * weight; });
  }
  return positions;
}

// The cofactors of a matrix share its singular vectors, with each singular value replaced by the
// product of the other two. Adding them evens the values out, quadratically once they are close.
// While the matrix is inverted they are weighted less, so that only the least value changes sign.
Mat3d patchRotation(const Patch& patch, const Vec3d* positions) {
  constexpr int kMostIterations = 100;
  constexpr double kCollapsed = 1e-100;  // a size whose reciprocal is still safe to square
  constexpr double kConverged = 1e-16;   // a sum of squares, which the last round squares again
  Mat3d r = patch.tangents(positions, {0.5, 0.5, 0.5});
  for (int iteration = 0; iteration < kMostIterations; iteration++) {
    const double size = sqrt((squaredNorm(r[0]) + squaredNorm(r[1]) + squaredNorm(r[2])) / 3);
    if (!(size > kCollapsed)) break;
    for (Vec3d& row : r.rows) row = row / size;
    const Mat3d cofactors{cross(r[1], r[2]), cross(r[2], r[0]), cross(r[0], r[1])};
    const double weight = dot(r[0], cofactors[0]) > 0 ? 1 : sqrt(1.0 / 3);
    double unevenness = 0;
    for (int i : upTo(3)) {
      unevenness += squaredNorm(r[i] - cofactors[i]);
      r[i] = (r[i] + cofactors[i] * weight) * 0.5;
    }
    if (unevenness < kConverged) return r.transposed();
  }
  return Mat3d::identity();  // it has collapsed to a line
}

// A point of an element is carried by its corners in inverse proportion to their distances.
ContactBodies::ContactBodies(const Model& m, const WorldData& d, const mjContact& contact,
                             int side) {
  if (contact.geom[side] >= 0) {
    add(m.geom_bodyid[contact.geom[side]], 1);
    return;
  }
  const FlexMesh mesh(m, contact.flex[side]);
  int vertices[4] = {contact.vert[side]}, count = 1;
  double weights[4] = {1}, total = 1;
  if (contact.vert[side] < 0) {
    count = 0;
    total = 0;
    for (int vertex : std::span(mesh.cornersOf(contact.elem[side]), mesh.dim + 1)) {
      if (vertex == contact.vert[1 - side]) continue;
      vertices[count] = vertex;
      weights[count] = 1 / max(norm(mesh.vertices(d)[vertex] - Vec3d::load(contact.pos)), mjMINVAL);
      total += weights[count];
      count++;
    }
  }
  if (!mesh.is_interpolated) {
    for (int i : upTo(count)) add(mesh.bodies[vertices[i]], weights[i] / total);
    return;
  }
  Vec3d unit{};
  for (int i : upTo(count))
    unit += m.flex_vert0[m.flex_vertadr[mesh.id] + vertices[i]] * weights[i];
  addNodes(m, mesh, unit / total);
}

void ContactBodies::addNodes(const Model& m, const FlexMesh& mesh, const Vec3d& unit) {
  constexpr double kNegligible = 1e-5;  // of the weights, which sum to 1
  const Lattice lattice = mesh.lattice();
  lattice.forEachWeight(unit, [&](int node, double weight) {
    if (!((hasQuirk(m.opt, quirk::kNegativeSharesDropped) ? weight : abs(weight)) >= kNegligible))
      return;
    if (!lattice.follows(node)) return add(mesh.bodies[node], weight);
    lattice.forEachLeader(
        node, [&](int leader, double share) { add(mesh.bodies[leader], weight * share); });
  });
  if (size_ == 0) add(mesh.bodies[0], 1);  // the point is not a number
}

void ContactBodies::add(int body, double weight) {
  Share* share = std::ranges::find(shares_, shares_ + size_, body, &Share::body);
  if (share == shares_ + size_) {
    assert(size_ < std::ssize(shares_));
    shares_[size_++] = {body, 0};
  }
  share->weight += weight;
}

void ContactMotion::find(const Model& m, const WorldData& d, const mjContact& contact) {
  size_ = 0;
  inverse_inertia = {};
  for (int side : upTo(2)) {
    for (const ContactBodies::Share& share : ContactBodies(m, d, contact, side)) {
      const Vec3d offset = offsetIn(m, d, share.body, Vec3d::load(contact.pos));
      forEachDofMoving(m, share.body, [&](int dof) {
        if (!std::exchange(listed_[dof], true)) {
          columns_[size_++] = dof;
          motions_[dof] = {};
        }
        motions_[dof] += Motion<double>{d.cdof[dof].angular, d.cdof[dof].at(offset)} *
                         (side ? share.weight : -share.weight);
      });
      const double weight =
          hasQuirk(m.opt, quirk::kNegativeSharesDropped) ? share.weight : abs(share.weight);
      for (int i : upTo(2)) inverse_inertia[i] += weight * m.body_invweight0[share.body][i];
    }
  }
  std::sort(columns_, columns_ + size_);
  for (int dof : columns()) listed_[dof] = false;
}

}  // namespace supple
