#include "engine/base/threads.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "engine/base/system.h"
#include "engine/base/user_code.h"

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
#elif defined(__aarch64__)
    asm volatile("isb");  // most cores take no time over `yield`
#endif
  }
  std::this_thread::yield();
  return false;
}

// How many forks lie between the process that made the first pool and this one.
int forkDepth() {
  static int depth = 0;
  [[maybe_unused]] static const bool registered = os::callAfterFork([] { depth++; });
  return depth;
}

}  // namespace

// Cores that share no cache take a fifth of a microsecond to pass a cache line. So all that a
// thread needs to begin, and all that it reports, is in one line.
//
// Its owner takes indices from the front and others from the back. So a thread tends to get the
// same indices in one loop as in the last, and finds their data in its cache.
class alignas(64) ThreadPool::Stretch {
 public:
  void assign(const Loop& loop, int first, int end) {
    loop_ = loop;
    unfinished_.store(end - first, std::memory_order_relaxed);
    left_.store({first, end}, std::memory_order_release);
  }

  bool hasTurns() const {
    const Range seen = left_;
    return seen.first < seen.end;
  }
  bool isFinished() const { return unfinished_ == 0; }

  // Calls work(loop, index) for as many turns as it can get.
  template <class Work>
  void takeTurns(bool from_front, Work work) {
    int finished = 0;
    for (Range seen = left_; seen.first < seen.end;) {
      const Range rest{seen.first + from_front, seen.end - !from_front};
      if (!left_.compare_exchange_weak(seen, rest)) continue;
      work(loop_, from_front ? seen.first : rest.end);  // the loop lasts until this is reported
      finished++;
      seen = rest;
    }
    if (finished > 0) unfinished_ -= finished;
  }

 private:
  struct alignas(8) Range {
    int first, end;
  };
  std::atomic<Range> left_{Range{0, 0}};
  std::atomic<int> unfinished_ = 0;
  Loop loop_{};
};

// A loop ends when its turns have, so it never waits for a thread that has not been given a core.
class ThreadPool::Workers {
 public:
  explicit Workers(int size) : stretches_(size) {}

  ~Workers() {
    closing_ = true;
    wakeSleepers();
    for (std::thread& thread : threads_) thread.join();
  }

  void start() {
    while (threads_.size() + 1 < stretches_.size()) {
      threads_.emplace_back(&Workers::serve, this, static_cast<int>(threads_.size()) + 1);
    }
  }

  bool areOfThisProcess() const { return fork_depth_ == forkDepth(); }

  void run(const Loop& loop, const std::function<void()>& idle) {
    const int64_t size = std::ssize(stretches_);
    const auto boundary = [&](int64_t i) {
      return static_cast<int>((loop.count * i + size - 1) / size);
    };
    for (int i : downFrom(size)) stretches_[i].assign(loop, boundary(i), boundary(i + 1));
    wakeSleepers();
    takeTurns(0);
    for (const Stretch& stretch : stretches_) {
      while (!pollBriefly([&] { return stretch.isFinished(); })) {
        if (idle) idle();
      }
    }
    if (!failed_) return;
    failed_ = false;
    setUserThrew(failure_is_users_);
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void wakeSleepers() {
    // Unlike a load, this cannot pass the stores before it, which a sleeper would then miss.
    if (sleepers_.fetch_add(0) == 0) return;
    const std::scoped_lock lock(mutex_);
    wake_.notify_all();
  }

  void keepFailure() {
    if (!failed_.exchange(true)) {
      failure_ = std::current_exception();
      failure_is_users_ = userThrew();
    }
    setUserThrew(false);
  }

  void takeTurns(int thread) {
    const int size = static_cast<int>(stretches_.size());
    // With one turn each, a worker would find none to help with.
    bool helps = thread == 0;
    for (int offset = 0; offset < size; offset++) {
      stretches_[(thread + offset) % size].takeTurns(offset == 0, [&](const Loop& loop, int index) {
        helps |= loop.count > size;
        try {
          if (!failed_) loop.call(loop.work, index, thread);
        } catch (...) {
          keepFailure();
        }
      });
      if (!helps) break;
    }
  }

  void serve(int thread) {
    const auto isCalled = [&] { return stretches_[thread].hasTurns() || closing_; };
    for (; !closing_; takeTurns(thread)) {
      const auto bedtime = std::chrono::steady_clock::now() + kWatchTime;
      while (!pollBriefly(isCalled)) {
        if (std::chrono::steady_clock::now() < bedtime) continue;
        std::unique_lock lock(mutex_);
        sleepers_++;
        if (!isCalled()) wake_.wait(lock);
        sleepers_--;
        break;  // even if the others have taken its turns by now, more will soon come
      }
    }
  }

  const int fork_depth_ = forkDepth();
  std::vector<Stretch> stretches_;
  std::vector<std::thread> threads_;
  std::exception_ptr failure_;
  bool failure_is_users_ = false;
  std::atomic<bool> failed_ = false, closing_ = false;
  alignas(64) std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
};

ThreadPool::ThreadPool(int threads) : size_(threads) {
  if (threads < 1) fail("a pool needs at least one thread, not {}", threads);
  start();
}

ThreadPool::~ThreadPool() { abandonIfForked(); }

void ThreadPool::start() {
  auto workers = std::make_unique<Workers>(size_);
  try {
    workers->start();
  } catch (const std::system_error& error) {
    fail("cannot start {} threads: {}", size_, error.what());
  }
  workers_ = std::move(workers);
}

// A forked child has none of its parent's threads. Joining them, or destroying what they waited on,
// would hang.
void ThreadPool::abandonIfForked() {
  if (workers_ && !workers_->areOfThisProcess()) std::ignore = workers_.release();
}

void ThreadPool::run(const Loop& loop, const std::function<void()>& idle) {
  if (size_ > 1 && loop.count > 1) {
    abandonIfForked();
    if (!workers_) start();
    return workers_->run(loop, idle);
  }
  for (int index : upTo(loop.count)) loop.call(loop.work, index, 0);
}

}  // namespace supple
