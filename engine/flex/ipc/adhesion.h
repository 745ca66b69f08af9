// A vertex that has touched something is bonded to it. With A its area, s the flex's adhesion, g
// the gap and r the range, it is then pulled by
//   s A (1 - g / r)
// until the gap passes the range. So it takes the stress s to lift, and the work s r / 2 for each
// square meter to peel.
#pragma once

#include "engine/flex/ipc/near_points.h"

namespace supple::ipc {

class Adhesion {
 public:
  Adhesion(const Model& m, const WorldData& d, Arena& arena)
      : m_(m), d_(d), is_pulled_(arena.filled<std::array<bool, 2>>(m.nflexvert)) {}

  // Only the first point on each side of a vertex gets its pull. `of_geom` is a geom's own
  // adhesion, a force for each vertex.
  double pullAt(const NearPoint& point, double of_geom);

 private:
  double stressOf(const NearPoint& point, int side) const;
  double shareOfSide(const NearPoint& point, int side) const;

  const Model& m_;
  const WorldData& d_;
  std::array<bool, 2>* const is_pulled_;
};

}  // namespace supple::ipc
