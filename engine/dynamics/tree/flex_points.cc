#include "engine/dynamics/tree/flex_points.h"

#include <cassert>
#include <numeric>

#include "engine/data/flex_material.h"
#include "engine/data/ipc.h"

namespace supple {
namespace {

// The barycentric coordinates of a point's projection onto a simplex, in proportion, and with none
// below zero. Gives false if the simplex has collapsed.
bool barycentric(std::span<const Vec3d> x, const Vec3d& point, double* weights) {
  if (x.size() < 2) return false;
  const Vec3d a = x[1] - x[0], offset = point - x[0];
  const Vec3d b = x.size() > 2 ? x[2] - x[0] : tangentTo(normalized(a));
  const Vec3d c = x.size() > 3 ? x[3] - x[0] : cross(a, b);
  const Vec3d gradients[] = {cross(b, c), cross(c, a), cross(a, b)};
  const double volume = dot(a, gradients[0]);
  if (!(abs(volume) > 0)) return false;
  weights[0] = 1;
  for (size_t i = 1; i < x.size(); i++) {
    weights[i] = dot(offset, gradients[i - 1]) / volume;
    weights[0] -= weights[i];
  }
  constexpr double kRounding = 1e-9;  // a corner with less would only widen the contact's rows
  for (double& weight : std::span(weights, x.size())) weight = weight > kRounding ? weight : 0;
  return std::ranges::max(std::span(weights, x.size())) > 0;
}

// Where a contact acts on one of its sides.
Vec3d pointOfSide(const Model& m, const mjContact& contact, int side) {
  const Vec3d middle = Vec3d::load(contact.pos);
  return isIpcContact(m, contact) ? middle + Vec3d::load(contact.span) * (side - 0.5) : middle;
}

}  // namespace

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

ContactCorners::ContactCorners(const Model& m, const WorldData& d, const mjContact& contact,
                               int side)
    : vertices{contact.vert[side]} {
  if (contact.vert[side] >= 0) return;
  const FlexMesh mesh(m, contact.flex[side]);
  const int facing = contact.flex[0] == contact.flex[1] ? contact.vert[1 - side] : -1;
  const bool is_ipc = isIpcContact(m, contact);
  count = 0;
  Vec3d corners[4];
  for (int vertex : std::span(mesh.cornersOf(contact.elem[side]), mesh.dim + 1)) {
    if (vertex == facing && !is_ipc) continue;
    vertices[count] = vertex;
    corners[count++] = mesh.vertices(d)[vertex];
  }
  const Vec3d point = pointOfSide(m, contact, side);
  if ((hasQuirk(m.opt, quirk::kFlexSharesByDistance) && !is_ipc) ||
      !barycentric({corners, corners + count}, point, weights)) {
    for (int i : upTo(count)) weights[i] = 1 / max(norm(corners[i] - point), mjMINVAL);
  }
  total = std::accumulate(weights, weights + count, 0.0);
}

ContactBodies::ContactBodies(const Model& m, const WorldData& d, const mjContact& contact,
                             int side) {
  if (contact.geom[side] >= 0) {
    add(m.geom_bodyid[contact.geom[side]], 1);
    return;
  }
  const FlexMesh mesh(m, contact.flex[side]);
  const ContactCorners corners(m, d, contact, side);
  if (!mesh.is_interpolated) {
    for (int i : upTo(corners.count)) {
      if (corners.weights[i] != 0) add(mesh.bodies[corners.vertices[i]], corners.share(i));
    }
    return;
  }
  Vec3d unit{};
  for (int i : upTo(corners.count))
    unit += m.flex_vert0[m.flex_vertadr[mesh.id] + corners.vertices[i]] * corners.weights[i];
  addNodes(m, mesh, unit / corners.total);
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

void ContactMotion::add(int dof, const Motion<double>& motion) {
  if (!std::exchange(listed_[dof], true)) {
    columns_[size_++] = dof;
    motions_[dof] = {};
  }
  motions_[dof] += motion;
}

// The surface of a rod turns with its twist. The elements that meet at a vertex share it.
void ContactMotion::addTwist(const Model& m, const WorldData& d, const mjContact& contact,
                             int side) {
  const FlexMesh mesh(m, contact.flex[side]);
  if (!isRod(mesh)) return;
  int first = contact.elem[side], last = first;
  if (const int vertex = contact.vert[side]; vertex >= 0) {
    // Vertices are nearly always numbered along the rod.
    last = std::min(vertex, mesh.element_count - 1);
    const auto touches = [&](int e) {
      return std::ranges::count(std::span(mesh.cornersOf(e), 2), vertex);
    };
    for (int tries = 0; !touches(last); tries++) {
      if (tries == mesh.element_count) return;
      last = (last + 1) % mesh.element_count;
    }
    first = last > 0 && touches(last - 1) ? last - 1 : last;
    if (last + 1 < mesh.element_count && touches(last + 1)) last++;
  }
  Vec3d on_surface = pointOfSide(m, contact, side);
  if (isIpcContact(m, contact))
    on_surface += Vec3d::load(contact.frame) * ((1 - 2 * side) * m.flex_radius[mesh.id]);
  for (int e = first; e <= last; e++) {
    const int dof = twistDof(m, mesh, e);
    if (dof < 0) continue;
    const Vec3d& start = mesh.vertices(d)[mesh.cornersOf(e)[0]];
    const Vec3d axis = normalized(mesh.vertices(d)[mesh.cornersOf(e)[1]] - start);
    const double weight = (side ? 1.0 : -1.0) / (last - first + 1);
    add(dof, Motion<double>{axis, cross(axis, on_surface - start)} * weight);
  }
}

void ContactMotion::find(const Model& m, const WorldData& d, const mjContact& contact) {
  size_ = 0;
  inverse_inertia = {};
  for (int side : upTo(2)) {
    if (contact.flex[side] >= 0 && contact.dim > 1) addTwist(m, d, contact, side);
    const Vec3d point = pointOfSide(m, contact, side);
    for (const ContactBodies::Share& share : ContactBodies(m, d, contact, side)) {
      const ContactGrip grip(m, d, contact, side, share.body, point);
      const Vec3d offset = offsetIn(m, d, share.body, grip.point);
      forEachDofMoving(m, share.body, [&](int dof) {
        add(dof,
            Motion<double>{grip.turns ? d.cdof[dof].angular : Vec3d{}, d.cdof[dof].at(offset)} *
                (side ? share.weight : -share.weight));
      });
      const double weight =
          hasQuirk(m.opt, quirk::kNegativeSharesDropped) ? share.weight : abs(share.weight);
      const auto [shifting, turning] = m.body_invweight0[share.body];
      // A body that turns about its center has none of the first, yet a vertex on it does yield.
      const double of_lever =
          contact.flex[side] >= 0 ? turning * squaredNorm(point - d.xipos[share.body]) : 0;
      inverse_inertia[0] += weight * (shifting > mjMINVAL ? shifting : of_lever);
      inverse_inertia[1] += weight * turning;
    }
  }
  std::sort(columns_, columns_ + size_);
  for (int dof : columns()) listed_[dof] = false;
}

}  // namespace supple
