// Spreads a loop of one step over the threads that mju_threadpool gave an mjData.
#pragma once

#include "engine/base/prefetch.h"
#include "engine/base/threads.h"
#include "engine/data/workspace.h"

namespace supple {

// What mjData.threadpool points to.
struct Workers {
  explicit Workers(int threads);

  // Makes `arena` the calling thread's scratch memory.
  static void enter(Arena& arena);

  ThreadPool pool;
  struct alignas(kAlignment) Own {
    Arena scratch{size_t{1} << 20};
  };
  std::vector<Own> own;  // per thread, but the caller keeps the workspace's
};

inline Workers* workersOf(const WorldData& d) {
  return reinterpret_cast<Workers*>(d.threadpool);  // NOLINT(performance-no-int-to-ptr)
}

// How many threads a loop that starts now would run on.
inline int threadCount(const WorldData& d) {
  return d.threadpool && !d.threadlock ? workersOf(d)->pool.size() : 1;
}

// Calls work(index) for each index below `count`, in any order. Each turn may open a Scratch, and
// must write only what no other turn touches. A loop within a turn stays on that turn's thread.
template <class Work>
void forEachInParallel(const WorldData& d, int count, const Work& work) {
  if (count < 2 || threadCount(d) == 1) {
    for (int index : upTo(count)) work(index);
    return;
  }
  // This only marks the data as being in use by threads.
  struct Lock {
    mjtBool& locked;
    ~Lock() { locked = false; }
  } const lock{const_cast<WorldData&>(d).threadlock = true};
  Workers& workers = *workersOf(d);
  workers.pool.forEach(count, [&](int index, int thread) {
    Workers::enter(thread == 0 ? workspace(d).scratch : workers.own[thread].scratch);
    work(index);
  });
}

// Runs that cover `total` items, of at least `least` where there are several. They depend on the
// threads, so results must not depend on them.
struct Division {
  Division(const WorldData& d, int64_t total, int least) : total(total) {
    constexpr int64_t kRunsPerThread = 4;
    const int threads = threadCount(d);
    if (threads > 1)
      runs = static_cast<int>(std::clamp(total / least, int64_t{1}, kRunsPerThread * threads));
  }

  // Of other items, into as many runs.
  Division like(int64_t other_total) const {
    Division other = *this;
    other.total = other_total;
    return other;
  }

  int start(int run) const {
    return static_cast<int>(runs == 1 ? total * run : total * run / runs);
  }
  Counter<1> operator[](int run) const { return {start(run), start(run + 1)}; }

  int64_t total;
  int runs = 1;
};

// For a serial loop that reads what threads have written. Asked for together, the lines of a short
// array come from another core many times faster than one by one.
template <class... Item>
void prefetchShared(const WorldData& d, int64_t count, const Item*... arrays) {
  constexpr int64_t kMostItems = 4096;
  if (d.threadpool && count <= kMostItems) (prefetch(arrays, count * sizeof(Item)), ...);
}

// Calls work(first, count) for each run of a Division.
template <class Work>
void forEachRunInParallel(const WorldData& d, int64_t total, int least, const Work& work) {
  const Division division(d, total, least);
  forEachInParallel(d, division.runs, [&](int i) {
    work(division.start(i), division.start(i + 1) - division.start(i));
  });
}

}  // namespace supple
