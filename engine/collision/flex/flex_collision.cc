// The broad phase of flexes, and the reduction of their contacts. element.h has the colliders.
#include "engine/collision/flex/flex_collision.h"

#include <map>

#include "engine/collision/flex/element.h"
#include "engine/collision/flex/near_pairs.h"
#include "engine/collision/shape/bounds.h"
#include "engine/data/ipc.h"
#include "engine/data/parallel.h"
#include "engine/data/quirks.h"
#include "engine/math/scalar/point_quad.h"

namespace supple {
namespace {

struct FlexCache : Cache {
  const void* model = nullptr;
  std::vector<int> layers;
  std::vector<std::vector<int>> orders;
  std::map<std::pair<int, int>, NearPairs> near;  // by flexes
};

FlexCache& cacheOf(const Model& m, const WorldData& d) {
  std::unique_ptr<Cache>& slot = workspace(d).flex_collision;
  if (!slot) slot = std::make_unique<FlexCache>();
  auto& cache = static_cast<FlexCache&>(*slot);
  const std::span<const int> layers(m.flex_activelayers, m.nflex);
  if (cache.model != m.buffer || !std::ranges::equal(layers, cache.layers)) {
    cache.model = m.buffer;
    cache.layers.assign(layers.begin(), layers.end());
    cache.orders.clear();
    cache.near.clear();
    for (int f : upTo(m.nflex)) cache.orders.push_back(spatialOrder(m, FlexMesh(m, f)));
  }
  return cache;
}

Bounds grown(const Bounds& box, double by) {
  return {box.low - Vec3d{by, by, by}, box.high + Vec3d{by, by, by}};
}

// Farthest point sampling: keeps the deepest point, and then again and again the one farthest from
// all that are kept. They end up at the front.
void keepSpread(std::span<FlexContactPoint> points, int kept, Arena& arena) {
  assert(kept < std::ssize(points));
  const Scratch scratch(arena);
  const int count = static_cast<int>(points.size()), quads = quadsFor(count);
  Quad* columns[4];  // x, y, z, and the squared distance to those that are kept
  for (Quad*& column : columns) {
    column = arena.array<Quad>(quads);
    column[quads - 1] = Quad{} - 1;
  }
  double* gaps = numbers(columns[3]);
  for (int i : upTo(count)) {
    for (int k : upTo(3)) numbers(columns[k])[i] = points[i].point.pos[k];
    gaps[i] = INFINITY;
  }
  int64_t best = std::ranges::min_element(
                     points, {}, [](const FlexContactPoint& p) { return p.point.distance; }) -
                 points.begin();
  for (int next : upTo(kept)) {
    std::swap(points[next], points[best]);
    for (Quad* column : columns) numbers(column)[best] = numbers(column)[next];
    gaps[next] = -1;
    const Vec3d chosen = points[next].point.pos;
    Quad widest{};
    for (int q = next / kQuad; q < quads; q++) {
      const Quad x = columns[0][q] - chosen.x, y = columns[1][q] - chosen.y,
                 z = columns[2][q] - chosen.z;
      columns[3][q] = lesser(x * x + y * y + z * z, columns[3][q]);
      widest = greater(widest, columns[3][q]);
    }
    const double most = max(max(widest[0], widest[2]), max(widest[1], widest[3]));
    best = std::find(gaps + next + 1, gaps + count - 1, most) - gaps;
  }
}

class FlexCollider {
 public:
  FlexCollider(const Model& m, WorldData& d, Arena& arena)
      : m_(m),
        d_(d),
        arena_(arena),
        cache_(cacheOf(m, d)),
        states_(arena.array<FlexState>(m.nflex)),
        found_(arena, 256),
        elements_(arena, 256),
        pairs_(arena, 1024) {
    for (int f : upTo(m.nflex))
      states_[f] = {boundsOf(f), nullptr, flexAsleep(m, d, FlexMesh(m, f))};
  }

  std::span<const FlexContactPoint> collide() {
    for (int f : upTo(m_.nflex)) {
      if (!m_.flex_contype[f] && !m_.flex_conaffinity[f]) continue;
      const FlexMesh mesh(m_, f);
      const bool has_ipc = usesIpc(m_, f);  // then flex/ipc finds most of its contacts
      if (!has_ipc) collideWithGeoms(mesh);
      for (int earlier : upTo(f)) {
        if (!compatible(m_.flex_contype[earlier], m_.flex_conaffinity[earlier], f)) continue;
        if (has_ipc && usesIpc(m_, earlier)) continue;
        if (!states_[earlier].asleep || !states_[f].asleep)
          collideWithFlex(FlexMesh(m_, earlier), mesh);
      }
      if (!mesh.hasFreeVertices() || states_[f].asleep) continue;
      if (!(m_.flex_contype[f] & m_.flex_conaffinity[f])) continue;
      if (m_.flex_internal[f]) collideInternally(mesh);
      if (m_.flex_selfcollide[f] != mjFLEXSELF_NONE && !has_ipc) collideWithFlex(mesh, mesh);
    }
    return found_;
  }

