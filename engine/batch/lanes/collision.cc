#include "engine/batch/lanes/collision.h"

#include "engine/batch/lanes/contact_slopes.h"
#include "engine/batch/lanes/gaps.h"
#include "engine/collision/colliders.h"
#include "engine/collision/convex/convex.h"
#include "engine/data/first_guess.h"

namespace supple::lanes {
namespace {

bool isRod(int type) {
  return type == mjGEOM_SPHERE || type == mjGEOM_CAPSULE || type == mjGEOM_CYLINDER;
}

// A lower bound on their distance. It is measured along the line of the axes' nearest points, so
// that an error in those cannot make it too large.
template <class T>
T gapOfRods(int type_a, const PackedShape<T>& a, int type_b, const PackedShape<T>& b) {
  const Vec3<T> offset = b.pos - a.pos;
  const Vec3<T> axis_a = a.axes.column(2);
  const Vec3<T> axis_b = b.axes.column(2);
  const auto [on_a, on_b] =
      primitives::nearestOnSegments(offset, axis_a, a.size.y, axis_b, b.size.y);
  const Vec3<T> across = normalized(offset + axis_b * on_b - axis_a * on_a);
  const auto extent = [&](int type, const PackedShape<T>& rod, const Vec3<T>& axis) {
    if (type == mjGEOM_SPHERE) return rod.size.x;
    return rod.size.y * abs(dot(axis, across)) +
           (type == mjGEOM_CAPSULE ? rod.size.x : rod.size.x * norm(cross(axis, across)));
  };
  return dot(offset, across) - extent(type_a, a, axis_a) - extent(type_b, b, axis_b);
}

}  // namespace

template <class T>
Collision<T>::Collision(const Model& m, const Data<T>& d, PlacedGeoms<T>& geoms, LoneWorld& lone)
    : m_(m),
      d_(d),
      geoms_(geoms),
      lone_(lone),
      pairs_(m, d, geoms),
      memories_(pairs_.all().size()) {
  separating_axes_.reserve(std::min(memories_.size(), firstGuessOfPackedContacts(m)));
}

template <class T>
void Collision<T>::setModels(std::span<const mjModel* const> models) {
  std::ranges::fill(memories_, Memory{});
  separating_axes_.clear();
  parameters_.setModels(models);
  pairs_.takeModels();
  sweeps_.takeModels();
}

template <class T>
void Collision<T>::takeAxes(std::span<KeptAxes* const> kept, bool same_shapes) {
  kept_.assign(kept.begin(), kept.end());
  for (int i : upTo(std::ssize(kept))) {
    for (KeptAxis& axis : *kept[i]) {
      if (!same_shapes) axis.gap_at_origin = -mjMAXVAL;
      setAxis(i, axis);
    }
  }
}

template <class T>
auto Collision<T>::axisOf(int index) -> SeparatingAxis& {
  int& place = memories_[index].separating_axis;
  if (place < 0) {
    place = static_cast<int>(separating_axes_.size());
    separating_axes_.push_back({});
  }
  return separating_axes_[place];
}

template <class T>
void Collision<T>::setAxis(int i, const KeptAxis& kept) {
  SeparatingAxis& axis = axisOf(kept.pair);
  setLane(axis.direction, i, Vec3d::load(kept.direction));
  setLane(axis.turned, i, Vec3d::load(kept.turned));
  setLane(axis.gap_at_origin, i, kept.gap_at_origin);
  std::ranges::copy(kept.vertices, axis.vertices[i]);
}

// A world keeps the axes of the pairs that it last had to look at.
template <class T>
void Collision<T>::keepAxis(int i, const KeptAxis& found) {
  constexpr size_t kMostKept = 64;
  setAxis(i, found);
  if (i >= std::ssize(kept_)) return;
  KeptAxes& kept = *kept_[i];
  if (const auto old = std::ranges::find(kept, found.pair, &KeptAxis::pair); old != kept.end()) {
    *old = found;
    return;
  }
  if (kept.size() == kMostKept) kept.erase(kept.begin());
  kept.push_back(found);
}

template <class T>
void Collision<T>::find(PackedRows<T>& rows) {
  sweeps_.forgetContacts();
  if (StepLog* log = logOf(d_)) log->pair_starts.push_back(log->pairs.size());
  const std::span<const int> near = pairs_.find();
  Scratch scratch(d_);
  NearPieces pieces(m_, near.size(), scratch.arena());
  for (int index : near) pieces.add(pairs_.all()[index].pair);
  for (int index : near) collide(index, pieces, rows);
}

template <class T>
[[gnu::noinline]] void Collision<T>::collide(int index, const NearPieces& pieces,
                                             PackedRows<T>& rows) {
  const ContactPair& pair = pairs_.all()[index];
  const auto [first, second] = pair.pair;
  const int type_a = m_.geom_type[first];
  const int type_b = m_.geom_type[second];
  const PackedShape<T>& a = geoms_.placed(first);
  const PackedShape<T>& b = geoms_.placed(second);
  ManifoldOf<T> manifold(reachOf(m_, d_, pair.pair, pair.explicit_pair));
  MaskOf<T> open = everywhere<T>(true);
  if (primitives::covers(type_a, type_b))
    open = primitives::collide(type_a, a, type_b, b, primitives::Manner::of(m_), manifold);
  if (any(open)) collideOpen(open && !rows.overflowing(), index, manifold);
  if (manifold.size() == 0) return;
  mendSeams(pair.pair, pieces, manifold);
  sweeps_.noteContacts(index, manifold);
  const ContactParameters<T>& contact = parameters_.of(pair, memories_[index].parameters, manifold);
  if constexpr (!kSinglePrecision<T>) {
    if (StepLog* log = logOf(d_))
      logTouchingPair({contact, pair, index}, open, manifold, {m_, d_, geoms_, lone_}, *log);
  }
  alignWithBlade(m_, geoms_, pair.pair, contact, manifold);
  rows.addContacts(contact, pair, manifold);
}

// Cheap tests in lanes leave few worlds to the colliders that take one at a time.
template <class T>
void Collision<T>::collideOpen(MaskOf<T> open, int index, ManifoldOf<T>& manifold) {
  const GeomPair pair = pairs_.all()[index].pair;
  const int type_a = m_.geom_type[pair.first];
  const int type_b = m_.geom_type[pair.second];
  const PackedShape<T>&a = geoms_[pair.first], &b = geoms_[pair.second];
  const T clear = max(manifold.margin, 0.0) + kBoundSlack;
  if (type_a == mjGEOM_PLANE)
    return collideEachLane(open && gapOverPlane(a, b) <= clear, pair, manifold);
  if (type_a == mjGEOM_HFIELD)
    return collideEachLane(lowOverTerrain(open, pair, clear), pair, manifold);
  if (isRod(type_a) && isRod(type_b)) open = open && gapOfRods(type_a, a, type_b, b) <= clear;
  if (any(open)) open = open && gapOfBoxes(a, b) <= clear;
  if (!any(open)) return;
  if (meetAsFields(m_, pair.first, pair.second)) return collideEachLane(open, pair, manifold);
  collideConvex(open, index, manifold);
}

// The lanes in which the second geom's box comes down to the highest ground under it.
template <class T>
MaskOf<T> Collision<T>::lowOverTerrain(MaskOf<T> near, GeomPair pair, T margin) const {
  const PackedShape<T>&field = geoms_[pair.first], &shape = geoms_[pair.second];
  const int type = m_.geom_type[pair.second];
  const Vec3<T> center = field.axes.toLocal(shape.pos + shape.axes * shape.box_center - field.pos);
  T slack = margin + kRelativeBoundSlack * shape.radius + kBoundSlack * field.radius;
  Vec3<T> half{};
  if (type == mjGEOM_CAPSULE) half = abs(field.axes.toLocal(shape.axes.column(2))) * shape.size.y;
  if (type <= mjGEOM_CAPSULE) {
    slack += shape.size.x;
  } else {
    half = abs(field.axes.transposed() * shape.axes) * shape.box_half;
  }
  half += {slack, slack, slack};
  near = near && geoms_.hasTerrain(pair.first) &&
         largest(abs(center - field.box_center) - half - field.box_half) <= 0.0;
  if (!any(near)) return near;
  return near && center.z - half.z <=
                     geoms_.terrainOf(pair.first).highestUnder(near, center - half, center + half);
}

// find(i, manifold) gives the points of world i.
template <class T>
template <class Find>
void Collision<T>::findInEachLane(MaskOf<T> near, ManifoldOf<T>& manifold, Find find) {
  const bool is_one_world = logOf(d_) && logOf(d_)->is_one_world;
  forEachLane(is_one_world ? near && MaskOf<T>::fromBits(1) : near, [&](int i) {
    Manifold own(lane(manifold.margin, i));
    find(i, own);
    for (int k : run(i, is_one_world ? T::kLanes : 1)) manifold.addInLane(k, own);
  });
}

// Neighbouring links of a robot stay close for long and seldom touch. Along a direction that is
// fixed in the larger, their gap has shrunk by no more than the smaller's origin has moved, and its
// box reaches along the change of that direction in its own frame.
template <class T>
[[gnu::noinline]] void Collision<T>::collideConvex(MaskOf<T> near, int index,
                                                   ManifoldOf<T>& manifold) {
  const GeomPair pair = pairs_.all()[index].pair;
  const SeparatingAxis& axis = axisOf(index);
  const bool swapped = m_.geom_rbound[pair.second] > m_.geom_rbound[pair.first];
  const double sign = swapped ? -1 : 1;
  const PackedShape<T>& a = geoms_[swapped ? pair.second : pair.first];
  const PackedShape<T>& b = geoms_[swapped ? pair.first : pair.second];
  const Vec3<T> direction = a.axes * axis.direction;
  const Vec3<T> change = b.axes.toLocal(direction) - axis.turned;
  const T gap = axis.gap_at_origin + dot(direction, b.pos - a.pos) + dot(change, b.box_center) -
                dot(abs(change), b.box_half);
  const T rounding = kBoundSlack * (1.0 + 0.1 * (a.radius + b.radius));
  const T clear =
      max(manifold.margin, 0.0) + max(10.0 * parameters(m_, d_).opt.ccd_tolerance, rounding);

  findInEachLane(near && !(gap > clear), manifold, [&](int i, Manifold& own) {
    const Shape first = geoms_.inLane(pair.first, i);
    const Shape second = geoms_.inLane(pair.second, i);
    SeparatingAxisCache found{
        lane(direction, i) * sign, 0, {axis.vertices[i][0], axis.vertices[i][1]}};
    collideSolids(first, second, workspace(d_).scratch, own, &found);
    KeptAxis kept{index, {found.vertices[0], found.vertices[1]}};
    (swapped ? second : first).axes.toLocal(found.direction * sign).store(kept.direction);
    (swapped ? first : second).axes.toLocal(found.direction * sign).store(kept.turned);
    kept.gap_at_origin =
        static_cast<float>(found.gap - dot(found.direction, second.pos - first.pos));
    keepAxis(i, kept);
  });
}

template <class T>
[[gnu::noinline]] void Collision<T>::collideEachLane(MaskOf<T> near, GeomPair pair,
                                                     ManifoldOf<T>& manifold) {
  Collider* collider = colliderFor(m_.geom_type[pair.first], m_.geom_type[pair.second]);
  findInEachLane(near, manifold, [&](int i, Manifold& own) {
    if (!meetAsFields(m_, pair.first, pair.second)) {
      collider(geoms_.inLane(pair.first, i), geoms_.inLane(pair.second, i), workspace(d_).scratch,
               own);
    } else {
      for (int g : {pair.first, pair.second}) geoms_.show(g, i, lone_.data());
      collideWithField(modelOfLane(d_, i), lone_.data(), pair.first, pair.second, own);
    }
  });
}

template <class T>
void Collision<T>::mendSeams(GeomPair pair, const NearPieces& pieces, ManifoldOf<T>& manifold) {
  pieces.forEachSide(pair, [&](int side, const auto& forEachNeighbor) {
    MaskOf<T> suspect = everywhere<T>(false);
    forEachNeighbor([&](int geom) {
      const PackedShape<T>& shape = geoms_.placed(geom);
      suspect = suspect || mayBeOnSeam(shape.pos, shape.axes, shape.box_center, shape.box_half,
                                       manifold, side);
    });
    forEachLane(suspect, [&](int i) {
      Seam seam(geoms_.inLane(pair.first, i), geoms_.inLane(pair.second, i), side,
                workspace(d_).scratch);
      forEachNeighbor([&](int geom) { seam.addNeighbor(geoms_.inLane(geom, i)); });
      Manifold own(lane(manifold.margin, i));
      for (const ContactPointOf<T>& point : manifold)
        own.add({lane(point.distance, i), lane(point.pos, i), lane(point.normal, i), {}});
      if (!seam.mend(own)) return;
      if (StepLog* log = logOf(d_)) log->inexact = log->inexact || Pack::Mask::fromBits(1U << i);
      manifold.clearLane(i);
      manifold.addInLane(i, own);
    });
  });
}

template class Collision<Pack>;
template class Collision<FloatPack>;

}  // namespace supple::lanes
