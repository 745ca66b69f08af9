// Makes contacts of touches.
#pragma once

#include "engine/collision/broad_phase.h"
#include "engine/collision/flex_collision.h"
#include "engine/collision/lookahead.h"

namespace supple {

// Two geoms that are given to a collider.
struct Meeting {
  GeomPair pair;
  int explicit_pair;  // -1 if the broad phase found them
  double margin, gap;
};

inline Meeting meetingOf(const Model& m, GeomPair pair, int explicit_pair, double margin,
                         double gap) {
  return {pair, explicit_pair, (enabled(m, mjENBL_OVERRIDE) ? m.opt.o_margin : margin) + skin(m),
          gap};
}

// Of two geoms in the order of their types.
inline Meeting foundMeeting(const Model& m, GeomPair pair) {
  const auto [a, b] = pair;
  return meetingOf(m, pair, -1, m.geom_margin[a] + m.geom_margin[b], m.geom_gap[a] + m.geom_gap[b]);
}

inline Meeting explicitMeeting(const Model& m, int p) {
  return meetingOf(m, inTypeOrder(m, m.pair_geom1[p], m.pair_geom2[p]), p, m.pair_margin[p],
                   m.pair_gap[p]);
}

// The explicit pairs follow the candidates.
inline Meeting meetingAt(const Model& m, std::span<const GeomPair> candidates, long index) {
  const int p = static_cast<int>(index - std::ssize(candidates));
  return p >= 0 ? explicitMeeting(m, p) : foundMeeting(m, candidates[index]);
}

// One contact for each touch.
void writeContacts(const Model& m, const Meeting& meeting, std::span<const Touch> touches,
                   mjContact* contacts);

void writeContact(const Model& m, const FlexTouch& found, mjContact& contact);

}  // namespace supple
