// What a kind of constraint states, once for one world and for lanes: a block of rows, and their
// Jacobian. It gives both to a sink, as sink.add(block, jacobian). PublicRows then writes the efc_
// arrays of mjData, and PackedRows keeps what the solver of lanes needs.
//
// A row holds a function C(q) at its margin, or above it. Its Jacobian is J = dC/dq.
#pragma once

#include <span>

#include "engine/constraint/softness.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple {

constexpr int kMostBlockRows = 6;

// The forces that a row may have.
template <Scalar T>
struct ForceBounds {
  static ForceBounds none() { return {-INFINITY, INFINITY}; }
  static ForceBounds pushing() { return {0.0, INFINITY}; }
  static ForceBounds within(T loss) { return {-loss, loss}; }

  T low, high;
};

// N rows that share their softness and their dofs.
template <Scalar T, int N = 1>
struct Block {
  static_assert(N <= kMostBlockRows);

  mjtConstraint type;
  int id;             // of the equality, dof, joint or tendon
  MaskOf<T> present;  // the worlds that have it, of which there must be one
  T position[N];      // C
  T margin = 0.0;
  T inverse_inertia[N];  // an estimate of J inverse(M) J'
  SoftnessOf<T> softness;
  ForceBounds<T> bounds;
  int tendons[2] = {-1, -1};  // on whose lengths it acts
};

// One row whose J is `sign` at one dof.
template <Scalar T>
struct DofJacobian {
  int dof;
  T sign;
};

// J is `sign` times N values for each of some dofs, which ascend.
template <Scalar T, int N = 1>
struct SparseJacobian {
  T at(int row, int k) const { return sign * values[k * N + row]; }

  std::span<const int> dofs;
  const T* values;
  T sign = 1.0;
};

template <Scalar T>
SparseJacobian<T> jacobianOf(const SparseRow<T>& row, T sign = 1.0) {
  return {{row.columns, row.columns + row.size}, row.values, sign};
}

// sink.add takes a third argument if the block's aref allows for the second derivative of C.
struct NoBias {
  void operator()(auto* /*rows*/) const {}
};

// An upper bound on the size of the public rows.
struct RowBudget {
  size_t rows = 0, entries = 0;

  void add(size_t row_count, size_t columns) {
    rows += row_count;
    entries += row_count * columns;
  }
};

}  // namespace supple
