// A convex shape against the solid under a height field, in the field's frame.
//
// The solid is a union of prisms, one under each triangle. A true contact has a normal n that
// points out of the whole solid, not through a wall between two prisms, and a depth that is no more
// than the shortest move that frees the shape. With s(n) the shape's farthest point against n:
//
//   A face, with normal n and corner a, holds a point p of the shape over it:  d = n . (p - a).
//     If p is inside, no other part of the surface may be nearer to it. That is what keeps the top
//     of a step from lifting a shape that is pressed into its side.
//   An edge or a corner holds the shape only where the terrain is convex. GJK or EPA on the prism
//     gives n and d, which count if no terrain around the point rises toward n.
//
// So the seams of a flat or hollow stretch are never felt. These two rules find every contact of a
// shape whose core is outside, and nearly all of one that is sunk by less than a cell. A second
// pass takes the prisms that the shape would still overlap once those contacts had pushed it out.
#include <cassert>

#include "engine/collision/colliders.h"
#include "engine/collision/convex/convex.h"
#include "engine/collision/convex/feature.h"
#include "engine/collision/terrain/planes.h"
#include "engine/collision/terrain/round_on_terrain.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

// The sine of the angle within which a side of the shape is clipped to a face. It is wide, since
// only the corners within the margin are kept.
constexpr double kLyingAngle = 0.7;
// A normal from GJK or EPA is the face's own if its cosine with that is over this.
constexpr double kFaceCosine = 1 - 1e-10;
// In radians, how far terrain may rise toward a normal that still counts as outward. The second
// pass allows for EPA's error on curved shapes.
constexpr double kOutwardAngle = 1e-3, kRoughOutwardAngle = 0.02;
// In cells. A point this shallow under a face is nearest to that face or to one that adjoins it.
constexpr double kShallow = 0.35;
// The share of a point's depth under a face by which other terrain may be nearer to it.
constexpr double kDepthTolerance = 0.01;

class TerrainCollider {
 public:
  TerrainCollider(const Shape& field, const Shape& shape, double margin, Arena& scratch)
      : terrain_(field.model, field.data),
        shape_(shape.in(field)),
        margin_(margin),
        scratch_(scratch),
        found_(scratch, 64),
        unresolved_(scratch, 16) {}

  std::span<ContactPoint> collide() {
    boundShape();
    const Bounds solid{{-terrain_.half_width, -terrain_.half_length, -terrain_.base},
                       {terrain_.half_width, terrain_.half_length, INFINITY}};
    if (!bounds_.overlaps(solid)) return {};
    if (terrain_.highestUnder(bounds_.low, bounds_.high) < bounds_.low.z) return {};
    chooseBottom();
    terrain_.forEachTriangle(bounds_.low, bounds_.high,
                             [&](const Terrain::Triangle& triangle) { collideWith(triangle); });
    if (unresolved_.size() > 0) resolveOverlaps();
    return found_;
  }

 private:
  // A prism that the shape's core overlaps, and the shortest move out of that prism alone.
  struct Overlap {
    TriangleCorners top;
    ContactPoint contact;
  };

  // A triangle under which the core reaches deeper than its contacts do.
  struct Unresolved {
    TriangleCorners top;
    std::optional<ContactPoint> contact;  // with its prism, if that has been found
  };

  double reach() const { return shape_.rounding() + max(margin_, 0); }

  void boundShape() {
    const auto extent = [&](const Vec3d& way) { return dot(shape_.localSupport(way), way); };
    const bool symmetric = shape_.type < mjGEOM_MESH;
    for (int i : upTo(3)) {
      const double ahead = extent(shape_.axes[i]);
      bounds_.low[i] = shape_.pos[i] - (symmetric ? ahead : extent(-shape_.axes[i])) - reach();
      bounds_.high[i] = shape_.pos[i] + ahead + reach();
    }
  }

