// The body of every C function.
#pragma once

#include <exception>

#include "engine/base/error.h"

namespace supple {

// Set while a batch calls a user's function for one world, which then takes the error.
inline thread_local bool errors_pass_through = false;

// The user's handler may longjmp, so it is called outside the catch, with no destructor pending.
template <class Call>
auto guard(Call call) -> decltype(call()) {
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
