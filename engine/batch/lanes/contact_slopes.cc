#include "engine/batch/lanes/contact_slopes.h"

#include "engine/collision/colliders.h"
#include "engine/math/scalar/differences.h"

namespace supple::lanes {
namespace {

constexpr int kNumbers = DifferencedPoint::kNumbers;
constexpr double kStep = 1e-7;  // m or radians
constexpr double kRounding = 1e-13;
// Between curved shapes, a search can take another course at each nudge. It is then made much more
// exact, and the nudge much larger.
constexpr double kCoarseStep = 3e-4;
constexpr double kFineTolerance = 1e-13;
constexpr int kAmpleIterations = 300;

using Numbers = std::array<double, kNumbers>;

// One world's pair of geoms.
class NudgedPair {
 public:
  NudgedPair(const PackOfScenes& scenes, GeomPair pair, int i, const Model& m)
      : scenes_(scenes),
        pair_(pair),
        first_(shapeOf(pair.first, i, m)),
        second_(shapeOf(pair.second, i, m)) {}

  ContactPoint toFirst(const ContactPoint& point) const {
    const Mat3d& axes = first_.axes;
    return {point.distance, first_.toLocal(point.pos), axes.toLocal(point.normal),
            axes.toLocal(point.tangent)};
  }

  // With one input of DifferencedPoint changed by an amount.
  void collide(int input, double amount, Manifold& manifold) const {
    Shape first = first_;
    Shape second = second_;
    const Vec3d change = first.axes.column(input % 3) * amount;
    switch (input / 3) {
      case 0: second.pos += change; break;
      case 1: second.axes = fromRotationVector(change).matrix() * second.axes; break;
      case 2: first.size[input % 3] += amount; break;
      default: second.size[input % 3] += amount;
    }
    const Model& m = first.model;
    if (!meetAsFields(m, pair_.first, pair_.second)) {
      return colliderFor(m.geom_type[pair_.first], m.geom_type[pair_.second])(
          first, second, workspace(scenes_.d).scratch, manifold);
    }
    WorldData& world = scenes_.lone.data();
    for (const auto& [geom, shape] : {std::pair(pair_.first, &first), {pair_.second, &second}}) {
      world.geom_xpos[geom] = shape->pos;
      world.geom_xmat[geom] = shape->axes;
    }
    collideWithField(m, world, pair_.first, pair_.second, manifold);
  }

  // The point of a manifold that one in the first's frame has become, if there is any
  // within reach.
  std::optional<Numbers> follow(const ContactPoint& point, const Manifold& manifold,
                                double reach) const {
    std::optional<Numbers> nearest;
    double least = square(reach);
    for (const ContactPoint& found : manifold) {
      const ContactPoint local = toFirst(found);
      const double change =
          squaredNorm(local.pos - point.pos) + squaredNorm(local.normal - point.normal);
      if (change < least) nearest = std::bit_cast<Numbers>(local);
      least = min(least, change);
    }
    return nearest;
  }

 private:
  Shape shapeOf(int geom, int i, const Model& m) const {
    return {m, geom, lane(scenes_.geoms[geom].pos, i), lane(scenes_.geoms[geom].axes, i)};
  }

  const PackOfScenes& scenes_;
  const GeomPair pair_;
  const Shape first_, second_;
};

// Zeros for a point that comes and goes.
Numbers coarseSlopes(const PackOfScenes& scenes, GeomPair geoms, int i, const ContactPoint& point,
                     int input) {
  Model exact = modelOfLane(scenes.d, i);
  exact.opt.ccd_tolerance = kFineTolerance;
  exact.opt.ccd_iterations = kAmpleIterations;
  const NudgedPair pair(scenes, geoms, i, exact);
  const auto at = [&](double amount) {
    Manifold moved(point.distance + 10 * kCoarseStep);
    pair.collide(input, amount, moved);
    return pair.follow(point, moved, 100 * kCoarseStep);
  };
  const std::optional<Numbers> from = at(-kCoarseStep);
  const std::optional<Numbers> to = at(kCoarseStep);
  Numbers slopes{};
  if (!from || !to) return slopes;
  for (int k : upTo(kNumbers)) slopes[k] = ((*to)[k] - (*from)[k]) / (2 * kCoarseStep);
  return slopes;
}

void differenceInLane(const PackOfScenes& scenes, GeomPair geoms, const ManifoldOf<Pack>& manifold,
                      int i, const StepLog& log, DifferencedPoint* differenced) {
  const NudgedPair pair(scenes, geoms, i, modelOfLane(scenes.d, i));
  const auto write = [&](const Numbers& numbers, Pack* packs) {
    for (int k : upTo(kNumbers)) {
      if (log.is_one_world) {
        packs[k] = numbers[k];
      } else {
        packs[k].setLane(i, numbers[k]);
      }
    }
  };
  const double margin = lane(manifold.margin, i);
  Manifold local(margin);
  for (const auto& [distance, pos, normal, tangent] : manifold)
    local.add(pair.toFirst({lane(distance, i), lane(pos, i), lane(normal, i), lane(tangent, i)}));
  for (int p : upTo(local.size()))
    write(std::bit_cast<Numbers>(local.begin()[p]), differenced[p].numbers);

  for (int input : upTo(log.inputCount())) {
    std::optional<Manifold> nudged[5];  // by -2 to 2 steps
    for (int p : upTo(local.size())) {
      const ContactPoint& point = local.begin()[p];
      const auto at = [&](int steps) {
        std::optional<Manifold>& moved = nudged[steps + 2];
        if (!moved) pair.collide(input, steps * kStep, moved.emplace(margin + 10 * kStep));
        return pair.follow(point, *moved, 1e4 * kStep);
      };
      const auto slopes = slopesAround(std::bit_cast<Numbers>(point), kStep, kRounding, at);
      write(slopes ? *slopes : coarseSlopes(scenes, geoms, i, point, input),
            differenced[p].slopes[input]);
    }
  }
}

}  // namespace

void logTouchingPair(const TouchingPair& touching, Pack::Mask open,
                     const ManifoldOf<Pack>& manifold, const PackOfScenes& scenes, StepLog& log) {
  const GeomPair pair = touching.pair.pair;
  const Pack::Mask touches = manifold.begin()->distance <= manifold.margin;
  TouchingPair& logged = log.pairs.add() = touching;
  logged.has_closed_form = any(touches && !open);
  logged.first_point = log.points.size();
  logged.point_count = any(touches && open) ? manifold.size() : 0;
  if (logged.point_count == 0) return;

  // A field reads the sizes from the model.
  if (log.by_sizes && meetAsFields(scenes.m, pair.first, pair.second))
    log.inexact = log.inexact || touches;
  for ([[maybe_unused]] int p : upTo(logged.point_count)) {
    DifferencedPoint& point = log.points.add();
    std::ranges::fill(point.numbers, 0.0);
    point.numbers[0] = INFINITY;  // the distance
    std::fill_n(point.slopes[0], log.inputCount() * kNumbers, 0.0);
  }
  forEachLane(log.is_one_world ? Pack::Mask::fromBits(1) : touches && open, [&](int i) {
    differenceInLane(scenes, pair, manifold, i, log, &log.points[logged.first_point]);
  });
}

}  // namespace supple::lanes
