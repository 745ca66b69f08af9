#include "engine/math/scalar/tape.h"

#include <cassert>
#include <utility>

#include "engine/math/scalar/dual.h"

namespace supple {
namespace {

thread_local Tape* current_tape = nullptr;

}  // namespace

// Writes one node and its edges.
class Taped::Sum {
 public:
  explicit Sum(Tape& tape) : tape_(tape), first_(tape.next_edge_), next_(first_) {}

  // An edge is always written, and kept only if the operand is active.
  void dependOn(Taped operand, uint32_t factor, double scale) {
    *next_ = {0, operand.node(), factor, Tape::kNothing, scale};
    next_ += operand.isActive();
  }
  void dependOn(Taped operand, const Pack& partial) {
    if (operand.isActive()) dependOn(operand, tape_.push(partial), 1);
  }

  // Gives sign a b.
  [[gnu::always_inline]] Pack product(Taped a, Taped b, double sign) {
    if (!a.tape_) std::swap(a, b);
    if (!a.tape_) return sign * a.constant() * b.constant();
    const Pack& value = tape_.values_[a.node()];
    if (!b.tape_) {
      if (b.constant() == 0) return 0.0;
      dependOn(a, Tape::kOne, sign * b.constant());
      return value * (sign * b.constant());
    }
    dependOn(a, b.node(), sign);
    dependOn(b, a.node(), sign);
    return value * tape_.values_[b.node()] * sign;
  }

  [[gnu::always_inline]] Taped finish(const Pack& value) {
    const uint32_t node = tape_.push(value);
    for (Tape::Edge& edge : std::span(first_, next_)) edge.result = node;
    first_->finishes = node;
    tape_.next_edge_ = next_;
    const Taped result(&tape_, node, next_ != first_);
    return tape_.hasRoom(0) ? result : afterGrowing(result);
  }

 private:
  // Room is made for the next sum, in a last call, so that this one saves no registers.
  [[gnu::cold, gnu::noinline]] static Taped afterGrowing(Taped result) {
    result.tape_->grow(0);
    return result;
  }

