// A sheet or a rope has no inside: a corner that sinks by its radius is pushed out on the other
// side. And its vertices are so light that their soft contacts hardly slow a geom.
#include "engine/flex/sweep.h"

#include "engine/collision/collision.h"
#include "engine/collision/flex/element.h"
#include "engine/collision/flex/flex_collision.h"
#include "engine/collision/shape/bounds.h"
#include "engine/collision/sweep/lookahead.h"
#include "engine/data/ipc.h"
#include "engine/dynamics/tree/flex_points.h"

namespace supple {

bool isThin(const Model& m, int flex) {
  return m.flex_dim[flex] < 3 && m.flex_radius[flex] > 0 && !m.flex_passive[flex] &&
         !usesIpc(m, flex) && FlexMesh(m, flex).hasFreeVertices();
}

namespace {

// A fixed geom bears only the flex itself, which may sink into it as a light body would.
double crossingDepth(const Model& m, int geom, int flex) {
  if (lastDof(m, m.geom_bodyid[geom]) >= 0) return m.flex_radius[flex];
  const double* box = m.geom_aabb[geom].data();
  const double own = crossingDepthOf(m.geom_type[geom], Vec3d::load(box), Vec3d::load(box + 3));
  return m.flex_radius[flex] + min(own, halfWall(m, geom));
}

// Softness is obeyed until the step in which the contact would cross. One that has only just
// crossed goes no further, and one that is deeper was put there.
bool crosses(const Model& m, const mjContact& contact, double crossing_depth, double speed) {
  constexpr double kBuried = 2;  // crossing depths
  const double depth = -contact.dist;
  return speed > 0 && depth < kBuried * crossing_depth &&
         depth + m.opt.timestep * speed > kDeepestShare * crossing_depth;
}

bool mayCollide(const Model& m, int geom, int flex) {
  return (m.geom_contype[geom] & m.flex_conaffinity[flex]) ||
         (m.geom_conaffinity[geom] & m.flex_contype[flex]);
}

// Whether another geom or flex lies behind the element that a geom presses, or soon will.
bool isPinched(const Model& m, const WorldData& d, const mjContact& contact,
               const BodyTwists<double>& twists, Arena& arena) {
  constexpr double kRecovery = 0.1;  // s, in which a soft contact undoes its depth
  constexpr double kOpposed = -0.3;  // the cosine between the two normals
  const int body = m.geom_bodyid[contact.geom[0]], flex = contact.flex[1];
  const FlexElement element(m, d, FlexMesh(m, flex), contact.elem[1]);
  const Vec3d point = Vec3d::load(contact.pos), normal = Vec3d::load(contact.frame);
  double width = 0;
  for (int i : upTo(element.size)) width = max(width, norm(element.corners[i] - point));
  const double least_reach = 4 * element.radius + max(-contact.dist, 0);

  for (int g : upTo(m.ngeom)) {
    const int other = m.geom_bodyid[g];
    if (m.body_weldid[other] == m.body_weldid[body] || !mayCollide(m, g, flex)) continue;
    const double reach = least_reach + kRecovery * twists.speedAround(body, point, 0, other);
    const Vec3d offset = point - d.geom_xpos[g];
    if (m.geom_type[g] == mjGEOM_PLANE) {
      const Vec3d up = d.geom_xmat[g].column(2);
      if (dot(up, normal) < kOpposed && dot(up, offset) < reach + width) return true;
      continue;
    }
    if (norm(offset) > m.geom_rbound[g] + reach + width) continue;
    if (isField(m, g)) return true;
    Manifold manifold(reach);
    geomElement(Shape(m, d, g), element, arena, manifold);
    for (const ContactPoint& behind : manifold) {
      if (dot(behind.normal, normal) < kOpposed) return true;
    }
  }

  for (int f : upTo(m.nflex)) {
    const bool meets = (m.flex_contype[f] & m.flex_conaffinity[flex]) ||
                       (m.flex_conaffinity[f] & m.flex_contype[flex]);
    if (f == flex || !meets) continue;
    const double reach =
        least_reach + width + m.flex_radius[f] + kRecovery * norm(twists.velocityAt(body, point));
    for (int e : run(m.flex_elemadr[f], m.flex_elemnum[f])) {
      const double* box = d.flexelem_aabb[e].data();
      if (largest(abs(point - Vec3d::load(box)) - Vec3d::load(box + 3)) < reach) return true;
    }
  }
  return false;
}

// A sphere or a capsule has no corner, so a free sheet that it sinks into stays on its side.
bool maySink(const Model& m, const WorldData& d, const mjContact& contact, double depth,
             const BodyTwists<double>& twists, Arena& arena) {
  const int geom = contact.geom[0];
  const bool is_round = m.geom_type[geom] == mjGEOM_SPHERE || m.geom_type[geom] == mjGEOM_CAPSULE;
  return is_round && contact.elem[1] >= 0 && depth < kSweptShare * m.geom_size[geom].x &&
         !isPinched(m, d, contact, twists, arena);
}

// One flex, along straight paths through the step.
class FlexSweep {
 public:
  FlexSweep(const Model& m, const WorldData& d, int flex, const BodyTwists<double>& twists,
            Arena& arena)
      : m_(m),
        d_(d),
        mesh_(m, flex),
        twists_(twists),
        arena_(arena),
        velocities_(arena.array<Vec3d>(mesh_.pointCount())) {
    double squared = 0;
    for (int v : mesh_.points()) {
      velocities_[v] = twists.velocityAt(mesh_.bodies[v], mesh_.vertices(d)[v]);
      squared = max(squared, squaredNorm(velocities_[v]));
      bounds_.include(mesh_.vertices(d)[v]);
    }
    fastest_ = sqrt(squared);
  }

