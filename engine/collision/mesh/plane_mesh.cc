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
      hull_.prefetchNeighbors(next.id);
      return true;
    };
    for (int i = 0; i < count_; i++) {
      if (!hull_.allNeighbors(found_[i].id, take)) return false;
    }
    return true;
  }

  // Climbs from the best vertex so far, or from `guess` if that is better, and stays under the
  // level.
  template <class Score>
  Vec3d addHighest(Score score, const Hull::Vertex& guess) {
    const auto submerged = [&]<class T>(T x, T y, T z) {
      return select(x * up_.x + y * up_.y + z * up_.z <= level_, score(x, y, z), T{} - mjMAXVAL);
    };
    int start = guess.id;
    double best = submerged(guess.point.x, guess.point.y, guess.point.z);
    for (const auto& [id, point] : vertices()) {
      const double value = score(point.x, point.y, point.z);
      start = value > best ? id : start;
      best = max(value, best);
    }
    const Hull::Vertex top = hull_.climbBy(start, submerged);
    if (!has(top.id)) found_[count_++] = top;
    return top.point;
  }

  // A patch that is d deep and r wide rises at about 2 d / r at its rim. So the vertex that is
  // lowest along a direction that leans by d / r is well on the way there.
  void addExtremes() {
    const Vec3d start = found_[0].point;
    const auto fromStart = [&](auto x, auto y, auto z) {
      return (x - start.x) * (x - start.x) + (y - start.y) * (y - start.y) +
             (z - start.z) * (z - start.z);
    };
    const Vec3d span = addHighest(fromStart, found_[0]) - start;
    const Vec3d across = cross(up_, span);
    const double lean = (level_ - dot(start, up_)) / max(squaredNorm(span), kShortestDirection);
    const Vec3d ways[] = {cross(up_, across), across, -across};
    Hull::Vertex guesses[3];
    for (int i : upTo(3)) {
      const int id = hull_.startFor(ways[i] * lean - up_);
      guesses[i] = {id, hull_.point(id)};
      hull_.prefetchNeighbors(id);
    }
    for (int i : upTo(3)) {
      const Vec3d& way = ways[i];
      addHighest([&](auto x, auto y, auto z) { return x * way.x + y * way.y + z * way.z; },
                 guesses[i]);
    }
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
