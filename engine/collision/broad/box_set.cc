#include "engine/collision/broad/box_set.h"

#include <cassert>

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
  const int64_t stride = size + kGroup;
  auto* memory = arena.array<float>(6 * stride);
  for (int64_t axis : upTo(3)) {
    low_[axis] = memory + 2 * axis * stride;
    high_[axis] = low_[axis] + stride;
    std::fill_n(low_[axis] + size, kGroup, NAN);
    std::fill_n(high_[axis] + size, kGroup, NAN);
  }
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
BoxSet::SweepLayout BoxSet::chooseLayout() const {
  const int samples = 64 + size_ / 4;
  int overlaps[3] = {};
  uint32_t random = 1;
  const auto pick = [&] {
    // A linear congruential generator, so that the choice repeats.
    random = random * 1664525 + 1013904223;
    return static_cast<int>(uint64_t{random} * size_ >> 32);
  };
  for ([[maybe_unused]] int sample : upTo(samples)) {
    const int a = pick(), b = pick();
    for (int axis : upTo(3))
      overlaps[axis] += (low_[axis][a] <= high_[axis][b]) & (low_[axis][b] <= high_[axis][a]);
  }
  int axes[] = {0, 1, 2};
  std::ranges::sort(axes, {}, [&](int axis) { return std::pair(overlaps[axis], axis); });
  SweepLayout layout{axes[0], axes[1]};
  // Sorting into stripes costs about as much as testing each box against this many.
  constexpr int64_t kFewBeside = 64;
  if (int64_t{overlaps[layout.axis]} * size_ <= kFewBeside * samples ||
      overlaps[layout.across] > samples / 4)
    return layout;

  std::array<float, 31> widths;
  for (float& width : widths) {
    const int box = pick();
    width = static_cast<float>(max(high_[layout.across][box] - low_[layout.across][box], kTiny));
  }
  std::ranges::nth_element(widths, widths.begin() + widths.size() / 2);
  constexpr float kWidthsPerCell = 5;
  layout.density = 1 / (kWidthsPerCell * widths[widths.size() / 2]);
  layout.stripes = static_cast<int>(std::bit_ceil(static_cast<unsigned>(sqrt(size_) / 2)));
  return layout;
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
    : layout_(boxes.chooseLayout()),
      entries_(assignStripes(boxes, arena)),
      sorted_(static_cast<int>(entries_.size()), arena) {
  for (int k : upTo(3)) {
    for (int i : upTo(size())) {
      const int box = entries_[i].box;
      sorted_.low_[k][i] = boxes.low_[k][box];
      sorted_.high_[k][i] = boxes.high_[k][box];
    }
  }
}

// A box is entered in each stripe that it reaches.
std::span<const BoxSet::Sweep::Entry> BoxSet::Sweep::assignStripes(const BoxSet& boxes,
                                                                   Arena& arena) {
  const std::span<const int> order = boxes.orderAlong(layout_.axis, arena);
  const int64_t count = std::ssize(order);
  struct Reach {
    int first_cell, cells;
  };
  auto* reaches = arena.array<Reach>(boxes.size_);
  for (; layout_.stripes > 1; layout_.stripes /= 2, layout_.density /= 2) {
    int64_t total = 0;
    const SweepLayout layout = layout_;
    const float *low = boxes.low_[layout.across], *high = boxes.high_[layout.across];
    for (int box : upTo(boxes.size_)) {
      const int first = layout.cellAt(low[box]);
      reaches[box] = {first, std::clamp(layout.cellAt(high[box]) - first + 1, 1, layout.stripes)};
      total += reaches[box].cells;
    }
    if (total <= int64_t{2} * boxes.size_) break;
  }
  if (layout_.stripes == 1) {
    auto* entries = arena.array<Entry>(count);
    for (int i : upTo(count)) entries[i] = {order[i], 0, 0};
    return {entries, entries + count};
  }

  assert(std::has_single_bit(static_cast<unsigned>(layout_.stripes)));
  const auto forEachStripe = [&, mask = layout_.stripes - 1](int box, auto visit) {
    for (int cell : run(reaches[box].first_cell, reaches[box].cells)) visit(cell & mask);
  };
  int* next = arena.filled<int>(layout_.stripes + 1, kGroup);
  for (int box : order) forEachStripe(box, [&](int stripe) { next[stripe]++; });
  std::exclusive_scan(next, next + layout_.stripes + 1, next, 0);
  const int total = next[layout_.stripes];
  auto* entries = arena.filled<Entry>(total, {boxes.size_, 0, 0});
  for (int box : order) {
    forEachStripe(box, [&](int stripe) {
      entries[next[stripe]++] = {box, reaches[box].first_cell, stripe};
    });
  }
  return {entries, entries + total};
}

std::span<IndexPair> BoxSet::Sweep::overlapsFrom(Counter<1> places, Arena& arena) const {
  const BoxSet sorted = sorted_;
  ArenaList<Row> found(arena, int64_t{4} * (*places.end() - *places.begin()));
  const float* starts = sorted.low_[layout_.axis];
  for (int box : places) {
    found.reserve(found.size() + sorted.size_ / kGroup + 2);
    Row* end = found.end();
    const float reach = sorted.high_[layout_.axis][box];
    for (int start = box + 1; start < sorted.size_ && starts[start] <= reach; start += kGroup) {
      const unsigned members = sorted.overlapping(box, start);
      *end = {box, {start, members}};
      end += members != 0;
    }
    found.resize(end - found.begin());
  }
  const std::span<IndexPair> pairs = unpack(found, arena);
  // Two boxes may share several stripes, and count in the one where their overlap begins.
  auto end = pairs.begin();
  for (const auto [first, second] : pairs) {
    const Entry &a = entries_[first], &b = entries_[second];
    *end = {a.box, b.box};
    end += (std::max(a.first_cell, b.first_cell) & (layout_.stripes - 1)) == a.stripe;
  }
  return {pairs.begin(), end};
}

}  // namespace supple
