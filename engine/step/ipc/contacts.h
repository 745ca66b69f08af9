// The mjContact of a near point. All that its rows need is in it, so they can be made anew:
//   dist            its gap, as NearPoint has it
//   includemargin   minus the depth that it need not undo in this step
//   solref[0]       minus its stiffness, in N/m
//   solimp[2]       its standoff
//   adhesion        its pull
#pragma once

#include "engine/data/ipc.h"
#include "engine/dynamics/tree/flex_points.h"
#include "engine/flex/ipc/near_points.h"

namespace supple::ipc {

inline double stiffnessOf(const mjContact& contact) { return -contact.solref[0]; }
inline double standoffOf(const mjContact& contact) { return contact.solimp[2]; }

// The share of its depth that a contact undoes in a step. To leave the rest is to have a damper,
// which is about critical for a weight that presses it by its give.
constexpr double kUndone = 0.25;

// How far a contact's rows are meant to fall short under a steady load.
inline double giveOf(const mjContact& contact) { return kUndone * giveAt(standoffOf(contact)); }

// Its stiffness, in units of m / h^2 for the mass m that it feels.
double hardnessOf(const Model& m, const WorldData& d, const mjContact& contact);
// It is kept within what the solver can take.
void setStiffness(const Model& m, const WorldData& d, double stiffness, mjContact& contact);

// Calls visit(side, vertex of the model, its weight).
template <class Visit>
void forEachVertex(const Model& m, const WorldData& d, const mjContact& contact, Visit visit) {
  for (int side : upTo(2)) {
    if (contact.flex[side] < 0) continue;
    const ContactCorners corners(m, d, contact, side);
    for (int i : upTo(corners.count)) {
      if (corners.weights[i] > 0)
        visit(side, m.flex_vertadr[contact.flex[side]] + corners.vertices[i], corners.share(i));
    }
  }
}

// The direction in which a contact pushes one of its sides.
inline Vec3d pushOn(const mjContact& contact, int side) {
  return Vec3d::load(contact.frame) * (2.0 * side - 1);
}

// Of its second side against its first, as its vertices remember it.
Vec3d slipOf(const Model& m, const WorldData& d, const mjContact& contact);

// By vertex.
double* carriedLoads(const Model& m, const WorldData& d, Arena& arena);

// Each is stiff enough for the `loads` of its vertices.
std::span<const mjContact> makeContacts(const Model& m, const WorldData& d,
                                        std::span<const NearPoint> points, const double* loads,
                                        bool with_adhesion, Arena& arena);

}  // namespace supple::ipc
