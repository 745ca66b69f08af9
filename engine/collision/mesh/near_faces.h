// The faces of a concave mesh that are near a convex shape, or near the faces of another mesh.
//
// Each node of its tree has a box that is turned to lie along its faces (Gottschalk, Lin and
// Manocha 1996). That is as thin as their curve, where a box along the axes is as thick as it is
// wide.
#pragma once

#include "engine/collision/mesh/twin_boxes.h"
#include "engine/collision/shape/support.h"
#include "engine/data/workspace.h"

namespace supple {

// For mjModel.mesh_obb.
void fitOrientedBoxes(Model& m, int mesh);

// The shapes' poses are in the frame of the first surface.

// The pairs of faces whose boxes are within reach.
std::span<const std::array<int, 2>> facePairsNear(const Surface& first, const Surface& second,
                                                  const Shape& second_shape, double reach,
                                                  Arena& arena);

// The next two come to nearer faces first, and `visit` may shorten the reach as they go.

// Calls visit(face) for each face whose box is within reach of the shape's. Minus infinity ends it.
template <class Visit>
void forFacesNear(const Surface& surface, const Shape& shape, const double& reach, Visit visit) {
  constexpr double kRounding = 1e-6;  // of floats, as a share of the lengths
  const CoreBox core = coreBox(shape);
  const Vec3d center = shape.toWorld(core.center);
  const double growth = core.rounding + kRounding * (norm(center) + norm(core.half));
  const TwinBoxes box = TwinBoxes::around(shape.axes, center, core.half);
  const SupportMap support(shape);
  // A round shape is often clear of a node's plane, though its box is not.
  constexpr int kCornersOfBox = 8;
  const bool is_round =
      shape.type == mjGEOM_MESH ? shape.hull.size != kCornersOfBox : shape.type != mjGEOM_BOX;
  const auto isOverPlane = [&](int node) {
    const float* numbers = surface.orientedBoxOf(node).data();
    const Vec3d middle = Vec3d::load(numbers + 12);
    Vec3d normal = Vec3d::load(numbers + 8);
    if (dot(center - middle, normal) < 0) normal = -normal;
    return dot(support(-normal) - middle, normal) - support.inset >
           numbers[11] + max(reach, 0) + growth;
  };
  const auto descend = [&](const auto& self, int node) -> void {
    if (const int face = surface.faceAt(node); face >= 0) return visit(face);
    if (is_round && isOverPlane(node)) return;
    const std::array<int, 2>& children = surface.childrenOf(node);
    const std::array<float, 2> gaps = squaredGaps(box, {surface, children});
    const int nearer = gaps[1] < gaps[0];
    for (int i : {nearer, 1 - nearer}) {
      if (reach > -INFINITY && gaps[i] <= square(max(reach, 0) + growth)) self(self, children[i]);
    }
  };
  descend(descend, 0);
}

// Calls visit(first face, second face) for each pair whose boxes are within reach.
template <class Visit>
void forFacePairsNear(const Surface& first, const Surface& second, const Shape& second_shape,
                      const double& reach, Visit visit) {
  const TwinBoxes pose = TwinBoxes::around(second_shape.axes, second_shape.pos, {});
  const auto descend = [&](const auto& self, int a, int b) -> void {
    const int face_a = first.faceAt(a);
    const int face_b = second.faceAt(b);
    if (face_a >= 0 && face_b >= 0) return visit(face_a, face_b);
    const bool splits_a = face_b >= 0 || (face_a < 0 && first.widthOf(a) > second.widthOf(b));
    const std::array<int, 2> of_a = splits_a ? first.childrenOf(a) : std::array{a, a};
    const std::array<int, 2> of_b = splits_a ? std::array{b, b} : second.childrenOf(b);
    const std::array<float, 2> gaps =
        squaredGaps({first, of_a}, TwinBoxes(second, of_b).movedBy(pose));
    const int nearer = gaps[1] < gaps[0];
    for (int i : {nearer, 1 - nearer}) {
      if (gaps[i] <= square(max(reach, 0))) self(self, of_a[i], of_b[i]);
    }
  };
  descend(descend, 0, 0);
}

}  // namespace supple
