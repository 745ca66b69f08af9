// The signed distance to a geom, at any point.
#pragma once

#include <supple/plugin.h>

#include "engine/data/view.h"

namespace supple {

struct FieldSample {
  double distance;  // negative inside
  Vec3d normal;     // the unit direction in which the distance grows
};

// In the shape's own frame. An ellipsoid's is exact only near its surface.
FieldSample fromPrimitive(int type, const Vec3d& size, const Vec3d& p);

// For every type of geom but a height field. A mesh counts with its own triangles, not its hull.
class DistanceField {
 public:
  DistanceField(const Model& m, const WorldData& d, int geom);

  // The point and the normal are in world coordinates.
  FieldSample at(const Vec3d& point) const;
  // The same in the geom's frame.
  FieldSample atLocal(const Vec3d& point) const;
  // Spares a plugin its gradient. Past `enough`, it may give a lesser distance that is past it too.
  double distanceAt(const Vec3d& point, double enough) const;

  // Whether it is made of a mesh's triangles.
  bool isMesh() const { return !plugin_ && m_.geom_type[geom_] >= mjGEOM_MESH; }
  // A bound on its slope. Some fields only approximate a distance.
  double steepest() const { return plugin_ || m_.geom_type[geom_] == mjGEOM_ELLIPSOID ? 2 : 1; }

 private:
  const Model& m_;
  const WorldData& d_;
  int geom_;
  const mjpPlugin* plugin_ = nullptr;
};

}  // namespace supple
