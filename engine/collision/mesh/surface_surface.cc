// Two concave meshes, in the frame of the first.
//
// Polyhedra touch where a vertex meets a face, or an edge an edge, with a normal n that points out
// of both surfaces there. Only ridges and their ends can do so.
//
//   A vertex p, whose nearest point on the other surface is q, has  n = +-(p - q) / |p - q|.
//   Ridges along e1 and e2, through p1 and p2, have  n = +-e1 x e2 / |e1 x e2|  and the distance
//     n . (p2 - p1).
//
// The search starts at the triangles that cross. An overlap may be deeper than they are wide, so it
// goes on along the ridges, from each vertex that is buried to the next.
#include "engine/collision/mesh/concave.h"
#include "engine/collision/mesh/elsewhere.h"
#include "engine/collision/mesh/near_faces.h"
#include "engine/collision/primitive/primitives.h"

namespace supple {
namespace {

using primitives::kFlushAngle;

// A face whose normal has a greater cosine with a vertex's own faces the same way, as the flush
// side or the far side of a wall does. The vertex cannot have come in through it.
constexpr double kSameWayCosine = 0.1;
// A point is right under a face, and not past its rim, if its offset has this cosine with the
// normal.
constexpr double kUnderCosine = 0.95;
constexpr double kParallelSine = 1e-3;  // ridges that are nearer to parallel touch by their ends
constexpr double kMostMiss = 0.5;  // of the depth; how far past its end a ridge may hold a point

// Each corner's height over the plane of another triangle, times twice that one's area.
Vec3d heightsOver(const TriangleCorners& corners, const Vec3d& on_plane, const Vec3d& area) {
  return {dot(corners[0] - on_plane, area), dot(corners[1] - on_plane, area),
          dot(corners[2] - on_plane, area)};
}

// The stretch of a line in which a triangle cuts a plane (Moller 1997). It is empty if it does not.
std::pair<double, double> cutAlong(const Vec3d& line, const TriangleCorners& corners,
                                   const Vec3d& heights) {
  double low = INFINITY;
  double high = -INFINITY;
  for (int i : upTo(3)) {
    const int j = (i + 1) % 3;
    if ((heights[i] < 0) == (heights[j] < 0)) continue;
    const double share = heights[i] / (heights[i] - heights[j]);
    const double along = dot(corners[i] + (corners[j] - corners[i]) * share, line);
    low = min(low, along);
    high = max(high, along);
  }
  return {low, high};
}

class SurfacePair {
 public:
  SurfacePair(const Shape& first, const Shape& second, double margin, Arena& scratch)
      : surfaces_{{first.model, first.data}, {second.model, second.data}},
        second_(second.in(first)),
        margin_(margin),
        deepest_(0.5 * (surfaces_[0].thickness() + surfaces_[1].thickness())),
        rounding_(max(surfaces_[0].rounding(), surfaces_[1].rounding())),
        scratch_(scratch),
        found_(scratch, 256),
        pending_(scratch, 64),
        buried_{{scratch, 64}, {scratch, 64}} {}

  std::span<ContactPoint> collide() {
    ArenaList<FacePair> pairs(scratch_, 256);
    for (const auto [a, b] : facePairsNear(surfaces_[0], surfaces_[1], second_, margin_, scratch_))
      addIfNear(a, b, pairs);
    const auto apart = std::ranges::partition(pairs, &FacePair::crosses);
    const std::span<const FacePair> crossing(pairs.begin(), apart.begin());
    if (pairs.size() > 0) {
      for (int side : upTo(2))
        visited_[side] = scratch_.filled<uint64_t>(surfaces_[side].vertexCount() / 64 + 1);
    }
    for (const FacePair& pair : pairs) search(pair);
    const auto haveRidges = [&](const FacePair& pair) {
      return surfaces_[0].hasRidge(pair.faces[0]) && surfaces_[1].hasRidge(pair.faces[1]);
    };
    if (std::ranges::any_of(crossing, haveRidges)) meetSunkRidges(crossing);
    dropFreed();
    if (crossing.empty()) {
      addWayOut();
    } else if (std::ranges::none_of(found_,
                                    [](const auto& point) { return point.distance <= 0; })) {
      addDeepestCrossing(crossing);
    }
    if (const auto point = pointOfPiercing(crossing)) found_.push(*point);
    return found_;
  }