  // A shape that sticks out of the bottom came from below if it is wholly under the surface and the
  // way down is the shorter. If not, the base is just thin, and the prisms reach farther down than
  // the shape could ever leave by.
  void chooseBottom() {
    prism_depth_ = terrain_.base;
    if (!(bounds_.low.z < -terrain_.base)) return;
    const Vec3d up = Vec3d::axis(2), top = shape_.support(up) + up * shape_.rounding();
    const double way_up = shape_.rounding() - terrain_.heightAbove(shape_.support(-up));
    from_below_ = terrain_.heightAbove(top) < 0 && top.z + terrain_.base < way_up;
    if (!from_below_ && terrain_.isOver(shape_.pos))
      prism_depth_ = min(bounds_.high.z - 2 * bounds_.low.z, mjMAXVAL) + terrain_.height;
  }

  static Feature faceOf(const TriangleCorners& top) {
    return Feature::faceOf(top, normalOf(top.data()));
  }

  static double heightOver(const Feature& face, const Vec3d& point) {
    return dot(point - face.corners[0], face.normal);
  }

  void collideWith(const Terrain::Triangle& triangle) {
    const TriangleCorners top = terrain_.cornersOf(triangle);
    if (max(top[0].z, max(top[1].z, top[2].z)) < bounds_.low.z) return;
    if (separating_planes_.separate(top.data())) return;
    const Feature face = faceOf(top);
    const double core_height = heightOver(face, shape_.support(-face.normal));
    if (core_height - shape_.rounding() > margin_) return;

    const auto isConvex = [&](Terrain::Node node) {
      return terrain_.isConvexAt(node, top[0], face.normal);
    };
    if (from_below_ || std::ranges::any_of(triangle, isConvex)) {
      collideWithPrism(top, face, core_height);
    } else if (core_height >= 0) {
      addFacePoints(face);
    } else {
      const bool shallow = -core_height < kShallow * min(terrain_.dx, terrain_.dy);
      const double lowest = shallow ? addFacePoints(face) : addBuriedCorners(face);
      if (lowest > (1 - kDepthTolerance) * core_height) unresolved_.push({top, {}});
    }
  }

  void collideWithPrism(const TriangleCorners& top, const Feature& face, double core_height) {
    TriangleCorners local = top;
    const Shape prism = prismUnder(local);
    SeparatingAxisCache axis;
    const auto closest = closestPoints(prism, shape_, margin_, scratch_, &axis);
    if (!closest) {
      const Vec3d& normal = axis.direction;
      if (!isZero(normal))
        separating_planes_.add(normal, dot(shape_.support(-normal), normal) - reach());
    } else if (dot(closest->normal, face.normal) > kFaceCosine) {
      if (std::isinf(addFacePoints(face))) found_.push(*closest);
    } else if (terrain_.isOutwardAt(closest->on(0), closest->normal, kOutwardAngle)) {
      Manifold patch(margin_);
      addPatch(prism, shape_, *closest, patch);
      for (const ContactPoint& contact : patch) found_.push(contact);
    } else if (overlapsCore(*closest)) {  // otherwise a neighbor is nearer, and has the contact
      if (addBuriedCorners(face) > (1 - kDepthTolerance) * core_height)
        unresolved_.push({top, closest});
    }
  }

  bool overlapsCore(const ContactPoint& contact) const {
    return contact.distance + shape_.rounding() <= 0;
  }

  // The hull of the prisms under these points. It moves them into its own frame, whose origin is
  // where the search for the distance starts, and refers to them.
  Shape prismUnder(std::span<Vec3d> top) const {
    Vec3d center{};
    for (const Vec3d& point : top) center += point;
    center = Vec3d{center.x, center.y, 0} / static_cast<double>(top.size());
    for (Vec3d& point : top) point -= center;
    Shape prism(shape_.model, kPrism, center, Vec3d{0, 0, prism_depth_});
    prism.corners = top;
    return prism;
  }

