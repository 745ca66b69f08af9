// A flex against a geom, in the geom's frame. A geom is one convex piece, or else the triangles of
// its mesh or the prisms of its height field. Vertices go first. An element is then followed only
// if its inside may come nearer to a piece than its corners do to the geom.
#include <numbers>

#include "engine/collision/convex/convex.h"
#include "engine/collision/flex/element.h"
#include "engine/collision/mesh/surface.h"
#include "engine/collision/sdf/distance_field.h"
#include "engine/collision/terrain/terrain.h"
#include "engine/data/ipc.h"
#include "engine/flex/ipc/advancement.h"

namespace supple::ipc {
namespace {

// In m. Nearer than this, the direction of the closest points is lost in the search's tolerance.
constexpr double kTouching = 1e-6;

double extentAlong(const Shape& piece, const Vec3d& direction) {
  if (piece.type == mjGEOM_PLANE) return 0;
  return dot(piece.support(direction), direction) + piece.rounding();
}

// A piece, and a vertex or an element.
struct PiecePair {
  PiecePair(const Shape& piece, Arena& arena) : piece(piece), arena(arena) {}

  void measure(double time) {
    for (int i : upTo(core.size)) core.corners[i] = starts[i] + (ends[i] - starts[i]) * time;
    closest = findClosest();
    // A piece has neighbors, so the only sure way out of it is through its face.
    if (closest.distance <= kTouching && (piece.type == kTriangle || piece.type == kPrism)) {
      const Vec3d up = normalOf(piece.corners.data());
      const Vec3d lowest = std::ranges::min(std::span(core.corners, core.size), {},
                                            [&](const Vec3d& corner) { return dot(corner, up); });
      closest = pointAt(lowest, {min(dot(lowest - piece.toWorld(piece.corners[0]), up), 0), up});
    }
    distance = closest.distance;
  }

  Heights heights() const {
    const Vec3d& normal = closest.normal;
    const double level = extentAlong(piece, normal);
    Heights found;
    for (int i : upTo(core.size))
      found.add(dot(normal, core.corners[i]) - level, dot(normal, ends[i]) - level);
    return found;
  }

  // Adds the corners of the patch, if flat parts meet.
  void spread(Manifold& manifold) const {
    if (core.size == 1 || piece.isSmooth() || distance <= kTouching) return manifold.add(closest);
    withCore([&](const Shape& shape) { addPatch(piece, shape, closest, manifold); });
  }

  const Shape& piece;
  Arena& arena;
  FlexElement core{{}, 0};
  Vec3d starts[3], ends[3];
  ContactPoint closest;
  double distance;

 private:
  static ContactPoint pointAt(const Vec3d& on_core, const FieldSample& sample) {
    return {sample.distance, on_core - sample.normal * (0.5 * sample.distance), sample.normal, {}};
  }

  template <class Visit>
  void withCore(Visit visit) const {
    const Vec3d* x = core.corners;
    if (core.size == 3) return visit(TriangleShape(piece.model, {x[0], x[1], x[2]}));
    visit(ElementShape(piece.model, core));
  }

  ContactPoint findClosest() const {
    const int type = piece.type;
    const Vec3d& corner = core.corners[0];
    if (type == mjGEOM_SPHERE) {
      const Vec3d point =
          blend(core.corners, core.size, nearestOnSimplex(core.corners, core.size, {}));
      return pointAt(point, fromPrimitive(type, piece.size, point));
    }
    if (core.size == 1 && (type == mjGEOM_PLANE || type == mjGEOM_CAPSULE ||
                           type == mjGEOM_CYLINDER || type == mjGEOM_BOX))
      return pointAt(corner, fromPrimitive(type, piece.size, corner));
    if (core.size == 1 && type == kTriangle) {
      const Vec3d *face = piece.corners.data(), arm = corner - piece.pos;
      const Vec3d offset = arm - blend(face, 3, nearestOnTriangle(face, arm));
      return pointAt(corner, {norm(offset), normalized(offset)});
    }
    ContactPoint found = pointAt(corner, {0, {0, 0, 1}});
    withCore([&](const Shape& shape) {
      found = closestPoints(piece, shape, mjMAXVAL, arena).value_or(found);
    });
    return found;
  }
};

class GeomSearch {
 public:
  GeomSearch(const Model& m, const WorldData& d, const StepPath& path, const Search& search,
             const Skin& skin, Arena& arena, ArenaList<NearPoint>& found)
      : m_(m),
        d_(d),
        path_(path),
        search_(search),
        skin_(skin),
        mesh_(m, skin.flex),
        arena_(arena),
        found_(found),
        locals_(arena.array<LocalVertex>(m.flex_vertnum[skin.flex])) {
    for (int v : skin.vertices.corners) {
      bounds_.include(path.starts[v]);
      bounds_.include(path.ends[v]);
    }
  }

