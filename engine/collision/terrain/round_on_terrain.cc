// A sphere or a capsule whose core is above a height field. Its contacts are the local minima of
// the distance from the core to the surface.
//
// Each triangle offers its nearest point to each end of the core, and each of its edges its nearest
// point to the shaft. An offer on an edge or a corner is no minimum if a triangle that has the same
// point makes a nearer offer. Lanes take the triangles, since no two worlds stand on the same ones.
#include "engine/collision/terrain/round_on_terrain.h"

#include "engine/collision/primitive/axis_choice.h"
#include "engine/collision/primitive/primitives.h"
#include "engine/math/scalar/pack.h"

namespace supple {
namespace {

constexpr double kTouching = 1e-9;       // m; a core that is no farther out has no direction
constexpr double kSameDistance = 1e-13;  // m

class RoundCollider {
 public:
  RoundCollider(const Terrain& terrain, const RoundShape& shape, double margin)
      : terrain_(terrain),
        shape_(shape),
        ends_{shape.center + shape.axis * shape.half_length,
              shape.center - shape.axis * shape.half_length},
        reach_(shape.radius + margin) {}

  bool collide(ArenaList<ContactPoint>& found) {
    if (!(reach_ > 0) || !listTriangles()) return false;
    for (int first = 0; first < triangle_count_ && is_clear_; first += Pack::kLanes)
      takeOffers(first);
    if (is_clear_) addContacts(found);
    return is_clear_;
  }

 private:
  static constexpr int kMostTriangles = 128, kMostOffers = 48;

  // Halves of cells, as Terrain::trianglesOf has them.
  struct Triangles {
    using Numbers = double[kMostTriangles + 2 + Pack::kLanes];
    Numbers x, y, is_second, heights[3];
  };

  struct Offer {
    Vec3d on_core, on_terrain, face_normal;
    double distance;
    int triangle;
    bool is_on_face, is_minimum;

    Vec3d normal() const { return is_on_face ? face_normal : (on_core - on_terrain) / distance; }
  };

  // Those under the shape that come up to it.
  bool listTriangles() {
    const Vec3d grown{reach_, reach_, reach_};
    const Vec3d low = min(ends_[0], ends_[1]) - grown;
    const Vec3d high = max(ends_[0], ends_[1]) + grown;
    if (!terrain_.isOver(low) || !terrain_.isOver(high)) return false;
    const Terrain::Node first = terrain_.cellUnder(low);
    const Terrain::Node last = terrain_.cellUnder(high);
    auto& [x, y, is_second, heights] = triangles_;
    int count = 0;
    for (int row = first.row; row <= last.row; row++) {
      for (int column = first.column; column <= last.column; column++) {
        const auto halves = Terrain::trianglesOf({column, row});
        unrolled<2>([&](int half) {
          const TriangleCorners top = terrain_.cornersOf(halves[half]);
          x[count] = top[0].x;
          y[count] = top[0].y;
          is_second[count] = half;
          unrolled<3>([&](int k) { heights[k][count] = top[k].z; });
          count += max(top[0].z, max(top[1].z, top[2].z)) >= low.z;
        });
        if (count > kMostTriangles) return false;
      }
    }
    for (double* numbers : {x, y, is_second, heights[0], heights[1], heights[2]})
      Pack(0.0).store(numbers + count);
    triangle_count_ = count;
    return true;
  }

  // Whether a triangle lies under or over a point.
  template <class T>
  MaskOf<T> covers(T x, T y, T is_second, const Vec3d& point) const {
    constexpr double kSlack = 1e-9;  // in cells
    const T u = (point.x - x) * terrain_.per_dx;
    const T v = (point.y - y) * terrain_.per_dy;
    const T side = select(is_second > 0.0, v - u, u - v);
    return min(min(u, v), min(1.0 - max(u, v), side)) >= -kSlack;
  }
  bool contains(int triangle, const Vec3d& point) const {
    return covers(triangles_.x[triangle], triangles_.y[triangle], triangles_.is_second[triangle],
                  point);
  }