  std::optional<ContactPoint> contactWithPrism(TriangleCorners top, double margin) const {
    return closestPoints(prismUnder(top), shape_, margin, scratch_);
  }

  ContactPoint contactAt(const Vec3d& core_point, const Vec3d& normal, double core_height) const {
    const double distance = core_height - shape_.rounding();
    return {distance, core_point - normal * (shape_.rounding() + 0.5 * distance), normal, {}};
  }

  // The next two give the least height over the face of the core points that they added, or
  // infinity. This one clips the shape's lowest side to the face.
  double addFacePoints(const Feature& face) {
    Feature side = featureFacing(shape_, -face.normal, kLyingAngle);
    side.clipTo(face, face.normal);
    double lowest = INFINITY;
    for (const Vec3d& point : std::span(side.corners, side.size)) {
      const double height = heightOver(face, point);
      if (height - shape_.rounding() > margin_) continue;
      found_.push(contactAt(point, face.normal, height));
      lowest = min(lowest, height);
    }
    return lowest;
  }

  // This one takes only that side's own corners, since each must be checked against all the
  // terrain around it.
  double addBuriedCorners(const Feature& face) {
    const Feature side = featureFacing(shape_, -face.normal, kLyingAngle);
    double lowest = INFINITY;
    for (const Vec3d& point : std::span(side.corners, side.size)) {
      const double height = heightOver(face, point);
      if (height - shape_.rounding() > margin_) continue;
      const auto isInside = [&](int i) {
        const Vec3d edge = face.corners[(i + 1) % 3] - face.corners[i];
        return dot(cross(edge, point - face.corners[i]), face.normal) >= 0;
      };
      if (!(isInside(0) && isInside(1) && isInside(2))) continue;
      if (height < 0 && (!isBuried(point) || nearerExit(point, -height))) continue;
      found_.push(contactAt(point, face.normal, height));
      lowest = min(lowest, height);
    }
    return lowest;
  }

  bool isBuried(const Vec3d& point) const {
    return !from_below_ && terrain_.isOver(point) && terrain_.heightAbove(point) < 0;
  }
  std::optional<Vec3d> nearerExit(const Vec3d& point, double depth) const {
    return terrain_.exitWithin(point, (1 - kDepthTolerance) * depth);
  }

  // The second pass. Each contact that it adds spares the triangles behind its plane.
  void resolveOverlaps() {
    ContactPlanes planes(shape_, scratch_);
    for (const ContactPoint& contact : found_) planes.add(contact);
    const auto add = [&](const std::optional<ContactPoint>& contact) {
      if (contact && contact->distance <= margin_ && planes.add(*contact)) found_.push(*contact);
    };

    ArenaList<Overlap> overlaps(scratch_, 16);
    for (const auto& [top, known] : unresolved_) {
      if (planes.cover(top.data()) || separating_planes_.separate(top.data())) continue;
      const auto contact = known ? known : contactWithPrism(top, -shape_.rounding());
      if (!contact) continue;
      add(deepestBuriedPoint(faceOf(top)));
      overlaps.push({top, *contact});
    }
    const auto covered = std::ranges::remove_if(
        overlaps, [&](const Overlap& overlap) { return planes.cover(overlap.top.data()); });
    overlaps.resize(overlaps.size() - covered.size());
    if (overlaps.size() == 0) return;

    if (overlaps.size() > 1 || shape_.rounding() > 0) add(contactWithHull(overlaps));
    // What is left is a saddle. Each prism's own depth is at most the true one, and its normal
    // gives way to the face's where it would catch on a seam.
    constexpr double kSeamCosine = 0.5;
    std::ranges::sort(overlaps, {}, [](const Overlap& o) { return o.contact.distance; });
    for (auto [top, contact] : overlaps) {
      if (planes.cover(top.data())) continue;
      const Vec3d face_normal = normalOf(top.data());
      const bool is_seam = dot(contact.normal, face_normal) < kSeamCosine &&
                           !terrain_.isOutwardAt(contact.on(0), contact.normal, kRoughOutwardAngle);
      if (is_seam) contact.normal = face_normal;
      add(contact);
    }
  }

