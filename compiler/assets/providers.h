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

bool isComplete(const mjpResourceProvider& provider);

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
};

// A provider that serves a folder, for as long as this lives.
class Mount {
 public:
  // Fails if the provider refuses.
  Mount(std::string folder, const mjpResourceProvider& provider);
  Mount(const Mount&) = delete;
  ~Mount();

  const mjpResourceProvider& provider() const { return provider_; }

 private:
  mjpResourceProvider provider_;
  Resource root_;
};

class MemoryFiles;

// The unopened resource of the provider that serves a path, or null. `memory` may be null.
std::unique_ptr<Resource> providedAt(const std::filesystem::path& path, const MemoryFiles* memory);

}  // namespace supple
