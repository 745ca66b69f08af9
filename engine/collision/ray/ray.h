// Where a ray first crosses a surface, from outside or from inside.
#pragma once

#include "engine/data/view.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {

struct Ray {
  Vec3d origin, direction;
  Vec3d at(double t) const { return origin + direction * t; }
  Ray in(const Vec3d& pos, const Mat3d& axes) const {
    return {axes.toLocal(origin - pos), axes.toLocal(direction)};
  }
};

struct Hit {
  double t = -1;  // in units of the ray's direction; -1 for a miss
  Vec3d normal{};
  int geom = -1;

  void offer(double candidate, const Vec3d& outward) {
    if (candidate >= 0 && (t < 0 || candidate < t)) {
      t = candidate;
      normal = outward;
    }
  }
  // With a unit normal in the outer axes.
  Hit turned(const Mat3d& axes) const {
    return t < 0 ? Hit{} : Hit{t, axes * (normal / norm(normal)), geom};
  }
};

// The range of t over which the ray is inside a box, by the slab test. Empty if it misses.
std::pair<double, double> passThrough(const Ray& ray, const Bounds& box);

// The ray is in the primitive's own frame, and so is the normal, which is not of unit length.
Hit hitPrimitive(int type, const Vec3d& size, const Ray& ray);

void hitTriangle(const Ray& ray, const Vec3d& a, const Vec3d& b, const Vec3d& c, Hit& hit);

// The ray and the unit normal are in world coordinates.
Hit hitGeom(const Model& m, const WorldData& d, int geom, const Ray& ray);

}  // namespace supple
