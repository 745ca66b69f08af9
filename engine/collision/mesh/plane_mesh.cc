// A plane against a mesh's hull. With n the plane's normal and o its origin, each vertex p has the
// distance n . (p - o). Of those within the margin, the four that span the most area are kept.
#include <algorithm>

#include "engine/collision/colliders.h"

namespace supple {
namespace {

ContactPoint contactWithPlane(const Shape& plane, const Vec3d& point) {
  const Vec3d normal = plane.zAxis();
  const double distance = dot(point - plane.pos, normal);
  return {distance, point - normal * (0.5 * distance), normal, {}};
}

// The vertices p of a hull with up . p <= level. They are connected.
class Submerged {
 public:
  static constexpr int kMostFlooded = 12, kMost = kMostFlooded + 4;

  Submerged(const Hull& hull, const Vec3d& up, double level, const Hull::Vertex& lowest)
      : hull_(hull), up_(up), level_(level), found_{lowest} {
    if (!flood()) addExtremes();
  }

  // All of them, or if they are many, some and those at the ends and the sides of the patch.
  std::span<const Hull::Vertex> vertices() const { return {found_, found_ + count_}; }

 private:
  bool has(int id) const { return std::ranges::count(vertices(), id, &Hull::Vertex::id) > 0; }

  // Gives whether it found all.
  bool flood() {
    const auto take = [&](const Hull::Vertex& next) {
      if (!(dot(next.point, up_) <= level_) || has(next.id)) return true;
      if (count_ == kMostFlooded) return false;
      found_[count_++] = next;
      return true;
    };
    for (int i = 0; i < count_; i++) {
      if (!hull_.allNeighbors(found_[i].id, take)) return false;
    }
    return true;
  }

  // Climbs from the lowest vertex, and stays under the level.
  template <class Score>
  Vec3d addHighest(Score score) {
    const Hull::Vertex top = hull_.climbBy(found_[0].id, [&]<class T>(T x, T y, T z) {
      return select(x * up_.x + y * up_.y + z * up_.z <= level_, score(x, y, z), T{} - mjMAXVAL);
    });
    if (!has(top.id)) found_[count_++] = top;
    return top.point;
  }

  void addExtremes() {
    const Vec3d start = found_[0].point;
    const Vec3d end = addHighest([&](auto x, auto y, auto z) {
      return (x - start.x) * (x - start.x) + (y - start.y) * (y - start.y) +
             (z - start.z) * (z - start.z);
    });
    const Vec3d across = cross(up_, end - start);
    for (const Vec3d& way : {cross(up_, across), across, -across})
      addHighest([&](auto x, auto y, auto z) { return x * way.x + y * way.y + z * way.z; });
  }

  const Hull& hull_;
  const Vec3d up_;
  const double level_;
  Hull::Vertex found_[kMost];
  int count_ = 1;
};

}  // namespace

void planeMesh(const Shape& plane, const Shape& mesh, Arena& /*scratch*/, Manifold& manifold) {
  if (mesh.type == kPointCloud)
    return manifold.add(contactWithPlane(plane, mesh.support(-plane.zAxis())));
  const Vec3d up = mesh.axes.toLocal(plane.zAxis());
  const double level = manifold.margin - dot(mesh.pos - plane.pos, plane.zAxis());
  const Hull::Vertex lowest = mesh.hull.farthest(-up);
  if (dot(lowest.point, up) > level) return;

  const Submerged submerged(mesh.hull, up, level, lowest);
  ContactPoint patch[Submerged::kMost];
  size_t count = 0;
  for (const Hull::Vertex& vertex : submerged.vertices())
    patch[count++] = contactWithPlane(plane, mesh.toWorld(vertex.point));
  for (int i : upTo(keepCorners({patch, count}))) manifold.add(patch[i]);
}

}  // namespace supple
