#include "engine/collision/contact_parameters.h"

#include "engine/collision/collision.h"
#include "engine/math/scalar/quad.h"

namespace supple {
namespace {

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

Surface surfaceOf(const Model& m, const ContactSide& side) {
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

void place(const ContactPoint& touch, mjContact& contact) {
  const Vec3d across = touch.tangent - touch.normal * dot(touch.tangent, touch.normal);
  const Vec3d tangent =
      squaredNorm(across) > 1e-20 ? across / norm(across) : tangentTo(touch.normal);
  contact.dist = touch.distance;
  touch.pos.store(contact.pos);
  Mat3d{touch.normal, tangent, cross(touch.normal, tangent)}.store(contact.frame);
  if (touch.distance < contact.includemargin) return;
  // A sticky contact pulls across its gap, with no friction.
  contact.adhesion > 0 ? contact.dim = 1 : contact.exclude = kInGap;
}

void settleParameters(const Model& m, mjContact& contact) {
  if (enabled(m, mjENBL_OVERRIDE)) overrideParameters(m.opt, contact);
  for (double& friction : contact.friction) friction = max(friction, mjMINMU);
}

// A contact is large, and the compiler would clear or copy it with a slow string instruction.
template <class Source>
void fill(mjContact& contact, Source quad_at) {
  constexpr long kNumbers = sizeof contact / sizeof(double);
  auto* bytes = reinterpret_cast<std::byte*>(&contact);
#pragma GCC unroll 32
  for (long i = 0; i < kNumbers; i += kQuad) {
    const long start = std::min(i, kNumbers - kQuad);
    const Quad quad = quad_at(start);
    std::memcpy(bytes + start * sizeof(double), &quad, sizeof quad);
  }
}

void begin(const ContactSide& a, const ContactSide& b, double margin, mjContact& contact) {
  fill(contact, [](long) { return Quad{}; });
  contact.includemargin = margin;
  contact.geom[0] = contact.geom1 = a.geom;
  contact.geom[1] = contact.geom2 = b.geom;
  contact.flex[0] = a.flex;
  contact.flex[1] = b.flex;
  contact.elem[0] = a.element;
  contact.elem[1] = b.element;
  contact.vert[0] = a.vertex;
  contact.vert[1] = b.vertex;
  contact.efc_address = -1;
}

}  // namespace

[[gnu::flatten]] void writeContacts(const Model& m, const ContactPair& meeting,
                                    std::span<const ContactPoint> manifold, mjContact* contacts) {
  const auto [a, b] = meeting.pair;
  mjContact& first = contacts[0];
  begin({.geom = a}, {.geom = b}, meeting.margin, first);
  meeting.explicit_pair < 0 ? mixParameters(geomSurface(m, a), geomSurface(m, b), first)
                            : copyParameters(m, meeting.explicit_pair, first);
  settleParameters(m, first);
  for (int i : downFrom(std::ssize(manifold))) {
    if (i > 0) fill(contacts[i], [&](long start) { return loadQuad(&first.dist + start); });
    place(manifold[i], contacts[i]);
  }
}

void writeContact(const Model& m, const FlexContactPoint& found, mjContact& contact) {
  const auto& [a, b] = found.sides;
  begin(a, b, found.margin, contact);
  mixParameters(surfaceOf(m, a), surfaceOf(m, b), contact);
  settleParameters(m, contact);
  if (found.frictionless) contact.dim = 1;
  place(found.touch, contact);
  if (isPassive(m, found)) contact.exclude = contact.dist < found.margin ? kPassive : kInGap;
}

}  // namespace supple
