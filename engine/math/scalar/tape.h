// The record of a computation on Taped numbers. Each result is a node, with an edge to each active
// operand. Going back along the edges sums the adjoints, the gradient of the loss by each node:
//   adjoint(operand) += adjoint(result) d result / d operand
#pragma once

#include <span>
#include <vector>

#include "engine/math/scalar/taped.h"

namespace supple {

// x = A x, where A is symmetric and counts as a constant.
struct SymmetricMap {
  virtual ~SymmetricMap() = default;
  virtual void apply(Pack* x) const = 0;
};

class Tape {
 public:
  Tape();

  // Starts an empty record, on which this thread then writes. Earlier numbers are no longer valid.
  void begin();
  static Tape& current();

  // `rewind` adds the gradient by it to `sum`.
  Taped input(const Pack& value, Pack& sum);
  // In place. The map must last until `rewind`.
  void apply(const SymmetricMap& map, std::span<Taped> x);

  // Once the record is complete, adds the gradient of the loss by one of its results.
  void seed(Taped result, const Pack& gradient);
  // A lane that has no seeds adds exact zeros, whatever it has computed.
  void rewind();

 private:
  friend class Taped;

  // The partial derivative is `scale` times the value of the node `factor`.
  struct Edge {
    uint32_t result, operand, factor;
    uint32_t finishes;  // the result if this is its last edge on the way back, and else kNothing
    double scale;
  };
  struct Input {
    uint32_t node;
    Pack* sum;
  };
  struct Mapping {
    const SymmetricMap* map;
    size_t edges_before;
    uint32_t first, count;  // of the operands' nodes, which the results' follow
  };

  // The first nodes are the factors of `select`: node b is 1 in the lanes of the bits b, else 0.
  static constexpr uint32_t kMasks = 1 << Pack::kLanes;
  static constexpr uint32_t kNothing = 0;
  static constexpr uint32_t kOne = kMasks - 1;

  // For so many nodes, and kMostEdges for each.
  void makeRoom(size_t nodes) {
    if (node_count_ + nodes > node_room_ || next_edge_ + kMostEdges * nodes > edges_end_)
        [[unlikely]]
      grow(nodes);
  }
  static constexpr int kMostEdges = 6;
  void grow(size_t nodes);
  uint32_t push(const Pack& value) {
    values_[node_count_] = value;
    return node_count_++;
  }
  void passBack(const Edge* first, const Edge* end);

  std::vector<Pack> values_, adjoints_;  // the adjoints are all zero between two rewinds
  std::vector<Edge> edges_;
  std::vector<Input> inputs_;
  std::vector<Mapping> mappings_;
  uint32_t node_count_ = 0;
  size_t node_room_ = 0;
  Edge *next_edge_ = nullptr, *edges_end_ = nullptr;
};

}  // namespace supple
