#include "engine/collision/seams.h"

#include "engine/collision/convex/convex.h"
#include "engine/collision/convex/feature.h"
#include "engine/collision/primitive/primitives.h"

namespace supple {
namespace {

struct FaceBound {
  double depth;  // the other shape is at least so far behind the face's plane
  Vec3d normal;  // in the piece's frame
};

// The faces of a piece that the center of the other shape may be in front of, by rising bound.
std::span<FaceBound> facesByDepth(const Shape& piece, const Shape& other, Arena& arena) {
  const Vec3d center = piece.toLocal(other.pos);
  Vec3d extremes[6];
  for (int i : upTo(6))
    extremes[i] = piece.toLocal(other.support(piece.axes.column(i % 3) * (i < 3 ? 1.0 : -1.0)));

  ArenaList<FaceBound> faces(arena, 64);
  const auto offer = [&](const Vec3d& normal, const Vec3d& corner) {
    if (dot(center - corner, normal) <= 0) return;
    double depth = -INFINITY;
    for (const Vec3d& extreme : extremes) depth = max(dot(corner - extreme, normal), depth);
    faces.push({depth, normal});
  };
  const Model& m = piece.model;
  if (piece.type == mjGEOM_BOX) {
    for (int i : upTo(3)) {
      for (const Vec3d& normal : {Vec3d::axis(i), -Vec3d::axis(i)})
        offer(normal, normal * piece.size[i]);
    }
  } else {
    for (int polygon : run(m.mesh_polyadr[piece.data], m.mesh_polynum[piece.data])) {
      const int vertex = m.mesh_vertadr[piece.data] + m.mesh_polyvert[m.mesh_polyvertadr[polygon]];
      offer(m.mesh_polynormal[polygon], Vec3d::load(m.mesh_vert[vertex].data()));
    }
  }
  std::ranges::sort(faces, {}, &FaceBound::depth);
  return {faces.begin(), faces.end()};
}

}  // namespace

bool Seam::isNear(const Shape& shape, const Vec3d& point, double distance) const {
  const Shape probe(shape.model, mjGEOM_SPHERE, point, Vec3d{});
  return closestPoints(probe, shape, distance, arena_, nullptr, 0).has_value();
}

bool Seam::holdsAt(const Shape& neighbor, const Vec3d& point, double margin) const {
  return isNear(neighbor, point, kFlush) &&
         closestPoints(neighbor, other_, margin, arena_, nullptr, 0);
}

bool Seam::isHidden(const ContactPoint& point, double margin) const {
  const Vec3d on_piece = point.on(side_);
  const Vec3d outward = side_ ? -point.normal : point.normal;
  return std::ranges::any_of(neighbors_, [&](const Shape* neighbor) {
    return dot(neighbor->support(outward) - on_piece, outward) > kFlush &&
           holdsAt(*neighbor, on_piece, margin);
  });
}

// The normal of a face that a neighbor carries on, if the point's own normal leans over that.
std::optional<Vec3d> Seam::faceLeanedFrom(const ContactPoint& point, double margin) const {
  const Vec3d outward = side_ ? -point.normal : point.normal;
  const Feature face = featureFacing(piece_, outward, primitives::kFlushAngle);
  if (!face.isFace() || norm(outward - face.normal) < kLeastLean) return {};
  const auto carriesOn = [&](const Shape* neighbor) {
    return abs(dot(neighbor->support(face.normal) - face.corners[0], face.normal)) <= kFlush &&
           holdsAt(*neighbor, point.on(side_), margin);
  };
  if (std::ranges::none_of(neighbors_, carriesOn)) return {};
  return face.normal;
}

// The normal of the face by which the other side is freed soonest, of those that it is in front of,
// and that are open to the air beside the seam.
std::optional<Vec3d> Seam::openFaceNear(const Vec3d& point) const {
  std::optional<Vec3d> best;
  double least_depth = INFINITY;
  Scratch scratch(arena_);
  for (const auto& [bound, local] : facesByDepth(piece_, other_, scratch.arena())) {
    if (bound >= least_depth) break;
    const Vec3d normal = piece_.axes * local;
    const double level = dot(piece_.support(normal), normal);
    const double depth = level - dot(other_.support(-normal), normal);
    if (depth >= least_depth || dot(other_.pos, normal) <= level) continue;
    const Vec3d on_face = point + normal * (level - dot(point, normal));
    const auto covers = [&](const Shape* neighbor) {
      return isNear(*neighbor, on_face + normal * (3 * kFlush), kFlush);
    };
    const auto adjoins = [&](const Shape* neighbor) {
      return isNear(*neighbor, on_face, 2 * kFlush);
    };
    if (std::ranges::none_of(neighbors_, adjoins) || std::ranges::any_of(neighbors_, covers))
      continue;
    best = normal;
    least_depth = depth;
  }
  return best;
}

bool Seam::mend(Manifold& manifold) const {
  const auto hidden = [&](const ContactPoint& point) { return isHidden(point, manifold.margin); };
  if (manifold.size() == 0) return false;
  const ContactPoint& deepest = *std::ranges::min_element(manifold, {}, &ContactPoint::distance);
  std::optional<Vec3d> normal = faceLeanedFrom(deepest, manifold.margin);
  if (!normal && std::ranges::all_of(manifold, hidden)) normal = openFaceNear(deepest.on(side_));
  if (!normal) return false;
  const Feature face = featureFacing(piece_, *normal, primitives::kFlushAngle);
  if (!face.isFace()) return false;
  const auto heightOf = [&](const Vec3d& point) { return dot(point - face.corners[0], *normal); };

  Feature lowest = featureFacing(other_, -*normal, primitives::kFlushAngle);
  const Vec3d tip = lowest.corners[0];
  lowest.clipTo(face, *normal);
  // A tip may be over the seam itself, and so over neither face.
  if (lowest.size == 0 && isNear(piece_, tip - *normal * heightOf(tip), kFlush)) lowest.add(tip);

  ContactPoint patch[std::size(lowest.corners)];
  size_t count = 0;
  for (const Vec3d& corner : std::span(lowest.corners, lowest.size)) {
    const double distance = heightOf(corner) - other_.rounding();
    if (distance > manifold.margin) continue;
    const Vec3d pos = corner - *normal * (other_.rounding() + 0.5 * distance);
    patch[count++] = {distance, pos, side_ ? -*normal : *normal, {}};
  }
  manifold.clear();
  for (int i : upTo(keepCorners({patch, count}))) manifold.add(patch[i]);
  return true;
}

}  // namespace supple