 private:
  struct FacePair {
    int faces[2];
    bool crosses;  // or else they may be within the margin
  };

  // With one of its ridges, and a face of the other surface that is near.
  struct Vertex {
    int side, id, ridge, near_face;
  };

  struct BuriedEnd {
    int ridge;
    Vec3d point;
  };

  // A ridge, and its line in the first frame.
  struct Edge {
    int id;
    Ridge ridge;
    Vec3d start, along;
  };

  Vec3d toFirst(int side, const Vec3d& point) const {
    return side ? second_.toWorld(point) : point;
  }
  Vec3d fromFirst(int side, const Vec3d& point) const {
    return side ? second_.toLocal(point) : point;
  }
  Vec3d turnToFirst(int side, const Vec3d& way) const { return side ? second_.axes * way : way; }
  Vec3d turnFromFirst(int side, const Vec3d& way) const {
    return side ? second_.axes.toLocal(way) : way;
  }
  TriangleCorners cornersOf(int side, int face) const {
    const auto [a, b, c] = surfaces_[side].cornersOf(face);
    return {toFirst(side, a), toFirst(side, b), toFirst(side, c)};
  }
  static Vec3d areaOf(const TriangleCorners& corners) {
    return cross(corners[1] - corners[0], corners[2] - corners[0]);
  }

  bool isClear(const Vec3d& heights, const Vec3d& area) const {
    const double gap = max(-largest(-heights), -largest(heights));
    return gap > 0 && square(gap) > square(max(margin_, 0)) * squaredNorm(area);
  }

  [[gnu::flatten]] void addIfNear(int face_a, int face_b, ArenaList<FacePair>& pairs) const {
    const TriangleCorners a = cornersOf(0, face_a);
    const TriangleCorners b = cornersOf(1, face_b);
    const Vec3d area_a = areaOf(a);
    const Vec3d of_b = heightsOver(b, a[0], area_a);
    if (isClear(of_b, area_a)) return;
    const Vec3d area_b = areaOf(b);
    const Vec3d of_a = heightsOver(a, b[0], area_b);
    if (isClear(of_a, area_b) || isZero(area_a) || isZero(area_b)) return;
    const Vec3d line = cross(area_a, area_b);
    const auto [low_a, high_a] = cutAlong(line, a, of_a);
    const auto [low_b, high_b] = cutAlong(line, b, of_b);
    const bool crosses = max(low_a, low_b) <= min(high_a, high_b);
    if (crosses || margin_ > 0) pairs.push({{face_a, face_b}, crosses});
  }

  void search(const FacePair& pair) {
    for (int ridge : surfaces_[0].ridgesOf(pair.faces[0])) {
      if (ridge >= 0) meetRidges(0, ridge, pair.faces[1], pair.crosses);
    }
    for (int side : upTo(2)) {
      if (!surfaces_[side].hasRidge(pair.faces[side])) continue;
      const int face = pair.faces[1 - side];
      const TriangleCorners other = cornersOf(1 - side, face);
      const Vec3d area = areaOf(other);
      const double level = surfaces_[1 - side].isSolid() ? max(margin_, 0) * norm(area) : INFINITY;
      for (int ridge : surfaces_[side].ridgesOf(pair.faces[side])) {
        if (ridge < 0) continue;
        for (int id : surfaces_[side].ridge(ridge).ends) {
          if (dot(toFirst(side, surfaces_[side].vertex(id)) - other[0], area) <= level)
            reach({side, id, ridge, face});
        }
      }
    }
    while (pending_.size() > 0) {
      const Vertex vertex = pending_[pending_.size() - 1];
      pending_.resize(pending_.size() - 1);
      visit(vertex, pair.crosses);
    }
  }