 private:
  // A crumpled flex touches itself a number of times that is quadratic in its size.
  static constexpr size_t kMostPending = 1 << 14;
  // A free vertex that lost its contacts to the cap would sink.
  static constexpr int kMostPerVertex = 4;

  // What a thread found for one element. The rare one that has more is done again.
  struct ElementResult {
    static constexpr int kRoom = 3;
    int count;
    ContactPoint points[kRoom];
  };

  struct FlexState {
    Bounds bounds;
    const ElementTree* tree;  // built when it is first needed
    bool asleep;
  };

  Bounds boundsOf(int flex) const {
    Quad low = Quad{} + INFINITY, high = -low;
    for (int v : run(m_.flex_vertadr[flex], m_.flex_vertnum[flex])) {
      const Quad vertex = loadPadded(d_.flexvert_xpos + v);
      low = lesser(low, vertex);
      high = greater(high, vertex);
    }
    return grown({toVec3(low), toVec3(high)}, m_.flex_radius[flex]);
  }

  const ElementTree& treeOf(const FlexMesh& mesh) {
    FlexState& state = states_[mesh.id];
    if (!state.tree) {
      state.tree = new (arena_.array<ElementTree>(1))
          ElementTree(m_, d_, mesh, cache_.orders[mesh.id], state.bounds, arena_);
    }
    return *state.tree;
  }

  bool compatible(int type, int affinity, int flex) const {
    return (type & m_.flex_conaffinity[flex]) || (affinity & m_.flex_contype[flex]);
  }

  // The contacts that follow have this margin. Gives the distance within which they are listed.
  double setMargin(double margin, double gap) {
    margin_ = enabled(m_, mjENBL_OVERRIDE) ? m_.opt.o_margin : margin;
    return margin_ + gap;
  }

  void record(const Manifold& manifold, const ContactSide& first, const ContactSide& second) {
    for (const ContactPoint& point : manifold)
      found_.push({point, {first, second}, margin_, false});
    if (found_.size() > std::max(finished_, reduced_) + kMostPending) reducePair();
  }

  // Records what collide(i, scratch, manifold) finds for each i below `count`, in that order.
  template <class Collide, class SidesOf>
  void collideAll(int count, double reach, Collide collide, SidesOf sides_of) {
    constexpr int kLeastRun = 16;  // elements that are worth a thread's turn
    const bool shared = threadCount(d_) > 1 && count >= 2 * kLeastRun;
    ElementResult* results = nullptr;
    if (shared) {
      results = arena_.array<ElementResult>(count);
      forEachRunInParallel(d_, count, kLeastRun, [&](int first, int size) {
        for (int i : run(first, size)) {
          Manifold manifold(reach);
          collide(i, scratchArena(d_), manifold);
          results[i].count = manifold.size();
          std::copy_n(manifold.begin(), std::min(manifold.size(), ElementResult::kRoom),
                      results[i].points);
        }
      });
    }
    for (int i : upTo(count)) {
      Manifold manifold(reach);
      if (shared && results[i].count <= ElementResult::kRoom) {
        for (int k : upTo(results[i].count)) manifold.add(results[i].points[k]);
      } else {
        collide(i, arena_, manifold);
      }
      const auto [first, second] = sides_of(i);
      record(manifold, first, second);
    }
  }

  // What was found since the last call belongs to one pair, which may have only so many contacts.
  void finishPair() {
    reducePair();
    finished_ = found_.size();
  }

  void reducePair() {
    if (found_.size() == finished_) return;
    const auto pending = [&] { return std::span(found_.begin() + finished_, found_.end()); };
    int most = mjMAXCONPAIR;
    if (!hasQuirk(m_.opt, quirk::kFewFlexContacts)) {
      found_.resize(finished_ + dropRepeats(pending(), arena_));
      for (const ContactSide& side : found_[finished_].sides) {
        if (side.flex >= 0 && FlexMesh(m_, side.flex).hasFreeVertices())
          most = std::max(most, kMostPerVertex * m_.flex_vertnum[side.flex]);
      }
    }
    if (std::ssize(pending()) > most) {
      keepSpread(pending(), most, arena_);
      found_.resize(finished_ + most);
    }
    reduced_ = found_.size();
  }

