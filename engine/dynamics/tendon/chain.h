// The shortest path between two points past a row of endless cylinders along z.
#pragma once

#include <optional>
#include <span>

#include "engine/base/arena.h"
#include "engine/dynamics/tendon/wrap.h"

namespace supple {

struct Cylinder {
  Vec3d center;
  double radius;
  Vec3d side;  // a point on the side that the path passes; a spool has none
};

struct Chain {
  Vec3d start, finish;
  std::span<const Cylinder> cylinders;
  // If the first cylinder is a spool: about the angle by which the path winds round it, from the
  // start to the next cylinder's center or to the finish. It must be right to half a turn.
  std::optional<double> winding;
};

// A straight piece, and the arc that follows it. A cylinder that is not touched has a piece of no
// length, on the line that passes it.
struct Leg {
  Vec3d heading;
  double length;
  bool touches;
  Arc arc;
};

// Writes a leg for each cylinder, and one more that ends at the finish.
void followChain(const Chain& chain, Leg* legs, Arena& arena);

// The angle by which the path winds round its spool, exactly.
double windingOf(const Chain& chain);

}  // namespace supple