  // The shape's lowest point under the plane of a face, wherever it lies: in a crease it is over
  // neither side. If that point has a nearer way out, the search goes on from the plane there.
  std::optional<ContactPoint> deepestBuriedPoint(const Feature& face) const {
    constexpr int kMostPlanes = 4;
    Vec3d normal = face.normal, on_plane = face.corners[0];
    for ([[maybe_unused]] int attempt : upTo(kMostPlanes)) {
      const Vec3d point = shape_.support(-normal);
      const double height = dot(point - on_plane, normal);
      if (!(height < 0) || !isBuried(point)) break;
      const std::optional<Vec3d> exit = nearerExit(point, -height);
      if (!exit) return contactAt(point, normal, height);
      normal = normalized(*exit);
      on_plane = point + *exit;
    }
    return {};
  }

  // A ridge that is deep in the shape spans many prisms, each of which has a shorter way out to
  // its side. Their hull is the ridge itself, if the contact with it lies on the terrain.
  std::optional<ContactPoint> contactWithHull(std::span<const Overlap> overlaps) const {
    ArenaList<Vec3d> points(scratch_, 3 * overlaps.size());
    Bounds window;
    for (const Overlap& overlap : overlaps) {
      for (const Vec3d& corner : overlap.top) {
        points.push(corner);
        window.include(corner);
      }
    }
    // A capsule's core is so thin that it would leave the hull of its own prisms sideways.
    if (const double r = shape_.rounding(); r > 0) {
      const Vec3d around{r, r, 0};
      terrain_.forEachTriangle(window.low - around, window.high + around, [&](const auto& nodes) {
        const TriangleCorners top = terrain_.cornersOf(nodes);
        if (!contactWithPrism(top, 0)) return;
        for (const Vec3d& corner : top) points.push(corner);
      });
    }
    const auto contact = closestPoints(prismUnder(points), shape_, margin_, scratch_);
    if (!contact) return {};
    const Vec3d point = contact->on(0);
    const bool is_true = terrain_.heightAbove(point) <= kDepthTolerance * abs(contact->distance) &&
                         terrain_.isOutwardAt(point, contact->normal, kRoughOutwardAngle);
    return is_true ? contact : std::nullopt;
  }

  Terrain terrain_;
  Shape shape_;
  Bounds bounds_;  // of the shape and its margin
  double prism_depth_ = 0;
  bool from_below_ = false;
  SeparatingPlanes separating_planes_;
  double margin_;
  Arena& scratch_;
  ArenaList<ContactPoint> found_;
  ArenaList<Unresolved> unresolved_;
};

std::span<ContactPoint> findContacts(const Shape& field, const Shape& shape, double margin,
                                     Arena& scratch) {
  if (shape.type == mjGEOM_SPHERE || shape.type == mjGEOM_CAPSULE) {
    const RoundShape round{field.toLocal(shape.pos), field.axes.toLocal(shape.zAxis()),
                           shape.type == mjGEOM_CAPSULE ? shape.size.y : 0, shape.size.x};
    ArenaList<ContactPoint> found(scratch, 16);
    if (collideRound({field.model, field.data}, round, margin, found))
      return {found.begin(), found.end()};
  }
  return TerrainCollider(field, shape, margin, scratch).collide();
}

}  // namespace

void heightFieldConvex(const Shape& field, const Shape& shape, Arena& arena, Manifold& manifold) {
  assert(field.type == mjGEOM_HFIELD);
  const Scratch scratch(arena);
  addPatches(findContacts(field, shape, manifold.margin, arena), field, shape.isSmooth(), manifold);
}

}  // namespace supple
