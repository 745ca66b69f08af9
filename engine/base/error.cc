#include "engine/base/error.h"

#include <supple/callbacks.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace supple {

Error::~Error() = default;

void throwError(const std::string& message) { throw Error(message); }

void reportError(const char* message) {
  if (mju_user_error) return mju_user_error(message);
  std::fprintf(stderr, "ERROR: %s\n", message);
  std::exit(EXIT_FAILURE);
}

void reportWarning(const std::string& message) {
  if (mju_user_warning) return mju_user_warning(message.c_str());
  std::fprintf(stderr, "WARNING: %s\n", message.c_str());
}

void copyMessage(const char* message, char* buffer, int size) {
  if (buffer && size > 0) std::snprintf(buffer, size, "%s", message);
}

}  // namespace supple

void mju_error(const char* msg, ...) {
  char text[1024];
  va_list args;
  va_start(args, msg);
  std::vsnprintf(text, sizeof text, msg, args);
  va_end(args);
  supple::reportError(text);
}

void mju_warning(const char* msg, ...) {
  char text[1024];
  va_list args;
  va_start(args, msg);
  std::vsnprintf(text, sizeof text, msg, args);
  va_end(args);
  supple::reportWarning(text);
}
