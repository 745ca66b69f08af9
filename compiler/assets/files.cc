#include "compiler/assets/files.h"

#include <algorithm>
#include <fstream>

#include "compiler/assets/providers.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

std::string leafOf(const fs::path& path) { return lowercase(path.filename().string()); }

std::optional<std::string> readFromDisk(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  std::ifstream stream;
  if (!error) stream.open(path, std::ios::binary);
  if (!stream.is_open()) return {};
  std::string contents(size, '\0');
  if (!stream.read(contents.data(), static_cast<std::streamsize>(size))) return {};
  return contents;
}

}  // namespace

fs::path portablePath(std::string text) {
  std::ranges::replace(text, '\\', '/');
  return text;
}

std::string lowercase(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

bool MemoryFiles::add(const std::string& name, std::string contents) {
  const fs::path path = portablePath(name).lexically_normal();
  auto shared = std::make_shared<const std::string>(std::move(contents));
  if (!by_path_.emplace(path.string(), std::move(shared)).second) return false;
  paths_by_leaf_.emplace(leafOf(path), path.string());
  return true;
}

bool MemoryFiles::remove(const std::string& name) {
  const std::string path = portablePath(name).lexically_normal().string();
  std::erase_if(paths_by_leaf_, [&](const auto& entry) { return entry.second == path; });
  return by_path_.erase(path) > 0;
}

void MemoryFiles::addAll(const MemoryFiles& others) {
  for (const auto& [folder, mount] : others.mounts) mounts[folder] = mount;
  for (const auto& [leaf, path] : others.paths_by_leaf_) {
    if (by_path_.insert_or_assign(path, others.by_path_.at(path)).second)
      paths_by_leaf_.emplace(leaf, path);
  }
}

std::vector<std::string> MemoryFiles::names() const {
  std::vector<std::string> names;
  names.reserve(by_path_.size());
  for (const auto& file : by_path_) names.push_back(file.first);
  return names;
}

const std::string* MemoryFiles::find(const fs::path& path) const {
  if (const auto exact = by_path_.find(path.lexically_normal().string()); exact != by_path_.end()) {
    return exact->second.get();
  }
  const auto [first, last] = paths_by_leaf_.equal_range(leafOf(path));
  return first == last ? nullptr : by_path_.at(first->second).get();
}

std::string folderKey(const std::string& folder) {
  return (portablePath(folder) / "").lexically_normal().string();
}

const Mount* MemoryFiles::mountOver(const fs::path& path) const {
  const Mount* deepest = nullptr;  // a folder sorts after those that hold it
  for (const auto& [folder, mount] : mounts) {
    if (folderKey(path.string()).starts_with(folder)) deepest = mount.get();
  }
  return deepest;
}

File readFile(std::span<const fs::path> paths, const MemoryFiles* memory) {
  for (const fs::path& path : paths) {
    if (const std::string* contents = memory ? memory->find(path) : nullptr)
      return {path, *contents};
    if (const auto resource = providedAt(path, memory); resource && resource->open()) {
      if (auto contents = resource->read()) return {resource->name, std::move(*contents)};
    }
    if (auto contents = readFromDisk(path)) return {path, std::move(*contents)};
  }
  fail("cannot read the file '{}'", paths.front().string());
}

}  // namespace supple
