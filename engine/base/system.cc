#include "engine/base/system.h"

#ifdef _WIN32
#include <io.h>
#include <malloc.h>
#include <process.h>
#include <windows.h>
#else
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <cstdlib>
#include <memory>
#include <string>
#include <system_error>

#include "engine/base/error.h"

namespace supple::os {

#ifdef _WIN32

void* allocateAligned(size_t alignment, size_t bytes) { return _aligned_malloc(bytes, alignment); }
void freeAligned(void* memory) { _aligned_free(memory); }
void preferHugePages(void* /*memory*/, size_t /*bytes*/) {}
void callAroundFork(void (* /*before*/)(), void (* /*after*/)()) {}

const char* libraryExtension() { return ".dll"; }

void loadLibrary(const std::filesystem::path& path) {
  if (LoadLibraryW(path.c_str())) return;
  const std::string cause = std::system_category().message(static_cast<int>(GetLastError()));
  fail("cannot load a plugin library: {}: {}", path.string(), cause);
}

std::tm localTime(std::time_t time) {
  std::tm local{};
  localtime_s(&local, &time);
  return local;
}

int processId() { return _getpid(); }
bool callAfterFork(void (* /*function*/)()) { return true; }  // Windows has no fork

std::FILE* openFile(const std::filesystem::path& path, const char* mode) {
  const std::string_view letters = mode;
  return _wfopen(path.c_str(), (std::wstring(letters.begin(), letters.end()) + L'N').c_str());
}

bool flushToDisk(std::FILE* file) { return std::fflush(file) == 0 && _commit(_fileno(file)) == 0; }
bool mayWrite(const std::filesystem::path& path) { return _waccess(path.c_str(), W_OK) == 0; }
const char* nullDevice() { return "NUL"; }

#else

void* allocateAligned(size_t alignment, size_t bytes) {
  return std::aligned_alloc(alignment, bytes);
}
void freeAligned(void* memory) { std::free(memory); }

void preferHugePages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, memory, bytes))
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

const char* libraryExtension() {
#ifdef __APPLE__
  return ".dylib";
#else
  return ".so";
#endif
}

void loadLibrary(const std::filesystem::path& path) {
  if (!dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL))
    fail("cannot load a plugin library: {}", dlerror());
}

std::tm localTime(std::time_t time) {
  std::tm local{};
  localtime_r(&time, &local);
  return local;
}

int processId() { return getpid(); }
bool callAfterFork(void (*function)()) { return pthread_atfork(nullptr, nullptr, function) == 0; }
void callAroundFork(void (*before)(), void (*after)()) { pthread_atfork(before, after, after); }

std::FILE* openFile(const std::filesystem::path& path, const char* mode) {
  return std::fopen(path.c_str(), (std::string(mode) + 'e').c_str());
}

bool flushToDisk(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }
bool mayWrite(const std::filesystem::path& path) { return access(path.c_str(), W_OK) == 0; }
const char* nullDevice() { return "/dev/null"; }

#endif

}  // namespace supple::os
