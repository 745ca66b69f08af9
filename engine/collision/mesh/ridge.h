// The edges by which a concave mesh can touch another shape.
#pragma once

#include <algorithm>
#include <array>

namespace supple {

// A mesh that strays less from its hull is convex. `size` is the longest side of its box.
inline double convexTolerance(double size) {
  constexpr double kMost = 1e-3;  // m
  constexpr double kShareOfSize = 0.01;
  return std::min(kMost, kShareOfSize * size);
}

// An edge at which the surface falls away, or ends. It is a row of mjModel.mesh_ridge. Of vertices
// that are at one place, it names only the first.
struct Ridge {
  int endAt(int vertex) const { return ends[1] == vertex; }

  std::array<int, 2> ends;
  std::array<int, 2> wings;  // the third corners of its faces; the same twice if it has one face
  std::array<int, 2> next;   // the ridges at each end form a ring
};

}  // namespace supple