  void against(int geom, ArenaList<FlexContactPoint>& found) {
    const int f = mesh_.id, body = m_.geom_bodyid[geom];
    if (!mayCollide(m_, geom, f) || m_.geom_type[geom] == mjGEOM_PLANE || isField(m_, geom)) return;
    const double crossing_depth = crossingDepth(m_, geom, f);
    const double speed = twists_.speedAround(body, d_.geom_xpos[geom], m_.geom_rbound[geom]);
    const double travel = m_.opt.timestep * (fastest_ + speed);
    if (!(travel > kSweptShare * crossing_depth && travel < mjMAXVAL)) return;

    const CoreBox core = currentCoreBox(m_, geom);
    const Mat3d& axes = d_.geom_xmat[geom];
    const Vec3d half = abs(axes) * core.fullHalf() + Vec3d{1, 1, 1} * travel;
    const Bounds box = Bounds::around(d_.geom_xpos[geom] + axes * core.center, half);
    if (!box.overlaps(bounds_)) return;
    const Shape shape(m_, d_, geom);
    for (int e : mesh_.elements()) {
      const double* own = d_.flexelem_aabb[m_.flex_elemadr[f] + e].data();
      if (box.overlaps(Bounds::around(Vec3d::load(own), Vec3d::load(own + 3))) &&
          !isAttachedTo(mesh_, e, body))
        sweepElement(shape, geom, e, crossing_depth, found);
    }
  }

 private:
  void sweepElement(const Shape& shape, int geom, int e, double crossing_depth,
                    ArenaList<FlexContactPoint>& found) {
    const FlexElement element(m_, d_, mesh_, e);
    Vec3d moves[4];  // against the geom
    double travel = 0;
    for (int i : upTo(element.size)) {
      const Vec3d of_geom = twists_.velocityAt(m_.geom_bodyid[geom], element.corners[i]);
      moves[i] = (velocities_[mesh_.cornersOf(e)[i]] - of_geom) * m_.opt.timestep;
      travel = max(travel, norm(moves[i]));
    }
    const double depth = kSweptShare * crossing_depth;
    if (travel < depth || !sinks(shape, element, moves, travel, crossing_depth)) return;

    const double margin = enabled(m_, mjENBL_OVERRIDE)
                              ? m_.opt.o_margin
                              : m_.geom_margin[geom] + m_.flex_margin[mesh_.id];
    Manifold manifold(travel);
    geomElement(shape, element, arena_, manifold);
    for (const ContactPoint& point : manifold) {
      if (point.distance < margin) continue;  // it is listed
      found.push({point, {{.geom = geom}, {.flex = mesh_.id, .element = e}}, margin, false});
    }
  }

