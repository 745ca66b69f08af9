// How points on a flex move with the dofs.
#pragma once

#include "engine/data/flex_mesh.h"
#include "engine/data/quirks.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {

// Calls visit(dof, velocity) with the velocity that each dof gives a point of a body.
template <class Visit>
void forEachPointColumn(const Model& m, const WorldData& d, int body, const Vec3d& point,
                        Visit visit) {
  if (m.body_simple[body] == 2) {
    for (int dof : dofsOf(m, body)) visit(dof, d.cdof[dof].linear);
    return;
  }
  const Vec3d offset = offsetIn(m, d, body, point);
  forEachDofMoving(m, body, [&](int dof) { visit(dof, d.cdof[dof].at(offset)); });
}

// The positions of all of a flex's points. Those of vertices are the ones in mjData.
const Vec3d* pointPositions(const WorldData& d, const FlexMesh& mesh, Arena& arena);

// The rotation from the axes of the lattice that best fits a patch at its center.
Mat3d patchRotation(const Patch& patch, const Vec3d* positions);

// The vertices of the flex on one side of a contact, counted from its first.
struct ContactCorners {
  ContactCorners(const Model& m, const WorldData& d, const mjContact& contact, int side);

  double share(int corner) const { return weights[corner] / total; }

  int vertices[4], count = 1;
  double weights[4] = {1}, total = 1;
};

// The bodies that carry one side of a contact, with weights that sum to 1.
class ContactBodies {
 public:
  struct Share {
    int body;
    double weight;
  };

  ContactBodies(const Model& m, const WorldData& d, const mjContact& contact, int side);

  const Share* begin() const { return shares_; }
  const Share* end() const { return shares_ + size_; }

 private:
  void addNodes(const Model& m, const FlexMesh& mesh, const Vec3d& unit);
  void add(int body, double weight);

  // The inner nodes of a shell's cell lead back to at most this many nodes of its surface.
  Share shares_[5 * 5 * 5];
  int size_ = 0;
};

// Calls visit(body, weight) for each of them. A geom's one body takes no work.
template <class Visit>
void forEachContactBody(const Model& m, const WorldData& d, const mjContact& contact, int side,
                        Visit visit) {
  if (contact.geom[side] >= 0) return visit(m.geom_bodyid[contact.geom[side]], 1.0);
  for (const ContactBodies::Share& share : ContactBodies(m, d, contact, side))
    visit(share.body, share.weight);
}

// Whether a body of a flex has three slides that are square to each other, on a body that moves,
// and carries nothing else. The frame that it slides in then has no part in its contacts: a light
// carrier would be spun by the least torque.
inline bool isCarriedFreely(const Model& m, int body) {
  const int first = m.body_jntadr[body];
  if (m.body_jntnum[body] != 3 || m.dof_parentid[m.body_dofadr[body]] < 0) return false;
  for (int k : upTo(3)) {
    if (m.jnt_type[first + k] != mjJNT_SLIDE ||
        dot(m.jnt_axis[first + k], m.jnt_axis[first + (k + 1) % 3]) != 0)
      return false;
  }
  return m.body_geomnum[body] == 0 && m.body_subtreemass[body] == m.body_mass[body] &&
         !hasQuirk(m.opt, quirk::kCarrierTurnsFreeVertices);
}

// The acceleration of such a point when qacc is zero.
inline Vec3d drift(const Model& m, const WorldData& d, int body) {
  return pointAcceleration(m, d, body, d.xipos[body], biasAcceleration(m, d, body));
}

// Where a body takes its share of a side of a contact, which acts at `point`.
struct ContactGrip {
  ContactGrip(const Model& m, const WorldData& d, const mjContact& contact, int side, int body,
              const Vec3d& at)
      : turns(contact.geom[side] >= 0 || m.flex_rigid[contact.flex[side]] ||
              !isCarriedFreely(m, body)),
        point(turns ? at : d.xipos[body]) {}

  bool turns;  // whether it has a spin, and takes a torque
  Vec3d point;
};

// The one body that stands for a side of a contact, as sensors see it.
inline int contactBody(const Model& m, const WorldData& d, const mjContact& contact, int side) {
  if (contact.geom[side] >= 0) return m.geom_bodyid[contact.geom[side]];
  const ContactBodies bodies(m, d, contact, side);
  return std::ranges::max_element(bodies, {}, &ContactBodies::Share::weight)->body;
}

inline bool involvesFlex(const mjContact& contact) {
  return contact.flex[1] >= 0 || contact.flex[0] >= 0;
}

// The motion of the second side of a contact against the first, at its point, for each dof.
class ContactMotion {
 public:
  ContactMotion(const Model& m, Arena& arena)
      : listed_(arena.filled<bool>(m.nv)),
        columns_(arena.array<int>(m.nv)),
        motions_(arena.array<Motion<double>>(m.nv)) {}

  void find(const Model& m, const WorldData& d, const mjContact& contact);

  // Ascending.
  std::span<const int> columns() const { return {columns_, columns_ + size_}; }
  const Motion<double>& operator[](int dof) const { return motions_[dof]; }

  // The bodies' body_invweight0, weighted and summed.
  std::array<double, 2> inverse_inertia{};

 private:
  void add(int dof, const Motion<double>& motion);
  void addTwist(const Model& m, const WorldData& d, const mjContact& contact, int side);

  bool* listed_;
  int* columns_;
  Motion<double>* motions_;
  int size_ = 0;
};

}  // namespace supple
