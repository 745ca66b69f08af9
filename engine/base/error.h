// Errors are thrown inside the library. The C shims and the Python bindings catch them.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace supple {

// A call that cannot be carried out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  ~Error() override;
};

[[noreturn]] void throwError(const std::string& message);

template <class... Args>
[[noreturn, gnu::cold]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throwError(fmt::format(format, std::forward<Args>(args)...));
}

// Fails unless 0 <= id < count.
inline void checkId(int64_t id, int64_t count, const char* kind) {
  if (id < 0 || id >= count) fail("there is no {} with id {}: the count is {}", kind, id, count);
}

// Passes a message to the user's handler, or prints it. reportError may not return.
void reportError(const char* message);
void reportWarning(const std::string& message);

// Fills a C error buffer, which may be null.
void copyMessage(const char* message, char* buffer, int size);

}  // namespace supple