  // A ridge that has sunk under another goes in by one face and out by a second, and may cross none
  // of that ridge's own. So where no contact holds the overlap, all its ridges meet each other.
  void meetSunkRidges(std::span<const FacePair> crossing) {
    constexpr size_t kMostRidges =
        128;  // of a side; so many are fine enough to touch by their ends
    std::span<const Edge> edges[2];
    for (int side : upTo(2)) {
      ArenaList<int> ids(scratch_, 32);
      for (const auto& [ridge, point] : buried_[side]) {
        if (!isHeld(point)) ids.push(ridge);
      }
      for (const FacePair& pair : crossing) {
        if (!surfaces_[side].hasRidge(pair.faces[side])) continue;
        const auto [a, b, c] = cornersOf(1 - side, pair.faces[1 - side]);
        for (int id : surfaces_[side].ridgesOf(pair.faces[side])) {
          if (id < 0) continue;
          const Edge edge = edgeOf(side, id);
          Hit hit;
          hitTriangle({edge.start, edge.along}, a, b, c, hit);
          if (hit.t >= 0 && hit.t <= 1 && !isHeld(edge.start + edge.along * hit.t)) ids.push(id);
        }
      }
      std::ranges::sort(ids);
      const size_t count = std::ranges::unique(ids).begin() - ids.begin();
      if (count == 0 || count > kMostRidges) return;
      Edge* own = scratch_.array<Edge>(count);
      for (size_t i = 0; i < count; i++) own[i] = edgeOf(side, ids[i]);
      edges[side] = {own, count};
    }
    for (const Edge& a : edges[0]) {
      for (const Edge& b : edges[1]) meetEdges(a, b, true);
    }
  }

  // Whether a point of the overlap lies between the two planes of a contact.
  bool isHeld(const Vec3d& point) const {
    return std::ranges::any_of(found_, [&](const ContactPoint& contact) {
      return abs(dot(point - contact.pos, contact.normal)) <= rounding_ - 0.6 * contact.distance;
    });
  }

  void reach(const Vertex& vertex) {
    uint64_t& word = visited_[vertex.side][vertex.id / 64];
    const uint64_t bit = uint64_t{1} << vertex.id % 64;
    if (!(word & bit)) pending_.push(vertex);
    word |= bit;
  }

  // The mean of the directions in which its ridges point out, in its own frame.
  Vec3d outwardAt(const Vertex& vertex) const {
    const Surface& own = surfaces_[vertex.side];
    Vec3d sum{};
    own.allRidgesAt(vertex.id, vertex.ridge, [&](int /*id*/, const Ridge& ridge) {
      const auto [left, right] = own.slopesOf(ridge);
      sum -= left + right;
      return true;
    });
    return sum / max(norm(sum), kShortestDirection);
  }

  // Where a vertex meets the other surface, in that one's frame. The distance is negative if it is
  // buried. It can be so beyond a sheet or a thin wall too, but only where triangles cross.
  std::optional<SurfacePoint> meetSurface(const Vertex& vertex, const Vec3d& point,
                                          bool crosses) const {
    const int side = 1 - vertex.side;
    const Surface& other = surfaces_[side];
    const double limit = crosses ? other.distanceTo(vertex.near_face, point) + rounding_ : margin_;
    auto near = other.nearest(point, limit);
    if (!near) return {};
    const Vec3d outward = turnFromFirst(side, turnToFirst(vertex.side, outwardAt(vertex)));
    if (!other.isSolid()) {
      if (dot(near->normal, outward) > 0) near->normal = -near->normal;
      if (!near->isBehind()) return near;
      const bool is_under = -dot(near->offset, near->normal) >= kUnderCosine * near->distance;
      if (!crosses || !is_under || near->distance > deepest_) return {};
    } else if (dot(near->normal, outward) > kSameWayCosine) {
      if (!crosses) return {};
      return entryOf(vertex.side, point, outward, *near);
    }
    if (near->isBehind()) near->distance = -near->distance;
    return near;
  }

