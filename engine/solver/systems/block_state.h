// Where a solver stands in the rows of one PackedBlock, by the laws of constraint/law.h.
#pragma once

#include "engine/constraint/sinks/packed_rows.h"
#include "engine/solver/systems/articulation.h"

namespace supple {

// The dofs that a CoupledBlock moves, in the lanes that a solver still works on. They ascend.
template <class T>
class LiveColumns {
 public:
  void makeRoom(int most, Scratch& scratch) {
    all_ = scratch.array<Column>(most);
    live_ = scratch.array<int>(most);
    count_ = 0;
  }
  void add(int dof, MaskOf<T> lanes) {
    all_[count_] = {lanes, dof};
    count_ += any(lanes);
  }
  void focusOn(MaskOf<T> lanes) {
    int count = 0;
    for (const Column& column : std::span(all_, count_)) {
      live_[count] = column.dof;
      count += any(lanes && column.lanes);
    }
    live_count_ = count;
  }
  std::span<const int> live() const { return {live_, live_ + live_count_}; }

 private:
  struct Column {
    MaskOf<T> lanes;
    int dof;
  };

  Column* all_;
  int* live_;
  int count_, live_count_;
};

template <class Packed>
struct StateExtras {};
template <class T, int N>
struct StateExtras<CoupledBlock<T, N>> {
  LiveColumns<T> columns;
};

template <class Packed>
struct BlockState : StateExtras<Packed> {
  static constexpr int N = Packed::kRows;
  using T = typename Packed::Real;
  using Mask = MaskOf<T>;

  struct Response {
    T cost;
    Mask changed;  // a row has left the piece of its law that it was on
    Mask sliding;
  };

  void begin(Packed& source, Mask lanes) {
    block = &source;
    law = select(lanes, source.law, typename Packed::Law{});
    force[0] = 0.0;
    unrolled<N>([&](int i) {
      unrolled<N>([&](int j) {
        if (j <= i) hessian(i, j) = 0.0;
      });
    });
  }

  // Sets `force` and `hessian` for the excess.
  [[gnu::always_inline]] Response respond([[maybe_unused]] bool pyramidal) {
    if constexpr (N == 1) {
      const T last_force = std::exchange(force[0], law.force(excess[0]));
      const T last_hessian = std::exchange(hessian(0, 0), law.hessian(excess[0]));
      const Mask at_other_bound = !(last_hessian > 0.0) && force[0] != last_force;
      return {law.cost(excess[0]), hessian(0, 0) != last_hessian || at_other_bound,
              everywhere<T>(false)};
    } else {
      return pyramidal ? respondOnEdges() : respondOnCone();
    }
  }

  // Once `step` is set. Gives force . step, and step' H step.
  [[gnu::always_inline]] std::pair<T, T> aim([[maybe_unused]] bool pyramidal) {
    T work = 0.0;
    T curvature = 0.0;
    unrolled<N>([&](int i) {
      T sum = hessian(i, 0) * step[0];
      unrolled<N - 1>([&](int j) { sum += hessian(i, j + 1) * step[j + 1]; });
      force_step[i] = -sum;
      work += force[i] * step[i];
      curvature += sum * step[i];
    });
    if constexpr (N > 1) {
      if (!pyramidal) line = ConeLine<T>::of(excess, step, Exactly<N>());
    }
    return {work, curvature};
  }

  [[gnu::always_inline]] LineDerivatives<T> along([[maybe_unused]] bool pyramidal, T t) const {
    const T normal = excess[0] + step[0] * t;
    if constexpr (N == 1) {
      return law.along(normal, step[0]);
    } else {
      if (!pyramidal) return line.along(law, t);
      const UnilateralLaw<T> edge{law.stiffness};
      LineDerivatives<T> total{};
      unrolled<N - 1>([&](int k) {
        const T other = excess[k + 1] + step[k + 1] * t;
        total += edge.along(normal + other, step[0] + step[k + 1]);
        total += edge.along(normal - other, step[0] - step[k + 1]);
      });
      return total;
    }
  }

  Packed* block;
  typename Packed::Law law;  // the block's, in the lanes in which it is part of the island
  T excess[N], force[N];
  T step[N], force_step[N];  // J step, and -H times that
  Symmetric<T, N> hessian;
  [[no_unique_address]] std::conditional_t<N == 1, std::tuple<>, ConeLine<T>> line;

 private:
  // Each edge's force is rounded before it is summed, so every inlined copy gives the same forces.
  [[gnu::always_inline]] Response respondOnEdges() {
    const UnilateralLaw<T> edge{law.stiffness};
    const T normal = excess[0];
    T pressure = 0.0;
    T stiffness = 0.0;
    T work = 0.0;
    T change = 0.0;
    unrolled<N - 1>([&](int k) {
      const int i = k + 1;
      const T plus = normal + excess[i];
      const T minus = normal - excess[i];
      const T both = edge.hessian(plus) + edge.hessian(minus);
      const T lean = edge.hessian(plus) - edge.hessian(minus);
      const T friction = edge.force(plus) - edge.force(minus);
      pressure += edge.force(plus) + edge.force(minus);
      stiffness += both;
      work += friction * excess[i];
      change += abs(both - hessian(i, i)) + abs(lean - hessian(i, 0));
      force[i] = friction;
      hessian(i, i) = both;
      hessian(i, 0) = lean;
    });
    force[0] = pressure;
    hessian(0, 0) = stiffness;
    // The edges' costs, -f x / 2 each, sum to the same over the directions.
    return {-0.5 * (work + pressure * normal), change > 0.0, everywhere<T>(false)};
  }

  // Two copies of this could round differently, and which a lane gets depends on the others.
  [[gnu::noinline, gnu::flatten]] Response respondOnCone() {
    T y[N];
    unrolled<N>([&](int i) { y[i] = excess[i]; });
    const auto cone = ConeResponse<T>::at(law, y, Exactly<N>());
    const Mask changed = cone.hessian(y, 0, 0) != hessian(0, 0);  // each zone has its own
    unrolled<N>([&](int i) {
      force[i] = cone.force(y, i);
      unrolled<N>([&](int j) {
        if (j <= i) hessian(i, j) = cone.hessian(y, i, j);
      });
    });
    return {cone.cost, changed, cone.sliding > 0.0};
  }
};

}  // namespace supple
