// Continuous collision detection for two convex things whose corners move straight, by conservative
// advancement (Mirtich 1996). Along any fixed direction, the height of a corner of one over a
// corner of the other is linear in time, and the least height bounds their distance from below. So
// time can go on until that bound has fallen to half of the limit, where the direction is taken
// anew from the closest points. The bound holds for any direction, so no error in those points can
// hide a crossing. Things that slide along each other take one turn, however far they go.
#pragma once

#include "engine/flex/ipc/near_points.h"

namespace supple::ipc {

// Along the normal that was last measured: at that time, and at the end of the step.
struct Heights {
  void add(double at_present, double at_end) {
    present[size] = at_present;
    last[size++] = at_end;
    least_present = min(least_present, at_present);
    least_last = min(least_last, at_end);
  }

  // The share of the time that is left, until one has fallen to `level`.
  double shareUntil(double level) const {
    if (!(least_present > level)) return 0;
    double share = 1;
    for (int i : upTo(size)) {
      if (last[i] < level) share = min(share, (present[i] - level) / (present[i] - last[i]));
    }
    return share;
  }

  double present[4], last[4];
  double least_present = INFINITY, least_last = INFINITY;
  int size = 0;
};

// A pair has
//   distance     that of its cores, as last measured
//   measure(t)   finds the closest points at the time t, from 0 to 1
//   heights()
// It has been measured at 0, where it is apart. It is left measured at the time that is given back.
// Gives nothing if it is never too deep, and ends farther apart than `reach`.
template <class Pair>
std::optional<Approach> follow(Pair& pair, const Search& search, double standoff, double reach) {
  constexpr int kMostTurns = 200;  // a pair that needs more counts as too deep
  const double start = pair.distance, limit = search.limit(standoff, start);
  double time = 0;
  for (int turn = 0; turn < kMostTurns; turn++) {
    const Heights heights = pair.heights();
    const double share = heights.shareUntil(0.5 * limit);
    if (share == 1 && heights.least_last > max(reach, limit)) return {};
    if (share == 0) break;
    time = share == 1 ? 1 : time + share * (1 - time);
    pair.measure(time);
    if (!(pair.distance >= limit)) break;
    if (time < 1) continue;
    if (pair.distance > reach) return {};
    return Approach{time, pair.distance, start, standoff, false};
  }
  return Approach{time, pair.distance, start, standoff, true};
}

}  // namespace supple::ipc
