#include "engine/collision/flex/element.h"

#include "engine/collision/convex/convex.h"
#include "engine/data/quirks.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

// A triangle of radius r against spheres of center c and radius R, which may be 0. With q the
// triangle's closest point to c, the distance is |q - c| - R - r.
class TriangleCollider {
 public:
  TriangleCollider(const FlexElement& triangle, Manifold& manifold)
      : corners_(triangle.corners),
        radius_(triangle.radius),
        normal_(normalOf(corners_)),
        manifold_(manifold) {}

  void sphere(const Vec3d& center, double radius) {
    const double height = dot(center - corners_[0], normal_);
    if (abs(height) > radius + radius_ + manifold_.margin) return;
    addSphereAndPoint(center, radius, closestOnTriangle(corners_, normal_, center));
  }

  // Its ends against the face, and the triangle's corners against its side.
  void capsule(const Shape& capsule) {
    const Vec3d axis = capsule.zAxis();
    for (double end : {-capsule.size.y, capsule.size.y})
      sphere(capsule.pos + axis * end, capsule.size.x);
    for (const Vec3d& corner : std::span(corners_, 3)) {
      const double along = dot(corner - capsule.pos, axis);
      if (abs(along) < capsule.size.y)
        addSphereAndPoint(capsule.pos + axis * along, capsule.size.x, corner);
    }
  }

  // The corners of each against the faces of the other.
  void box(const Shape& box) {
    for (const Vec3d& corner : std::span(corners_, 3)) {
      const Vec3d local = box.toLocal(corner), past = abs(local) - box.size;
      const int axis = longestAxis(past);
      const Vec3d normal = box.axes.column(axis) * (local[axis] > 0 ? 1.0 : -1.0);
      manifold_.add(past[axis] - radius_, corner - normal * past[axis], normal);
    }
    for (int signs : upTo(8)) {
      const auto sign = [&](int bit) { return signs >> bit & 1 ? 1.0 : -1.0; };
      sphere(box.toWorld(scale(box.size, Vec3d{sign(0), sign(1), sign(2)})), 0);
    }
  }

 private:
  void addSphereAndPoint(const Vec3d& center, double radius, const Vec3d& on_triangle) {
    const Vec3d offset = on_triangle - center;
    if (squaredNorm(offset) > square(radius + radius_ + manifold_.margin)) return;
    const double length = norm(offset);
    const Vec3d normal = length < mjMINVAL ? normal_ : offset / length;
    manifold_.add(length - radius - radius_, center + normal * radius, normal);
  }

  const Vec3d* corners_;
  double radius_;
  Vec3d normal_;
  Manifold& manifold_;
};

// Runs the closed form for two geoms, which wants them in the order of their types.
void collideAsGeoms(const Shape& first, const Shape& second, Arena& scratch, Manifold& manifold) {
  if (first.type <= second.type) {
    return colliderFor(first.type, second.type)(first, second, scratch, manifold);
  }
  Manifold reversed(manifold.margin);
  colliderFor(second.type, first.type)(second, first, scratch, reversed);
  addReversed(reversed, manifold);
}

bool hasClosedForms(const Shape& shape) {
  return shape.type == mjGEOM_SPHERE || shape.type == mjGEOM_CAPSULE || shape.type == mjGEOM_BOX;
}

void addClosest(const Shape& first, const Shape& second, double limit, Arena& scratch,
                Manifold& manifold) {
  if (const auto point = closestPoints(first, second, limit, scratch)) manifold.add(*point);
}

// Corners alone miss an edge that lies across an edge, as cloth does on a thin rod.
void addCrossing(const Shape& geom, const FlexElement& triangle, Arena& scratch,
                 Manifold& manifold) {
  constexpr double kDeeper = 0.25;  // in radii: by this much it must beat the corners to be added
  double limit = manifold.margin;
  for (const ContactPoint& point : manifold)
    limit = min(limit, point.distance - kDeeper * triangle.radius);
  addClosest(geom, ElementShape(geom.model, triangle), limit, scratch, manifold);
}

// One point would let a triangle rock between two flat pads, until they met through it.
void addFlatPatch(const Shape& geom, const FlexElement& triangle, const ContactPoint& closest,
                  Manifold& manifold) {
  const auto grown = [](ContactPoint point, double by) {
    point.distance -= by;
    point.pos -= point.normal * (0.5 * by);
    return point;
  };
  const TriangleShape core(geom.model,
                           {triangle.corners[0], triangle.corners[1], triangle.corners[2]});
  Manifold patch(manifold.margin + triangle.radius);
  addPatch(geom, core, grown(closest, -triangle.radius), patch);
  for (const ContactPoint& point : patch) manifold.add(grown(point, triangle.radius));
}

