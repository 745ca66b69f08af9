// The BlockState of a tendon's bends. Their law branches on the state, so it visits the lanes in
// turn, and in doubles.
#pragma once

#include "engine/solver/systems/block_state.h"

namespace supple {

template <class T>
struct BlockState<CapstanBlock<T>> : StateExtras<CapstanBlock<T>> {
  static constexpr int N = kMostBends;
  using Mask = MaskOf<T>;

  struct Response {
    T cost;
    Mask changed, sliding;
  };

  [[gnu::noinline]] void begin(CapstanBlock<T>& source, Mask lanes) {
    block = &source;
    law = select(lanes, source.law, CapstanLaw<T>{});
    std::ranges::fill(force, T(0.0));
    std::ranges::fill(hessian.entries, T(0.0));
  }

  // The faces are not kept, so each response counts as a change.
  [[gnu::noinline]] Response respond(bool /*pyramidal*/) {
    const Mask present = law.stiffness > 0.0;
    T cost = 0.0;
    forEachBit(present.bits(), [&](int i) {
      const CapstanResponse response(lawOf(i), rowsOf(excess, i).data());
      setLane(cost, i, response.cost);
      for (int a : upTo(N)) {
        setLane(force[a], i, response.force[a]);
        for (int b : upTo(a + 1)) setLane(hessian(a, b), i, response.hessian[a][b]);
      }
      // The system takes the first entry as the sign that a block has a Hessian.
      setLane(hessian(0, 0), i, response.hessian[0][0] + kTiny);
    });
    return {cost, present, everywhere<T>(false)};
  }

  [[gnu::noinline]] std::pair<T, T> aim(bool /*pyramidal*/) {
    T work = 0.0;
    T curvature = 0.0;
    for (int a : upTo(N)) {
      T sum = 0.0;
      for (int b : upTo(N)) sum += hessian(a, b) * step[b];
      force_step[a] = -sum;
      work += force[a] * step[a];
      curvature += sum * step[a];
    }
    return {work, curvature};
  }

  [[gnu::noinline]] LineDerivatives<T> along(bool /*pyramidal*/, T t) const {
    LineDerivatives<T> total{0.0, 0.0};
    forEachBit((law.stiffness > 0.0).bits(), [&](int i) {
      const auto [slope, curvature] =
          capstanAlong(lawOf(i), N, rowsOf(excess, i).data(), rowsOf(step, i).data(), lane(t, i));
      setLane(total.slope, i, slope);
      setLane(total.curvature, i, curvature);
    });
    return total;
  }

  CapstanBlock<T>* block;
  CapstanLaw<T> law;
  T excess[N], force[N], step[N], force_step[N];
  Symmetric<T, N> hessian;

 private:
  static std::array<double, N> rowsOf(const T (&rows)[N], int i) {
    std::array<double, N> own;
    for (int a : upTo(N)) own[a] = lane(rows[a], i);
    return own;
  }

  CapstanLaw<double> lawOf(int i) const {
    CapstanLaw<double> own{1, lane(law.tension, i)};
    std::ranges::copy(rowsOf(law.bound, i), own.bound);
    std::ranges::copy(rowsOf(law.weight, i), own.weight);
    std::ranges::copy(rowsOf(law.compliance, i), own.compliance);
    return own;
  }
};

}  // namespace supple
