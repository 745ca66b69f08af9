// Calls to the functions that a user has set in supple/callbacks.h.
#pragma once

#include <supple/callbacks.h>

#include "engine/base/user_code.h"

namespace supple {

// A callback of the user's takes one world's mjData. Gives the name of one that is set, or null.
const char* activeCallback();

// Undoes each mj_markStack since mjData.pbase had this value.
void freeStackDownTo(mjData* d, size_t base);

// One that throws cannot free what it took from the data's stack, so that is done for it.
template <class Callback, class... Args>
[[gnu::noinline]] auto callBack(Callback callback, const mjModel* m, mjData* d, Args... args) {
  const size_t base = d->pbase;
  try {
    return runUserCode(callback, m, d, args...);
  } catch (...) {
    freeStackDownTo(d, base);
    throw;
  }
}

}  // namespace supple
