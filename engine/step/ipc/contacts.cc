#include "engine/step/ipc/contacts.h"

#include "engine/collision/contact_parameters.h"
#include "engine/collision/surface_velocity.h"
#include "engine/flex/ipc/adhesion.h"

namespace supple::ipc {
namespace {

double inverseMassOf(const Model& m, const WorldData& d, const mjContact& contact) {
  double total = 0;
  for (int side : upTo(2)) {
    forEachContactBody(m, d, contact, side, [&](int body, double weight) {
      total += abs(weight) * m.body_invweight0[body][0];
    });
  }
  return total;
}

// With m the mass that it feels, a contact of the stiffness c m / h^2 lets through 1 / (1 + c) of a
// step's approach. It is the softer the quicker to solve.
double boundStiffness(const Model& m, double inverse_mass, double stiffness) {
  constexpr double kLeast = 4, kMost = 1e7;  // of c
  const double unit = 1 / (max(inverse_mass, mjMINVAL) * square(m.opt.timestep));
  return clamp(stiffness, kLeast * unit, kMost * unit);
}

ContactSide sideOf(const Model& m, const SkinPoint& point) {
  for (int i : upTo(point.size)) {
    if (point.weights[i] == 1)
      return {.flex = point.flex, .vertex = point.vertices[i] - m.flex_vertadr[point.flex]};
  }
  return {.flex = point.flex, .element = point.element};
}

// To undo a whole overlap in one step would throw its sides apart. And contacts whose normals are
// of different moments could contradict each other, unless standing still nearly satisfies them
// all.
double depthToLeave(const mjContact& contact, const NearPoint& point) {
  constexpr double kMostGives = 3;  // that are undone in a step
  constexpr double kClear = 0.3;  // of the standoff: a geom that has jumped nearer is left at once
  const double most = kMostGives * giveOf(contact);
  const double standoff = point.approach.standoff;
  // Each bounds the distance of this very point from below.
  const double distance = max(point.approach.start_distance, point.gap + standoff);
  const double depth = max(standoff - distance, 0);
  double undone = min(kUndone * depth, most);
  if (point.geom >= 0) undone = max(undone, kClear * standoff - max(distance, -most));
  return max(depth - undone, -point.gap - max(undone, most));
}

void place(const Model& m, const NearPoint& point, mjContact& contact) {
  const ContactSide first =
      point.geom >= 0 ? ContactSide{.geom = point.geom} : sideOf(m, point.sides[0]);
  const Vec3d middle = (point.starts[0] + point.starts[1]) * 0.5;
  writeContact(m, {{-1, middle, point.normal, {}}, {first, sideOf(m, point.sides[1])}, 0, false},
               contact);
  const Vec3d span = point.starts[1] - point.starts[0];
  (isZero(span) ? point.normal * mjMINVAL : span).store(contact.span);
  contact.dist = point.gap;
  contact.dim = std::min(contact.dim, 3);
  contact.solref[1] = 0;
  contact.solimp[2] = point.approach.standoff;
  contact.includemargin = -depthToLeave(contact, point);
}

// A pyramid has its whole friction only along its axes.
void turnTowardSlip(const Model& m, const WorldData& d, const NearPoint& point,
                    mjContact& contact) {
  Vec3d slip = point.move + slipOf(m, d, contact);
  if (const int g = point.geom; g >= 0 && m.flg_surfacevel) {
    const Motion<double> belt =
        surfaceMotion(m.geom_surfacevel[g].data(), d.geom_xpos[g], d.geom_xmat[g], point.starts[0]);
    slip -= belt.linear * m.opt.timestep;
  }
  const Vec3d across = slip - point.normal * dot(point.normal, slip);
  contactFrame(point.normal, normalized(across)).store(contact.frame);
}

}  // namespace

double hardnessOf(const Model& m, const WorldData& d, const mjContact& contact) {
  return stiffnessOf(contact) * inverseMassOf(m, d, contact) * square(m.opt.timestep);
}

void setStiffness(const Model& m, const WorldData& d, double stiffness, mjContact& contact) {
  contact.solref[0] = -boundStiffness(m, inverseMassOf(m, d, contact), stiffness);
}

// A vertex knows its own slip best, while an element knows only a mean over all that touches it.
Vec3d slipOf(const Model& m, const WorldData& d, const mjContact& contact) {
  const bool by_vertex = contact.vert[0] >= 0 || contact.vert[1] >= 0;
  Vec3d slip{};
  double total = 0;
  forEachVertex(m, d, contact, [&](int side, int vertex, double weight) {
    if (by_vertex && contact.vert[side] < 0) return;
    const int own = VertexCarry::sideOf(pushOn(contact, side));
    slip += VertexCarry::of(d, vertex).sides[own].slip * (side ? weight : -weight);
    total += weight;
  });
  return slip / max(total, 1);
}

double* carriedLoads(const Model& m, const WorldData& d, Arena& arena) {
  double* loads = arena.array<double>(m.nflexvert);
  for (int v : upTo(m.nflexvert)) loads[v] = VertexCarry::of(d, v).load;
  return loads;
}

std::span<const mjContact> makeContacts(const Model& m, const WorldData& d,
                                        std::span<const NearPoint> points, const double* loads,
                                        bool with_adhesion, Arena& arena) {
  const std::span<const NearPoint* const> distinct = distinctPoints(points, arena);
  mjContact *const first = arena.array<mjContact>(distinct.size()), *next = first;
  Adhesion adhesion(m, d, arena);
  for (const NearPoint* point : distinct) {
    mjContact& contact = *next;
    place(m, *point, contact);
    const double inverse_mass = inverseMassOf(m, d, contact);
    if (!(inverse_mass > 0)) continue;
    next++;
    contact.adhesion = with_adhesion ? adhesion.pullAt(*point, contact.adhesion) : 0;

    const double overrun = contact.includemargin - point->gap - dot(point->normal, point->move);
    double load =
        max(contact.adhesion, kUndone * overrun / (inverse_mass * square(m.opt.timestep)));
    for (const SkinPoint& side : point->sides) {
      double shared = 0;
      for (int i : upTo(side.size)) shared += side.weights[i] * loads[side.vertices[i]];
      load = max(load, shared);
    }
    contact.solref[0] = -boundStiffness(m, inverse_mass, load / giveOf(contact));

    turnTowardSlip(m, d, *point, contact);
  }
  return {first, next};
}

}  // namespace supple::ipc
