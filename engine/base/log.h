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

}  // namespace supple
