#include "engine/base/arena.h"

#include "engine/base/error.h"

namespace supple {

std::byte* allocateAligned(size_t bytes) {
  void* memory = std::aligned_alloc(kAlignment, alignUp(std::max<size_t>(bytes, 1)));
  if (!memory) fail("out of memory: cannot allocate {} bytes", bytes);
  return static_cast<std::byte*>(memory);
}

void Arena::enterChunk(size_t bytes) {
  size_t index = top_.chunks_entered;
  while (index < chunks_.size() && chunks_[index].size < bytes) index++;
  if (index == chunks_.size()) {
    // Doubling bounds both the number of chunks and the space that is skipped.
    const size_t size =
        alignUp(std::max(bytes, chunks_.empty() ? first_chunk_ : 2 * chunks_.back().size));
    chunks_.push_back({std::unique_ptr<std::byte, Free>(allocateAligned(size)), size});
  }
  top_.next = chunks_[index].memory.get();
  top_.end = top_.next + chunks_[index].size;
  top_.chunks_entered = index + 1;
}

}  // namespace supple