  // Whether it gets too deep for the next step's contacts to stop it, by conservative advancement.
  bool sinks(const Shape& shape, const FlexElement& start, const Vec3d* moves, double travel,
             double crossing_depth) {
    constexpr int kMostAdvances = 64;
    const double depth = kSweptShare * crossing_depth;
    const double least_advance = max(0.5 * depth / travel, 1.0 / kMostAdvances);
    FlexElement element = start;
    for (double time = 0;;) {
      Manifold manifold((1 - time) * travel - depth);
      geomElement(shape, element, arena_, manifold);
      if (manifold.size() == 0) return false;
      const double distance = std::ranges::min(manifold, {}, &ContactPoint::distance).distance;
      if (distance <= -depth) return time > 0;
      time = min(time + max((distance + depth) / travel, least_advance), 1);
      for (int i : upTo(start.size)) element.corners[i] = start.corners[i] + moves[i] * time;
    }
  }

  const Model& m_;
  const WorldData& d_;
  const FlexMesh mesh_;
  const BodyTwists<double>& twists_;
  Arena& arena_;
  Vec3d* const velocities_;
  Bounds bounds_;
  double fastest_;
};

double closingSpeed(const Model& m, const WorldData& d, const mjContact& contact,
                    const BodyTwists<double>& twists) {
  const Vec3d point = Vec3d::load(contact.pos), normal = Vec3d::load(contact.frame);
  double speed = 0;
  for (int side : upTo(2)) {
    forEachContactBody(m, d, contact, side, [&](int body, double weight) {
      const ContactGrip grip(m, d, contact, side, body, point);
      speed += (side ? -weight : weight) * dot(normal, twists.velocityAt(body, grip.point));
    });
  }
  return speed;
}

}  // namespace

Impacts findFlexImpacts(const Model& m, const WorldData& d, const double* velocity,
                        Scratch& scratch) {
  if (disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) return {};
  Arena& arena = scratch.arena();
  const BodyTwists<double> twists(m, d, velocity, arena);
  ArenaList<int> listed(arena, 16);
  for (int c : upTo(d.ncon)) {
    const mjContact& contact = d.contact[c];
    const int geom = contact.geom[0], flex = contact.flex[1];
    if (flex < 0 || contact.efc_address < 0 || isSpeculative(contact) || !isThin(m, flex)) continue;
    const double speed = closingSpeed(m, d, contact, twists);
    const double depth = m.opt.timestep * speed - contact.dist;
    if (geom < 0 ? wouldCrushFlex(m, contact, speed)
                 : crosses(m, contact, crossingDepth(m, geom, flex), speed) &&
                       !maySink(m, d, contact, depth, twists, arena))
      listed.push(c);
  }

  ArenaList<FlexContactPoint> found(arena, 16);
  for (int f : upTo(m.nflex)) {
    if (!isThin(m, f) || (!m.flex_contype[f] && !m.flex_conaffinity[f])) continue;
    FlexSweep sweep(m, d, f, twists, arena);
    for (int g : upTo(m.ngeom)) sweep.against(g, found);
  }
  found.resize(dropRepeats({found.begin(), found.end()}, arena));
  ArenaList<mjContact> missing(arena, found.size());
  for (const FlexContactPoint& point : found) {
    constexpr double kSlack = 0.25;  // radii, which an earlier solve may have left
    mjContact contact;
    writeContact(m, point, contact);
    const double overrun = m.opt.timestep * closingSpeed(m, d, contact, twists) - contact.dist;
    if (!(overrun > kSlack * m.flex_radius[contact.flex[1]])) continue;
    if (!needs(m, kSweptContacts) && maySink(m, d, contact, overrun, twists, arena)) continue;
    contact.exclude = kActive;
    (point.point.normal * max(contact.dist, mjMINVAL)).store(contact.span);
    missing.push(contact);
  }
  return {listed, missing};
}

bool wouldCrushFlex(const Model& m, const mjContact& contact, double speed) {
  double radii = 0;
  for (int flex : contact.flex) {
    if (flex < 0) continue;
    if (!isThin(m, flex)) return false;
    radii += m.flex_radius[flex];
  }
  return crosses(m, contact, radii, speed);
}

}  // namespace supple
