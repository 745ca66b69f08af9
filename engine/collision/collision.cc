// Runs the colliders on the candidate pairs, and gives each touch its contact parameters.
#include "engine/collision/collision.h"

#include "engine/collision/broad_phase.h"
#include "engine/collision/colliders.h"
#include "engine/collision/convex.h"
#include "engine/collision/flex_collision.h"
#include "engine/data/sleep.h"
#include "engine/data/stages.h"
#include "engine/data/timer.h"

namespace supple {
namespace {

constexpr auto kColliders = [] {
  std::array<std::array<Collider*, mjNGEOMTYPES>, mjNGEOMTYPES> table{};
  for (int a = 0; a < mjNGEOMTYPES; a++) {
    for (int b = a; b < mjNGEOMTYPES; b++) table[a][b] = colliderFor(a, b);
  }
  return table;
}();

// What a geom or a flex brings to a contact.
struct Surface {
  int priority, condim;
  double solmix, adhesion;
  const double *friction, *solref, *solimp;
};

Surface geomSurface(const Model& m, int g) {
  return {m.geom_priority[g],     m.geom_condim[g],          m.geom_solmix[g],
          m.geom_adhesion[g],     m.geom_friction[g].data(), m.geom_solref[g].data(),
          m.geom_solimp[g].data()};
}

Surface surfaceOf(const Model& m, const TouchSide& side) {
  if (side.geom >= 0) return geomSurface(m, side.geom);
  const int f = side.flex;
  return {m.flex_priority[f],        m.flex_condim[f],        m.flex_solmix[f],       0,
          m.flex_friction[f].data(), m.flex_solref[f].data(), m.flex_solimp[f].data()};
}

// The side of higher priority decides. Between equals, friction is the larger and softness a blend.
void mixParameters(const Surface& first, const Surface& second, mjContact& contact) {
  const Surface& a = first.priority >= second.priority ? first : second;
  const Surface& b = second.priority >= first.priority ? second : first;

  contact.adhesion = a.adhesion + (&a == &b ? 0 : b.adhesion);
  contact.dim = std::max(a.condim, b.condim);
  constexpr int kSource[5] = {0, 0, 1, 2, 2};
  for (int i : upTo(5)) {
    contact.friction[i] = max(a.friction[kSource[i]], b.friction[kSource[i]]);
  }
  const double weight_a = max(a.solmix, 0), total = weight_a + max(b.solmix, 0);
  const double share = total < mjMINVAL ? 0.5 : weight_a / total;
  const auto blend = [&](double of_a, double of_b) { return of_b + share * (of_a - of_b); };
  for (int i : upTo(mjNIMP)) contact.solimp[i] = blend(a.solimp[i], b.solimp[i]);

  // Time constants cannot be blended with the negative, direct form.
  const bool direct = a.solref[0] <= 0 || b.solref[0] <= 0;
  for (int i : upTo(mjNREF)) {
    contact.solref[i] = direct ? min(a.solref[i], b.solref[i]) : blend(a.solref[i], b.solref[i]);
  }
}

void copyParameters(const Model& m, int pair, mjContact& contact) {
  contact.dim = m.pair_dim[pair];
  contact.adhesion = m.pair_adhesion[pair];
  std::ranges::copy(m.pair_friction[pair], contact.friction);
  std::ranges::copy(m.pair_solref[pair], contact.solref);
  std::ranges::copy(m.pair_solreffriction[pair], contact.solreffriction);
  std::ranges::copy(m.pair_solimp[pair], contact.solimp);
}

void overrideParameters(const mjOption& options, mjContact& contact) {
  std::ranges::copy(options.o_friction, contact.friction);
  std::ranges::copy(options.o_solref, contact.solref);
  std::ranges::copy(options.o_solref, contact.solreffriction);
  std::ranges::copy(options.o_solimp, contact.solimp);
}

void place(const Touch& touch, mjContact& contact) {
  const Vec3d across = touch.tangent - touch.normal * dot(touch.tangent, touch.normal);
  const double length = norm(across);
  const Vec3d tangent = length > 1e-10 ? across / length : tangentTo(touch.normal);
  contact.dist = touch.distance;
  touch.pos.store(contact.pos);
  Mat3d{touch.normal, tangent, cross(touch.normal, tangent)}.store(contact.frame);
  if (touch.distance < contact.includemargin) return;
  // A sticky contact pulls across its gap, with no friction.
  contact.adhesion > 0 ? contact.dim = 1 : contact.exclude = kInGap;
}

class NarrowPhase {
 public:
  NarrowPhase(const Model& m, State& d)
      : m_(m), d_(d), contacts_(workspace(d).contacts, std::max(d.maxuse_con, 8)) {}

  // `explicit_pair` is -1 for a pair that the broad phase found.
  void collide(GeomPair pair, int explicit_pair, double margin, double gap) {
    if (pairAsleep(d_, m_.geom_bodyid[pair.first], m_.geom_bodyid[pair.second])) return;
    if (enabled(m_, mjENBL_OVERRIDE)) margin = m_.opt.o_margin;
    Collider* collider = kColliders[m_.geom_type[pair.first]][m_.geom_type[pair.second]];
    const bool field = m_.geom_type[pair.second] == mjGEOM_SDF;
    if (!collider && !field) return;
    if (explicit_pair >= 0 && !spheresMeet(m_, d_, pair, margin + gap)) return;
    const bool costly = collider == convexConvex || collider == heightFieldConvex;
    if (costly && !boxesMeet(m_, d_, pair, max(margin + gap, 0))) return;

    Touches touches(margin + gap);
    if (field) {
      collideWithField(m_, d_, pair.first, pair.second, touches);
    } else {
      collider(Shape(m_, d_, pair.first), Shape(m_, d_, pair.second), workspace(d_).scratch,
               touches);
    }
    if (touches.size() > 0) record(pair, explicit_pair, margin, touches);
  }

