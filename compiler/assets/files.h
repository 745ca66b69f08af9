// Where a model's files come from: memory first, then the program's providers, then the disk.
#pragma once

#include <supple/model.h>

#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/schema/spelling.h"
#include "engine/base/error.h"

namespace supple {

class Mount;

// What mjVFS holds.
class MemoryFiles {
 public:
  // False if the name is taken.
  bool add(const std::string& name, std::string contents);
  bool remove(const std::string& name);
  // Those of the same names are replaced. The contents are shared, not copied.
  void addAll(const MemoryFiles& others);
  std::vector<std::string> names() const;

  // How a stored name may differ from the path that is asked for. Each allows those before it.
  enum class Match {
    kExact,
    kAnyCase,
    kTail,  // one has folders in front that the other lacks
    kLeaf   // the folders differ, which MuJoCo's VFS passes over
  };
  // The file that matches most closely, or null. Fails if two that differ match equally well.
  const std::string* find(const std::filesystem::path& path, Match loosest = Match::kLeaf) const;
  bool holdsLeafOf(const std::filesystem::path& path) const;

  // That of the deepest folder which holds the path, or null.
  const Mount* mountOver(const std::filesystem::path& path) const;

  std::map<std::string, std::shared_ptr<const Mount>> mounts;  // by folderKey
  // For the files of an archive: nothing else is looked at, and names must match so closely.
  std::optional<Match> sealed;

 private:
  std::map<std::string, std::shared_ptr<const std::string>> by_path_;
  std::multimap<std::string, std::string> paths_by_leaf_;
};

inline const MemoryFiles* filesOf(const mjVFS* vfs) {
  return vfs ? static_cast<const MemoryFiles*>(vfs->impl_) : nullptr;
}

struct File {
  std::filesystem::path path;
  std::string contents;
  bool is_utf8 = false;  // as a program's string is, whatever it declares
};

// The first of the paths that exists or else, with a warning, that does in another letter case.
// Last comes a file in memory that has the name, but was stored under another folder.
std::optional<File> findFile(std::span<const std::filesystem::path> paths,
                             const MemoryFiles* memory);
// The same, but it fails, naming the first, if none does.
File readFile(std::span<const std::filesystem::path> paths, const MemoryFiles* memory);

// Runs `work`, and puts the name of the file before an Error.
template <class Work>
decltype(auto) aboutFile(const std::filesystem::path& path, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    fail("'{}': {}", path.string(), error.what());
  }
}

// Takes backslashes for slashes, since models travel between systems.
std::filesystem::path portablePath(std::string text);

// Without needless dots and slashes. A URI stays as it is.
std::filesystem::path tidied(const std::filesystem::path& path);

// The one spelling of a folder, which ends in a slash.
std::string folderKey(const std::string& folder);

// Reads little-endian values, and fails at the end of the data.
class BinaryReader {
 public:
  explicit BinaryReader(const File& file) : file_(file) {}

  size_t remaining() const { return file_.contents.size() - position_; }

  template <class T>
  void read(T* values, int64_t count) {
    checkRoom(count, sizeof(T));
    if (count > 0) std::memcpy(values, file_.contents.data() + position_, count * sizeof(T));
    position_ += count * sizeof(T);
  }
  template <class T>
  std::vector<T> array(int64_t count) {
    checkRoom(count, sizeof(T));
    std::vector<T> values(count);
    read(values.data(), count);
    return values;
  }
  int64_t integer() { return array<int>(1)[0]; }

  void expectEnd() const {
    if (remaining())
      fail("'{}' has {} more bytes than its header says", file_.path.string(), remaining());
  }

 private:
  void checkRoom(int64_t count, size_t size) const {
    if (count < 0 || static_cast<size_t>(count) > remaining() / size) {
      fail("'{}' is truncated: it is shorter than its header says", file_.path.string());
    }
  }

  const File& file_;
  size_t position_ = 0;
};

}  // namespace supple