// The least and the greatest height of the corners above a point.
std::pair<double, double> extentAlong(const FlexElement& element, const Vec3d& base,
                                      const Vec3d& up) {
  double low = dot(element.corners[0] - base, up), high = low;
  for (int i = 1; i < element.size; i++) {
    const double height = dot(element.corners[i] - base, up);
    low = min(low, height);
    high = max(high, height);
  }
  return {low, high};
}

}  // namespace

// A separating axis test. Neighbors in a mesh are nearly always separated along the line of their
// centers, and layers along a normal.
double gapBetween(const FlexElement& first, const FlexElement& second, double enough) {
  const Vec3d base = first.center(), between = second.center() - base;
  const double lead =
      extentAlong(second, base, between).first - extentAlong(first, base, between).second;
  double gap = lead > 0 ? lead / norm(between) : 0;
  for (const auto& [own, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    if (own->size < 3) continue;
    const int face_count = own->size == 4 ? 4 : 1;
    for (int face : upTo(face_count)) {
      if (gap > enough) return gap;
      const int* side = kSimplexSides[3][face];
      const Vec3d *x = own->corners, &corner = x[side[0]];
      const Vec3d normal = cross(x[side[1]] - corner, x[side[2]] - corner);
      const double apex = own->size == 4 ? dot(x[side[3]] - corner, normal) : 0;
      const auto [low, high] = extentAlong(*other, corner, normal);
      const double clearance = max(low - max(apex, 0), min(apex, 0) - high);
      if (clearance > 0) gap = max(gap, clearance / norm(normal));
    }
  }
  return gap;
}

void geomElement(const Shape& geom, const FlexElement& element, Arena& scratch,
                 Manifold& manifold) {
  assert(geom.type != mjGEOM_PLANE && geom.type != mjGEOM_SDF);
  if (element.size == 3 && hasClosedForms(geom)) {
    TriangleCollider collider(element, manifold);
    if (geom.type == mjGEOM_SPHERE) return collider.sphere(geom.pos, geom.size.x);
    if (geom.type == mjGEOM_BOX) {
      collider.box(geom);
    } else {
      collider.capsule(geom);
    }
    if (!hasQuirk(geom.model.opt, quirk::kEdgesPassThrough))
      addCrossing(geom, element, scratch, manifold);
    return;
  }
  const ElementShape shape(geom.model, element);
  if (geom.type == mjGEOM_HFIELD) return heightFieldConvex(geom, shape, scratch, manifold);
  if (geom.is_concave) return collideConcave(geom, shape, scratch, manifold);
  if (element.size == 2 && hasClosedForms(geom))
    return collideAsGeoms(geom, shape, scratch, manifold);
  const auto closest = closestPoints(geom, shape, manifold.margin, scratch);
  if (!closest) return;
  if (element.size == 3 && !hasQuirk(geom.model.opt, quirk::kOnePointOnTriangles))
    return addFlatPatch(geom, element, *closest, manifold);
  manifold.add(*closest);
}

// Minimizes the field over the element, by the method of Frank and Wolfe (1956): step toward the
// corner that lies most steeply downhill.
void fieldElement(const DistanceField& field, const FlexElement& element, int iterations,
                  Manifold& manifold) {
  const std::span<const Vec3d> corners(element.corners, element.size);
  Vec3d point = element.center();
  FieldSample best = field.at(point);
  double extent = 0;
  for (const Vec3d& corner : corners) extent = max(extent, norm(corner - point));
  if (best.distance > extent + element.radius + manifold.margin) return;

  constexpr double kConverged = 1e-6;  // the gain that is left, as a share of the extent
  double share = 1;
  for (int i = 0; i < iterations; i++) {
    const Vec3d lowest =
        std::ranges::min(corners, {}, [&](const Vec3d& c) { return dot(c, best.normal); });
    if (dot(point - lowest, best.normal) < kConverged * extent) break;
    const Vec3d trial = point + (lowest - point) * share;
    const FieldSample sample = field.at(trial);
    if (sample.distance < best.distance) {
      point = trial;
      best = sample;
    } else {
      share *= 0.5;
    }
  }
  manifold.add(best.distance - element.radius, point - best.normal * best.distance, best.normal);
}

void elementElement(const Model& m, const FlexElement& first, const FlexElement& second,
                    Arena& scratch, Manifold& manifold) {
  const double reach = max(first.radius + second.radius + manifold.margin, 0);
  if (gapBetween(first, second, reach) > reach) return;
  if (first.size == 1 && second.size == 3) {
    return TriangleCollider(second, manifold).sphere(first.corners[0], first.radius);
  }
  const ElementShape a(m, first), b(m, second);
  if (first.size <= 2 && second.size <= 2) return collideAsGeoms(a, b, scratch, manifold);
  addClosest(a, b, manifold.margin, scratch, manifold);
}

}  // namespace supple