  void add(const FlexTouch& found) {
    const auto& [a, b] = found.sides;
    mjContact contact{.includemargin = found.margin,
                      .geom1 = a.geom,
                      .geom2 = b.geom,
                      .geom = {a.geom, b.geom},
                      .flex = {a.flex, b.flex},
                      .elem = {a.element, b.element},
                      .vert = {a.vertex, b.vertex},
                      .efc_address = -1};
    mixParameters(surfaceOf(m_, a), surfaceOf(m_, b), contact);
    settleParameters(contact);
    if (found.frictionless) contact.dim = 1;
    place(found.touch, contact);
    if (isPassive(m_, found)) contact.exclude = contact.dist < found.margin ? kPassive : kInGap;
    contacts_.push(contact);
  }

  void finish() {
    d_.contact = contacts_.begin();
    d_.ncon = static_cast<int>(contacts_.size());
    d_.maxuse_con = std::max(d_.maxuse_con, d_.ncon);
  }

 private:
  void settleParameters(mjContact& contact) const {
    if (enabled(m_, mjENBL_OVERRIDE)) overrideParameters(m_.opt, contact);
    for (double& friction : contact.friction) friction = max(friction, mjMINMU);
  }

  void record(GeomPair pair, int explicit_pair, double margin, const Touches& touches) {
    mjContact contact{.includemargin = margin,
                      .geom1 = pair.first,
                      .geom2 = pair.second,
                      .geom = {pair.first, pair.second},
                      .flex = {-1, -1},
                      .elem = {-1, -1},
                      .vert = {-1, -1},
                      .efc_address = -1};
    explicit_pair < 0
        ? mixParameters(geomSurface(m_, pair.first), geomSurface(m_, pair.second), contact)
        : copyParameters(m_, explicit_pair, contact);
    settleParameters(contact);

    size_t next = contacts_.size();
    contacts_.resize(next + touches.size());
    for (const Touch& touch : touches) place(touch, contacts_[next++] = contact);
  }

  const Model& m_;
  State& d_;
  ArenaList<mjContact> contacts_;
};

}  // namespace

void collide(const Model& m, State& d) {
  const StageTimer timer(d, mjTIMER_POS_COLLISION);
  dropContacts(d);
  if (disabled(m, mjDSBL_CONSTRAINT | mjDSBL_CONTACT)) return;

  Scratch scratch(d);
  ArenaList<GeomPair> candidates(scratch.arena(), 256);
  {
    const StageTimer broad(d, mjTIMER_COL_BROAD);
    findCandidates(m, d, scratch, candidates);
  }
  const StageTimer narrow(d, mjTIMER_COL_NARROW);
  NarrowPhase phase(m, d);
  for (const auto [a, b] : candidates) {
    if (mjcb_contactfilter && mjcb_contactfilter(raw(m), raw(d), a, b)) continue;
    phase.collide({a, b}, -1, m.geom_margin[a] + m.geom_margin[b], m.geom_gap[a] + m.geom_gap[b]);
  }
  for (int p : upTo(m.npair)) {
    phase.collide(inTypeOrder(m, m.pair_geom1[p], m.pair_geom2[p]), p, m.pair_margin[p],
                  m.pair_gap[p]);
  }
  if (m.nflex > 0) {
    for (const FlexTouch& found : findFlexTouches(m, d, scratch)) phase.add(found);
  }
  phase.finish();
}

double geomDistance(const Model& m, const State& d, int geom1, int geom2, double limit,
                    double* from_to) {
  const GeomPair pair = inTypeOrder(m, geom1, geom2);
  const Shape first(m, d, pair.first), second(m, d, pair.second);
  Collider* collider = kColliders[m.geom_type[pair.first]][m.geom_type[pair.second]];
  Touches touches(limit);
  // The colliders that clip patches find contacts, which need not include the nearest points.
  if (collider == convexConvex || collider == boxBox) {
    if (const auto touch = closestTouch(first, second, limit, workspace(d).scratch))
      touches.add(*touch);
  } else if (second.type == mjGEOM_SDF) {
    collideWithField(m, d, pair.first, pair.second, touches);
  } else if (collider) {
    collider(first, second, workspace(d).scratch, touches);
  }

  if (from_to) std::fill_n(from_to, 6, 0.0);
  if (touches.size() == 0) return limit;
  const Touch& nearest = *std::ranges::min_element(touches, {}, &Touch::distance);
  const Vec3d half_span = nearest.normal * ((pair.first == geom1 ? 0.5 : -0.5) * nearest.distance);
  if (from_to) {
    (nearest.pos - half_span).store(from_to);
    (nearest.pos + half_span).store(from_to + 3);
  }
  return nearest.distance;
}

}  // namespace supple