  Tape& tape_;
  Tape::Edge *first_, *next_;
};

Taped::Taped(const Pack& constant) {
  if (any(constant != constant.lane(0))) {
    *this = Sum(Tape::current()).finish(constant);
  } else {
    *this = constant.lane(0);
  }
}

Pack Taped::value() const { return tape_ ? tape_->values_[node()] : Pack(constant()); }

Taped Taped::add(Taped a, Taped b, double sign) {
  if (!b.tape_) {
    if (!a.tape_) return a.constant() + sign * b.constant();
    if (b.constant() == 0) return a;
  } else if (!a.tape_ && a.constant() == 0 && sign > 0) {
    return b;
  }
  Sum sum(*(a.tape_ ? a.tape_ : b.tape_));
  sum.dependOn(a, Tape::kOne, 1);
  sum.dependOn(b, Tape::kOne, sign);
  return sum.finish(a.value() + b.value() * sign);
}

Taped Taped::multiply(Taped a, Taped b) {
  if (!a.tape_) std::swap(a, b);
  if (!a.tape_) return a.constant() * b.constant();
  if (!b.tape_ && b.constant() == 0) return b;
  if (!b.tape_ && b.constant() == 1) return a;
  Sum sum(*a.tape_);
  return sum.finish(sum.product(a, b, 1));
}

Taped Taped::divide(Taped a, Taped b) {
  if (!b.tape_) return a.tape_ ? multiply(a, 1 / b.constant()) : a.constant() / b.constant();
  const Pack inverse = 1.0 / b.value();
  const Pack quotient = a.value() * inverse;
  Sum sum(*b.tape_);
  sum.dependOn(a, inverse);
  sum.dependOn(b, -quotient * inverse);
  return sum.finish(quotient);
}

Taped Taped::choose(Mask condition, Taped yes, Taped no) {
  const uint32_t lanes = condition.bits();
  if (lanes == Tape::kOne || (yes.tape_ == no.tape_ && yes.bits_ == no.bits_)) return yes;
  if (lanes == Tape::kNothing) return no;
  Sum sum(yes.tape_ ? *yes.tape_ : no.tape_ ? *no.tape_ : Tape::current());
  sum.dependOn(yes, lanes, 1);
  sum.dependOn(no, Tape::kOne - lanes, 1);
  return sum.finish(select(condition, yes.value(), no.value()));
}

// Dual numbers give the partial derivatives.
Taped Taped::apply(Function function, Taped a, Taped b) {
  const auto evaluate = [&](double slope_of_a, double slope_of_b) {
    const Dual<Pack> x(a.value(), slope_of_a);
    const Dual<Pack> y(b.value(), slope_of_b);
    switch (function) {
      case kAbs: return abs(x);
      case kSqrt: return sqrt(x);
      case kExpm1: return expm1(x);
      case kLog: return log(x);
      case kSin: return sin(x);
      case kCos: return cos(x);
      case kCopysign: return copysign(x, y);
      case kPow: return pow(x, y);
      default: return atan2(x, y);
    }
  };
  const Dual<Pack> by_a = evaluate(1, 0);
  if (!a.tape_ && !b.tape_) return by_a.value.lane(0);
  Sum sum(*(a.tape_ ? a.tape_ : b.tape_));
  sum.dependOn(a, by_a.slope);
  if (b.isActive()) sum.dependOn(b, evaluate(0, 1).slope);
  return sum.finish(by_a.value);
}

Taped Taped::dotProduct(const Taped* a, const Taped* b) {
  for (int i : upTo(3)) {
    Tape* tape = a[i].tape_ ? a[i].tape_ : b[i].tape_;
    if (!tape) continue;
    Sum sum(*tape);
    Pack total = sum.product(a[0], b[0], 1);
    total += sum.product(a[1], b[1], 1);
    total += sum.product(a[2], b[2], 1);
    return sum.finish(total);
  }
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Taped Taped::determinant(const Taped& a, const Taped& b, const Taped& c, const Taped& d) {
  if (!(a.tape_ && b.tape_) && !(c.tape_ && d.tape_)) return a * b - c * d;
  Sum sum(*(a.tape_ ? a.tape_ : c.tape_));
  const Pack first = sum.product(a, b, 1);
  return sum.finish(first + sum.product(c, d, -1));
}

Tape::Tape() {
  makeRoom(kMasks);
  for (uint32_t bits = 0; bits < kMasks; bits++) push(select(Pack::Mask::fromBits(bits), 1.0, 0.0));
}

void Tape::begin() {
  current_tape = this;
  node_count_ = kMasks;
  next_edge_ = edges_.data();
  inputs_.clear();
  calls_.clear();
  kept_.clear();
}

Tape& Tape::current() {
  assert(current_tape);
  return *current_tape;
}

void Tape::grow(size_t nodes) {
  const size_t edge_count = next_edge_ - edges_.data();
  node_room_ = std::max(node_room_, (node_count_ + nodes + kMostNodes) * 3 / 2);
  values_.resize(node_room_);
  adjoints_.resize(node_room_, 0.0);
  edges_.resize(std::max(edges_.size(), (edge_count + kMostEdges) * 3 / 2));
  next_edge_ = edges_.data() + edge_count;
  edges_end_ = edges_.data() + edges_.size();
}

Taped Tape::input(const Pack& value, Pack& sum) {
  makeRoom(1);
  inputs_.push_back({push(value), &sum});
  return {this, inputs_.back().node, true};
}

// Starts the scratch anew.
Pack* Tape::valuesOf(std::span<const Taped> numbers) {
  scratch_.clear();
  Pack* const gathered = scratch_.array<Pack>(numbers.size());
  const Pack* const values = values_.data();
  for (Pack* next = gathered; const Taped& number : numbers)
    *next++ = number.tape_ ? values[number.node()] : Pack(number.constant());
  return gathered;
}

void Tape::apply(const void* kernel, Forward forward, Backward backward, Operands operands,
                 Results results) {
  const auto countOf = [](auto arrays) {
    uint32_t count = 0;
    for (const auto array : arrays) count += array.size();
    return count;
  };
  const std::span<Taped> kept(kept_.array<Taped>(countOf(operands)), countOf(operands));
  for (Taped* next = kept.data(); const std::span<const Taped> array : operands)
    next = std::ranges::copy(array, next).out;
  const uint32_t count = countOf(results);
  makeRoom(count);
  forward(kernel, Numbers(valuesOf(kept)), Numbers(&values_[node_count_]), scratch_);

  const bool active = std::ranges::any_of(kept, &Taped::isActive);
  const size_t edge_count = next_edge_ - edges_.data();
  if (active) calls_.push_back({kernel, backward, edge_count, kept, node_count_, count});
  for (const std::span<Taped> array : results) {
    for (Taped& result : array) result = {this, node_count_++, active};
  }
}

void Tape::seed(Taped result, const Pack& gradient) {
  if (result.isActive()) adjoints_[result.node()] += gradient;
}

// A partial derivative may be infinite in a lane whose result was never used.
void Tape::passBack(const Edge* first, const Edge* end) {
  Pack* const adjoints = adjoints_.data();
  const Pack* const values = values_.data();
  while (end != first) {
    const Edge& edge = *--end;
    const Pack adjoint = adjoints[edge.result];
    const Pack::Mask matters = adjoint != 0.0;
    if (!any(matters)) continue;
    adjoints[edge.operand] += select(matters, adjoint * edge.scale * values[edge.factor], 0.0);
    adjoints[edge.finishes] = 0.0;
  }
}

void Tape::passBack(const Call& call) {
  Pack* const adjoints = adjoints_.data();
  const std::span<Pack> by_results(adjoints + call.first_result, call.result_count);
  Pack::Mask seeded = everywhere<Pack>(false);
  for (const Pack& adjoint : by_results) seeded = seeded || adjoint != 0.0;
  if (!any(seeded)) return;

  Pack* const operands = valuesOf(call.operands);
  Pack* by_operand = scratch_.filled<Pack>(call.operands.size(), 0.0);
  call.backward(call.kernel, Numbers(operands), Numbers(&values_[call.first_result]),
                Numbers(by_results.data()), Numbers(by_operand), scratch_);
  for (const Taped& operand : call.operands) {
    if (operand.isActive()) adjoints[operand.node()] += select(seeded, *by_operand, 0.0);
    by_operand++;
  }
  std::ranges::fill(by_results, 0.0);
}

void Tape::rewind() {
  const Edge* end = next_edge_;
  for (int k : downFrom(std::ssize(calls_))) {
    const Edge* const first = edges_.data() + calls_[k].edges_before;
    passBack(first, std::exchange(end, first));
    passBack(calls_[k]);
  }
  passBack(edges_.data(), end);
  for (const auto& [node, sum] : inputs_) *sum += std::exchange(adjoints_[node], 0.0);
}

}  // namespace supple
