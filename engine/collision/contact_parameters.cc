#include "engine/collision/contact_parameters.h"

#include "engine/collision/collision.h"
#include "engine/data/quirks.h"
#include "engine/math/scalar/quad.h"

namespace supple {
namespace {

ContactMaterial<double> materialOfSide(const Model& m, const ContactSide& side) {
  if (side.geom >= 0) return materialOf(m, m, side.geom);
  const int f = side.flex;
  return {m.flex_priority[f],        m.flex_condim[f],        m.flex_solmix[f],       0,
          m.flex_friction[f].data(), m.flex_solref[f].data(), m.flex_solimp[f].data()};
}

void place(const ContactPoint& point, mjContact& contact) {
  contact.dist = point.distance;
  point.pos.store(contact.pos);
  contactFrame(point.normal, point.tangent).store(contact.frame);
  if (point.distance < contact.includemargin) return;
  if (contact.adhesion > 0) {
    contact.dim = 1;  // it pulls across its gap, with no friction
  } else {
    contact.exclude = kInGap;
  }
}

// A contact is large, and the compiler would clear or copy it with a slow string instruction.
template <class Source>
void fill(mjContact& contact, Source quad_at) {
  constexpr int64_t kNumbers = sizeof contact / sizeof(double);
  auto* bytes = reinterpret_cast<std::byte*>(&contact);
#pragma GCC unroll 32
  for (int64_t i = 0; i < kNumbers; i += kQuad) {
    const int64_t start = std::min(i, kNumbers - kQuad);
    const Quad quad = quad_at(start);
    std::memcpy(bytes + start * sizeof(double), &quad, sizeof quad);
  }
}

void begin(const ContactSide& a, const ContactSide& b, mjContact& contact) {
  fill(contact, [](int64_t) { return Quad{}; });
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

double harmonicMean(double a, double b) { return a + b > 0 ? 2 * a * b / (a + b) : 0; }

// A solref as a stiffness k and a damping b, before the impedance scales them.
struct Spring {
  explicit Spring(const double* solref) : direct(solref[0] <= 0 || solref[1] <= 0) {
    stiffness = direct ? max(-solref[0], 0) : 1 / square(solref[0] * solref[1]);
    damping = direct ? max(-solref[1], 0) : 2 / solref[0];
  }
  double ratio() const { return damping / (2 * sqrt(stiffness)); }

  bool direct;
  double stiffness, damping;
};

// Two surfaces in series, scaled so that two of a kind give their own. Each damping ratio z counts
// by its surface's share of the strain energy:
//   k = 2 k1 k2 / (k1 + k2)     z = (k2 z1 + k1 z2) / (k1 + k2)     b = 2 z sqrt(k)
// A surface with no stiffness takes all the strain.
void joinInSeries(const Spring& a, const Spring& b, double* solref) {
  const double stiffness = harmonicMean(a.stiffness, b.stiffness);
  double damping = a.stiffness > 0   ? b.damping
                   : b.stiffness > 0 ? a.damping
                                     : harmonicMean(a.damping, b.damping);
  if (stiffness > 0) {
    damping = 2 * sqrt(stiffness) * (b.stiffness * a.ratio() + a.stiffness * b.ratio()) /
              (a.stiffness + b.stiffness);
  }
  const bool direct = a.direct || b.direct;
  solref[0] = direct ? -stiffness : 2 / damping;
  solref[1] = direct ? -damping : damping / (2 * sqrt(stiffness));
}

}  // namespace

[[gnu::noinline]] void mixSoftnessByOption(const Model& m, ContactMaterial<double> a,
                                           ContactMaterial<double> b, double* solref,
                                           double* solimp) {
  const bool series = m.opt.solmix == mjSOLMIX_SERIES;
  const double weight_a = max(a.solmix, 0);
  const double total = weight_a + max(b.solmix, 0);
  const bool even = series || total < mjMINVAL || hasQuirk(m.opt, quirk::kSolmixIgnored);
  blendSoftness(a, b, even ? 0.5 : weight_a / total, solref, solimp);
  if (!series || a.solref == b.solref) return;
  joinInSeries(Spring(a.solref), Spring(b.solref), solref);
  for (int i : upTo(2)) solimp[i] = harmonicMean(a.solimp[i], b.solimp[i]);
}

[[gnu::flatten]] void writeContacts(const Model& m, const ContactPair& pair,
                                    std::span<const ContactPoint> points, mjContact* contacts) {
  mjContact& first = contacts[0];
  begin({.geom = pair.pair.first}, {.geom = pair.pair.second}, first);
  setContactParameters(m, m, pair, first);
  for (int i : downFrom(std::ssize(points))) {
    if (i > 0) fill(contacts[i], [&](int64_t start) { return loadQuad(&first.dist + start); });
    place(points[i], contacts[i]);
  }
}

void writeContact(const Model& m, const FlexContactPoint& found, mjContact& contact) {
  const auto& [a, b] = found.sides;
  begin(a, b, contact);
  contact.includemargin = found.margin;
  mixMaterials(m, materialOfSide(m, a), materialOfSide(m, b), contact);
  applyContactOptions(m, contact);
  if (found.frictionless) contact.dim = 1;
  place(found.point, contact);
  if (isPassive(m, found)) contact.exclude = contact.dist < found.margin ? kPassive : kInGap;
}

}  // namespace supple
