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

// The explicit pairs follow the candidates.
inline Meeting meetingAt(const Model& m, std::span<const GeomPair> candidates, long index) {
  Meeting meeting;
  if (const int p = static_cast<int>(index - std::ssize(candidates)); p >= 0) {
    meeting = {inTypeOrder(m, m.pair_geom1[p], m.pair_geom2[p]), p, m.pair_margin[p],
               m.pair_gap[p]};
  } else {
    const auto [a, b] = candidates[index];
    meeting = {{a, b}, -1, m.geom_margin[a] + m.geom_margin[b], m.geom_gap[a] + m.geom_gap[b]};
  }
  if (enabled(m, mjENBL_OVERRIDE)) meeting.margin = m.opt.o_margin;
  meeting.margin += skin(m);
  return meeting;
}

// One contact for each touch.
void writeContacts(const Model& m, const Meeting& meeting, std::span<const Touch> touches,
                   mjContact* contacts);

void writeContact(const Model& m, const FlexTouch& found, mjContact& contact);

}  // namespace supple
