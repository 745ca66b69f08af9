#include "engine/collision/seams.h"

#include "engine/collision/convex/convex.h"
#include "engine/collision/convex/feature.h"
#include "engine/collision/primitive/primitives.h"

namespace supple {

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
  Vec3d in_other = other_.support(point - other_.pos);
  // `corner` is one of the face's. Most faces are ruled out by it alone.
  const auto offer = [&](const Vec3d& normal, const Vec3d& corner) {
    if (dot(other_.pos - corner, normal) <= 0 || dot(corner - in_other, normal) >= least_depth)
      return;
    const double level = dot(piece_.support(normal), normal);
    in_other = other_.support(-normal);
    const double depth = level - dot(in_other, normal);
    if (depth >= least_depth || dot(other_.pos, normal) <= level) return;
    const Vec3d on_face = point + normal * (level - dot(point, normal));
    const auto covers = [&](const Shape* neighbor) {
      return isNear(*neighbor, on_face + normal * (3 * kFlush), kFlush);
    };
    const auto adjoins = [&](const Shape* neighbor) {
      return isNear(*neighbor, on_face, 2 * kFlush);
    };
    if (std::ranges::any_of(neighbors_, covers) || std::ranges::none_of(neighbors_, adjoins))
      return;
    best = normal;
    least_depth = depth;
  };
  const Model& m = piece_.model;
  if (piece_.type == mjGEOM_BOX) {
    for (int i : upTo(3)) {
      for (const Vec3d& normal : {piece_.axes.column(i), -piece_.axes.column(i)})
        offer(normal, piece_.pos + normal * piece_.size[i]);
    }
  } else {
    for (int polygon : run(m.mesh_polyadr[piece_.data], m.mesh_polynum[piece_.data])) {
      const int vertex = m.mesh_vertadr[piece_.data] + m.mesh_polyvert[m.mesh_polyvertadr[polygon]];
      offer(piece_.axes * m.mesh_polynormal[polygon],
            piece_.toWorld(Vec3d::load(m.mesh_vert[vertex].data())));
    }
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
