#pragma once

#include <chrono>
#include <filesystem>
#include <map>

namespace supple::viewer {

// Notices when a model file, or one that it includes or attaches, is saved. It looks for those
// itself, since mju_getXMLDependencies needs a model that loads.
class Watcher {
 public:
  Watcher() = default;
  explicit Watcher(const std::filesystem::path& model);

  // True once the files differ from when watching began, and have stopped changing.
  bool changed();

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  static Stamp stampOf(const std::filesystem::path& file);
  void add(const std::filesystem::path& file, const std::filesystem::path& model_folder);

  std::map<std::filesystem::path, Stamp> stamps_;
  std::chrono::steady_clock::time_point next_look_;
  bool settling_ = false;
};

}  // namespace supple::viewer