  void collideWithGeoms(const FlexMesh& mesh) {
    const int f = mesh.id;
    for (int g : upTo(m_.ngeom)) {
      const int body = m_.geom_bodyid[g];
      if (g > 0 && body != m_.geom_bodyid[g - 1]) finishPair();
      if (!compatible(m_.geom_contype[g], m_.geom_conaffinity[g], f)) continue;
      if (states_[f].asleep && d_.body_awake[body] != mjS_AWAKE) continue;
      if (m_.flex_rigid[f] && pairAsleep(d_, body, mesh.bodies[0])) continue;
      const double reach =
          setMargin(m_.geom_margin[g] + m_.flex_margin[f], m_.geom_gap[g] + m_.flex_gap[f]);
      if (m_.geom_type[g] == mjGEOM_PLANE) {
        collideWithPlane(mesh, g, reach);
      } else {
        collideWithSolid(mesh, g, reach);
      }
    }
    finishPair();
  }

  void collideWithPlane(const FlexMesh& mesh, int geom, double reach) {
    const Vec3d normal = d_.geom_xmat[geom].column(2);
    const double level = dot(d_.geom_xpos[geom], normal), radius = m_.flex_radius[mesh.id];
    const Bounds& box = states_[mesh.id].bounds;
    if (dot(box.center(), normal) - dot(box.half(), abs(normal)) > level + reach) return;

    // A free vertex that had no contact would fall through, so all of these are kept.
    const bool keep_all = mesh.hasFreeVertices() && !hasQuirk(m_.opt, quirk::kFewVerticesOnPlanes);
    if (keep_all) finishPair();
    const Vec3d* vertices = mesh.vertices(d_);
    for (int v : upTo(m_.flex_vertnum[mesh.id])) {
      const double distance = dot(vertices[v], normal) - level - radius;
      if (!(distance <= reach)) continue;
      found_.push({{distance, vertices[v] - normal * (radius + 0.5 * distance), normal, {}},
                   {{.geom = geom}, {.flex = mesh.id, .vertex = v}},
                   margin_,
                   false});
    }
    if (keep_all) finished_ = found_.size();
  }

  void collideWithSolid(const FlexMesh& mesh, int geom, double reach) {
    const Mat3d& axes = d_.geom_xmat[geom];
    const CoreBox core = currentCoreBox(m_, geom);
    const Vec3d center = d_.geom_xpos[geom] + axes * core.center;
    const Vec3d half = core.fullHalf() + Vec3d{1, 1, 1} * max(reach, 0);
    const Bounds box = Bounds::around(center, abs(axes) * half);
    if (!box.overlaps(states_[mesh.id].bounds)) return;
    elements_.resize(0);
    treeOf(mesh).findIn(box, elements_);

    const Mat3d spread = abs(axes);
    const auto missed = std::ranges::remove_if(elements_, [&](int e) {
      const double* own = d_.flexelem_aabb[m_.flex_elemadr[mesh.id] + e].data();
      const Vec3d gaps = abs(axes.toLocal(Vec3d::load(own) - center)) - half -
                         spread.toLocal(Vec3d::load(own + 3));
      return largest(gaps) > 0 || isAttachedTo(mesh, e, m_.geom_bodyid[geom]);
    });
    const int count = static_cast<int>(elements_.size() - missed.size());
    const auto sidesOf = [&](int i) {
      return std::pair<ContactSide, ContactSide>{{.geom = geom},
                                                 {.flex = mesh.id, .element = elements_[i]}};
    };
    if (isField(m_, geom)) {  // a plugin need not be safe for threads
      const DistanceField field(m_, d_, geom);
      for (int i : upTo(count)) {
        Manifold manifold(reach);
        fieldElement(field, {m_, d_, mesh, elements_[i]}, m_.opt.sdf_iterations, manifold);
        record(manifold, sidesOf(i).first, sidesOf(i).second);
      }
      return;
    }
    const Shape shape(m_, d_, geom);
    const auto collide = [&](int i, Arena& scratch, Manifold& manifold) {
      geomElement(shape, {m_, d_, mesh, elements_[i]}, scratch, manifold);
    };
    collideAll(count, reach, collide, sidesOf);
  }