  // The face by which a vertex came in, if its nearest one faces the same way. That is the nearest
  // to the middle of the vertex's own wall, which has not gone so far.
  std::optional<SurfacePoint> entryOf(int side, const Vec3d& point, const Vec3d& outward,
                                      const SurfacePoint& near) const {
    const bool is_inside = near.isBehind() || near.distance <= rounding_;
    if (!is_inside && dot(near.normal, outward) < kUnderCosine) return {};
    const Vec3d back = outward * (0.5 * surfaces_[side].thickness());
    const auto entry = surfaces_[1 - side].nearest(point - back, deepest_);
    if (!entry || dot(entry->normal, outward) > -kSameWayCosine) return {};
    const double height = dot(entry->offset + back, entry->normal);
    const bool is_through = dot(entry->normal, near.normal) < -kUnderCosine;
    if (height >= 0 || !(is_inside || is_through)) return {};
    return SurfacePoint{entry->face, entry->normal, entry->normal * height, height};
  }

  void visit(const Vertex& vertex, bool crosses) {
    const int side = vertex.side;
    const Surface& own = surfaces_[side];
    const Vec3d point = toFirst(side, own.vertex(vertex.id));
    const auto near = meetSurface(vertex, fromFirst(1 - side, point), crosses);
    if (!near) return;
    const double distance = near->distance;
    const Vec3d normal = turnToFirst(
        1 - side, abs(distance) > Surface::kTouching ? near->offset / distance : near->normal);
    const Vec3d down = turnFromFirst(side, -normal);
    if (distance <= margin_ && own.peaksAt(vertex.id, vertex.ridge, down, kFlushAngle))
      found_.push({distance, point - normal * (0.5 * distance), side ? normal : -normal, {}});
    if (distance >= 0) return;

    own.allRidgesAt(vertex.id, vertex.ridge, [&](int id, const Ridge& ridge) {
      const int next = ridge.ends[1 - ridge.endAt(vertex.id)];
      const Vec3d along = own.vertex(next) - own.vertex(vertex.id);
      if (dot(along, down) < -kFlushAngle * norm(along)) return true;
      meetRidges(side, id, near->face, true);
      buried_[side].push({id, point});
      reach({side, next, id, near->face});
      return true;
    });
  }

  Edge edgeOf(int side, int id) const {
    const Ridge ridge = surfaces_[side].ridge(id);
    const Vec3d start = toFirst(side, surfaces_[side].vertex(ridge.ends[0]));
    return {id, ridge, start, toFirst(side, surfaces_[side].vertex(ridge.ends[1])) - start};
  }

  // One ridge, with those of a face of the other surface.
  void meetRidges(int side, int id, int face, bool crosses) {
    if (!surfaces_[1 - side].hasRidge(face)) return;
    const Edge own = edgeOf(side, id);
    for (int other_id : surfaces_[1 - side].ridgesOf(face)) {
      if (other_id < 0) continue;
      const Edge other = edgeOf(1 - side, other_id);
      meetEdges(side ? other : own, side ? own : other, crosses);
    }
  }

  // Whether a ridge holds a point at this share of its length. Where it bends toward the other
  // surface, as the inside of a chain's link does, a buried point can be a little past both parts.
  bool holds(int side, const Edge& edge, double share, const Vec3d& outward) const {
    constexpr double kLeastBend = 1e-3;  // rad
    if (share >= 0 && share <= 1) return true;
    const int end = edge.ridge.ends[share > 1];
    return !surfaces_[side].peaksAt(end, edge.id, turnFromFirst(side, outward), kLeastBend);
  }

