// The boundary between a user's program and the library, which a call may cross both ways.
//
// Kernels compute both sides of a select, and fill spare lanes with infinities, so they make NaNs
// that no result depends on. The floating-point traps that a program has enabled are therefore held
// while the library runs, and are live again while it calls the program back.
#pragma once

namespace supple {

// Lives for as long as a call from the program does.
class LibraryCall {
 public:
  LibraryCall();
  LibraryCall(const LibraryCall&) = delete;
  LibraryCall& operator=(const LibraryCall&) = delete;
  ~LibraryCall();

  // Of one thread. It points to nothing, since the program may longjmp out of a call.
  struct State {
    bool is_running = false;
    bool user_threw = false;
    int held_traps = 0;
  };

 private:
  State outer_;
};

// Whether an exception has come out of the user's code, on this thread and within this call.
bool userThrew();
void setUserThrew(bool threw);

// Lives for as long as a call back to the program does.
class UserCall {
 public:
  UserCall();
  UserCall(const UserCall&) = delete;
  UserCall& operator=(const UserCall&) = delete;
  ~UserCall();

  void noteException() { library_.user_threw = true; }

 private:
  LibraryCall::State library_;
};

// For a callback, a handler, or a function of a plugin.
template <class Function, class... Args>
[[gnu::noinline]] auto runUserCode(Function function, Args... args) {
  UserCall call;
  try {
    return function(args...);
  } catch (...) {
    call.noteException();
    throw;
  }
}

}  // namespace supple
