// Where a ray first crosses a surface, from outside or from inside.
#pragma once

#include "engine/data/view.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {

template <Scalar T>
struct RayOf {
  Vec3<T> origin, direction;
  Vec3<T> at(T t) const { return origin + direction * t; }
  RayOf in(const Vec3<T>& pos, const Mat3<T>& axes) const {
    return {axes.toLocal(origin - pos), axes.toLocal(direction)};
  }
};

template <Scalar T>
struct HitOf {
  T t = -1.0;  // in units of the ray's direction; -1 for a miss
  Vec3<T> normal{};
  std::conditional_t<kOneWorld<T>, int, T> geom = -1;

  // Gives the worlds in which it is the nearest so far.
  MaskOf<T> offer(T candidate, const Vec3<T>& outward, MaskOf<T> lanes = everywhere<T>(true)) {
    const MaskOf<T> nearer = lanes && candidate >= 0.0 && (t < 0.0 || candidate < t);
    t = select(nearer, candidate, t);
    normal = select(nearer, outward, normal);
    return nearer;
  }
  // With a unit normal in the outer axes.
  HitOf turned(const Mat3<T>& axes) const {
    if (!any(t >= 0.0)) return {};
    return {t, axes * (normal / select(t < 0.0, T(1.0), norm(normal))), geom};
  }
};

using Ray = RayOf<double>;
using Hit = HitOf<double>;

// The range of t over which the ray is inside a box, by the slab test. Empty if it misses.
std::pair<double, double> passThrough(const Ray& ray, const Bounds& box);

// In the next three, the ray is in the geom's own frame. So is the normal, which is not of unit
// length.
template <Scalar T>
HitOf<T> hitPrimitive(int type, const Vec3<T>& size, const RayOf<T>& ray);

template <class T>
class TerrainGrid;
template <Scalar T>
HitOf<T> hitTerrain(const TerrainGrid<T>& terrain, const RayOf<T>& ray, MaskOf<T> lanes);

Hit hitMesh(const Model& m, int mesh, const Ray& ray);

void hitTriangle(const Ray& ray, const Vec3d& a, const Vec3d& b, const Vec3d& c, Hit& hit);

// The ray and the unit normal are in world coordinates.
Hit hitGeom(const Model& m, const WorldData& d, int geom, const Ray& ray);

}  // namespace supple
