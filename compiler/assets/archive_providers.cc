// Providers of the files inside archives, such as "robot.zip/meshes/arm.stl".
#include <algorithm>
#include <deque>
#include <mutex>

#include "compiler/assets/providers.h"
#include "compiler/assets/zip.h"
#include "compiler/schema/values.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

// The data of a mounted zip file is that file. The data of a file in it is its contents.
constexpr mjpResourceProvider kZipProvider{
    .open =
        [](mjResource* resource) {
          const auto& archive = *static_cast<const File*>(std::exchange(resource->data, nullptr));
          const fs::path inner = fs::path(resource->name).lexically_relative(archive.path);
          auto contents = aboutFile(
              archive.path, [&] { return unzipOne(archive.contents, inner.generic_string()); });
          if (contents) resource->data = new std::string(std::move(*contents));
          return contents ? 1 : 0;
        },
    .read =
        [](mjResource* resource, const void** buffer) {
          const auto& contents = *static_cast<std::string*>(resource->data);
          *buffer = contents.data();
          return contents.size() > INT32_MAX ? -1 : static_cast<int>(contents.size());
        },
    .close = [](mjResource* resource) { delete static_cast<std::string*>(resource->data); },
    .mount =
        [](mjResource* resource) {
          auto archive = findFile(std::array{fs::path(resource->name)}, filesOf(resource->vfs));
          if (archive) resource->data = new File{resource->name, std::move(archive->contents)};
          return archive ? 1 : 0;
        },
    .unmount =
        [](mjResource* resource) {
          delete static_cast<File*>(resource->data);
          return 1;
        }};

// Entries never move or go away, so pointers to them outlast the lock.
class Registry {
 public:
  Registry() {
    add(".mjz", kZipProvider);
    add(".zip", kZipProvider);
  }

  void add(const std::string& extension, const mjpResourceProvider& provider) {
    const std::scoped_lock lock(mutex_);
    const auto same = std::ranges::find(entries_, extension, &Entry::extension);
    if (same != entries_.end()) {
      if (haveSameCode(same->provider, provider)) return;
      fail("another provider serves the archives that end in '{}'", extension);
    }
    Entry& entry = entries_.emplace_back(Entry{extension, provider});
    entry.provider.prefix = entry.extension.c_str();
  }

  // That of the longest extension that fits.
  const mjpResourceProvider* find(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    const Entry* best = nullptr;
    for (const Entry& entry : entries_) {
      if (name.ends_with(entry.extension) &&
          (!best || entry.extension.size() > best->extension.size()))
        best = &entry;
    }
    return best ? &best->provider : nullptr;
  }

  int size() {
    const std::scoped_lock lock(mutex_);
    return static_cast<int>(entries_.size());
  }

 private:
  struct Entry {
    std::string extension;  // in lower case
    mjpResourceProvider provider;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
};

Registry& theRegistry() {
  static Registry registry;
  return registry;
}

}  // namespace

void registerArchiveProvider(const mjpResourceProvider& provider) {
  std::string listed = lowercase(provider.prefix ? provider.prefix : "");
  std::ranges::replace(listed, '|', ' ');
  const std::vector<std::string_view> extensions = splitWords(listed);
  const auto isExtension = [](std::string_view word) { return word.size() > 1 && word[0] == '.'; };
  if (extensions.empty() || !std::ranges::all_of(extensions, isExtension))
    fail("the prefix of an archive provider must list extensions, as in '.tar|.tgz'");
  if (!isComplete(provider))
    fail("the archive provider '{}' needs open, read and close", provider.prefix);
  for (std::string_view extension : extensions) theRegistry().add(std::string(extension), provider);
}

int archiveProviderCount() { return theRegistry().size(); }

const mjpResourceProvider* archiveProviderFor(std::string_view name) {
  return theRegistry().find(lowercase(std::string(name)));
}

std::unique_ptr<Resource> archivedAt(const fs::path& path, const MemoryFiles* memory) {
  const fs::path whole = path.lexically_normal();
  for (fs::path archive = whole.parent_path(); archive.has_relative_path();
       archive = archive.parent_path()) {
    const mjpResourceProvider* provider = archiveProviderFor(archive.string());
    std::error_code ignored;
    if (!provider || fs::is_directory(archive, ignored)) continue;
    std::shared_ptr<Mount> mount = Mount::ifAccepted(archive.string(), *provider, memory);
    if (!mount) continue;
    auto resource = std::make_unique<Resource>(whole.string(), &mount->provider());
    resource->data = mount->data();
    resource->mount = std::move(mount);
    return resource;
  }
  return nullptr;
}

}  // namespace supple
