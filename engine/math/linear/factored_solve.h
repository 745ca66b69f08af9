// Solves L' D L X = B in place, for a sparse unit lower triangle L and many columns. It takes a
// run of rows that L couples to no others.
#pragma once

#include "engine/math/scalar/pack.h"

namespace supple {

// The entries of a row of L that are left of the diagonal.
struct FactorRow {
  const int* columns;
  const Pack* entries;
  int size;
};

// For kWidth packs of each row of X, which lie `stride` apart. They hide each other's latency.
template <int kWidth, class RowOf>
void solveFactored(int first, int size, RowOf rowOf, const Pack* inverse_pivots, Pack* x,
                   int64_t stride) {
  Pack own[kWidth];
  for (int i : Counter<-1>(first + size - 1, first - 1)) {
    const FactorRow row = rowOf(i);
    unrolled<kWidth>([&](int p) { own[p] = x[i * stride + p]; });
    for (int k : upTo(row.size)) {
      const Pack entry = row.entries[k];
      Pack* const target = x + row.columns[k] * stride;
      unrolled<kWidth>([&](int p) { target[p] -= entry * own[p]; });
    }
  }
  for (int i : run(first, size)) {
    const FactorRow row = rowOf(i);
    unrolled<kWidth>([&](int p) { own[p] = x[i * stride + p] * inverse_pivots[i]; });
    for (int k : upTo(row.size)) {
      const Pack* const source = x + row.columns[k] * stride;
      unrolled<kWidth>([&](int p) { own[p] -= row.entries[k] * source[p]; });
    }
    unrolled<kWidth>([&](int p) { x[i * stride + p] = own[p]; });
  }
}

// For rows of `width` packs.
template <class RowOf>
void solveFactored(int first, int size, RowOf rowOf, const Pack* inverse_pivots, Pack* x,
                   int width) {
  for (int done = 0; done < width;) {
    const auto take = [&](auto count) {
      solveFactored<count()>(first, size, rowOf, inverse_pivots, x + done, width);
      done += count();
    };
    switch (width - done) {
      case 1: take(Exactly<1>()); break;
      case 2: take(Exactly<2>()); break;
      case 3:
      case 6: take(Exactly<3>()); break;
      case 4:
      case 8: take(Exactly<4>()); break;
      default: take(Exactly<5>());
    }
  }
}

}  // namespace supple
