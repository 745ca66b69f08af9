#include "engine/data/parallel.h"

#include <thread>

#include "engine/data/first_guess.h"
#include "generated/api.h"

namespace supple {
namespace {

thread_local Arena* thread_scratch = nullptr;

}  // namespace

Workers::Workers(int threads) : pool(threads), own(threads) {
  for (Own& thread : own) reserveFirstChunk(thread.scratch);
}

void Workers::enter(Arena& arena) { thread_scratch = &arena; }

Arena& scratchOfThisThread() { return *thread_scratch; }

void api::mju_threadpool(mjData* d, int nthread) {
  const Workers* present = workersOf(view(d));
  if (d->threadlock) fail("the threads of an mjData cannot be changed while they run");
  // More threads than cores would only take turns.
  const int cores = std::max(static_cast<int>(std::thread::hardware_concurrency()), 2);
  const int threads = 1 + std::clamp(nthread, 0, cores - 1);
  if (threads == threadCount(view(d))) return;
  d->threadpool = threads > 1 ? reinterpret_cast<uintptr_t>(new Workers(threads)) : 0;
  delete present;
}

}  // namespace supple