  void against(int geom) {
    geom_ = geom;
    standoff_ = standoffOf(m_, skin_.flex, geom, -1);
    const double range = search_.with_bonds ? bondRangeOf(m_, skin_.flex, geom, -1) : 0;
    bond_reach_ = range > 0 ? standoff_ + range : 0;
    reach_ = search_.reach(standoff_);
    widest_ = max(reach_, bond_reach_);
    if (!placeVertices()) return;
    const Shape whole(m_, geom, Vec3d{}, Mat3d::identity());
    followAll(whole, skin_.vertices);
    if (whole.type != mjGEOM_PLANE) followAll(whole, skin_.widest());
  }

 private:
  struct LocalVertex {
    Vec3d start, end;
    unsigned outside;  // a bit for each side of the geom's box that it stays beyond
    bool is_pinned;    // to the geom's body
    // Of the nearest piece, as last measured.
    double distance;
    Vec3d normal;
  };

  LocalVertex& local(int vertex) const { return locals_[vertex - skin_.first_vertex]; }

  // Gives false if the flex is far from the geom.
  bool placeVertices() {
    const GeomPath& path = path_.geoms[geom_];
    const CoreBox box = currentCoreBox(m_, geom_);
    const Vec3d half = box.fullHalf() + Vec3d{1, 1, 1} * widest_;
    const double radius = norm(abs(box.center) + half) + norm(path.shift);
    // A turning frame bends the paths, by less than the turn times their length.
    const double slack = norm(path.turn) * (2 * norm(bounds_.half()) + norm(path.shift));
    if (!Bounds::around(path.start, Vec3d{1, 1, 1} * (radius + slack)).overlaps(bounds_))
      return false;

    const Mat3d end_axes = path.axesAt(1);
    const int weld = m_.body_weldid[m_.geom_bodyid[geom_]];
    const int root = m_.body_rootid[m_.geom_bodyid[geom_]];
    unsigned all_outside = ~0U;
    for (int v : skin_.vertices.corners) {
      LocalVertex& own = local(v);
      own.start = path.start_axes.toLocal(path_.starts[v] - path.start);
      own.end = end_axes.toLocal(path_.ends[v] - path.start - path.shift);
      const Vec3d low = min(own.start, own.end) - box.center;
      const Vec3d high = max(own.start, own.end) - box.center;
      own.outside = 0;
      for (int axis = 0; axis < 3; axis++)
        own.outside |= ((low[axis] > half[axis]) + 2U * (high[axis] < -half[axis])) << 2 * axis;
      all_outside &= own.outside;
      const int body = mesh_.is_interpolated ? -1 : m_.flex_vertbodyid[v];
      own.is_pinned = body >= 0 && m_.body_weldid[body] == weld &&
                      (m_.body_rootid[body] == root ||
                       (m_.body_mocapid[root] < 0 && m_.body_mocapid[m_.body_rootid[body]] < 0));
      own.distance = INFINITY;
    }
    return all_outside == 0;
  }

  void followAll(const Shape& whole, const Features& features) {
    for (int i : upTo(features.count())) {
      unsigned outside = ~0U;
      for (int v : features.cornersOf(i)) outside &= local(v).outside;
      if (outside != 0) continue;
      forEachPiece(whole, features.cornersOf(i), [&](const Shape& piece) {
        if (features.size == 1 || !isCovered(piece, features.cornersOf(i)))
          followOne(piece, features, i);
      });
    }
  }

