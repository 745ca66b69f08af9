// Where a step takes the vertices and the geoms. Both ends are exact, and between
// them each vertex is taken to move straight: in the world, or in the frame of a geom that it
// meets.
#pragma once

#include "engine/data/workspace.h"

namespace supple::ipc {

struct GeomPath {
  Mat3d axesAt(double time) const {
    return isZero(turn) ? start_axes : fromRotationVector(turn * time).matrix() * start_axes;
  }

  Vec3d start, shift;
  Mat3d start_axes;
  // Rotation vectors in the world. The second lacks any spin that leaves the shape as it is.
  Vec3d whole_turn, turn;
};

struct StepPath {
  // `end_positions` is the qpos that the step ends at.
  StepPath(const Model& m, const WorldData& d, double* end_positions, Arena& arena);

  Vec3d at(int vertex, double time) const {
    return starts[vertex] + (ends[vertex] - starts[vertex]) * time;
  }

  const Vec3d* starts;
  Vec3d* ends;  // only of the flexes that have ipc
  GeomPath* geoms;
};

}  // namespace supple::ipc
