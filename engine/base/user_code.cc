#include "engine/base/user_code.h"

#include <cfenv>
#include <utility>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace supple {
namespace {

thread_local LibraryCall::State state;

// The first gives the traps that were enabled, for the second.
#if defined(__SSE2__)

// The functions of <cfenv> would save the x87 unit too, which takes as long as a small step.
int disableTraps() {
  const unsigned control = _mm_getcsr();
  const unsigned enabled = ~control & _MM_MASK_MASK;
  if (enabled) _mm_setcsr(control | enabled);
  return static_cast<int>(enabled);
}

// Their flags are cleared, or the next signal could name the wrong cause.
void enableTraps(int traps) {
  constexpr int kFlagToMask = 7;  // bits
  if (traps) _mm_setcsr(_mm_getcsr() & ~(traps | traps >> kFlagToMask));
}

#elif defined(__GLIBC__)

int disableTraps() {
  const int enabled = fegetexcept();
  if (enabled) fedisableexcept(enabled);
  return enabled;
}

void enableTraps(int traps) {
  if (!traps) return;
  std::feclearexcept(traps);
  feenableexcept(traps);
}

#else  // the C library has no function that enables traps

int disableTraps() { return 0; }
void enableTraps(int /*traps*/) {}

#endif

}  // namespace

LibraryCall::LibraryCall()
    : outer_(std::exchange(state, {.is_running = true, .held_traps = disableTraps()})) {}

LibraryCall::~LibraryCall() { enableTraps(std::exchange(state, outer_).held_traps); }

bool userThrew() { return state.user_threw; }
void setUserThrew(bool threw) { state.user_threw = threw; }

UserCall::UserCall() : library_(std::exchange(state, {})) { enableTraps(library_.held_traps); }

UserCall::~UserCall() {
  if (library_.is_running) library_.held_traps = disableTraps();
  state = library_;
}

}  // namespace supple
