// A convex shape against the triangles of a concave mesh, in the mesh's frame.
//
// Each triangle that the shape reaches offers a plane to push it out of. With s(n) the shape's
// farthest point against n, and a on the plane, the push is  n . (a - s(n)).
//
//   A face offers its own plane, and holds the side of the shape that lies over it.
//   A ridge offers the plane that GJK or EPA finds, if the surface around it is all behind that.
//
// So the inner edges of a flat or hollow stretch are never felt. The planes are taken from the
// least push to the greatest, and one is passed over if an earlier push already frees the place.
// That is what keeps the top of a step from lifting a shape that is pressed into its side.
//
// A thin shape can cut through faces with no part of it over them. The last resort is then a chord
// of the shape that starts on such a face, and whose deepest point leaves by the nearest way.
#include "engine/collision/convex/feature.h"
#include "engine/collision/mesh/concave.h"
#include "engine/collision/mesh/elsewhere.h"
#include "engine/collision/mesh/near_faces.h"
#include "engine/collision/primitive/primitives.h"

namespace supple {
namespace {

using primitives::kFlushAngle;

constexpr double kFlushCosine = 1 - 0.5 * kFlushAngle * kFlushAngle;
constexpr double kSameCosine = 1 - 1e-8;
// The sine of the angle by which the surface may rise toward a ridge's normal. It allows for EPA's
// error on curved shapes.
constexpr double kOutwardAngle = 0.02;

// The shape is clear of it once it has moved by -distance along the normal.
struct Plane {
  double heightOf(const Vec3d& point) const { return dot(point, normal) - level; }

  Vec3d normal;
  double level, distance;
};

struct Offer {
  int face;
  Plane plane;
  bool touches;                   // known to be within the margin of the shape
  std::optional<Vec3d> on_ridge;  // the contact's position, if the plane is a ridge's
};

class SurfaceCollider {
 public:
  SurfaceCollider(const Shape& mesh, const Shape& convex, double margin, bool only_hollows,
                  Arena& scratch)
      : surface_(mesh.model, mesh.data),
        shape_(convex.in(mesh)),
        margin_(margin),
        rounding_(surface_.rounding()),
        only_hollows_(only_hollows),
        reach_(margin),
        scratch_(scratch),
        offers_(scratch, 64),
        planes_(scratch, 16),
        found_(scratch, 64),
        faces_(scratch, 64) {}

  // Gives nothing if it may have only hollows, and the shape is near a ridge.
  std::optional<std::span<ContactPoint>> collide() {
    forFacesNear(surface_, shape_, reach_, [&](int face) { consider(face); });
    if (std::isinf(reach_) && reach_ < 0) return {};
    std::ranges::sort(offers_, {},
                      [](const Offer& o) { return std::pair(-o.plane.distance, o.face); });
    ArenaList<Offer> unheld(scratch_, 16);
    for (const Offer& offer : offers_) {
      if (!take(offer) && offer.plane.distance + shape_.rounding() < 0) unheld.push(offer);
    }
    ArenaList<Offer> pierced(scratch_, 16);
    for (const Offer& offer : unheld) {
      if (isResolved(offer) || !touches(offer) || takeBuriedRidges(offer.face)) continue;
      addBuriedPoint(offer);
      pierced.push(offer);
    }
    if (found_.size() == 0) addWayOut();
    dropInnerWalls();
    addChords(pierced);
    return found_;
  }

 private:
  double lowestAlong(const Vec3d& normal) const {
    return dot(support_(-normal), normal) - (support_.inset + shape_.rounding());
  }

  void consider(int face) {
    const TriangleCorners corners = surface_.cornersOf(face);
    const Vec3d area = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (isZero(area)) return;
    const bool is_behind = dot(shape_.pos - corners[0], area) < 0;
    const Vec3d normal = area / (is_behind && !surface_.isSolid() ? -norm(area) : norm(area));
    const double level = dot(corners[0], normal);
    const Plane plane{normal, level, lowestAlong(normal) - level};
    if (plane.distance > margin_) return;
    if (is_behind && surface_.isSolid() && level + lowestAlong(-normal) > margin_) return;
    if (!surface_.hasRidgeToward(face, normal)) return offers_.push({face, plane, false, {}});
    if (only_hollows_) {
      reach_ = -INFINITY;
      return;
    }

    const auto closest =
        closestPoints(TriangleShape(shape_.model, corners), shape_, margin_, scratch_);
    if (!closest) return;
    const Vec3d& way = closest->normal;
    const double cosine = dot(way, normal);
    // Nothing pushes from the back of a solid's face, but by a sharp ridge.
    const bool is_of_ridge = abs(cosine) < kSameCosine &&
                             surface_.peaksOn(face, closest->on(0), way, kOutwardAngle) &&
                             (cosine > -kFlushCosine || !surface_.isSolid());
    if (is_of_ridge)
      offers_.push({face, {way, dot(closest->on(0), way), closest->distance}, true, closest->pos});
    const bool core_overlaps = closest->distance + shape_.rounding() <= 0;
    if (cosine > kFlushCosine || (core_overlaps && !is_of_ridge))
      offers_.push({face, plane, true, {}});
  }

