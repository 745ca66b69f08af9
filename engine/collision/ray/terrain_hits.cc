// A ray against the solid under a height field. It walks from cell to cell (Amanatides and Woo
// 1987). Its clearance f(t), the height of the ray less that of the surface, is linear between the
// borders and the diagonals that it crosses, so the hit is where f first changes sign. Each value
// of f ends one piece and starts the next, so no ray slips through a seam.
#include "engine/collision/primitive/axis_choice.h"
#include "engine/collision/ray/ray.h"
#include "engine/collision/terrain/terrain_grid.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

using primitives::AxisChoice, primitives::awayFromZero, primitives::signOf;

template <class T>
class TerrainWalk {
 public:
  using Mask = MaskOf<T>;

  TerrainWalk(const TerrainGrid<T>& terrain, const RayOf<T>& ray) : terrain_(terrain), ray_(ray) {}

  HitOf<T> hit(Mask lanes) {
    passThroughBox();
    const T enter = largest(entries_);
    const T leave = -largest(-exits_);
    T t = max(enter, 0.0);
    lanes = lanes && t <= leave && leave < INFINITY;
    if (!any(lanes)) return {};
    unrolled<2>([&](int i) {
      start_[i] = terrain_.placeOf(i, ray_.origin[i]);
      rate_[i] = ray_.direction[i] * terrain_.per_meter[i];
      cell_[i] = terrain_.cellAt(i, start_[i] + t * rate_[i]);
    });
    lanes = lanes && abs(start_[0]) + abs(start_[1]) + abs(rate_[0]) + abs(rate_[1]) < INFINITY;
    heights_ = terrain_.heightsOf(cell_[0], cell_[1]);
    T clearance = clearanceAt(t);
    lanes = lanes && !offerWall(lanes && enter >= 0.0 && clearance < 0.0, enter, entries_, -1);

    const T per_diagonal = 1.0 / awayFromZero(rate_[0] - rate_[1]);
    while (any(lanes)) {
      const T borders[2] = {nextBorder(0), nextBorder(1)};
      const T out = max(min(min(borders[0], borders[1]), leave), t);
      const T diagonal = clamp((inCell(1, 0.0) - inCell(0, 0.0)) * per_diagonal, t, out);
      for (const T& end : {diagonal, out}) {
        const T next = clearanceAt(end);
        const Mask crosses = lanes && min(clearance, next) <= 0.0 && max(clearance, next) >= 0.0 &&
                             clearance != next;
        if (any(crosses)) {
          const T share = clearance / select(crosses, clearance - next, T(1.0));
          const auto [along_x, along_y] = slopesAt(0.5 * (t + end));
          const Vec3<T> normal{-along_x * terrain_.per_meter[0], -along_y * terrain_.per_meter[1],
                               1.0};
          hit_.offer(t + (end - t) * share, normal, crosses);
          lanes = lanes && !crosses;
        }
        t = end;
        clearance = next;
      }
      offerWall(lanes && !(out < leave) && clearance < 0.0, leave, -exits_, 1);
      lanes = lanes && out < leave;
      if (!any(lanes)) break;
      const Mask by_column = borders[0] <= borders[1];
      cell_[0] += select(lanes && by_column, signOf(rate_[0]), T(0.0));
      cell_[1] += select(lanes && !by_column, signOf(rate_[1]), T(0.0));
      heights_ = terrain_.heightsOf(cell_[0], cell_[1]);
    }
    return hit_;
  }

 private:
  // The slab test, on a box that is a little too large, so that no ray along its side is lost.
  void passThroughBox() {
    constexpr double kGrowth = 1 + (kSinglePrecision<T> ? 1e-6 : 1e-13);
    const Vec3<T> low{-terrain_.half.x, -terrain_.half.y, -terrain_.base};
    unrolled<3>([&](int i) {
      const T inverse = 1.0 / awayFromZero(ray_.direction[i]);
      const T top = terrain_.half[i] * (i == 2 ? 1.001 : kGrowth) + (i == 2 ? 1e-4 : 0.0);
      const T first = (low[i] * kGrowth - ray_.origin[i]) * inverse;
      const T second = (top - ray_.origin[i]) * inverse;
      entries_[i] = min(first, second);
      exits_[i] = max(first, second);
    });
  }

  // The walls and the floor are the parts of the box that lie under the surface. The one that is
  // hit has the largest of `order`, and faces `way` times the ray.
  Mask offerWall(Mask lanes, T t, const Vec3<T>& order, double way) {
    if (!any(lanes)) return lanes;
    const auto wall = AxisChoice<T>::ofLargest(order);
    return hit_.offer(t, wall.unit() * (way * signOf(wall.of(ray_.direction))), lanes);
  }

  T inCell(int axis, T t) const { return start_[axis] - cell_[axis] + t * rate_[axis]; }

  // Infinite if no cell lies beyond.
  T nextBorder(int axis) const {
    const Mask up = rate_[axis] > 0.0;
    const Mask goes_on =
        (up && cell_[axis] < terrain_.last_cell[axis]) || (rate_[axis] < 0.0 && cell_[axis] > 0.0);
    const T left = select(up, T(1.0), T(0.0)) - inCell(axis, 0.0);
    return select(goes_on, left / awayFromZero(rate_[axis]), T(INFINITY));
  }

  // Per cell.
  std::pair<T, T> slopesAt(T t) const {
    const auto& [first, by_column, by_row, last] = heights_;
    const Mask past_diagonal = inCell(1, t) > inCell(0, t);
    return {select(past_diagonal, last - by_row, by_column - first),
            select(past_diagonal, by_row - first, last - by_column)};
  }

  T clearanceAt(T t) const {
    const auto [along_x, along_y] = slopesAt(t);
    return ray_.at(t).z - heights_.first - along_x * inCell(0, t) - along_y * inCell(1, t);
  }

  const TerrainGrid<T>& terrain_;
  const RayOf<T> ray_;
  Vec3<T> entries_, exits_;  // of the box's slabs
  T start_[2], rate_[2];     // the ray, in cells
  T cell_[2];
  typename TerrainGrid<T>::Heights heights_;
  HitOf<T> hit_;
};

}  // namespace

template <Scalar T>
[[gnu::flatten]] HitOf<T> hitTerrain(const TerrainGrid<T>& terrain, const RayOf<T>& ray,
                                     MaskOf<T> lanes) {
  return TerrainWalk<T>(terrain, ray).hit(lanes);
}
SUPPLE_INSTANTIATE(hitTerrain);

}  // namespace supple
