// A convex shape against the solid under a height field, in the field's frame.
//
// Each triangle offers two kinds of touch. Its face pushes the parts of the shape that are over it.
// Its edges and corners push only where the terrain bulges, and only in directions that face away
// from all the terrain around them, so the seams of a flat or hollow stretch are never felt.
#include "engine/collision/colliders.h"
#include "engine/collision/convex/convex.h"
#include "engine/collision/convex/feature.h"
#include "engine/collision/terrain/terrain.h"
#include "engine/math/spatial/box_tree.h"

namespace supple {
namespace {

// The last few planes that were found to lie between the terrain and the shape. One test against
// them clears most of the triangles that are under a shape but do not touch it.
class Screens {
 public:
  // `level` is how far along `upward` all is clear. Since the solid goes on downward, a plane that
  // faces down would hide nothing.
  void add(const Vec3d& upward, double level) {
    if (upward.z < 0) return;
    const int slot = count_++ % (kQuads * kQuad);
    for (int i : upTo(3)) numbers(normals_[i])[slot] = upward[i];
    numbers(levels_)[slot] = level;
  }

  bool hide(const Vec3d* top) const {
    if (count_ == 0) return false;
    Quad widest{};
    for (int q = 0; q < kQuads; q++) {
      const auto height = [&](const Vec3d& p) {
        return normals_[0][q] * p.x + normals_[1][q] * p.y + normals_[2][q] * p.z;
      };
      const Quad highest = greater(height(top[0]), greater(height(top[1]), height(top[2])));
      widest = greater(levels_[q] - highest, widest);
    }
    return sum(widest) > 0;
  }

 private:
  static constexpr int kQuads = 2;

  Quad normals_[3][kQuads]{}, levels_[kQuads]{};
  int count_ = 0;
};

class TerrainCollider {
 public:
  TerrainCollider(const Shape& field, const Shape& shape, double margin, Arena& scratch)
      : terrain_(field.model, field.data),
        shape_(shape),
        margin_(margin),
        scratch_(scratch),
        found_(scratch, 64) {
    shape_.pos = field.toLocal(shape.pos);
    shape_.axes = field.axes.transposed() * shape.axes;
  }

  std::span<ContactPoint> collide() {
    for (int i : upTo(3)) {
      const auto extent = [&](const Vec3d& way) { return dot(shape_.localSupport(way), way); };
      const double ahead = extent(shape_.axes[i]);
      const bool symmetric = shape_.type < mjGEOM_MESH;
      bounds_.low[i] = shape_.pos[i] - (symmetric ? ahead : extent(-shape_.axes[i])) - reach();
      bounds_.high[i] = shape_.pos[i] + ahead + reach();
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
  double reach() const { return shape_.rounding() + max(margin_, 0); }

  void collideWith(const Terrain::Triangle& triangle) {
    Feature face;
    for (Terrain::Node node : triangle) face.add(terrain_.point(node));
    const Vec3d* top = face.corners;
    if (max(top[0].z, max(top[1].z, top[2].z)) < bounds_.low.z || screens_.hide(top)) return;
    face.normal = normalized(cross(top[1] - top[0], top[2] - top[0]));
    if (clearance(face, shape_.support(-face.normal)) > margin_) return;

    const auto is_peak = [&](Terrain::Node node) { return bulges(node, face); };
    if (std::any_of(triangle.begin(), triangle.end(), is_peak) && !touchRidge(face)) return;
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
            under &=
                cross(edge, point - corner).z >= -slack * sqrt(square(edge.x) + square(edge.y));
            rises |= dot(corner - point, normal) > 1e-3 * norm(corner - point) + slack;
          }
          clear &= !(under && rises);
        });
    return clear;
  }

  // Gives true if the face must still be tried.
  bool touchRidge(const Feature& face) {
    // The prism is centered on its origin, which is where the search for the distance starts.
    Vec3d center = (face.corners[0] + face.corners[1] + face.corners[2]) / 3.0;
    center.z = 0;
    const Vec3d top[] = {face.corners[0] - center, face.corners[1] - center,
                         face.corners[2] - center};
    Shape prism(shape_.model, kPrism, center, {0, 0, terrain_.base});
    prism.prism_top = top;

    SeparatingAxisCache parting;
    const auto closest = closestPoints(prism, shape_, margin_, scratch_, &parting);
    if (!closest) {
      const Vec3d& way = parting.direction;
      if (!isZero(way)) screens_.add(way, dot(shape_.support(-way), way) - reach());
      return false;
    }
    const Vec3d on_terrain = closest->pos - closest->normal * (0.5 * closest->distance);
    if (dot(closest->normal, face.normal) > 1 - 1e-10) return true;
    if (!facesAway(on_terrain, closest->normal)) {
      // A neighbor has the true touch, unless the shape is sunk too far to have one.
      return closest->distance + shape_.rounding() <= 0;
    }
    Manifold patch(margin_);
    addPatch(prism, shape_, *closest, patch);
    for (const ContactPoint& touch : patch) found_.push(touch);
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
  Shape shape_;
  Bounds bounds_;
  Screens screens_;
  double margin_;
  Arena& scratch_;
  ArenaList<ContactPoint> found_;
};

}  // namespace

// Touches with like normals form one patch, however many triangles they come from. Only its corners
// are kept, so that the stiffness of a contact does not depend on the grid.
void heightFieldConvex(const Shape& field, const Shape& shape, Arena& arena, Manifold& manifold) {
  const Scratch scratch(arena);
  std::span<ContactPoint> rest = TerrainCollider(field, shape, manifold.margin, arena).collide();
  while (!rest.empty() && manifold.size() < mjMAXCONPAIR) {
    const Vec3d normal = std::min_element(rest.begin(), rest.end(), [](auto& a, auto& b) {
                           return a.distance < b.distance;
                         })->normal;
    const auto patch_size = std::partition(rest.begin(), rest.end(),
                                           [&](const ContactPoint& touch) {
                                             return !(dot(touch.normal, normal) < 0.99);
                                           }) -
                            rest.begin();
    const bool one_point = shape.type == mjGEOM_SPHERE || shape.type == mjGEOM_ELLIPSOID;
    const int corners = keepCorners(rest.first(patch_size));
    for (const ContactPoint& touch : rest.first(one_point ? std::min(corners, 1) : corners)) {
      manifold.add({touch.distance, field.toWorld(touch.pos), field.axes * touch.normal, {}});
    }
    rest = rest.subspan(patch_size);
  }
}

}  // namespace supple
