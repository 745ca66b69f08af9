// The signed distance to a geom, at any point.
#pragma once

#include <supple/plugin.h>

#include "engine/data/view.h"
#include "engine/math/scalar/pack.h"

namespace supple {

namespace shapes {
struct Any;
}

template <Scalar T>
struct FieldSampleOf {
  T distance;      // negative inside
  Vec3<T> normal;  // the unit direction in which the distance grows
};

using FieldSample = FieldSampleOf<double>;

// In the shape's own frame. An ellipsoid's is exact only near its surface.
FieldSample fromPrimitive(int type, const Vec3d& size, const Vec3d& p);

// For every type of geom but a height field. A mesh counts with its own triangles, not its hull.
class DistanceField {
 public:
  DistanceField(const Model& m, const WorldData& d, int geom);

  // The point and the normal are in world coordinates.
  FieldSample at(const Vec3d& point) const;
  // Only the chosen lanes count.
  FieldSampleOf<Pack> at(const Vec3<Pack>& points, Pack::Mask lanes) const;
  // In the geom's frame.
  FieldSample atLocal(const Vec3d& point) const;
  // Spares a plugin its gradient. Past `enough`, it may give a lesser distance that is past it too.
  double distanceAt(const Vec3d& point, double enough) const;

  // Whether it is made of a mesh's triangles.
  bool isMesh() const { return !plugin_ && m_.geom_type[geom_] >= mjGEOM_MESH; }
  // Some fields only approximate a distance.
  bool isExact() const { return is_exact_; }
  // A bound on its slope.
  double steepest() const { return is_exact_ ? 1 : 2; }

 private:
  const Model& m_;
  const WorldData& d_;
  int geom_;
  const mjpPlugin* plugin_ = nullptr;
  const shapes::Any* builtin_ = nullptr;
  bool is_exact_;
};

}  // namespace supple