  bool touches(const Offer& offer) const {
    return offer.touches ||
           closestPoints(TriangleShape(shape_.model, surface_.cornersOf(offer.face)), shape_,
                         margin_, scratch_, nullptr, 0);
  }

  bool reaches(const Vec3d& point, double depth) const {
    constexpr double kSlack = 0.25;  // of the depth, for a tip that leans
    const Shape probe(shape_.model, mjGEOM_SPHERE, point, Vec3d{});
    return closestPoints(probe, shape_, kSlack * depth, scratch_, nullptr, 0).has_value();
  }

  bool isTaken(const Plane& plane) const {
    return std::ranges::any_of(planes_, [&](const Plane& taken) {
      return dot(taken.normal, plane.normal) > kSameCosine &&
             abs(taken.distance - plane.distance) <= rounding_;
    });
  }

  // Whether a push in another direction than this frees all these points of the surface.
  bool isFreed(std::span<const Vec3d> points, const Vec3d& normal) const {
    return std::ranges::any_of(planes_, [&](const Plane& taken) {
      const auto isBehind = [&](const Vec3d& point) { return taken.heightOf(point) <= rounding_; };
      return dot(taken.normal, normal) < kFlushCosine && std::ranges::all_of(points, isBehind);
    });
  }

  void addFacePoints(const Offer& offer, Manifold& patch) const {
    const Plane& plane = offer.plane;
    Feature side = featureFacing(shape_, -plane.normal, kFlushAngle);
    side.clipTo(Feature::faceOf(surface_.cornersOf(offer.face), plane.normal), plane.normal);
    for (const Vec3d& point : std::span(side.corners, side.size)) {
      const double height = plane.heightOf(point);
      patch.add(height - shape_.rounding(), point - plane.normal * height, plane.normal);
    }
  }

  // Gives false if it holds nothing.
  bool take(const Offer& offer) {
    const Plane& plane = offer.plane;
    Manifold patch(margin_);
    if (offer.on_ridge) {
      addPatch(TriangleShape(shape_.model, surface_.cornersOf(offer.face)), shape_,
               {plane.distance, *offer.on_ridge, plane.normal, {}}, patch);
    } else {
      addFacePoints(offer, patch);
    }
    if (patch.size() == 0) return false;
    Vec3d middle{};
    for (const ContactPoint& point : patch) middle += point.on(0) / patch.size();
    if (isFreed({&middle, 1}, plane.normal)) return false;
    if (!isTaken(plane)) {
      // A shape that leans past a triangle can be far under its plane, and yet not reach the place.
      if (plane.distance < -convexTolerance(surface_.size()) && !reaches(middle, -plane.distance))
        return false;
      planes_.push(plane);
    }
    for (const ContactPoint& point : patch) add(point, offer.face);
    return true;
  }

  void add(const ContactPoint& point, int face) {
    found_.push(point);
    faces_.push(face);
  }

  // Whether the planes that have been taken leave a face nothing to hold.
  bool isResolved(const Offer& offer) const {
    constexpr double kLikeCosine = 0.9;
    constexpr double kDepthSlack = 1.05;
    const Plane& plane = offer.plane;
    const TriangleCorners corners = surface_.cornersOf(offer.face);
    return std::ranges::any_of(planes_, [&](const Plane& taken) {
      const auto isBehind = [&](const Vec3d& point) { return taken.heightOf(point) <= rounding_; };
      return (dot(taken.normal, plane.normal) > kLikeCosine &&
              kDepthSlack * taken.distance - rounding_ <= plane.distance) ||
             std::ranges::all_of(corners, isBehind);
    });
  }

