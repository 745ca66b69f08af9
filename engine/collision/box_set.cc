#include "engine/collision/box_set.h"

#include "engine/base/sorting.h"

namespace supple {
namespace {

// Overlaps cannot be predicted, so the tests only note them, and they are unpacked afterwards.
std::span<IndexPair> unpack(std::span<const BoxSet::Row> rows, Arena& arena) {
  IndexPair* const pairs = arena.array<IndexPair>(rows.size() * BoxSet::kGroup);
  IndexPair* end = pairs;
  for (const auto& [box, others] : rows) {
    unsigned bits = others.members;
    do {
      for ([[maybe_unused]] int unrolled : upTo(2)) {
        *end = {box, others.start + std::countr_zero(bits | 1U << BoxSet::kGroup)};
        end += bits != 0;
        bits &= bits - 1;
      }
    } while (bits);
  }
  return {pairs, end};
}

// Rises with its argument.
unsigned sortingKey(float x) {
  const auto bits = std::bit_cast<unsigned>(x);
  return bits >> 31 ? ~bits : bits | 1U << 31;
}

}  // namespace

BoxSet::BoxSet(int size, Arena& arena) : size_(size) {
  const long stride = size + kGroup;
  auto* memory = arena.array<float>(6 * stride);
  for (long axis : upTo(3)) {
    low_[axis] = memory + 2 * axis * stride, high_[axis] = low_[axis] + stride;
    std::fill_n(low_[axis] + size, kGroup, NAN);
    std::fill_n(high_[axis] + size, kGroup, NAN);
  }
}

inline unsigned BoxSet::overlapping(int box, int start) const {
  const auto along = [&](int axis) {
    return (load(low_[axis] + start) <= high_[axis][box]) &
           (load(high_[axis] + start) >= low_[axis][box]);
  };
  return bitsOf(along(0) & along(1) & along(2));
}

std::span<IndexPair> BoxSet::overlapsAmong(std::span<const Row> rows, Arena& arena) const {
  Row* const found = arena.array<Row>(rows.size());
  Row* end = found;
  for (const auto [box, others] : rows) {
    const unsigned members = others.members & overlapping(box, others.start);
    *end = {box, {others.start, members}};
    end += members != 0;
  }
  return unpack({found, end}, arena);
}

// Judged by a sample of pairs, which a few far or huge boxes cannot mislead.
int BoxSet::sparsestAxis() const {
  int overlaps[3] = {};
  uint32_t random = 1;
  const auto pick = [&] {
    random = random * 1664525 + 1013904223;
    return static_cast<int>(uint64_t{random} * size_ >> 32);
  };
  for ([[maybe_unused]] int sample : upTo(64 + size_ / 4)) {
    const int a = pick(), b = pick();
    for (int axis : upTo(3))
      overlaps[axis] += (low_[axis][a] <= high_[axis][b]) & (low_[axis][b] <= high_[axis][a]);
  }
  return static_cast<int>(std::ranges::min_element(overlaps) - overlaps);
}

// A radix sort by the low end. Boxes that are not a number there are left out.
std::span<const int> BoxSet::orderAlong(int axis, Arena& arena) const {
  struct Entry {
    unsigned key;
    int box;
  };
  Entry *entries = arena.array<Entry>(size_), *spare = arena.array<Entry>(size_);
  size_t count = 0;
  for (int i : upTo(size_)) {
    entries[count] = {sortingKey(low_[axis][i]), i};
    count += !std::isnan(low_[axis][i]);
  }
  for (int shift = 0; shift < 32; shift += 8) {
    countingSort<Entry>(
        {entries, count}, spare, 256, [=](const Entry& e) { return e.key >> shift & 255; }, arena);
    std::swap(entries, spare);
  }
  int* order = arena.array<int>(count);
  for (size_t i = 0; i < count; i++) order[i] = entries[i].box;
  return {order, count};
}

BoxSet::Sweep::Sweep(const BoxSet& boxes, Arena& arena)
    : axis_(boxes.sparsestAxis()),
      order_(boxes.orderAlong(axis_, arena)),
      sorted_(static_cast<int>(order_.size()), arena) {
  for (int k : upTo(3)) {
    for (int i : upTo(size())) {
      sorted_.low_[k][i] = boxes.low_[k][order_[i]];
      sorted_.high_[k][i] = boxes.high_[k][order_[i]];
    }
  }
}

std::span<IndexPair> BoxSet::Sweep::overlapsFrom(Counter<1> places, Arena& arena) const {
  const BoxSet sorted = sorted_;
  ArenaList<Row> found(arena, 4L * sorted.size_);
  const float* starts = sorted.low_[axis_];
  for (int box : places) {
    found.reserve(found.size() + sorted.size_ / kGroup + 2);
    Row* end = found.end();
    const float reach = sorted.high_[axis_][box];
    for (int start = box + 1; start < sorted.size_ && starts[start] <= reach; start += kGroup) {
      const unsigned members = sorted.overlapping(box, start);
      *end = {box, {start, members}};
      end += members != 0;
    }
    found.resize(end - found.begin());
  }
  const std::span<IndexPair> pairs = unpack(found, arena);
  for (IndexPair& pair : pairs) pair = {order_[pair.first], order_[pair.second]};
  return pairs;
}

}  // namespace supple