  template <class Visit>
  void forEachPiece(const Shape& whole, std::span<const int> corners, Visit visit) const {
    const bool is_terrain = whole.type == mjGEOM_HFIELD;
    if (!is_terrain && !whole.is_concave && whole.type != mjGEOM_SDF) return visit(whole);
    Bounds path;
    for (int v : corners) {
      path.include(local(v).start);
      path.include(local(v).end);
    }
    const Bounds box = Bounds::around(path.center(), path.half() + Vec3d{1, 1, 1} * widest_);
    if (!is_terrain) return forEachFace(Surface(m_, whole.data), 0, box, visit);

    const Terrain terrain(m_, whole.data);
    terrain.forEachTriangle(box.low, box.high, [&](const Terrain::Triangle& nodes) {
      const TriangleCorners top = terrain.cornersOf(nodes);
      if (max(top[0].z, max(top[1].z, top[2].z)) < box.low.z) return;
      Shape prism(m_, kPrism, Vec3d{}, Vec3d{0, 0, terrain.base});
      prism.corners = top;
      visit(prism);
    });
  }

  template <class Visit>
  void forEachFace(const Surface& surface, int node, const Bounds& box, Visit& visit) const {
    const auto [center, half] = surface.boxOf(node);
    if (!Bounds::around(toVec3(center), toVec3(half)).overlaps(box)) return;
    if (const int face = surface.faceAt(node); face >= 0)
      return visit(TriangleShape(m_, surface.cornersOf(face)));
    for (int child : surface.childrenOf(node)) forEachFace(surface, child, box, visit);
  }

  // Whether the normal at some corner shows that an element is never too deep, and that it ends out
  // of reach or hardly nearer than a corner does.
  bool isCovered(const Shape& piece, std::span<const int> corners) const {
    constexpr double kHardly = 0.05;  // standoffs
    if (std::ranges::all_of(corners, [&](int v) { return local(v).is_pinned; })) return true;
    double nearest = INFINITY;
    for (int v : corners) {
      // What is fixed in a geom cannot be kept out of it.
      if (local(v).is_pinned && local(v).distance < standoff_) return true;
      nearest = min(nearest, local(v).distance);
    }
    const double deep = search_.deep * standoff_;
    const double enough = max(deep, min(reach_, nearest - kHardly * standoff_));
    return std::ranges::any_of(corners, [&](int guide) {
      if (local(guide).distance == INFINITY) return false;
      const Vec3d& normal = local(guide).normal;
      const double level = extentAlong(piece, normal);
      return std::ranges::all_of(corners, [&](int v) {
        return dot(local(v).start, normal) - level >= deep &&
               dot(local(v).end, normal) - level >= enough;
      });
    });
  }

  void followOne(const Shape& piece, const Features& features, int feature) {
    const std::span<const int> corners = features.cornersOf(feature);
    PiecePair pair(piece, arena_);
    pair.core.size = features.size;
    bool has_pin = false;
    for (int i : upTo(features.size)) {
      pair.starts[i] = local(corners[i]).start;
      pair.ends[i] = local(corners[i]).end;
      has_pin |= local(corners[i]).is_pinned;
    }
    const bool is_vertex = features.size == 1;
    const double reach =
        is_vertex && bond_reach_ > 0 && isBonded(d_, corners[0]) ? widest_ : reach_;

    pair.measure(0);
    const bool overlaps = pair.distance <= kTouching;
    const std::optional<Approach> approach =
        overlaps ? Approach{0, pair.distance, pair.distance, standoff_, false}
                 : follow(pair, search_, standoff_, reach);
    if (LocalVertex& own = local(corners[0]); is_vertex && pair.distance < own.distance) {
      own.distance = approach ? pair.distance : max(pair.distance, reach);
      own.normal = pair.closest.normal;
    }
    if (!approach || (has_pin && (is_vertex || overlaps))) return;
    Manifold manifold(max(reach, pair.distance));
    pair.spread(manifold);
    for (const ContactPoint& point : manifold) {
      const Weights weights = nearestOnSimplex(pair.core.corners, features.size, point.on(1));
      record(*approach, point, {skin_, features, feature, weights}, 0);
    }
    if (manifold.size() == 1 && !overlaps) addRing(pair, *approach, features, feature);
  }

