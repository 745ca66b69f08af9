// The working memory behind mjData.arena.
#pragma once

#include <cassert>
#include <memory>

#include "engine/base/arena.h"
#include "engine/data/kept_forces.h"
#include "engine/data/view.h"

namespace supple {

// Tables that a stage derives from the model. They are checked before use and never change results.
struct Cache {
  virtual ~Cache() = default;
};

struct Workspace {
  explicit Workspace(size_t bytes)
      : scratch(bytes / 2),
        contacts(bytes / 8),
        rows(bytes / 8),
        islands(bytes / 8),
        dual(bytes / 8) {}

  Arena scratch;
  // One arena per stage that fills public arrays, so that each stage can be rerun alone.
  Arena contacts, rows, islands, dual;
  std::unique_ptr<Cache> collision, checked_meshes, flex_collision, flex_particles, transition;
  std::unique_ptr<Cache> ipc_skins;
  KeptForces kept;
};

template <class T>
Workspace& workspace(const Data<T>& d) {
  return *static_cast<Workspace*>(d.arena);
}

Arena& scratchOfThisThread();

// Within a parallel loop, each thread has its own.
template <class T>
Arena& scratchArena(const Data<T>& d) {
  if (d.threadlock) [[unlikely]]
    return scratchOfThisThread();
  return workspace(d).scratch;
}

// Temporary arrays, given back when the scope ends. Only the innermost live Scratch may allocate.
class Scratch {
 public:
  template <class T>
  explicit Scratch(const Data<T>& d) : Scratch(scratchArena(d)) {}
  explicit Scratch(Arena& arena) : arena_(arena), mark_(arena.mark()) {
#ifndef NDEBUG
    depth_ = ++arena_.open_scratches_;
#endif
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
#ifndef NDEBUG
    arena_.open_scratches_ = depth_ - 1;
#endif
    arena_.release(mark_);
  }

  template <class T>
  T* array(size_t count) {
    return arena().array<T>(count);
  }
  template <class T>
  T* filled(size_t count, const T& value = {}) {
    return arena().filled<T>(count, value);
  }
  template <class T>
  T* copy(const T* source, size_t count) {
    return arena().copy(source, count);
  }
  Arena& arena() {
    assert(depth_ == arena_.open_scratches_ && "an inner Scratch would give this memory back");
    return arena_;
  }

 private:
  Arena& arena_;
  Arena::Mark mark_;
#ifndef NDEBUG
  int depth_;
#endif
};

}  // namespace supple
