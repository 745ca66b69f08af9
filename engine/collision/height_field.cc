// A convex shape against the solid under a height field, in the field's frame.
//
// Each triangle offers two kinds of touch. Its face pushes the parts of the shape that are over it.
// Its edges and corners push only where the terrain bulges, and only in directions that face away
// from all the terrain around them, so the seams of a flat or hollow stretch are never felt.
#include "engine/collision/colliders.h"
#include "engine/collision/convex.h"
#include "engine/collision/feature.h"
#include "engine/collision/terrain.h"
#include "engine/math/box_tree.h"

namespace supple {
namespace {

class TerrainCollider {
 public:
  TerrainCollider(const Shape& field, const Shape& shape, double margin, Arena& scratch)
      : terrain_(field.model, field.data),
        shape_(shape),
        prism_(field),
        margin_(margin),
        scratch_(scratch),
        found_(scratch, 64) {
    shape_.pos = field.toLocal(shape.pos);
    shape_.axes = field.axes.transposed() * shape.axes;
    prism_.type = kPrism;
    prism_.axes = Mat3d::identity();
    prism_.size = {0, 0, terrain_.base};
  }

  std::span<Touch> collide() {
    const double reach = shape_.rounding() + max(margin_, 0);
    for (int i : upTo(3)) {
      const auto extent = [&](const Vec3d& way) { return dot(shape_.localSupport(way), way); };
      const double ahead = extent(shape_.axes[i]);
      const bool symmetric = shape_.type < mjGEOM_MESH;
      bounds_.low[i] = shape_.pos[i] - (symmetric ? ahead : extent(-shape_.axes[i])) - reach;
      bounds_.high[i] = shape_.pos[i] + ahead + reach;
    }
    const Bounds solid{{-terrain_.half_width, -terrain_.half_length, -terrain_.base},
                       {terrain_.half_width, terrain_.half_length, INFINITY}};
    if (!bounds_.overlaps(solid) ||
        terrain_.highestUnder(bounds_.low, bounds_.high) < bounds_.low.z)
      return {};
    terrain_.forEachTriangle(bounds_.low, bounds_.high,
                             [&](const Terrain::Triangle& triangle) { collideWith(triangle); });
    return found_;
  }

 private:
  void collideWith(const Terrain::Triangle& triangle) {
    Feature face;
    for (Terrain::Node node : triangle) face.add(terrain_.point(node));
    const Vec3d* top = face.corners;
    if (max(top[0].z, max(top[1].z, top[2].z)) < bounds_.low.z) return;
    face.normal = normalized(cross(top[1] - top[0], top[2] - top[0]));
    if (clearance(face, shape_.support(-face.normal)) > margin_) return;

    const auto is_peak = [&](Terrain::Node node) { return bulges(node, face); };
    if (std::any_of(triangle.begin(), triangle.end(), is_peak) && !touchRidge(triangle, face))
      return;
    touchFace(face);
  }

  double clearance(const Feature& face, const Vec3d& core_point) const {
    return dot(core_point - face.corners[0], face.normal) - shape_.rounding();
  }

  // Whether the terrain ends at a node, or falls away there from the plane of a face.
  bool bulges(Terrain::Node node, const Feature& face) const {
    return std::any_of(
        std::begin(Terrain::kNeighbors), std::end(Terrain::kNeighbors), [&](auto step) {
          return !terrain_.has(node + step) || dot(terrain_.point(node + step) - face.corners[0],
                                                   face.normal) < -1e-6 * terrain_.dx;
        });
  }

