#include "engine/base/error.h"

#include <supple/callbacks.h>

#include <cstdarg>
#include <cstdio>

namespace supple {

Error::~Error() = default;

void throwError(const std::string& message) { throw Error(message); }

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
