#include "compiler/assets/providers.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "compiler/assets/files.h"

namespace supple {
namespace {

struct Registered {
  std::string prefix;  // in lower case
  mjpResourceProvider provider;
};

// Entries never move or go away, so pointers to them outlast the lock.
struct Registry {
  std::mutex mutex;
  std::deque<Registered> entries;
};

Registry& theRegistry() {
  static Registry registry;
  return registry;
}

template <class Use>
auto withRegistry(Use use) {
  const std::scoped_lock lock(theRegistry().mutex);
  return use(theRegistry().entries);
}

bool isScheme(std::string_view word) {
  return !word.empty() && word[0] >= 'a' && word[0] <= 'z' &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.") == word.npos;
}

}  // namespace

bool haveSameCode(const mjpResourceProvider& a, const mjpResourceProvider& b) {
  const auto code = [](const mjpResourceProvider& p) {
    return std::tie(p.open, p.read, p.close, p.mount, p.unmount, p.modified, p.write, p.data);
  };
  return code(a) == code(b);
}

bool isComplete(const mjpResourceProvider& provider) {
  return provider.open && provider.read && provider.close;
}

int registerProvider(const mjpResourceProvider& provider) {
  const std::string prefix = lowercase(provider.prefix ? provider.prefix : "");
  if (!isScheme(prefix)) fail("the prefix '{}' of a resource provider is not a URI scheme", prefix);
  if (!isComplete(provider)) fail("the resource provider '{}' needs open, read and close", prefix);
  return withRegistry([&](auto& registry) {
    auto entry = std::ranges::find(registry, prefix, &Registered::prefix);
    if (entry == registry.end()) {
      Registered& added = registry.emplace_back(Registered{prefix, provider});
      added.provider.prefix = added.prefix.c_str();
      return static_cast<int>(registry.size());
    }
    if (!haveSameCode(entry->provider, provider))
      fail("another resource provider has the prefix '{}'", prefix);
    return static_cast<int>(entry - registry.begin()) + 1;
  });
}

int providerCount() {
  return withRegistry([](auto& registry) { return static_cast<int>(registry.size()); });
}

const mjpResourceProvider* providerAtSlot(int slot) {
  return withRegistry([&](auto& registry) {
    return slot >= 1 && slot <= std::ssize(registry) ? &registry[slot - 1].provider : nullptr;
  });
}

const mjpResourceProvider* providerFor(std::string_view name) {
  const size_t colon = name.find(':');
  if (colon == name.npos) return nullptr;
  const std::string prefix = lowercase(std::string(name.substr(0, colon)));
  return withRegistry([&](auto& registry) {
    const auto entry = std::ranges::find(registry, prefix, &Registered::prefix);
    return entry == registry.end() ? nullptr : &entry->provider;
  });
}

std::optional<std::string> Resource::read() {
  const void* bytes = nullptr;
  const int size = provider->read(this, &bytes);
  if (size < 0 || (size > 0 && !bytes)) return {};
  return size ? std::string(static_cast<const char*>(bytes), size) : "";
}

std::shared_ptr<Mount> Mount::ifAccepted(std::string folder, const mjpResourceProvider& provider,
                                         const MemoryFiles* memory) {
  auto mount = std::make_shared<Mount>(std::move(folder), provider);
  mjVFS files{const_cast<MemoryFiles*>(memory)};
  mount->root_.vfs = memory ? &files : nullptr;
  mount->is_mounted_ = isComplete(provider) && (!provider.mount || provider.mount(&mount->root_));
  mount->root_.vfs = nullptr;
  return mount->is_mounted_ ? mount : nullptr;
}

Mount::~Mount() {
  if (is_mounted_ && provider_.unmount) provider_.unmount(&root_);
}

std::filesystem::path folderAround(const std::filesystem::path& file) {
  const std::string name = file.string();
  if (!providerFor(name)) return file.parent_path();
  const size_t top = name.find_first_not_of('/', name.find(':') + 1);
  if (name.find('/', top) != name.npos) return file.parent_path();
  return name.substr(0, top);
}

std::unique_ptr<Resource> providedAt(const std::filesystem::path& path, const MemoryFiles* memory) {
  if (const Mount* mount = memory ? memory->mountOver(path) : nullptr) {
    auto resource = std::make_unique<Resource>(path.string(), &mount->provider());
    resource->data = mount->data();
    return resource;
  }
  // A name with a prefix is complete, whatever folders have been put before it.
  const std::string text = path.string();
  for (size_t start = text.size(); start-- > 0;) {
    if (start > 0 && text[start - 1] != '/') continue;
    if (const mjpResourceProvider* provider = providerFor(std::string_view(text).substr(start)))
      return std::make_unique<Resource>(text.substr(start), provider);
  }
  return archivedAt(path, memory);
}

}  // namespace supple