  // Whether no terrain around a point of the surface rises toward `normal`.
  bool facesAway(const Vec3d& point, const Vec3d& normal) const {
    const double slack = 1e-4 * min(terrain_.dx, terrain_.dy);
    const Vec3d nearby{slack, slack, 0};
    bool clear = true;
    terrain_.forEachTriangle(
        point - nearby, point + nearby, [&](const Terrain::Triangle& triangle) {
          bool under = true, rises = false;
          for (int i : upTo(3)) {
            const Vec3d corner = terrain_.point(triangle[i]);
            const Vec3d edge = terrain_.point(triangle[(i + 1) % 3]) - corner;
            under &= cross(edge, point - corner).z >= -slack * std::hypot(edge.x, edge.y);
            rises |= dot(corner - point, normal) > 1e-3 * norm(corner - point) + slack;
          }
          clear &= !(under && rises);
        });
    return clear;
  }

  // Gives true if the face must still be tried.
  bool touchRidge(const Terrain::Triangle& triangle, const Feature& face) {
    // The prism is centered on its origin, which is where the search for the distance starts.
    prism_.pos = (face.corners[0] + face.corners[1] + face.corners[2]) / 3.0;
    prism_.pos.z = 0;
    for (int i : upTo(3)) prism_top_[i] = terrain_.point(triangle[i]) - prism_.pos;
    prism_.prism_top = prism_top_;

    const auto closest = closestTouch(prism_, shape_, margin_, scratch_);
    if (!closest) return false;
    const Vec3d on_terrain = closest->pos - closest->normal * (0.5 * closest->distance);
    if (dot(closest->normal, face.normal) > 1 - 1e-10) return true;
    if (!facesAway(on_terrain, closest->normal)) {
      // A neighbor has the true touch, unless the shape is sunk too far to have one.
      return closest->distance + shape_.rounding() <= 0;
    }
    Touches patch(margin_);
    addPatch(prism_, shape_, *closest, patch);
    for (const Touch& touch : patch) found_.push(touch);
    return false;
  }

  void touchFace(const Feature& face) {
    Feature patch = featureFacing(shape_, -face.normal, kLyingAngle);
    // A core above the surface is over the face along its normal. One below is over it vertically.
    const bool sunk = clearance(face, shape_.support(-face.normal)) + shape_.rounding() < 0;
    patch.clipTo(face, sunk ? Vec3d::axis(2) : face.normal);
    for (int i : upTo(patch.size)) {
      const double distance = clearance(face, patch.corners[i]);
      if (distance > margin_) continue;
      found_.push({distance,
                   patch.corners[i] - face.normal * (shape_.rounding() + 0.5 * distance),
                   face.normal,
                   {}});
    }
  }

  static constexpr double kLyingAngle = 0.7;

  Terrain terrain_;
  Shape shape_, prism_;
  Vec3d prism_top_[3]{};
  Bounds bounds_;
  double margin_;
  Arena& scratch_;
  ArenaList<Touch> found_;
};

}  // namespace

// Touches with like normals form one patch, however many triangles they come from. Only its corners
// are kept, so that the stiffness of a contact does not depend on the grid.
void heightFieldConvex(const Shape& field, const Shape& shape, Arena& arena, Touches& touches) {
  const Scratch scratch(arena);
  std::span<Touch> rest = TerrainCollider(field, shape, touches.margin, arena).collide();
  while (!rest.empty() && touches.size() < mjMAXCONPAIR) {
    const Vec3d normal = std::min_element(rest.begin(), rest.end(), [](auto& a, auto& b) {
                           return a.distance < b.distance;
                         })->normal;
    const auto patch_size =
        std::partition(rest.begin(), rest.end(),
                       [&](const Touch& touch) { return !(dot(touch.normal, normal) < 0.99); }) -
        rest.begin();
    const bool one_point = shape.type == mjGEOM_SPHERE || shape.type == mjGEOM_ELLIPSOID;
    const int corners = keepCorners(rest.first(patch_size));
    for (const Touch& touch : rest.first(one_point ? std::min(corners, 1) : corners)) {
      touches.add({touch.distance, field.toWorld(touch.pos), field.axes * touch.normal, {}});
    }
    rest = rest.subspan(patch_size);
  }
}

}  // namespace supple
