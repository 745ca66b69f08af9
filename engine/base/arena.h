// A bump allocator that grows by adding chunks. Nothing moves and nothing is freed before the arena
// is, so a stale pointer (a NumPy view, say) reads old numbers instead of crashing.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

namespace supple {

constexpr size_t kAlignment = 64;

constexpr size_t alignUp(size_t bytes) { return (bytes + kAlignment - 1) & ~(kAlignment - 1); }

// Aligned, uninitialized memory for freeAligned. Fails with an Error.
std::byte* allocateAligned(size_t bytes);
void freeAligned(void* memory);

class Arena {
 public:
  struct Mark {
    std::byte* next = nullptr;
    std::byte* end = nullptr;
    size_t chunks_entered = 0;
    size_t used = 0;
  };

  explicit Arena(size_t first_chunk) : first_chunk_(first_chunk) {}

  // Uninitialized.
  template <class T>
  T* array(size_t count) {
    const size_t bytes = alignUp(std::max<size_t>(count, 1) * sizeof(T));
    if (bytes > static_cast<size_t>(top_.end - top_.next)) [[unlikely]]
      enterChunk(bytes);
    std::byte* start = top_.next;
    top_.next += bytes;
    top_.used += bytes;
    return reinterpret_cast<T*>(start);
  }

  template <class T>
  T* filled(size_t count, const T& value = {}) {
    T* start = array<T>(count);
    std::fill_n(start, count, value);
    return start;
  }

  template <class T>
  T* copy(const T* source, size_t count) {
    T* start = array<T>(count);
    std::copy_n(source, count, start);
    return start;
  }

  Mark mark() const { return top_; }
  void release(const Mark& mark) {
    peak_ = peak();
    top_ = mark.end ? mark : start_;
  }
  void clear() { release({}); }

  size_t used() const { return top_.used; }
  size_t peak() const { return std::max(peak_, top_.used); }

 private:
  friend class Scratch;
  template <class T>
  friend class ArenaList;

  struct Free {
    void operator()(std::byte* memory) const { freeAligned(memory); }
  };
  struct Chunk {
    std::unique_ptr<std::byte, Free> memory;
    size_t size;
  };

  void enterChunk(size_t bytes);

  Mark top_;
  Mark start_;  // of the first chunk, once it has been entered
  size_t peak_ = 0;
  [[maybe_unused]] int open_scratches_ = 0;  // counted only for assertions
  size_t first_chunk_;
  std::vector<Chunk> chunks_;
};

// A list of unknown final length in an arena. Growing copies it and abandons the old space.
template <class T>
class ArenaList {
 public:
  ArenaList(Arena& arena, size_t capacity)
      : arena_(arena), items_(arena.array<T>(capacity)), capacity_(capacity) {}

  void reserve(size_t count) {
    if (count <= capacity_) [[likely]]
      return;
    assert(depth_ == arena_.open_scratches_ && "an inner Scratch would give the new space back");
    capacity_ = 2 * count;
    T* larger = arena_.array<T>(capacity_);
    std::copy_n(items_, size_, larger);
    items_ = larger;
  }
  void push(const T& item) {
    const T copy = item;
    reserve(size_ + 1);
    items_[size_++] = copy;
  }
  void resize(size_t count) {
    reserve(count);
    size_ = count;
  }

  size_t size() const { return size_; }
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  T& operator[](size_t i) const {
    assert(i < size_);
    return items_[i];
  }

 private:
  Arena& arena_;
  T* items_;
  size_t capacity_;
  size_t size_ = 0;
#ifndef NDEBUG
  int depth_ = arena_.open_scratches_;
#endif
};

}  // namespace supple
