// Projections.
#pragma once

#include <supple/render.h>

#include <array>

#include "viewer/scene/geometry.h"

namespace supple::viewer {

// The plane dot(normal, x) + offset = 0, and the affine function on its left.
struct Plane {
  Vec3d normal;
  double offset;

  static Plane through(const Vec3d& point, const Vec3d& normal) {
    return {normal, -dot(normal, point)};
  }
  double operator()(const Vec3d& point) const { return dot(normal, point) + offset; }
  Plane operator*(double factor) const { return {normal * factor, offset * factor}; }
  Plane operator+(const Plane& other) const {
    return {normal + other.normal, offset + other.offset};
  }
  Vec3d mirror(const Vec3d& direction) const {
    return direction - normal * (2 * dot(normal, direction));
  }
};

// Gives x, y, z and w in clip space.
using Projection = std::array<Plane, 4>;

// An eye and what it sees. Edges are slopes, or lengths if the projection is parallel.
struct View {
  Vec3d eye, forward, right, up;
  double left_edge, right_edge, bottom_edge, top_edge, near, far;
  bool parallel;

  // Of one of a scene's cameras, in the model's coordinates.
  static View of(const mjvGLCamera& camera, const mjvScene& scene, mjrRect viewport);

  View mirroredIn(const Plane& mirror) const;

  // z / w runs from `near_z` to `far_z`.
  Projection projection(double near_z, double far_z) const;

  double depth(const Vec3d& point) const { return dot(point - eye, forward); }
  // The height of the view at a point.
  double heightAt(const Vec3d& point) const {
    return (top_edge - bottom_edge) * (parallel ? 1 : max(depth(point), near));
  }
};

}  // namespace supple::viewer