  // On a surface of radius R, an element that tilts moves its closest point. Under the force F that
  // is a stiffness F R against tilting, which a single point leaves explicit. Where it would make
  // the element rock, the point gets a ring of others, as wide as the patch that the contact gives
  // by.
  void addRing(const PiecePair& pair, const Approach& approach, const Features& features,
               int feature) {
    constexpr double kSteady = 0.25;  // F R h^2, against a vertex's mass times a side squared
    constexpr int kSpokes = 3;
    if (mesh_.is_interpolated || pair.piece.type == mjGEOM_BOX) return;
    const SkinPoint center = found_[found_.size() - 1].sides[1];
    if (center.soleVertex() >= 0) return;
    const Vec3d* corners = pair.core.corners;
    const double radius = standoff_ - largest(-currentCoreBox(m_, geom_).fullHalf());
    double load = 0;  // for each unit of mass
    for (int v : features.cornersOf(feature))
      load = max(load, VertexCarry::of(d_, v).load * m_.body_invweight0[m_.flex_vertbodyid[v]][0]);
    if (load * radius * square(m_.opt.timestep) < kSteady * squaredNorm(corners[1] - corners[0]))
      return;

    const Vec3d across = tangentTo(pair.closest.normal) * sqrt(radius * giveAt(standoff_));
    for (int spoke : run(1, kSpokes)) {
      const Quatd turn = rotationAbout(pair.closest.normal, 2 * std::numbers::pi * spoke / kSpokes);
      const Vec3d aim = pair.closest.on(1) + turn.matrix() * across;
      const Weights weights = nearestOnSimplex(corners, features.size, aim);
      PiecePair point(pair.piece, arena_);
      point.starts[0] = blend(pair.starts, features.size, weights);
      point.ends[0] = blend(pair.ends, features.size, weights);
      point.measure(approach.time);
      record(approach, point.closest, {skin_, features, feature, weights}, spoke);
    }
  }

  // The geom's point keeps its arm from the center, on which the geom's turn acts.
  void record(Approach approach, const ContactPoint& point, const SkinPoint& on_skin, int spoke) {
    const GeomPath& path = path_.geoms[geom_];
    const Mat3d axes = path.axesAt(approach.time);
    const Vec3d normal = axes * point.normal, arm = axes * point.on(0);
    const Vec3d start = on_skin.among(path_.starts);
    const Vec3d move = on_skin.among(path_.ends) - start - path.shift - cross(path.whole_turn, arm);
    approach.distance = point.distance;
    found_.push({approach,
                 geom_,
                 {{}, on_skin},
                 {path.start + arm, start},
                 normal,
                 move,
                 point.distance - approach.time * dot(normal, move) - standoff_,
                 spoke});
  }

  const Model& m_;
  const WorldData& d_;
  const StepPath& path_;
  const Search& search_;
  const Skin& skin_;
  const FlexMesh mesh_;
  Arena& arena_;
  ArenaList<NearPoint>& found_;
  LocalVertex* const locals_;
  Bounds bounds_;
  // Of the present geom.
  int geom_ = -1;
  double standoff_ = 0, reach_ = 0, bond_reach_ = 0, widest_ = 0;
};

bool collide(const Model& m, int flex, int geom) {
  const int type = m.geom_type[geom];
  if ((hasMesh(type) || type == mjGEOM_HFIELD) && m.geom_dataid[geom] < 0) return false;
  return (m.geom_contype[geom] & m.flex_conaffinity[flex]) ||
         (m.geom_conaffinity[geom] & m.flex_contype[flex]);
}

}  // namespace

void findNearGeoms(const Model& m, const WorldData& d, const StepPath& path, const Search& search,
                   Arena& arena, ArenaList<NearPoint>& found) {
  for (int f : upTo(m.nflex)) {
    if (!usesIpc(m, f)) continue;
    GeomSearch geoms(m, d, path, search, Skin::of(m, d, f), arena, found);
    for (int g : upTo(m.ngeom)) {
      if (collide(m, f, g)) geoms.against(g);
    }
  }
}

}  // namespace supple::ipc
