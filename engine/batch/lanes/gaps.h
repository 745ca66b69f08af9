// Lower bounds on the distance of two shapes, by their planes and boxes.
#pragma once

#include "engine/batch/lanes/placed_geoms.h"

namespace supple::lanes {

template <class T>
T gapOverPlane(const PackedShape<T>& plane, const PackedShape<T>& b) {
  const Vec3<T> up = plane.axes.column(2);
  const Vec3<T> local_up = b.axes.toLocal(up);
  return dot(b.pos - plane.pos, up) + dot(b.box_center, local_up) - dot(abs(local_up), b.box_half);
}

template <class T>
T gapOfBoxes(const PackedShape<T>& a, const PackedShape<T>& b) {
  const Mat3<T> b_in_a = a.axes.transposed() * b.axes;
  const Vec3<T> offset = a.axes.toLocal(b.pos - a.pos) + b_in_a * b.box_center - a.box_center;
  const Mat3<T> overlap = abs(b_in_a);
  return max(largest(abs(offset) - a.box_half - overlap * b.box_half),
             largest(abs(b_in_a.toLocal(offset)) - b.box_half - overlap.toLocal(a.box_half)));
}

template <class T>
T distanceTo(int type, const PackedShape<T>& shape, const Vec3<T>& point) {
  if (type == mjGEOM_PLANE) return dot(point - shape.pos, shape.axes.column(2));
  const Vec3<T> outside =
      abs(shape.axes.toLocal(point - shape.pos) - shape.box_center) - shape.box_half;
  return norm(max(outside, Vec3<T>{}));
}

}  // namespace supple::lanes
