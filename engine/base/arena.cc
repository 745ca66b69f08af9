#include "engine/base/arena.h"

#include "engine/base/error.h"
#include "engine/base/system.h"

#ifdef SUPPLE_POISON_ARENAS
#include <sanitizer/asan_interface.h>
#endif

namespace supple {

std::byte* allocateAligned(size_t bytes) {
  void* memory = os::allocateAligned(kAlignment, alignUp(std::max<size_t>(bytes, 1)));
  if (!memory) fail("out of memory: cannot allocate {} bytes", bytes);
  return static_cast<std::byte*>(memory);
}

void freeAligned(void* memory) { os::freeAligned(memory); }

#ifdef SUPPLE_POISON_ARENAS
// Each array gets a chunk of its own, so that AddressSanitizer sees a step past its end.
void Arena::enterChunk(size_t bytes) {
  const size_t index = top_.chunks_entered++;
  if (index == chunks_.size() || chunks_[index].size < bytes) {
    chunks_.push_back({std::unique_ptr<std::byte, Free>(allocateAligned(2 * bytes)), 2 * bytes});
    std::swap(chunks_[index], chunks_.back());
  }
  top_.next = chunks_[index].memory.get();
  top_.end = top_.next + bytes;
  ASAN_UNPOISON_MEMORY_REGION(top_.next, bytes);
  ASAN_POISON_MEMORY_REGION(top_.end, chunks_[index].size - bytes);
}
#else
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
  if (index == 0) start_ = top_;
}
#endif

}  // namespace supple