  // The lines p1 + s e1 and p2 + t e2 are nearest where, with c = e1 x e2 and r = p2 - p1,
  //   s = (r x e2) . c / |c|^2     t = (r x e1) . c / |c|^2
  void meetEdges(const Edge& a, const Edge& b, bool crosses) {
    const Vec3d across = cross(a.along, b.along);
    const double weight = squaredNorm(across);
    if (weight <= square(kParallelSine) * squaredNorm(a.along) * squaredNorm(b.along)) return;
    const Vec3d between = b.start - a.start;
    const double s = dot(cross(between, b.along), across) / weight;
    const double t = dot(cross(between, a.along), across) / weight;
    const auto squaredMiss = [](double share, const Edge& edge) {
      return square(max(abs(share - 0.5) - 0.5, 0)) * squaredNorm(edge.along);
    };
    const double miss = max(squaredMiss(s, a), squaredMiss(t, b));
    if (miss * weight > square(kMostMiss * dot(between, across))) return;

    const std::array<Vec3d, 2> of_a = surfaces_[0].slopesOf(a.ridge);
    std::array<Vec3d, 2> of_b = surfaces_[1].slopesOf(b.ridge);
    for (Vec3d& slope : of_b) slope = turnToFirst(1, slope);
    const Vec3d apart = normalized(of_b[0] + of_b[1]) - normalized(of_a[0] + of_a[1]);
    const Vec3d normal = across / copysign(sqrt(weight), dot(across, apart));
    const double rise = max(max(dot(of_a[0], normal), dot(of_a[1], normal)),
                            -min(dot(of_b[0], normal), dot(of_b[1], normal)));
    const double distance = dot(between, normal);
    if (rise > kFlushAngle || distance > margin_ || distance < (crosses ? -deepest_ : 0)) return;
    if (miss > 0 && !(distance < 0 && holds(0, a, s, normal) && holds(1, b, t, -normal))) return;
    const ContactPoint point{
        distance, a.start + a.along * s + normal * (0.5 * distance), normal, {}};
    if (distance < -convexTolerance(min(surfaces_[0].size(), surfaces_[1].size())) &&
        !overlapsAt(point))
      return;
    found_.push(point);
  }

  // The far edges of two thin bars that cross also face away from each other.
  bool overlapsAt(const ContactPoint& point) const {
    for (int side : upTo(2)) {
      const Surface& surface = surfaces_[side];
      const auto near = surface.nearest(fromFirst(side, point.on(1 - side)), -2 * point.distance);
      if (!surface.isSolid() || !near || near->isBehind() || near->distance <= rounding_)
        return true;
    }
    return false;
  }

  // The end of a peg that scrapes a hole is also deep under the rim. A much shallower contact frees
  // that place, so it needs no push of its own.
  void dropFreed() {
    constexpr double kMuchDeeper = 3;
    constexpr double kLikeCosine = 0.9;
    std::ranges::sort(found_, std::greater{}, &ContactPoint::distance);
    size_t kept = 0;
    for (const ContactPoint& point : found_) {
      const auto frees = [&](const ContactPoint& other) {
        const auto isBetween = [&](int side) {
          return abs(dot(point.on(side) - other.pos, other.normal)) <= rounding_ - other.distance;
        };
        return dot(point.normal, other.normal) < kLikeCosine &&
               point.distance < kMuchDeeper * other.distance && isBetween(0) && isBetween(1);
      };
      if (std::none_of(found_.begin(), found_.begin() + kept, frees)) found_[kept++] = point;
    }
    found_.resize(kept);
  }

