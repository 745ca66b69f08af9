// The free points of a flex that is in a moving body slide in that body's frame. A step of those
// coordinates would gain energy as the frame turns, and a light carrier can turn very fast. So each
// point takes its step in the world,
//   v' = v + h (J qacc + b),   x' = x + h v'        b: its acceleration when qacc is zero
// and its slides are then set to what gives x' and v' in the carrier's new frame.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

bool carriesPoints(const Model& m, int tree);

class CarriedPoints {
 public:
  // Before qpos and qvel advance.
  CarriedPoints(const Model& m, WorldData& d, Arena& arena);

  // After they have.
  void transport() const;

 private:
  struct Point {
    int body;
    Vec3d bias;
  };

  const Model& m_;
  WorldData& d_;
  ArenaList<Point> points_;
};

}  // namespace supple
