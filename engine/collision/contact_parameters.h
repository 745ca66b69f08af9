// Makes contacts of the points of a manifold: their parameters and their frames.
#pragma once

#include "engine/collision/broad/broad_phase.h"
#include "engine/collision/flex/flex_collision.h"
#include "engine/collision/sweep/lookahead.h"

namespace supple {

// Two geoms that are given to a collider.
struct ContactPair {
  GeomPair pair;
  int explicit_pair;   // -1 if the broad phase found them
  double margin, gap;  // of one world; lanes ask the two functions below
};

// `own` is parameters(m, d).
auto contactMargin(const Model& m, const auto& own, GeomPair pair, int explicit_pair) {
  const auto given = explicit_pair >= 0
                         ? own.pair_margin[explicit_pair]
                         : own.geom_margin[pair.first] + own.geom_margin[pair.second];
  return (enabled(m, mjENBL_OVERRIDE) ? own.opt.o_margin : given) + skin(m, own);
}

auto contactGap(const auto& own, GeomPair pair, int explicit_pair) {
  return explicit_pair >= 0 ? own.pair_gap[explicit_pair]
                            : own.geom_gap[pair.first] + own.geom_gap[pair.second];
}

// Priority has no say in it, so that a ball bounces on any floor.
auto restitutionOf(const auto& own, GeomPair pair, int explicit_pair) {
  return explicit_pair >= 0
             ? own.pair_restitution[explicit_pair]
             : max(own.geom_restitution[pair.first], own.geom_restitution[pair.second]);
}

inline ContactPair contactPair(const Model& m, GeomPair pair, int explicit_pair) {
  return {pair, explicit_pair, contactMargin(m, m, pair, explicit_pair),
          contactGap(m, pair, explicit_pair)};
}

// Of two geoms in the order of their types.
inline ContactPair dynamicPair(const Model& m, GeomPair pair) { return contactPair(m, pair, -1); }

inline ContactPair explicitPair(const Model& m, int p) {
  return contactPair(m, inTypeOrder(m, m.pair_geom1[p], m.pair_geom2[p]), p);
}

// The explicit pairs follow the candidates.
inline ContactPair pairAt(const Model& m, std::span<const GeomPair> candidates, int64_t index) {
  const int p = static_cast<int>(index - std::ssize(candidates));
  return p >= 0 ? explicitPair(m, p) : dynamicPair(m, candidates[index]);
}

// What the contacts of one pair share. The names are mjContact's, so that the same code fills and
// reads either.
template <Scalar T>
struct ContactParameters {
  T friction[5];
  T includemargin, adhesion, restitution;
  T solref[mjNREF], solreffriction[mjNREF], solimp[mjNIMP];
  int dim;
};

// What a geom or a flex brings to a contact.
template <Scalar T>
struct ContactMaterial {
  int priority, condim;
  double solmix, adhesion;
  const T* friction;  // sliding, spinning and rolling
  const double *solref, *solimp;
};

// The rules that are not the default. They write solref and solimp.
void mixSoftnessByOption(const Model& m, ContactMaterial<double> a, ContactMaterial<double> b,
                         double* solref, double* solimp);

// A mean in which `a` has this share.
[[gnu::always_inline]] inline void blendSoftness(const ContactMaterial<double>& a,
                                                 const ContactMaterial<double>& b, double share,
                                                 double* solref, double* solimp) {
  const auto blend = [&](double of_a, double of_b) { return of_b + share * (of_a - of_b); };
  for (int i : upTo(mjNIMP)) solimp[i] = blend(a.solimp[i], b.solimp[i]);

  // Time constants cannot be blended with the negative, direct form.
  const bool direct = a.solref[0] <= 0 || b.solref[0] <= 0;
  for (int i : upTo(mjNREF)) {
    solref[i] = direct ? min(a.solref[i], b.solref[i]) : blend(a.solref[i], b.solref[i]);
  }
}

inline double mixFriction(const Model& m, double a, double b) {
  if (m.opt.fricmix == mjFRICMIX_MAX) [[likely]]
    return max(a, b);
  return m.opt.fricmix == mjFRICMIX_MIN || a == b ? min(a, b) : sqrt(max(a, 0) * max(b, 0));
}

// The side of higher priority decides. Between equals, opt.fricmix and opt.solmix do.
void mixMaterials(const Model& m, const ContactMaterial<double>& first,
                  const ContactMaterial<double>& second, auto& contact) {
  const ContactMaterial<double>& a = first.priority >= second.priority ? first : second;
  const ContactMaterial<double>& b = second.priority >= first.priority ? second : first;

  contact.adhesion = a.adhesion + (&a == &b ? 0 : b.adhesion);
  contact.dim = std::max(a.condim, b.condim);
  double friction[3];
  for (int i : upTo(3)) friction[i] = mixFriction(m, a.friction[i], b.friction[i]);
  constexpr int kSource[5] = {0, 0, 1, 2, 2};
  for (int i : upTo(5)) contact.friction[i] = friction[kSource[i]];

  if (m.opt.solmix == mjSOLMIX_AVERAGE && a.solmix == b.solmix) [[likely]]
    return blendSoftness(a, b, 0.5, contact.solref, contact.solimp);
  mixSoftnessByOption(m, a, b, contact.solref, contact.solimp);
}

// `own` is parameters(m, d).
auto materialOf(const Model& m, const auto& own, int geom) {
  using T = std::remove_cvref_t<decltype(own.geom_friction[geom][0])>;
  return ContactMaterial<T>{m.geom_priority[geom],
                            m.geom_condim[geom],
                            m.geom_solmix[geom],
                            m.geom_adhesion[geom],
                            own.geom_friction[geom].data(),
                            m.geom_solref[geom].data(),
                            m.geom_solimp[geom].data()};
}

// What holds of every contact, wherever its parameters came from.
void applyContactOptions(const Model& m, auto& contact) {
  if (enabled(m, mjENBL_OVERRIDE)) {
    std::ranges::copy(m.opt.o_friction, contact.friction);
    std::ranges::copy(m.opt.o_solref, contact.solref);
    std::ranges::copy(m.opt.o_solref, contact.solreffriction);
    std::ranges::copy(m.opt.o_solimp, contact.solimp);
  }
  for (auto& friction : contact.friction) friction = max(friction, mjMINMU);
}

// Fills the ContactParameters, or that part of an mjContact. They must start as zeros.
void setContactParameters(const Model& m, const auto& own, const ContactPair& pair, auto& contact) {
  contact.includemargin = pair.margin;
  contact.restitution = restitutionOf(own, pair.pair, pair.explicit_pair);
  if (const int p = pair.explicit_pair; p >= 0) {
    contact.dim = m.pair_dim[p];
    contact.adhesion = m.pair_adhesion[p];
    std::ranges::copy(own.pair_friction[p], contact.friction);
    std::ranges::copy(m.pair_solref[p], contact.solref);
    std::ranges::copy(m.pair_solreffriction[p], contact.solreffriction);
    std::ranges::copy(m.pair_solimp[p], contact.solimp);
  } else {
    const auto [first, second] = pair.pair;
    mixMaterials(m, materialOf(m, own, first), materialOf(m, own, second), contact);
  }
  applyContactOptions(m, contact);
}

// The rows are the normal and two tangents. The first is near `preferred`, if that has a direction.
template <Scalar T>
[[gnu::always_inline]] inline Mat3<T> contactFrame(const Vec3<T>& normal,
                                                   const Vec3<T>& preferred) {
  // Rounding leaves about this squared length of a unit vector that lies along the normal.
  constexpr double kAlongNormal = kSinglePrecision<T> ? 1e-8 : 1e-20;
  const Vec3<T> across = preferred - normal * dot(preferred, normal);
  const Vec3<T> guess = select(squaredNorm(across) > kAlongNormal, across, axisAcross(normal));
  const Vec3<T> tangent = normalized(guess - normal * dot(normal, guess));
  return {normal, tangent, cross(normal, tangent)};
}

// One contact for each point.
void writeContacts(const Model& m, const ContactPair& pair, std::span<const ContactPoint> points,
                   mjContact* contacts);

void writeContact(const Model& m, const FlexContactPoint& found, mjContact& contact);

}  // namespace supple
