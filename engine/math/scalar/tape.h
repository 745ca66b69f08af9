// The record of a computation on Taped numbers. Each result is a node, with an edge to each active
// operand. Going back along the edges sums the adjoints, the gradient of the loss by each node:
//   adjoint(operand) += adjoint(result) d result / d operand
#pragma once

#include <span>
#include <vector>

#include "engine/base/arena.h"
#include "engine/math/scalar/taped.h"

namespace supple {

// A whole kernel y = f(x) as one entry of the tape, which then need not hold its arithmetic. It has
//   forward(x, y, arena)
//   backward(x, y, by_y, by_x, arena)    by_x += by_y dy / dx,  which may overwrite by_y
// Each of those is a Numbers, and has its arrays in the order in which the tape was given them.
class Numbers {
 public:
  explicit Numbers(Pack* first) : next_(first) {}

  // The next array.
  template <class Row = Pack>
  Row* take(int64_t count) {
    Row* const rows = reinterpret_cast<Row*>(next_);
    next_ = reinterpret_cast<Pack*>(rows + count);
    return rows;
  }

 private:
  Pack* next_;
};

template <class Row>
auto numbersOf(Row* rows, int64_t count) {
  using Number = std::conditional_t<std::is_const_v<Row>, const Taped, Taped>;
  return std::span(reinterpret_cast<Number*>(rows), reinterpret_cast<Number*>(rows + count));
}

class Tape {
 public:
  Tape();

  // Starts an empty record, on which this thread then writes. Earlier numbers are no longer valid.
  void begin();
  static Tape& current();

  // `rewind` adds the gradient by it to `sum`.
  Taped input(const Pack& value, Pack& sum);

  using Operands = std::initializer_list<std::span<const Taped>>;
  using Results = std::initializer_list<std::span<Taped>>;
  // A result may be an operand too. What the kernel refers to must last until `rewind`.
  template <class Kernel>
  void apply(const Kernel& kernel, Operands operands, Results results) {
    static_assert(std::is_trivially_copyable_v<Kernel>);
    const auto forward = [](const void* self, Numbers x, Numbers y, Arena& arena) {
      static_cast<const Kernel*>(self)->forward(x, y, arena);
    };
    const auto backward = [](const void* self, Numbers x, Numbers y, Numbers by_y, Numbers by_x,
                             Arena& arena) {
      static_cast<const Kernel*>(self)->backward(x, y, by_y, by_x, arena);
    };
    apply(new (kept_.array<Kernel>(1)) Kernel(kernel), forward, backward, operands, results);
  }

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
  using Forward = void (*)(const void*, Numbers, Numbers, Arena&);
  using Backward = void (*)(const void*, Numbers, Numbers, Numbers, Numbers, Arena&);
  struct Call {
    const void* kernel;
    Backward backward;
    size_t edges_before;
    std::span<const Taped> operands;
    uint32_t first_result, result_count;
  };

  // The first nodes are the factors of `select`: node b is 1 in the lanes of the bits b, else 0.
  static constexpr uint32_t kMasks = 1 << Pack::kLanes;
  static constexpr uint32_t kNothing = 0;
  static constexpr uint32_t kOne = kMasks - 1;

  // What one sum may write. There is always room for it.
  static constexpr int kMostNodes = 3, kMostEdges = 7;
  // For so many nodes besides.
  bool hasRoom(size_t nodes) const {
    return node_count_ + nodes + kMostNodes <= node_room_ && edges_end_ - next_edge_ >= kMostEdges;
  }
  void makeRoom(size_t nodes) {
    if (!hasRoom(nodes)) grow(nodes);
  }
  void grow(size_t nodes);
  uint32_t push(const Pack& value) {
    values_[node_count_] = value;
    return node_count_++;
  }
  void apply(const void* kernel, Forward forward, Backward backward, Operands operands,
             Results results);
  Pack* valuesOf(std::span<const Taped> numbers);
  void passBack(const Edge* first, const Edge* end);
  void passBack(const Call& call);

  std::vector<Pack> values_, adjoints_;  // the adjoints are all zero between two rewinds
  std::vector<Edge> edges_;
  std::vector<Input> inputs_;
  std::vector<Call> calls_;
  Arena kept_{1 << 16}, scratch_{1 << 18};  // for the calls, and within one
  uint32_t node_count_ = 0;
  size_t node_room_ = 0;
  Edge *next_edge_ = nullptr, *edges_end_ = nullptr;
};

}  // namespace supple
