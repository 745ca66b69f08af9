#pragma once

#include <string>
#include <vector>

namespace supple {

// While it lives, the warnings of this thread are added to a list too.
class WarningRecorder {
 public:
  explicit WarningRecorder(std::vector<std::string>& list);
  WarningRecorder(const WarningRecorder&) = delete;
  WarningRecorder& operator=(const WarningRecorder&) = delete;
  ~WarningRecorder();

 private:
  std::vector<std::string>* outer_;
};

// While one lives, the default handler prints and logs none of this thread's warnings, since the
// caller shows them. A handler of the user's still gets them.
class UnprintedWarnings {
 public:
  UnprintedWarnings();
  UnprintedWarnings(const UnprintedWarnings&) = delete;
  UnprintedWarnings& operator=(const UnprintedWarnings&) = delete;
  ~UnprintedWarnings();

 private:
  bool outer_;
};

}  // namespace supple
