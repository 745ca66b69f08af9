// With n a face's normal, p the other shape's farthest point against it, and h the height of p over
// the face, the signed distance is at least h. It is also at most that of p alone. That is h too if
// p is straight over the face or, from inside, is no nearer to any other face.
//
// A slab has a second face, opposite the first. With q the farthest point against that one, the
// shape holds the segment pq. If both ends are well inside the slab's sides, no shorter move frees
// that segment than the one out of the nearer of the two faces.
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

  // Null if it has none.
  const Face* oppositeOf(const Face& face) const {
    constexpr double kOpposite = -1 + 1e-12;  // the cosine
    for (const Face& other : std::span(faces_, count_)) {
      if (dot(other.normal, face.normal) < kOpposite) return &other;
    }
    return nullptr;
  }

  double heightOverOthers(const Face* except, const Face* and_except, const Vec3d& point) const {
    double highest = -INFINITY;
    for (const Face& face : std::span(faces_, count_))
      highest =
          max(highest, &face == except || &face == and_except ? -INFINITY : face.heightOf(point));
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
  const auto isFlat = [&](const Faces::Face* face) {
    return face && face->outer - face->inner <= kFlatShare * solid.model.opt.ccd_tolerance;
  };
  const auto tipOver = [&](const Faces::Face* face) {
    const Vec3d normal = solid.axes * face->normal;
    const Vec3d tip = other.support(-normal);
    const Vec3d local = solid.toLocal(tip);
    const double height = dot(local, face->normal) - face->outer;
    return std::pair(Separation{height, tip - normal * height, normal}, local);
  };
  const Faces::Face* front = &faces.facing(solid.toLocal(other.pos));
  if (!isFlat(front)) return {};
  const auto [by_front, p] = tipOver(front);
  const double height = by_front.distance;
  if (height > limit ||
      faces.heightOverOthers(front, front, p - front->normal * max(height, 0)) <= min(height, 0))
    return by_front;

  const Faces::Face* back = faces.oppositeOf(*front);
  if (height >= 0 || !isFlat(back) || faces.heightOverOthers(front, back, p) > height) return {};
  const auto [by_back, q] = tipOver(back);
  const Separation& nearer = by_back.distance > height ? by_back : by_front;
  if (faces.heightOverOthers(front, back, q) > nearer.distance) return {};
  return nearer;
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
