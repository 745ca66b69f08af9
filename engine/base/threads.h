// A pool of threads for loops whose turns are independent.
#pragma once

#include <functional>
#include <memory>

namespace supple {

class ThreadPool {
 public:
  // The caller of forEach counts as one of the threads, and is thread 0.
  explicit ThreadPool(int threads);
  ~ThreadPool();

  int size() const { return size_; }

  // Calls work(index, thread) for each index below `count`, and returns when all have ended. Each
  // thread starts on its own stretch of the indices, then helps the others. After an exception the
  // turns that have not begun are skipped, and it is rethrown. One call may run at a time.
  // The caller repeats `idle`, which must not throw, while it waits for the others' last turns.
  template <class Work>
  void forEach(int count, const Work& work, const std::function<void()>& idle = nullptr) {
    const auto call = [](const void* erased, int index, int thread) {
      (*static_cast<const Work*>(erased))(index, thread);
    };
    run({count, &work, call}, idle);
  }

 private:
  struct Loop {
    int count;
    const void* work;
    void (*call)(const void* work, int index, int thread);
  };
  class Stretch;
  class Workers;

  void start();
  void abandonIfForked();
  void run(const Loop& loop, const std::function<void()>& idle);

  int size_;
  std::unique_ptr<Workers> workers_;
};

}  // namespace supple
