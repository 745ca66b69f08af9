// Loops over the points of a large flex that threads share, with the same bits on any number.
#pragma once

#include "engine/data/parallel.h"
#include "engine/math/scalar/quad.h"

namespace supple {

// Items. A shorter loop is quicker than passing its data to another core.
constexpr int kChunk = 1024;

// So that one thread runs the very code that several do.
template <class Work>
[[gnu::noinline]] auto callOutOfLine(const Work& work, Counter<1> items) {
  return work(items);
}

inline Counter<1> chunkOf(int64_t count, int chunk) {
  return run(int64_t{kChunk} * chunk, std::min<int64_t>(kChunk, count - int64_t{kChunk} * chunk));
}

inline int chunksIn(int64_t count) { return static_cast<int>((count + kChunk - 1) / kChunk); }

// Calls work(items) for chunks that cover `count` items.
template <class Work>
void forEachChunk(WorldData& d, int64_t count, const Work& work) {
  forEachInParallel(d, chunksIn(count), [&](int i) { callOutOfLine(work, chunkOf(count, i)); });
}

// The same, where the work gives four sums. This gives their totals.
template <class Work>
Quad sumOverChunks(WorldData& d, int64_t count, const Work& work) {
  if (count <= kChunk) return callOutOfLine(work, upTo(count));
  Scratch scratch(d);
  Quad* parts = scratch.array<Quad>(chunksIn(count));
  forEachInParallel(d, chunksIn(count),
                    [&](int i) { parts[i] = callOutOfLine(work, chunkOf(count, i)); });
  Quad total{};
  for (int i : upTo(chunksIn(count))) total += parts[i];
  return total;
}

inline double sharedDot(WorldData& d, const Quad* a, const Quad* b, int count) {
  return sumOverChunks(d, count, [=](Counter<1> quads) {
    Quad total{};
    for (int q : quads) total += a[q] * b[q];
    return Quad{sum(total), 0, 0, 0};
  })[0];
}

// For elements that add to what they share. Calls work(items) once on each thread, which looks at
// all the elements in order, and adds only to its own items.
template <class Work>
void forEachOwner(WorldData& d, int64_t count, const Work& work) {
  const int owners = std::min(threadCount(d), std::max(chunksIn(count) - 1, 1));
  forEachInParallel(d, owners, [&](int i) {
    const int64_t first = count * i / owners;
    callOutOfLine(work, run(first, count * (i + 1) / owners - first));
  });
}

inline bool holds(const Counter<1>& items, int64_t item) {
  return item >= *items.begin() && item < *items.end();
}

}  // namespace supple
