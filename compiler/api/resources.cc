// The API's resources, their providers, and the cache of assets.
#include "compiler/api/reporting.h"
#include "compiler/assets/cache.h"
#include "compiler/assets/providers.h"
#include "compiler/save/save.h"
#include "compiler/xml/reader.h"
#include "engine/base/log.h"
#include "generated/tools.h"

namespace supple::api {
namespace {

namespace fs = std::filesystem;

// 0 for a file that is not on the disk.
long long timeOf(const char* path) {
  std::error_code missing;
  const auto time = fs::last_write_time(path, missing);
  return missing ? 0 : time.time_since_epoch().count();
}

// Serves the files that need no provider of the user's: those in memory and on disk.
constexpr mjpResourceProvider kPlainFiles{
    .open =
        [](mjResource* resource) {
          const File file = readFile(std::array{fs::path(resource->name)}, filesOf(resource->vfs));
          copyMessage(std::to_string(timeOf(resource->name)).c_str(), resource->timestamp,
                      sizeof resource->timestamp);
          resource->data = new std::string(file.contents);
          return 1;
        },
    .read =
        [](mjResource* resource, const void** buffer) {
          const auto& contents = *static_cast<std::string*>(resource->data);
          *buffer = contents.data();
          return contents.size() > INT32_MAX ? -1 : static_cast<int>(contents.size());
        },
    .close = [](mjResource* resource) { delete static_cast<std::string*>(resource->data); },
    .modified =
        [](const mjResource* resource, const char* timestamp) {
          const long long now = timeOf(resource->name), then = std::strtoll(timestamp, nullptr, 10);
          return now == then ? 0 : now > then ? 1 : -1;
        }};

int bufferSize(size_t size) { return static_cast<int>(std::min<size_t>(size, INT32_MAX)); }

template <class Work, class Result>
Result warningOnFailure(Work work, Result failed) {
  char error[1024];
  const Result result = reportingTo(error, sizeof error, work, failed);
  if (result == failed) reportWarning(error);
  return result;
}

AssetCache& cacheOf(const mjCache* cache) {
  return *static_cast<AssetCache*>(given(cache, "cache")->impl_);
}

}  // namespace

void mjp_defaultProvider(mjpResourceProvider* provider) { *given(provider, "provider") = {}; }

int mjp_registerProvider(const mjpResourceProvider* provider) {
  return warningOnFailure([&] { return registerProvider(*given(provider, "provider")); }, -1);
}

int mjp_providerCount() { return providerCount(); }

const mjpResourceProvider* mjp_findProvider(const char* resource_name) {
  return resource_name ? providerFor(resource_name) : nullptr;
}

const mjpResourceProvider* mjp_getProviderAtSlot(int slot) { return providerAtSlot(slot); }

void mjp_registerArchiveProvider(const mjpResourceProvider* provider) {
  registerArchiveProvider(*given(provider, "provider"));
}

const mjpResourceProvider* mjp_findArchiveProvider(const char* resource_name) {
  return resource_name ? archiveProviderFor(resource_name) : nullptr;
}

int mjp_archiveProviderCount() { return archiveProviderCount(); }

mjResource* mju_openResource(const char* dir, const char* name, const mjVFS* vfs, char* error,
                             size_t nerror) {
  return reportingTo(error, bufferSize(nerror), [&]() -> mjResource* {
    const fs::path path = fs::path(dir ? dir : "") / given(name, "name");
    const MemoryFiles* memory = filesOf(vfs);
    auto resource = memory && memory->holdsLeafOf(path) ? nullptr : providedAt(path, memory);
    if (!resource) resource = std::make_unique<Resource>(path.string(), &kPlainFiles);
    resource->vfs = const_cast<mjVFS*>(vfs);
    if (!resource->open()) fail("its provider cannot open '{}'", resource->name);
    return resource.release();
  });
}

void mju_closeResource(mjResource* resource) { delete static_cast<Resource*>(resource); }

int mju_readResource(mjResource* resource, const void** buffer) {
  return given(resource, "resource")->provider->read(resource, given(buffer, "buffer"));
}

mjtSize mju_writeResource(const char* name, const void* buffer, mjtSize nbytes, const mjVFS* vfs,
                          char* error, size_t nerror) {
  const auto write = [&] {
    if (nbytes < 0) fail("the size is negative");
    const std::string_view bytes(static_cast<const char*>(given(buffer, "buffer")), nbytes);
    replaceFile(given(name, "name"), bytes, filesOf(vfs));
    return nbytes;
  };
  return reportingTo(error, bufferSize(nerror), write, -1);
}

void mju_getResourceDir(mjResource* resource, const char** dir, int* ndir) {
  const std::string_view name = given(resource, "resource")->name;
  *given(ndir, "length") = static_cast<int>(name.find_last_of("/\\") + 1);
  *given(dir, "folder") = *ndir ? resource->name : nullptr;
}

int mju_isModifiedResource(const mjResource* resource, const char* timestamp) {
  const mjfResourceModified modified = given(resource, "resource")->provider->modified;
  return modified ? modified(resource, given(timestamp, "timestamp")) : 1;
}

mjSpec* mju_decodeResource(mjResource* resource, const char* /*content_type*/, const mjVFS* vfs,
                           char* error, int error_sz) {
  const auto decode = [&]() -> mjSpec* {
    auto contents = static_cast<Resource*>(given(resource, "resource"))->read();
    if (!contents) fail("its provider cannot read '{}'", resource->name);
    MemoryFiles files;
    if (filesOf(vfs)) files.addAll(*filesOf(vfs));
    files.remove(resource->name);
    files.add(resource->name, std::move(*contents));
    return readModelFile(resource->name, &files).release();
  };
  return reportingTo(error, error_sz, decode);
}

mjCache* mj_getCache() {
  static mjCache cache{&AssetCache::shared()};
  return &cache;
}

size_t mj_getCacheSize(const mjCache* cache) { return cacheOf(cache).size(); }

size_t mj_getCacheCapacity(const mjCache* cache) { return cacheOf(cache).capacity(); }

size_t mj_setCacheCapacity(mjCache* cache, size_t size) {
  cacheOf(cache).setCapacity(size);
  return size;
}

void mj_clearCache(mjCache* cache) { cacheOf(cache).clear(); }

}  // namespace supple::api