  // A shape that has sunk under a ridge has a shorter way out of each small triangle, to its side.
  // So it meets the whole wedge that the ridge's faces span. Gives whether any holds it.
  bool takeBuriedRidges(int face) {
    const Vec3d half = coreBox(shape_).fullHalf();
    const double length = 4 * norm(half);
    const double deepest = 0.5 * surface_.thickness() - largest(-half);
    bool holds = false;
    for (int id : surface_.ridgesOf(face)) {
      if (id < 0) continue;
      const Ridge ridge = surface_.ridge(id);
      const Vec3d start = surface_.vertex(ridge.ends[0]);
      const Vec3d end = surface_.vertex(ridge.ends[1]);
      const Vec3d along = normalized(end - start);
      const auto [left, right] = surface_.slopesOf(ridge);
      const Vec3d arms[] = {along * length, along * -length, left * length, right * length};
      Shape wedge(shape_.model, kSimplex, start + along * dot(shape_.pos - start, along), Vec3d{});
      wedge.corners = arms;
      const auto closest = closestPoints(wedge, shape_, margin_, scratch_);
      if (!closest || closest->distance < -deepest) continue;
      // Where the ridge bends toward the shape, the point may be a little past both parts.
      const Vec3d point = closest->on(0);
      const Vec3d on_ridge = closestOnSegment(start, end, point);
      const double slack = rounding_ + 0.5 * abs(closest->distance + shape_.rounding());
      const Plane plane{closest->normal, dot(point, closest->normal), closest->distance};
      if (norm(point - on_ridge) <= slack && !isFreed({&on_ridge, 1}, plane.normal) &&
          surface_.peaksOn(face, on_ridge, plane.normal, kOutwardAngle))
        holds |= take({face, plane, true, closest->pos});
    }
    return holds;
  }

  // A capsule's core that has sunk under a ridge goes in by one face and out by another, and
  // touches none of those between. Gives the middle of that chord.
  std::optional<Vec3d> middleOfChord(const Offer& offer) const {
    if (shape_.type != mjGEOM_CAPSULE) return {};
    const Vec3d axis = shape_.zAxis();
    const Vec3d half = axis * -copysign(shape_.size.y, dot(axis, offer.plane.normal));
    const Ray core{shape_.pos - half, half * 2.0};
    const auto [a, b, c] = surface_.cornersOf(offer.face);
    Hit entry;
    hitTriangle(core, a, b, c, entry);
    if (entry.t < 0 || entry.t > 1) return {};
    const double start = entry.t + rounding_ / norm(core.direction);
    const double length = surface_.cast({core.at(start), core.direction}).t;
    if (length < 0 || start + length > 1) return {};
    return core.at(start + 0.5 * length);
  }

  // The shape's lowest point under a face may be over no face: in a crease it is beyond both sides.
  // Then it leaves by the nearest way.
  void addBuriedPoint(const Offer& offer) {
    const std::optional<Vec3d> on_chord = middleOfChord(offer);
    const Vec3d point = on_chord.value_or(shape_.support(-offer.plane.normal));
    if (isZero(point - last_buried_)) return;
    last_buried_ = point;
    const auto exit = surface_.nearest(point, surface_.distanceTo(offer.face, point) + rounding_);
    if (!exit || exit->distance < Surface::kTouching) return;
    const Vec3d normal = exit->offset / -exit->distance;
    const Vec3d on_surface = point - exit->offset;
    // A sheet has no inside, and a shape may reach around its rim.
    const bool is_buried = surface_.isSolid() ? exit->isBehind()
                                              : !surface_.isOnRim(exit->face, on_surface) &&
                                                    reaches(on_surface, exit->distance);
    if (!on_chord && (!is_buried || dot(shape_.pos - point, normal) < 0)) return;
    const double distance = -exit->distance - shape_.rounding();
    if (distance <= margin_)
      add({distance, on_surface + normal * (0.5 * distance), normal, {}}, exit->face);
  }

  // For the chord from where the shape cuts a face to its lowest point under that.
  std::optional<ContactPoint> contactOfChord(int face) const {
    const TriangleCorners corners = surface_.cornersOf(face);
    const TriangleShape triangle(shape_.model, corners);
    if (!closestPoints(triangle, shape_, 0, scratch_, nullptr, 0)) return {};
    Vec3d up = normalOf(corners.data());
    if (!surface_.isSolid() && dot(shape_.pos - corners[0], up) < 0) up = -up;
    const Vec3d entry = commonPoint(triangle, shape_);
    const Vec3d chord = shape_.support(-up) - up * shape_.rounding() - entry;
    if (dot(chord, up) > -rounding_) return {};
    const double through = surface_.cast({entry - up * rounding_, chord}).t;
    const Vec3d point = entry + chord * (through >= 0 && through < 1 ? 0.5 * through : 1);
    const auto exit = surface_.nearest(point, INFINITY);
    // From the very edge of the face, the chord may lead straight out.
    if (!exit || exit->distance < rounding_)
      return found_.size() == 0 ? closestPoints(triangle, shape_, 0, scratch_) : std::nullopt;
    // Past the middle of a wall, the nearest way leads on through it.
    const Vec3d way = dot(exit->offset, up) < 0 ? -exit->offset : up * dot(entry - point, up);
    return ContactPoint{-norm(way), point + way * 0.5, normalized(way), {}};
  }

