#include "compiler/assets/files.h"

#include <algorithm>
#include <fstream>

#include "compiler/assets/providers.h"
#include "compiler/schema/limits.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

std::string leafOf(const fs::path& path) { return lowercase(path.filename().string()); }

// How many of their last components agree, in any letter case.
long sharedTail(const fs::path& a, const fs::path& b) {
  long count = 0;
  for (auto x = a.end(), y = b.end(); x != a.begin() && y != b.begin(); count++) {
    if (lowercase((--x)->string()) != lowercase((--y)->string())) break;
  }
  return count;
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

std::optional<File> locate(std::span<const fs::path> paths, const MemoryFiles* memory) {
  const bool from_disk = !memory || !memory->sealed;
  for (const fs::path& path : paths) {
    if (const std::string* contents = memory ? memory->findExactly(path) : nullptr)
      return File{path, *contents};
  }
  for (const fs::path& path : paths) {
    if (const std::string* contents = memory ? memory->find(path) : nullptr)
      return File{path, *contents};
    if (!from_disk) continue;
    if (const auto resource = providedAt(path, memory); resource && resource->open()) {
      if (auto contents = resource->read()) return File{resource->name, std::move(*contents)};
    }
    if (auto file = readFromDisk(path)) return file;
  }
  for (const fs::path& path : paths) {
    if (auto file = from_disk ? readInAnyCase(path) : std::nullopt) return file;
  }
  return {};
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

const std::string* MemoryFiles::findExactly(const fs::path& path) const {
  const auto exact = by_path_.find(path.lexically_normal().string());
  return exact == by_path_.end() ? nullptr : exact->second.get();
}

const std::string* MemoryFiles::find(const fs::path& path) const {
  if (const std::string* exact = findExactly(path)) return exact;
  const auto [first, last] = paths_by_leaf_.equal_range(leafOf(path));
  if (first == last) return nullptr;
  const fs::path normal = path.lexically_normal();
  const auto best = std::ranges::max_element(
      first, last, {}, [&](const auto& entry) { return sharedTail(entry.second, normal); });
  return by_path_.at(best->second).get();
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
  if (memory && memory->sealed) rejectOutsideArchive(path.string());
  std::error_code ignored;
  if (fs::exists(path, ignored)) {
    fail("cannot read the file '{}': it is {}", path.string(),
         fs::is_regular_file(path, ignored) ? "protected" : "a folder, a pipe or a device");
  }
  const std::vector<std::string> near = namesIn(path.has_parent_path() ? path.parent_path() : ".");
  fail("cannot read the file '{}'{}", path.string(),
       suggestion(path.filename().string(), {near.begin(), near.end()}));
}

void rejectOutsideArchive(const std::string& name) {
  fail("the archive has no file '{}', and nothing outside it is read", name);
}

}  // namespace supple
