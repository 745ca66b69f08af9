// The program's own sources of files: registered for a prefix, or mounted on a folder.
#pragma once

#include <supple/resources.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace supple {

// Gives its slot, from 1. Fails if it is incomplete, or if another has its prefix.
int registerProvider(const mjpResourceProvider& provider);
int providerCount();
// Null if there is none.
const mjpResourceProvider* providerAtSlot(int slot);
const mjpResourceProvider* providerFor(std::string_view name);

// The same for those whose prefix lists the extensions of the archives that they mount.
void registerArchiveProvider(const mjpResourceProvider& provider);
int archiveProviderCount();
const mjpResourceProvider* archiveProviderFor(std::string_view name);

bool isComplete(const mjpResourceProvider& provider);
bool haveSameCode(const mjpResourceProvider& a, const mjpResourceProvider& b);

class MemoryFiles;
class Mount;

// An mjResource that owns its name.
struct Resource : mjResource {
  Resource(std::string path, const mjpResourceProvider* source)
      : mjResource{.provider = source}, own_name(std::move(path)) {
    name = own_name.data();
  }
  Resource(const Resource&) = delete;
  ~Resource() {
    if (is_open) provider->close(this);
  }

  bool open() { return is_open = provider->open(this); }
  // Nothing if the provider fails.
  std::optional<std::string> read();

  std::string own_name;
  bool is_open = false;
  std::shared_ptr<const Mount> mount;  // of the archive that it is in
};

// A provider that serves a folder, for as long as this lives.
class Mount {
 public:
  // Null if the provider refuses. It is shown the files in `memory`, which may be null.
  static std::shared_ptr<Mount> ifAccepted(std::string folder, const mjpResourceProvider& provider,
                                           const MemoryFiles* memory = nullptr);

  Mount(std::string folder, const mjpResourceProvider& provider)
      : provider_(provider), root_(std::move(folder), &provider_) {}
  Mount(const Mount&) = delete;
  ~Mount();

  const mjpResourceProvider& provider() const { return provider_; }
  // What mounting made. Each file starts with it as its data.
  void* data() const { return root_.data; }

 private:
  mjpResourceProvider provider_;
  Resource root_;
  bool is_mounted_ = false;
};

// What the names in a file are relative to. At the top of a provider that is "prefix:", with the
// slashes that follow it.
std::filesystem::path folderAround(const std::filesystem::path& file);

// The unopened resource of the provider that serves a path, or null. `memory` may be null.
std::unique_ptr<Resource> providedAt(const std::filesystem::path& path, const MemoryFiles* memory);
// The same for a path that leads into an archive.
std::unique_ptr<Resource> archivedAt(const std::filesystem::path& path, const MemoryFiles* memory);

}  // namespace supple
