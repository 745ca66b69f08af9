// Makes contacts of touches.
#pragma once

#include "engine/collision/broad/broad_phase.h"
#include "engine/collision/flex/flex_collision.h"
#include "engine/collision/sweep/lookahead.h"

namespace supple {

// Two geoms that are given to a collider.
struct ContactPair {
  GeomPair pair;
  int explicit_pair;  // -1 if the broad phase found them
  double margin, gap;
};

inline ContactPair contactPair(const Model& m, GeomPair pair, int explicit_pair, double margin,
                               double gap) {
  return {pair, explicit_pair, (enabled(m, mjENBL_OVERRIDE) ? m.opt.o_margin : margin) + skin(m),
          gap};
}

// Of two geoms in the order of their types.
inline ContactPair dynamicPair(const Model& m, GeomPair pair) {
  const auto [a, b] = pair;
  return contactPair(m, pair, -1, m.geom_margin[a] + m.geom_margin[b],
                     m.geom_gap[a] + m.geom_gap[b]);
}

inline ContactPair explicitPair(const Model& m, int p) {
  return contactPair(m, inTypeOrder(m, m.pair_geom1[p], m.pair_geom2[p]), p, m.pair_margin[p],
                     m.pair_gap[p]);
}

// The explicit pairs follow the candidates.
inline ContactPair pairAt(const Model& m, std::span<const GeomPair> candidates, long index) {
  const int p = static_cast<int>(index - std::ssize(candidates));
  return p >= 0 ? explicitPair(m, p) : dynamicPair(m, candidates[index]);
}

// One contact for each touch.
void writeContacts(const Model& m, const ContactPair& meeting,
                   std::span<const ContactPoint> manifold, mjContact* contacts);

void writeContact(const Model& m, const FlexContactPoint& found, mjContact& contact);

}  // namespace supple
