#include "compiler/assets/files.h"

#include <algorithm>
#include <fstream>

#include "compiler/assets/providers.h"
#include "compiler/schema/limits.h"

namespace supple {
namespace {

namespace fs = std::filesystem;
using Match = MemoryFiles::Match;

std::string leafOf(const fs::path& path) { return lowercase(path.filename().string()); }

// How two paths of one leaf match, and minus how many of their last components agree. Less is
// closer.
std::pair<Match, int64_t> distanceBetween(const fs::path& a, const fs::path& b) {
  int64_t shared = 0;
  auto x = a.end(), y = b.end();
  for (; x != a.begin() && y != b.begin(); shared++) {
    const std::string first = lowercase((--x)->string()), second = lowercase((--y)->string());
    if (first == second) continue;
    return {first == ".." || second == ".." ? Match::kTail : Match::kLeaf, -shared};
  }
  return {x == a.begin() && y == b.begin() ? Match::kAnyCase : Match::kTail, -shared};
}

std::optional<File> readFromDisk(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);  // fails on devices and pipes, which may never end
  std::ifstream stream;
  if (!error) stream.open(path, std::ios::binary);
  if (!stream.is_open()) return {};
  aboutFile(path, [&] { limits.file.check(static_cast<double>(size)); });
  std::string contents(size, '\0');
  if (!stream.read(contents.data(), static_cast<std::streamsize>(size))) return {};
  return File{path, std::move(contents)};
}

std::vector<std::string> namesIn(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder / ".", error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

// The files that Windows and macOS would take the path for.
std::vector<fs::path> inAnyCase(const fs::path& path) {
  std::vector<fs::path> found{path.is_absolute() ? fs::path() : fs::path(".")};
  std::error_code ignored;
  for (const fs::path& part : path) {
    for (const fs::path& folder : std::exchange(found, {})) {
      if (part == "/" || part == "." || part == "..") {
        found.push_back(folder / part);
        continue;
      }
      std::vector<std::string> names = namesIn(folder);
      if (names.empty()) names = {part.string()};  // it may be entered, but not listed
      for (const std::string& name : names) {
        if (lowercase(name) == lowercase(part.string())) found.push_back(folder / name);
      }
    }
  }
  std::erase_if(found, [&](const fs::path& file) { return !fs::is_regular_file(file, ignored); });
  return found;
}

std::optional<File> readInAnyCase(const fs::path& path) {
  const std::vector<fs::path> matches = inAnyCase(path);
  const auto shown = [&](size_t i) { return matches[i].lexically_normal().string(); };
  if (matches.size() > 1) {
    fail("there is no file '{}', and both '{}' and '{}' differ from it only in letter case",
         path.string(), shown(0), shown(1));
  }
  std::optional<File> file = matches.empty() ? std::nullopt : readFromDisk(matches[0]);
  if (file) {
    reportWarning(fmt::format("There is no file '{}', so '{}' is read: the letter case differs.",
                              path.string(), shown(0)));
  }
  return file;
}

std::optional<File> readFromMemory(std::span<const fs::path> paths, const MemoryFiles* memory,
                                   Match loosest) {
  if (!memory || loosest > memory->sealed.value_or(Match::kLeaf)) return {};
  for (const fs::path& path : paths) {
    if (const std::string* contents = memory->find(path, loosest)) return File{path, *contents};
  }
  return {};
}

std::optional<File> locate(std::span<const fs::path> paths, const MemoryFiles* memory) {
  if (auto file = readFromMemory(paths, memory, Match::kExact)) return file;
  if (auto file = readFromMemory(paths, memory, Match::kAnyCase)) return file;
  if (memory && memory->sealed) return readFromMemory(paths, memory, Match::kTail);
  for (const fs::path& path : paths) {
    if (auto file = readFromMemory({&path, 1}, memory, Match::kTail)) return file;
    if (const auto resource = providedAt(path, memory); resource && resource->open()) {
      if (auto contents = resource->read()) return File{resource->name, std::move(*contents)};
    }
    if (auto file = readFromDisk(path)) return file;
  }
  for (const fs::path& path : paths) {
    if (auto file = readInAnyCase(path)) return file;
  }
  return readFromMemory(paths, memory, Match::kLeaf);
}

// What a clone or a download leaves in place of a file.
void rejectStandIn(const File& file) {
  if (file.contents.starts_with("version https://git-lfs."))
    fail("'{}' is a Git LFS pointer: fetch the file with 'git lfs pull'", file.path.string());
  const size_t start = std::min(file.contents.find_first_not_of(" \r\n"), file.contents.size());
  if (lowercase(file.contents.substr(start, 14)) == "<!doctype html")
    fail("'{}' is a web page: download the raw file instead", file.path.string());
}

}  // namespace

fs::path portablePath(std::string text) {
  std::ranges::replace(text, '\\', '/');
  return text;
}

fs::path tidied(const fs::path& path) {
  return path.string().find("://") == std::string::npos ? path.lexically_normal() : path;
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

const std::string* MemoryFiles::find(const fs::path& path, Match loosest) const {
  const fs::path normal = path.lexically_normal();
  if (const auto exact = by_path_.find(normal.string()); exact != by_path_.end())
    return exact->second.get();

  std::vector<std::pair<std::pair<Match, int64_t>, std::string>> matches;
  const auto [first, last] = paths_by_leaf_.equal_range(leafOf(path));
  for (auto entry = first; entry != last; ++entry) {
    const auto distance = distanceBetween(entry->second, normal);
    if (distance.first <= loosest) matches.emplace_back(distance, entry->second);
  }
  if (matches.empty()) return nullptr;
  const auto [least, closest] = std::ranges::min(matches);
  const std::string* contents = by_path_.at(closest).get();
  for (const auto& [distance, other] : matches) {
    if (distance == least && *by_path_.at(other) != *contents)
      fail("there is no file '{}', and it could mean '{}' or '{}'", path.string(), closest, other);
  }
  return contents;
}

bool MemoryFiles::holdsLeafOf(const fs::path& path) const {
  return paths_by_leaf_.contains(leafOf(path));
}

std::optional<File> findFile(std::span<const fs::path> paths, const MemoryFiles* memory) {
  std::optional<File> file = locate(paths, memory);
  if (file) rejectStandIn(*file);
  return file;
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
  if (auto file = findFile(paths, memory)) return std::move(*file);
  const fs::path& path = paths.front();
  if (memory && memory->sealed)
    fail("the archive has no file '{}', and nothing outside it is read", path.string());
  std::error_code ignored;
  if (fs::exists(path, ignored)) {
    fail("cannot read the file '{}': it is {}", path.string(),
         fs::is_regular_file(path, ignored) ? "protected" : "a folder, a pipe or a device");
  }
  const std::vector<std::string> near = namesIn(path.has_parent_path() ? path.parent_path() : ".");
  fail("cannot read the file '{}'{}", path.string(),
       suggestion(path.filename().string(), {near.begin(), near.end()}));
}

}  // namespace supple