  // Adds those that are much deeper than the other contacts tell, or in another place than all of
  // them. Of the two sides of a wall, the first has the least push.
  void addChords(std::span<const Offer> pierced) {
    constexpr double kMuchDeeper = 2;
    constexpr int kMostDoubts = 2;  // faces, of a place that is held already
    const bool is_held = found_.size() > 0;
    const double least = is_held ? -convexTolerance(surface_.size()) : 0;
    double much_deeper = least;
    for (const ContactPoint& point : found_)
      much_deeper = min(much_deeper, kMuchDeeper * point.distance + least);
    std::optional<Vec3d> side;
    for (int doubts = 0; const Offer& offer : pierced) {
      const auto [a, b, c] = surface_.cornersOf(offer.face);
      const bool is_new = !is_held || isElsewhere(found_, (a + b + c) / 3, offer.plane.normal);
      const double level = is_new ? least : much_deeper;
      if (offer.plane.distance > level || (!is_new && doubts++ >= kMostDoubts)) continue;
      const auto point = contactOfChord(offer.face);
      if (!point || point->distance > min(level, margin_)) continue;
      if (!side) side = point->normal;
      if (dot(point->normal, *side) > 0) found_.push(*point);
    }
  }

  // Of a shape whose center is inside the solid.
  void addWayOut() {
    const Vec3d center = shape_.toWorld(coreBox(shape_).center);
    const auto exit = surface_.exitFrom(center);
    if (!exit || exit->distance < Surface::kTouching) return;
    const Vec3d normal = exit->offset / -exit->distance;
    const double distance = -exit->distance - shape_.rounding();
    add({distance, center - exit->offset + normal * (0.5 * distance), normal, {}}, exit->face);
  }

  // A mesh of flush parts has walls between them, which lie wholly under the plane that holds the
  // shape. Such a wall is taken first while the shape has only just reached it.
  void dropInnerWalls() {
    if (found_.size() == 0) return;
    const ContactPoint deepest = *std::ranges::min_element(found_, {}, &ContactPoint::distance);
    const Plane lowest{deepest.normal, dot(deepest.on(0), deepest.normal), deepest.distance};
    size_t kept = 0;
    for (size_t i = 0; i < found_.size(); i++) {
      const ContactPoint& point = found_[i];
      const TriangleCorners corners = surface_.cornersOf(faces_[i]);
      const auto hides = [&](const Plane& taken, double like_cosine) {
        const auto isBehind = [&](const Vec3d& p) { return taken.heightOf(p) <= rounding_; };
        return taken.distance < point.distance && dot(taken.normal, point.normal) < like_cosine &&
               std::ranges::all_of(corners, isBehind);
      };
      // The rims of the parts lie in that plane, and a round shape meets them at any slight angle.
      const bool is_hidden =
          std::ranges::any_of(planes_,
                              [&](const Plane& taken) { return hides(taken, kFlushCosine); }) ||
          (hides(lowest, kSameCosine) && surface_.isOnRim(faces_[i], point.on(0)));
      if (!is_hidden) found_[kept++] = point;
    }
    found_.resize(kept);
  }

  const Surface surface_;
  const Shape shape_;
  const SupportMap support_{shape_};
  const double margin_, rounding_;
  const bool only_hollows_;
  double reach_;  // of the search for faces
  Arena& scratch_;
  ArenaList<Offer> offers_;
  ArenaList<Plane> planes_;  // that hold the shape
  ArenaList<ContactPoint> found_;
  ArenaList<int> faces_;  // of those
  Vec3d last_buried_{INFINITY, 0, 0};
};

}  // namespace

void surfaceConvex(const Shape& mesh, const Shape& convex, Arena& arena, Manifold& manifold) {
  const Scratch scratch(arena);
  const auto points = SurfaceCollider(mesh, convex, manifold.margin, false, arena).collide();
  if (points) addPatches(*points, mesh, false, manifold);
}

bool hollowHull(const Shape& mesh, const Shape& hull, Arena& arena, Manifold& manifold) {
  const Scratch scratch(arena);
  const auto points = SurfaceCollider(mesh, hull, manifold.margin, true, arena).collide();
  if (points) addPatches(*points, mesh, false, manifold);
  return points.has_value();
}

}  // namespace supple
