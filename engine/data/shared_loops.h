// Loops over the points of a flex or the rows of an island that threads share, with the same bits
// on any number.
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
void forEachChunk(const WorldData& d, int64_t count, const Work& work) {
  forEachInParallel(d, chunksIn(count), [&](int i) { callOutOfLine(work, chunkOf(count, i)); });
}

// The same, where the work gives four sums. This gives their totals.
template <class Work>
Quad sumOverChunks(const WorldData& d, int64_t count, const Work& work) {
  if (count <= kChunk) return callOutOfLine(work, upTo(count));
  Scratch scratch(d);
  Quad* parts = scratch.array<Quad>(chunksIn(count));
  forEachInParallel(d, chunksIn(count),
                    [&](int i) { parts[i] = callOutOfLine(work, chunkOf(count, i)); });
  Quad total{};
  for (int i : upTo(chunksIn(count))) total += parts[i];
  return total;
}

inline double sharedDot(const WorldData& d, const Quad* a, const Quad* b, int count) {
  return sumOverChunks(d, count, [=](Counter<1> quads) {
    Quad total{};
    for (int q : quads) total += a[q] * b[q];
    return Quad{sum(total), 0, 0, 0};
  })[0];
}

// For terms that add into shared sums. Calls work(sums) once on each thread, which looks at all the
// terms in order, and adds only to its own run of the sums.
template <class Work>
void forEachOwner(const WorldData& d, int64_t sums, int64_t terms, const Work& work) {
  const int owners = std::min(threadCount(d), std::max(chunksIn(terms) - 1, 1));
  if (owners == 1) return callOutOfLine(work, upTo(sums));
  forEachInParallel(d, owners, [&](int i) {
    callOutOfLine(work, Counter<1>(sums * i / owners, sums * (i + 1) / owners));
  });
}

}  // namespace supple
