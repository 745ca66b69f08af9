// With n a face's normal, p the other shape's farthest point against it, and h the height of p over
// the face, the signed distance is at least h. It is also at most that of p alone. That is h too if
// p is straight over the face or, from inside, is no nearer to any other face.
#include "engine/collision/convex/over_face.h"

namespace supple {
namespace {

constexpr int kMostFaces = 12;  // to read more takes as long as a search

bool hasFewFaces(const Shape& shape) {
  if (shape.type != mjGEOM_MESH) return shape.type == mjGEOM_BOX;
  const int count = shape.model.mesh_polynum[shape.data];
  return count >= 4 && count <= kMostFaces;
}

// In the shape's own frame.
class Faces {
 public:
  // A polygon may be a little warped, or its vertices edited. They all lie between two levels.
  struct Face {
    double heightOf(const Vec3d& point) const { return dot(point, normal) - inner; }

    Vec3d normal;
    double inner, outer;
  };

  explicit Faces(const Shape& shape) {
    if (shape.type == mjGEOM_BOX) {
      for (int i : upTo(3)) {
        faces_[count_++] = {Vec3d::axis(i), shape.size[i], shape.size[i]};
        faces_[count_++] = {-Vec3d::axis(i), shape.size[i], shape.size[i]};
      }
      return;
    }
    const Model& m = shape.model;
    for (int polygon : run(m.mesh_polyadr[shape.data], m.mesh_polynum[shape.data])) {
      Face face{m.mesh_polynormal[polygon], INFINITY, -INFINITY};
      for (int k : run(m.mesh_polyvertadr[polygon], m.mesh_polyvertnum[polygon])) {
        const Vec3d corner = Vec3d::load(shape.hull.points[m.mesh_polyvert[k]].data());
        face.inner = min(face.inner, dot(corner, face.normal));
        face.outer = max(face.outer, dot(corner, face.normal));
      }
      faces_[count_++] = face;
    }
  }

  const Face& facing(const Vec3d& point) const {
    int best = 0;
    double highest = -INFINITY;
    for (int i : upTo(count_)) {
      const double height = faces_[i].heightOf(point);
      best = height > highest ? i : best;
      highest = max(highest, height);
    }
    return faces_[best];
  }

  double heightOverOthers(const Face& except, const Vec3d& point) const {
    double highest = -INFINITY;
    for (const Face& face : std::span(faces_, count_))
      highest = max(highest, &face == &except ? -INFINITY : face.heightOf(point));
    return highest;
  }

 private:
  Face faces_[kMostFaces];
  int count_ = 0;
};

std::optional<Separation> overFaceOf(const Shape& solid, const Shape& other, double limit) {
  constexpr double kFlatShare = 0.1;  // of ccd_tolerance
  if (!hasFewFaces(solid)) return {};
  const Faces faces(solid);
  const Faces::Face& face = faces.facing(solid.toLocal(other.pos));
  if (!(face.outer - face.inner <= kFlatShare * solid.model.opt.ccd_tolerance)) return {};
  const Vec3d normal = solid.axes * face.normal;
  const Vec3d tip = other.support(-normal);
  const Vec3d local = solid.toLocal(tip);
  const double height = dot(local, face.normal) - face.outer;
  const Vec3d within = local - face.normal * max(height, 0);
  if (!(height > limit || faces.heightOverOthers(face, within) <= min(height, 0))) return {};
  return Separation{height, tip - normal * height, normal};
}

}  // namespace

std::optional<Separation> separationOverFace(const Shape& first, const Shape& second,
                                             double limit) {
  if (const auto found = overFaceOf(first, second, limit)) return found;
  const auto found = overFaceOf(second, first, limit);
  if (!found) return {};
  return Separation{found->distance, found->on_first + found->normal * found->distance,
                    -found->normal};
}

}  // namespace supple
