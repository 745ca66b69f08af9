#include "engine/flex/ipc/near_points.h"

#include "engine/data/ipc.h"

namespace supple::ipc {
namespace {

constexpr double kSlight = 0.02;  // a weight that does not tell two points apart

// The points that may repeat each other have the same key. Those of a vertex are one group for all
// the features of the other flex.
struct Entry {
  explicit Entry(const NearPoint& point) : point(&point) {
    const int first = point.sides[0].soleVertex(), second = point.sides[1].soleVertex();
    own = first >= 0 && (second < 0 || first < second) ? 0 : 1;
    key = {point.geom, point.sides[1 - own].flex, point.spoke, -1, -1, -1, -1, -1};
    weights = list(point.sides[own], std::span(key).subspan(3, 3));
    if (point.geom < 0 && first < 0 && second < 0) list(point.sides[0], std::span(key).last(2));
  }

  // Writes the vertices that have weight, and gives their weights.
  static Weights list(const SkinPoint& side, std::span<int> vertices) {
    Weights weights{};
    for (int i = 0, next = 0; i < side.size; i++) {
      if (side.weights[i] <= kSlight) continue;
      weights[next] = side.weights[i];
      vertices[next++] = side.vertices[i];
    }
    return weights;
  }

  Vec3d push() const { return own ? point->normal : -point->normal; }

  bool repeats(const Entry& other) const {
    constexpr double kSameWay = 0.85, kSameWayIfDeep = 0.98;  // cosines
    constexpr double kSamePlace = 0.1;                        // in weights
    return dot(push(), other.push()) > (point->approach.is_deep ? kSameWayIfDeep : kSameWay) &&
           abs(weights[0] - other.weights[0]) + abs(weights[1] - other.weights[1]) < kSamePlace;
  }

  bool operator<(const Entry& other) const {
    if (const auto order = key <=> other.key; order != 0) return order < 0;
    return urgency() < other.urgency();
  }
  std::tuple<double, double, const NearPoint*> urgency() const {
    return {point->approach.time, point->approach.distance - point->approach.standoff, point};
  }

  const NearPoint* point;
  int own;
  std::array<int, 8> key;
  Weights weights{};
};

// With none, a flex would have to touch to be pushed.
double radiusOf(const Model& m, int flex) {
  constexpr double kLeast = 1e-4;  // m
  return max(m.flex_radius[flex], kLeast);
}

}  // namespace

SkinPoint::SkinPoint(const Skin& skin, const Features& features, int feature,
                     const Weights& weights)
    : flex(skin.flex), element(features.elements[feature]), size(features.size), weights(weights) {
  std::ranges::copy(features.cornersOf(feature), vertices.begin());
}

int SkinPoint::soleVertex() const {
  for (int i : upTo(size)) {
    if (weights[i] >= 1 - kSlight) return vertices[i];
  }
  return -1;
}

Vec3d SkinPoint::among(const Vec3d* positions) const {
  Vec3d point{};
  for (int i : upTo(size)) point += positions[vertices[i]] * weights[i];
  return point;
}

double standoffOf(const Model& m, int flex, int geom, int other) {
  const double own = radiusOf(m, flex), theirs = geom < 0 ? radiusOf(m, other) : 0;
  const bool has_rope = m.flex_dim[flex] == 1 || (geom < 0 && m.flex_dim[other] == 1);
  if (hasQuirk(m.opt, quirk::kThinIpcStandoff) && !has_rope) {
    constexpr double kMost = 1e-3;  // m
    return min(geom < 0 ? min(own, theirs) : own, kMost);
  }
  if (other == flex) return own + theirs;
  const double margin =
      enabled(m, mjENBL_OVERRIDE)
          ? m.opt.o_margin
          : m.flex_margin[flex] + (geom < 0 ? m.flex_margin[other] : m.geom_margin[geom]);
  return own + theirs + max(margin, 0);
}

double bondRangeOf(const Model& m, int flex, int geom, int other) {
  constexpr double kDefault = 6e-3;  // m
  const auto rangeOf = [](double adhesion, double gap) {
    return adhesion > 0 ? (gap > 0 ? gap : kDefault) : 0;
  };
  return max(rangeOf(m.flex_adhesion[flex], m.flex_gap[flex]),
             geom < 0 ? rangeOf(m.flex_adhesion[other], m.flex_gap[other])
                      : rangeOf(m.geom_adhesion[geom], m.geom_gap[geom]));
}

bool isBonded(const WorldData& d, int vertex) {
  const VertexCarry carry = VertexCarry::of(d, vertex);
  return carry.sides[0].bond + carry.sides[1].bond > 0;
}

std::span<NearPoint> findNearPoints(const Model& m, const WorldData& d, const StepPath& path,
                                    const Search& search, Arena& arena) {
  ArenaList<NearPoint> found(arena, m.nflexvert);
  findNearGeoms(m, d, path, search, arena, found);
  findNearFlexes(m, d, path, search, arena, found);
  return {found.begin(), found.end()};
}

std::span<const NearPoint* const> distinctPoints(std::span<const NearPoint> points, Arena& arena) {
  ArenaList<const NearPoint*> kept(arena, points.size());
  const Scratch scratch(arena);
  const std::span entries(arena.array<Entry>(points.size()), points.size());
  for (size_t i = 0; i < points.size(); i++) entries[i] = Entry(points[i]);
  std::sort(entries.begin(), entries.end());
  size_t group = 0, end = 0;  // among the entries that are kept, which move to the front
  for (const Entry& entry : entries) {
    if (entry.key != entries[group].key) group = end;
    const auto isRepeated = [&](const Entry& earlier) { return entry.repeats(earlier); };
    if (std::ranges::any_of(entries.subspan(group, end - group), isRepeated)) continue;
    kept.push(entry.point);
    entries[end++] = entry;
  }
  return {kept.begin(), kept.end()};
}

}  // namespace supple::ipc