  // A flawed mesh, or one that is too gently curved for floats, may have no ridge where it crosses.
  // Then a corner that is under the plane of an opposed face stands in.
  void addDeepestCrossing(std::span<const FacePair> crossing) {
    std::optional<ContactPoint> deepest;
    for (const FacePair& pair : crossing) {
      const TriangleCorners corners[2] = {cornersOf(0, pair.faces[0]), cornersOf(1, pair.faces[1])};
      if (dot(areaOf(corners[0]), areaOf(corners[1])) >= 0) continue;
      ContactPoint least{-INFINITY, {}, {}, {}};
      for (int side : upTo(2)) {
        const Vec3d area = areaOf(corners[side]);
        const Vec3d normal = area / norm(area);
        const Vec3d heights = heightsOver(corners[1 - side], corners[side][0], normal);
        const int lowest = longestAxis(-heights);
        if (heights[lowest] < least.distance || !surfaces_[side].isSolid()) continue;
        const Vec3d pos = corners[1 - side][lowest] - normal * (0.5 * heights[lowest]);
        least = {heights[lowest], pos, side ? -normal : normal, {}};
      }
      if (least.distance >= -deepest_ && (!deepest || least.distance < deepest->distance))
        deepest = least;
    }
    if (deepest) found_.push(*deepest);
  }

  // Where an edge of the smaller mesh goes right through a wall of the other, and no contact holds
  // it there. Of the wall's two sides, the one that has the smaller's center most in front of it
  // pushes.
  std::optional<ContactPoint> pointOfPiercing(std::span<const FacePair> crossing) const {
    const int side = surfaces_[1].size() < surfaces_[0].size();
    const Vec3d center = toFirst(side, toVec3(surfaces_[side].boxOf(0).center));
    ArenaList<ContactPoint> held(scratch_, 16);  // with normals that leave the wall
    for (const auto& [distance, pos, normal, tangent] : found_) {
      if (distance <= 0) held.push({distance, pos, side ? normal : -normal, {}});
    }
    std::optional<ContactPoint> best;
    double highest = -INFINITY;
    for (const FacePair& pair : crossing) {
      const TriangleCorners wall = cornersOf(1 - side, pair.faces[1 - side]);
      Vec3d up = normalOf(wall.data());
      if (!surfaces_[1 - side].isSolid() && dot(center - wall[0], up) < 0) up = -up;
      if (!isElsewhere(held, (wall[0] + wall[1] + wall[2]) / 3, up)) continue;
      const TriangleCorners own = cornersOf(side, pair.faces[side]);
      const Vec3d heights = heightsOver(own, wall[0], up);
      for (int i : upTo(3)) {
        const int j = (i + 1) % 3;
        const Ray edge{own[i], own[j] - own[i]};
        Hit hit;
        hitTriangle(edge, wall[0], wall[1], wall[2], hit);
        const double depth = min(-min(heights[i], heights[j]), deepest_);
        if (hit.t < 0 || hit.t > 1 || depth <= rounding_ || dot(center - wall[0], up) <= highest)
          continue;
        highest = dot(center - wall[0], up);
        best = {-depth, edge.at(hit.t) - up * (0.5 * depth), side ? up : -up, {}};
      }
    }
    return best;
  }

  // Of a mesh that is wholly inside the other.
  void addWayOut() {
    const int side = surfaces_[1].size() < surfaces_[0].size();
    const Vec3d point = toFirst(side, surfaces_[side].cornersOf(0)[0]);
    const auto exit = surfaces_[1 - side].exitFrom(fromFirst(1 - side, point));
    if (!exit || exit->distance < Surface::kTouching) return;
    const Vec3d normal = turnToFirst(1 - side, exit->offset / -exit->distance);
    found_.resize(0);
    found_.push(
        {-exit->distance, point + normal * (0.5 * exit->distance), side ? normal : -normal, {}});
  }

  const Surface surfaces_[2];
  const Shape second_;
  const double margin_;
  const double deepest_;  // past this, their walls would come out on the other side
  const double rounding_;
  Arena& scratch_;
  ArenaList<ContactPoint> found_;
  ArenaList<Vertex> pending_;
  ArenaList<BuriedEnd> buried_[2];
  uint64_t* visited_[2] = {};  // a bit for each vertex
};

}  // namespace

void surfaceSurface(const Shape& first, const Shape& second, Arena& arena, Manifold& manifold) {
  const Scratch scratch(arena);
  addPatches(SurfacePair(first, second, manifold.margin, arena).collide(), first, false, manifold);
}

}  // namespace supple
