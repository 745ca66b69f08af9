// A concave mesh is first taken as its hull. Hulls that are apart need no more. Nor do hulls that
// touch only at points of the true surface: those contacts are real, and what parts the hulls parts
// the meshes. So a mug on a table costs what its hull does, and the triangles decide the rest.
#include "engine/collision/mesh/concave.h"

#include "engine/collision/colliders.h"
#include "engine/collision/convex/feature.h"
#include "engine/collision/mesh/concave_gap.h"
#include "engine/collision/mesh/near_faces.h"

namespace supple {
namespace {

constexpr double kBlow = 2e-3;  // m; deeper than any load rests

// What lies in a hollow could also leave the hull through the wall, at points of the true surface.
// But that takes a move of its own whole width, which is much more than this.
double deepestOfHulls(const Shape& first, const Shape& second) {
  constexpr double kShare = 0.5;  // of the least half-width
  const auto boundBy = [](const Shape& shape) {
    return shape.type == mjGEOM_HFIELD ? INFINITY : -kShare * largest(-coreBox(shape).fullHalf());
  };
  return min(first.is_concave ? boundBy(second) : INFINITY,
             second.is_concave ? boundBy(first) : INFINITY);
}

bool isWider(const Shape& first, const Shape& second) {
  return largest(coreBox(first).half) > largest(coreBox(second).half);
}

// Whether a face of a convex shape is as good as a plane for a mesh that is this deep under it. It
// is if the mesh is nowhere past its edges, and so cannot reach around it. It also is for the
// moment of a blow, in which the mesh's tip is deep in the shape and has no shorter way out.
bool actsAsPlane(const Shape& convex, const Shape& mesh, const Vec3d& outward, double depth) {
  constexpr double kSquareAngle = 1e-3;  // rad
  const Feature face = featureFacing(convex, outward, kSquareAngle);
  if (!face.isFace()) return false;
  const Vec3d winding = cross(face.corners[1] - face.corners[0], face.corners[2] - face.corners[0]);
  const Vec3d axis = face.normal * copysign(1.0, dot(winding, face.normal));
  const auto allSides = [&](auto holds) {
    for (int i = 0, previous = face.size - 1; i < face.size; previous = i++) {
      if (!holds(face.corners[i], cross(face.corners[i] - face.corners[previous], axis)))
        return false;
    }
    return true;
  };
  const double radius = boundingRadius(mjGEOM_MESH, coreBox(mesh));
  const auto isWithin = [&](const Vec3d& corner, const Vec3d& aside) {
    return dot(corner - mesh.pos, aside) >= radius * norm(aside) ||
           dot(mesh.support(aside) - corner, aside) <= 0;
  };
  if (allSides(isWithin)) return true;
  const Vec3d tip = mesh.support(-outward);
  const auto isStruckWithin = [&](const Vec3d& corner, const Vec3d& aside) {
    return dot(corner - tip, aside) >= depth * norm(aside);
  };
  return depth > kBlow && dot(tip - convex.support(-outward), outward) > 0 &&
         allSides(isStruckWithin);
}

// Whether a mesh's own surface is so deep in a slab that its hull, which is this deep, may stand
// for it. That is so in a blow that takes it half as deep, where very many triangles would be
// buried. It is also so if it reaches the very middle, which no step allows: it was put there, and
// its triangles would hold it from both sides.
bool isBuried(const Shape& mesh, const Shape& slab, double depth_of_hull, Arena& scratch) {
  constexpr double kBuriedShare = 0.9;  // of the slab's least half-width
  constexpr int kMostTries = 8;
  const Model& m = mesh.model;
  const Shape placed = slab.in(mesh);
  const CoreBox box = coreBox(slab);
  const double depth = min(-kBuriedShare * largest(-box.half), max(0.5 * depth_of_hull, kBlow));
  if (box.rounding > 0 || !(depth > 0) || depth > depth_of_hull) return false;
  const Vec3d half = box.half - Vec3d{depth, depth, depth};
  Shape middle(m, mjGEOM_BOX, placed.toWorld(box.center), half);
  middle.axes = placed.axes;

  const Surface surface(m, mesh.data);
  bool is_cut = false;
  double reach = 0;
  int tries = 0;
  forFacesNear(surface, middle, reach, [&](int face) {
    Feature part = Feature::faceOf(surface.cornersOf(face), {});
    for (int i : upTo(3)) {
      for (const Vec3d& outward : {middle.axes.column(i), -middle.axes.column(i)})
        part.clip(outward, dot(outward, middle.pos) + half[i]);
    }
    // A hull does not fill its box.
    if (part.size > 0) {
      const Shape probe(m, mjGEOM_SPHERE, part.corners[0], Vec3d{});
      tries++;
      is_cut = closestPoints(probe, placed, -kBuriedShare * depth, scratch).has_value();
    }
    if (is_cut || tries == kMostTries) reach = -INFINITY;
  });
  return is_cut;
}

bool isOnSurface(const Shape& shape, const Vec3d& point) {
  if (!shape.is_concave) return true;
  const Surface surface(shape.model, shape.data);
  const double tolerance = surface.rounding() + 4 * shape.model.opt.ccd_tolerance;
  // A tree that predates an edit of the vertices can tell nothing.
  return surface.nearest(shape.toLocal(point), tolerance) ||
         !treeSeemsCurrent(shape.model, shape.data);
}

bool isReal(const Shape& first, const Shape& second, const ContactPoint& point) {
  return isOnSurface(first, point.on(0)) && isOnSurface(second, point.on(1));
}

// Only with a wider convex shape may the hull be right past deepestOfHulls.
bool isSlabFor(const Shape& mesh, const Shape& other) {
  return !other.is_concave && isWider(other, mesh);
}

// Whether a hull stands for its mesh against a slab, wherever it touches.
bool slabTakesHull(const Shape& first, const Shape& second, const ContactPoint& of_hulls,
                   Arena& scratch) {
  const Shape& mesh = first.is_concave ? first : second;
  const Shape& other = first.is_concave ? second : first;
  const double depth = -of_hulls.distance;
  const Vec3d outward = first.is_concave ? -of_hulls.normal : of_hulls.normal;
  return isSlabFor(mesh, other) &&
         (actsAsPlane(other, mesh, outward, depth) || isBuried(mesh, other, depth, scratch));
}

// The search of two hulls may stop at this depth.
double deepestToFind(const Shape& first, const Shape& second) {
  const bool has_slab = first.is_concave ? isSlabFor(first, second) : isSlabFor(second, first);
  return has_slab ? INFINITY : deepestOfHulls(first, second);
}

// The same shortcut again, for the hull of the smaller mesh against the triangles of the larger: as
// a mug lies in a bowl, or a robot stands in a room.
bool settleInHollow(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold) {
  const bool swapped = isWider(second, first);
  const Shape& smaller = swapped ? first : second;
  Manifold found(manifold.margin);
  const auto isOnSmaller = [&](const ContactPoint& point) {
    return isOnSurface(smaller, point.on(1));
  };
  if (!hollowHull(swapped ? second : first, smaller, scratch, found) ||
      !std::ranges::all_of(found, isOnSmaller))
    return false;
  if (swapped) {
    addReversed(found, manifold);
  } else {
    for (const ContactPoint& point : found) manifold.add(point);
  }
  return true;
}

void collideTriangles(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold) {
  if (first.type == mjGEOM_HFIELD) return heightFieldSurface(first, second, scratch, manifold);
  if (!second.is_concave) return surfaceConvex(first, second, scratch, manifold);
  if (first.is_concave) {
    if (!settleInHollow(first, second, scratch, manifold))
      surfaceSurface(first, second, scratch, manifold);
    return;
  }
  Manifold reversed(manifold.margin);
  surfaceConvex(second, first, scratch, reversed);
  addReversed(reversed, manifold);
}

// Branch and bound, for a concave mesh and a solid that do not overlap.
std::optional<ContactPoint> closestApart(const Shape& mesh, const Shape& other, double limit,
                                         Arena& scratch) {
  const Model& m = mesh.model;
  const Surface surface(m, mesh.data);
  const Shape placed = other.in(mesh);
  std::optional<ContactPoint> best;
  const auto offer = [&](int face, const Shape& shape) {
    const auto point =
        closestPoints(TriangleShape(m, surface.cornersOf(face)), shape, limit, scratch);
    if (!point) return;
    best = point;
    limit = point->distance;
  };
  if (other.is_concave) {
    const Surface second(m, other.data);
    forFacePairsNear(surface, second, placed, limit, [&](int face, int other_face) {
      TriangleCorners corners = second.cornersOf(other_face);
      for (Vec3d& corner : corners) corner = placed.toWorld(corner);
      offer(face, TriangleShape(m, corners));
    });
  } else {
    forFacesNear(surface, placed, limit, [&](int face) { offer(face, placed); });
  }
  if (!best) return {};
  return ContactPoint{best->distance, mesh.toWorld(best->pos), mesh.axes * best->normal, {}};
}

std::optional<ContactPoint> deepestOf(const Manifold& manifold) {
  if (manifold.size() == 0) return {};
  return *std::ranges::min_element(manifold, {}, &ContactPoint::distance);
}

// The mesh is no farther from the terrain than a vertex of its hull is.
std::optional<ContactPoint> closestOverTerrain(const Shape& field, const Shape& mesh, double limit,
                                               Arena& scratch) {
  Manifold of_hull(limit);
  heightFieldConvex(field, mesh, scratch, of_hull);
  const auto point = deepestOf(of_hull);
  if (!point || isReal(field, mesh, *point)) return point;
  Manifold own(min(limit, norm(mesh.support(-point->normal) - point->on(0))));
  heightFieldSurface(field, mesh, scratch, own);
  return deepestOf(own);
}

}  // namespace

void collideConcave(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold,
                    SeparatingAxisCache* cache) {
  assert(manifold.size() == 0);
  if (first.type == mjGEOM_HFIELD) {
    heightFieldConvex(first, second, scratch, manifold);
  } else {
    const auto closest =
        closestPoints(first, second, manifold.margin, scratch, cache, deepestToFind(first, second));
    if (!closest) return;
    if (slabTakesHull(first, second, *closest, scratch))
      return addPatch(first, second, *closest, manifold);
    if (-closest->distance > deepestOfHulls(first, second))
      return collideTriangles(first, second, scratch, manifold);
    addPatch(first, second, *closest, manifold);
  }
  if (std::ranges::all_of(manifold,
                          [&](const auto& point) { return isReal(first, second, point); }))
    return;
  manifold.clear();
  collideTriangles(first, second, scratch, manifold);
}

ConcaveGap gapOfConcave(const Shape& first, const Shape& second, double limit, double margin,
                        double enough, Arena& scratch) {
  assert(enough <= margin && margin <= limit);
  Manifold manifold(margin);
  if (first.type == mjGEOM_HFIELD) {
    collideConcave(first, second, scratch, manifold);
  } else {
    const double deepest = max(deepestToFind(first, second), -enough);
    const auto closest = closestPoints(first, second, limit, scratch, nullptr, deepest);
    if (!closest) return {limit, {}};
    if (closest->distance > enough || slabTakesHull(first, second, *closest, scratch) ||
        (-closest->distance <= deepestOfHulls(first, second) && isReal(first, second, *closest)))
      return {closest->distance, closest->normal};
    collideTriangles(first, second, scratch, manifold);
  }
  const auto deepest = deepestOf(manifold);
  return {deepest ? deepest->distance : margin, {}};
}

std::optional<ContactPoint> closestOfConcave(const Shape& first, const Shape& second, double limit,
                                             Arena& scratch) {
  if (first.type == mjGEOM_HFIELD) return closestOverTerrain(first, second, limit, scratch);
  const double deepest = deepestOfHulls(first, second);
  const auto of_hulls = closestPoints(first, second, limit, scratch, nullptr, deepest);
  if (!of_hulls || (of_hulls->distance >= -deepest && isReal(first, second, *of_hulls)))
    return of_hulls;
  if (of_hulls->distance < 0) {
    Manifold overlaps(min(limit, 0));
    collideTriangles(first, second, scratch, overlaps);
    if (overlaps.size() > 0) return deepestOf(overlaps);
  }
  if (first.is_concave) return closestApart(first, second, limit, scratch);
  auto point = closestApart(second, first, limit, scratch);
  if (point) point->normal = -point->normal;
  return point;
}

}  // namespace supple
