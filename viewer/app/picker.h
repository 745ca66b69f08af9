#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace supple::viewer {

// A dialog that chooses a model file to open or to write.
class Picker {
 public:
  void start(bool saving, const std::filesystem::path& folder, const std::string& name);

  // Gives the file in the frame in which it is chosen.
  std::optional<std::filesystem::path> draw();

  bool saving() const { return saving_; }
  bool active() const { return active_; }
  // The name takes a few frames to get the keyboard, and what is typed meanwhile has to wait.
  bool opening() const { return active_ && frames_focused_ < 4; }

 private:
  struct Entry {
    bool is_file;
    std::string name;

    bool operator<(const Entry& b) const {
      return std::tie(is_file, name) < std::tie(b.is_file, b.name);
    }
  };

  void enter(const std::filesystem::path& folder);
  bool listing();

  bool active_ = false, saving_ = false;
  int frames_focused_ = 0;
  std::filesystem::path folder_, warned_about_;
  std::vector<Entry> entries_;
  char name_[1024] = "";
};

}  // namespace supple::viewer