  void collideWithFlex(const FlexMesh& first, const FlexMesh& second) {
    const int a = first.id, b = second.id;
    double reach = 0;
    if (a == b) {
      margin_ = 0;
    } else {
      reach = setMargin(m_.flex_margin[a] + m_.flex_margin[b], m_.flex_gap[a] + m_.flex_gap[b]);
    }
    if (!grown(states_[a].bounds, reach).overlaps(states_[b].bounds)) return;
    pairs_.resize(0);
    const auto search = [&](double margin, ArenaList<ElementTree::ElementPair>& pairs) {
      treeOf(first).findPairs(treeOf(second), margin, pairs);
    };
    cache_.near[{a, b}].find(m_, d_, first, second, reach, search, pairs_);
    const auto collide = [&](int i, Arena& scratch, Manifold& manifold) {
      elementElement(m_, {m_, d_, first, pairs_[i][0]}, {m_, d_, second, pairs_[i][1]}, scratch,
                     manifold);
    };
    collideAll(static_cast<int>(pairs_.size()), reach, collide, [&](int i) {
      return std::pair<ContactSide, ContactSide>{{.flex = a, .element = pairs_[i][0]},
                                                 {.flex = b, .element = pairs_[i][1]}};
    });
    finishPair();
  }

  void collideInternally(const FlexMesh& mesh) {
    const int f = mesh.id;
    margin_ = 0;
    for (int i : run(m_.flex_evpairadr[f], m_.flex_evpairnum[f])) {
      const auto [e, v] = m_.flex_evpair[i];
      Manifold manifold(0);
      elementElement(m_, {mesh.vertices(d_)[v], m_.flex_radius[f]}, {m_, d_, mesh, e}, arena_,
                     manifold);
      record(manifold, {.flex = f, .vertex = v}, {.flex = f, .element = e});
    }
    if (mesh.dim == 3) {
      for (int e : mesh.elements()) collideWithinTetrahedron(mesh, e);
    }
    finishPair();
  }

  // Each corner is kept off the plane of the opposite face.
  void collideWithinTetrahedron(const FlexMesh& mesh, int e) {
    const FlexElement element(m_, d_, mesh, e);
    for (const auto& side : kSimplexSides[3]) {
      const auto arm = [&](int i) { return element.corners[side[i]] - element.corners[side[0]]; };
      const Vec3d inward = normalized(cross(arm(2), arm(1)));
      const double height = dot(arm(3), inward), distance = height - 2 * element.radius;
      if (!(distance < 0)) continue;
      found_.push({{distance, element.corners[side[3]] - inward * (0.5 * height), inward, {}},
                   {{.flex = mesh.id, .element = e},
                    {.flex = mesh.id, .vertex = mesh.cornersOf(e)[side[3]]}},
                   0,
                   true});
    }
  }

  const Model& m_;
  WorldData& d_;
  Arena& arena_;
  FlexCache& cache_;
  FlexState* states_;
  ArenaList<FlexContactPoint> found_;
  ArenaList<int> elements_;
  ArenaList<ElementTree::ElementPair> pairs_;
  size_t finished_ = 0, reduced_ = 0;  // counts of found_
  double margin_ = 0;
};

}  // namespace

// Equal points are neighbors along any direction, and along this one few others are.
size_t dropRepeats(std::span<FlexContactPoint> points, Arena& arena) {
  constexpr double kSamePlace = 1e-9;   // m
  constexpr double kSameNormal = 1e-6;  // radians
  constexpr Vec3d kAskew{0.5377, 0.6421, 0.5464};
  const Scratch scratch(arena);
  const int count = static_cast<int>(points.size());
  auto* order = arena.array<std::pair<double, int>>(count);
  for (int i : upTo(count)) order[i] = {dot(points[i].point.pos, kAskew), i};
  if (std::any_of(order, order + count, [](auto entry) { return std::isnan(entry.first); }))
    return points.size();
  std::sort(order, order + count);
  bool* repeated = arena.filled<bool>(count);
  for (int a : upTo(count)) {
    const int i = order[a].second;
    for (int b = a + 1; !repeated[i] && b < count && order[b].first - order[a].first < kSamePlace;
         b++) {
      const int j = order[b].second;
      const ContactPoint &first = points[i].point, &second = points[j].point;
      if (squaredNorm(first.pos - second.pos) < square(kSamePlace) &&
          squaredNorm(first.normal - second.normal) < square(kSameNormal))
        repeated[std::max(i, j)] = true;
    }
  }
  size_t kept = 0;
  for (int i : upTo(count)) {
    if (!repeated[i]) points[kept++] = points[i];
  }
  return kept;
}

void prepareFlexContacts(const Model& m, WorldData& d) {
  FlexCache& cache = cacheOf(m, d);
  for (int b : upTo(m.nflex)) {
    for (int a : upTo(b + 1)) {
      if (m.flex_contype[a] & m.flex_conaffinity[b] || m.flex_contype[b] & m.flex_conaffinity[a])
        cache.near[{a, b}].reserve(m, a, b);
    }
  }
}

std::span<const FlexContactPoint> findFlexContacts(const Model& m, WorldData& d, Scratch& scratch) {
  return FlexCollider(m, d, scratch.arena()).collide();
}

}  // namespace supple
