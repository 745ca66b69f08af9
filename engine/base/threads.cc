#include "engine/base/threads.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/range.h"

namespace supple {
namespace {

// Waking a thread takes longer than most stages of a step, so an idle one first looks out for work.
constexpr std::chrono::microseconds kWatchTime{1000};

// Polls for a moment, then lets other threads run. Gives whether the condition came true.
template <class Condition>
bool pollBriefly(Condition condition) {
  for ([[maybe_unused]] int attempt : upTo(256)) {
    if (condition()) return true;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
  }
  std::this_thread::yield();
  return false;
}

// Its owner takes indices from the front and others from the back. So a thread tends to get the
// same indices in one loop as in the last, and finds their data in its cache.
class alignas(64) Stretch {
 public:
  void assign(int first, int end) { left_ = {first, end}; }

  // Gives -1 if none is left.
  int take(bool from_front) {
    Range seen = left_;
    while (seen.first < seen.end) {
      const Range rest{seen.first + from_front, seen.end - !from_front};
      if (left_.compare_exchange_weak(seen, rest)) return from_front ? seen.first : rest.end;
    }
    return -1;
  }

 private:
  struct alignas(8) Range {
    int first, end;
  };
  std::atomic<Range> left_{Range{0, 0}};
};

}  // namespace

// A loop ends when its turns have, so it never waits for a thread that has not been given a core.
class ThreadPool::Crew {
 public:
  explicit Crew(int size) : stretches_(size) {}

  ~Crew() {
    closing_ = true;
    announce();
    for (std::thread& thread : threads_) thread.join();
  }

  void start() {
    while (threads_.size() + 1 < stretches_.size()) {
      threads_.emplace_back(&Crew::serve, this, static_cast<int>(threads_.size()) + 1);
    }
  }

  void run(int count, const void* work, Call call) {
    work_ = work, call_ = call;
    failed_ = false;
    unfinished_ = count;
    const long size = std::ssize(stretches_);
    const auto boundary = [&](long i) { return static_cast<int>((count * i + size - 1) / size); };
    for (int i : upTo(size)) stretches_[i].assign(boundary(i), boundary(i + 1));
    announce();
    takeTurns(0);
    while (!pollBriefly([&] { return unfinished_ == 0; })) continue;
    if (failed_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void announce() {
    loops_++;
    if (sleepers_ == 0) return;
    const std::scoped_lock lock(mutex_);
    wake_.notify_all();
  }

  void takeTurns(int thread) {
    int finished = 0;
    for (int offset : upTo(std::ssize(stretches_))) {
      Stretch& stretch = stretches_[(thread + offset) % stretches_.size()];
      for (int index = 0; (index = stretch.take(offset == 0)) >= 0; finished++) {
        try {
          if (!failed_) call_(work_, index, thread);
        } catch (...) {
          if (!failed_.exchange(true)) failure_ = std::current_exception();
        }
      }
    }
    if (finished > 0) unfinished_ -= finished;
  }

  void serve(int thread) {
    for (unsigned seen = 0;; takeTurns(thread)) {
      const auto isCalled = [&] { return loops_ != seen; };
      const auto bedtime = std::chrono::steady_clock::now() + kWatchTime;
      while (!pollBriefly(isCalled)) {
        if (std::chrono::steady_clock::now() < bedtime) continue;
        std::unique_lock lock(mutex_);
        sleepers_++;
        wake_.wait(lock, isCalled);
        sleepers_--;
      }
      seen = loops_;
      if (closing_) return;
    }
  }

  std::vector<Stretch> stretches_;
  std::vector<std::thread> threads_;
  const void* work_ = nullptr;
  Call call_ = nullptr;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false, closing_ = false;
  std::atomic<unsigned> loops_ = 0;
  std::atomic<int> unfinished_ = 0, sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
};

ThreadPool::ThreadPool(int threads) : size_(threads) {
  if (threads < 1) fail("a pool needs at least one thread, not {}", threads);
  crew_ = std::make_unique<Crew>(threads);
  try {
    crew_->start();
  } catch (const std::system_error& error) {
    fail("cannot start {} threads: {}", threads, error.what());
  }
}

ThreadPool::~ThreadPool() = default;

void ThreadPool::run(int count, const void* work, Call call) {
  if (size_ > 1 && count > 1) return crew_->run(count, work, call);
  for (int index : upTo(count)) call(work, index, 0);
}

}  // namespace supple
