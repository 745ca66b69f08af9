// The body of every C function.
#pragma once

#include <exception>

#include "engine/base/error.h"
#include "engine/base/user_code.h"

namespace supple {

// Set while a batch calls a user's function for one world, which then takes the error.
inline thread_local bool errors_pass_through = false;

// Our own errors go to the user's handler, and the user's exceptions go on to the user's catch.
// The handler may longjmp, so it is called outside the catch, with no destructor pending.
template <class Call>
auto guard(Call call) -> decltype(call()) {
  char message[1024];
  {
    const LibraryCall inside;
    try {
      return call();
    } catch (const std::exception& error) {
      if (errors_pass_through || (userThrew() && !dynamic_cast<const Error*>(&error))) throw;
      copyMessage(error.what(), message, sizeof message);
    }
  }
  reportError(message);
  return decltype(call())();
}

// For arithmetic on the user's own numbers, in which the user's traps stay live. Inlined, since to
// copy the closure would wait longer for its stores than many of these calls take.
template <class Call>
[[gnu::always_inline]] inline auto guardArithmetic(Call call) -> decltype(call()) {
  char message[1024];
  try {
    return call();
  } catch (const std::exception& error) {
    if (errors_pass_through) throw;
    copyMessage(error.what(), message, sizeof message);
  }
  reportError(message);
  return decltype(call())();
}

}  // namespace supple
