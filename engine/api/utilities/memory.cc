// Memory for the user's own arrays.
#include <cstdint>

#include "engine/base/arena.h"
#include "engine/base/error.h"
#include "generated/api.h"

void* (*mju_user_malloc)(size_t) = nullptr;
void (*mju_user_free)(void*) = nullptr;

namespace supple::api {

void* mju_malloc(size_t size) {
  if (size == 0) return nullptr;
  // A larger size is a negative one in disguise, and would wrap around when it is padded.
  void* memory = size > PTRDIFF_MAX ? nullptr
                 : mju_user_malloc  ? mju_user_malloc(size)
                                    : allocateAligned(size);
  if (!memory) fail("out of memory: cannot allocate {} bytes", size);
  return memory;
}

void mju_free(void* ptr) {
  if (ptr) (mju_user_free ? mju_user_free : freeAligned)(ptr);
}

void mju_boxQPmalloc(mjtNum** res, mjtNum** R, int** index, mjtNum** H, mjtNum** g, int n,
                     mjtNum** lower, mjtNum** upper) {
  const auto allocate = []<class T>(T** array, int64_t count) {
    if (array) *array = static_cast<T*>(mju_malloc(count * sizeof(T)));
  };
  for (mjtNum** vector : {res, g, lower, upper}) allocate(vector, n);
  allocate(R, n * (n + int64_t{7}));
  allocate(index, n);
  allocate(H, int64_t{n} * n);
}

void mju_clearHandlers() {
  mju_user_error = mju_user_warning = nullptr;
  mju_user_malloc = nullptr;
  mju_user_free = nullptr;
}

}  // namespace supple::api