  [[gnu::flatten]] void takeOffers(int first) {
    const Pack x = Pack::load(triangles_.x + first);
    const Pack y = Pack::load(triangles_.y + first);
    const Pack is_second = Pack::load(triangles_.is_second + first);
    Pack heights[3];
    unrolled<3>([&](int k) { heights[k] = Pack::load(triangles_.heights[k] + first); });
    const Vec3<Pack> corners[3] = {
        {x, y, heights[0]},
        {x + terrain_.dx, y + is_second * terrain_.dy, heights[1]},
        {x + (1.0 - is_second) * terrain_.dx, y + terrain_.dy, heights[2]}};
    const Vec3<Pack> normal = normalOf(corners);
    const Pack over[2] = {dot(ends_[0] - corners[0], normal), dot(ends_[1] - corners[0], normal)};
    const unsigned listed = (1U << std::min(triangle_count_ - first, Pack::kLanes)) - 1;
    const unsigned near = listed & (min(over[0], over[1]) <= reach_).bits();
    if (!near) return;
    if (near & (over[0] <= 0.0 && covers(x, y, is_second, ends_[0])).bits()) is_clear_ = false;

    const auto offer = [&](unsigned lanes, const Vec3<Pack>& on_core,
                           const Vec3<Pack>& on_terrain) {
      const Pack squared = squaredNorm(on_core - on_terrain);
      forEachBit(lanes & (squared <= square(reach_)).bits(), [&](int i) {
        add({lane(on_core, i), lane(on_terrain, i), lane(normal, i), sqrt(squared.lane(i)),
             first + i});
      });
    };
    offer(near, ends_[0], closestOnTriangle<Pack>(corners, normal, ends_[0]));
    if (shape_.half_length == 0) return;
    offer(near, ends_[1], closestOnTriangle<Pack>(corners, normal, ends_[1]));

    const Pack share = over[0] / primitives::awayFromZero(over[0] - over[1]);
    const Vec3<Pack> in_plane = ends_[0] + (ends_[1] - ends_[0]) * share;
    Pack::Mask pierced = share >= 0.0 && share <= 1.0;
    for (int k : upTo(3)) {
      const Vec3<Pack> edge = corners[(k + 1) % 3] - corners[k];
      pierced = pierced && dot(cross(edge, in_plane - corners[k]), normal) >= 0.0;
      const Pack length = norm(edge);
      const Vec3<Pack> middle = corners[k] + edge * 0.5;
      const Vec3<Pack> axis = edge / length;
      const auto [on_shaft, on_edge] = primitives::nearestOnSegments<Pack>(
          middle - shape_.center, shape_.axis, shape_.half_length, axis, 0.5 * length);
      offer(near & (abs(on_shaft) < shape_.half_length).bits(),
            shape_.center + shape_.axis * on_shaft, middle + axis * on_edge);
    }
    if (near & pierced.bits()) is_clear_ = false;
  }

  void add(const Offer& offer) {
    if (offer_count_ == kMostOffers || offer.distance < kTouching) {
      is_clear_ = false;
      return;
    }
    offers_[offer_count_++] = offer;
  }

  void addContacts(ArenaList<ContactPoint>& found) {
    const std::span<Offer> offers(offers_, offer_count_);
    const auto addAt = [&](const Offer& offer, const Vec3d& normal) {
      const double distance = dot(offer.on_core - offer.on_terrain, normal) - shape_.radius;
      found.push({distance, offer.on_core - normal * (shape_.radius + 0.5 * distance), normal, {}});
    };
    for (Offer& offer : offers) {
      const double height = dot(offer.on_core - offer.on_terrain, offer.face_normal);
      const auto isNearer = [&](const Offer& other) {
        return other.distance < offer.distance - kSameDistance &&
               contains(other.triangle, offer.on_terrain);
      };
      offer.is_on_face = height > offer.distance - kSameDistance;
      offer.is_minimum = offer.is_on_face || (height > 0 && std::ranges::none_of(offers, isNearer));
      if (offer.is_minimum) addAt(offer, offer.normal());
    }
    if (shape_.half_length == 0) return;

    // A capsule that lies flush on a face or a ridge is held as far as that goes.
    constexpr double kOnPlane = 1e-6;  // m, more than the rounding of the samples
    for (const Offer& offer : offers) {
      if (offer.is_minimum) continue;
      const auto held_by = std::ranges::find_if(offers, [&](const Offer& other) {
        if (!other.is_minimum) return false;
        const Vec3d normal = other.normal();
        return abs(dot(offer.on_terrain - other.on_terrain, normal)) < kOnPlane &&
               dot(offer.normal(), normal) > 1 - 0.5 * square(primitives::kFlushAngle);
      });
      if (held_by != offers.end()) addAt(offer, held_by->normal());
    }
  }

  const Terrain& terrain_;
  const RoundShape& shape_;
  const Vec3d ends_[2];
  const double reach_;
  bool is_clear_ = true;
  int triangle_count_ = 0, offer_count_ = 0;
  Triangles triangles_;
  Offer offers_[kMostOffers];
};

}  // namespace

bool collideRound(const Terrain& terrain, const RoundShape& shape, double margin,
                  ArenaList<ContactPoint>& found) {
  return RoundCollider(terrain, shape, margin).collide(found);
}

}  // namespace supple
