// What the operating systems do differently.
#pragma once

#include <cstddef>
#include <cstdio>
#include <ctime>
#include <filesystem>

namespace supple::os {

// Null if there is no memory. The size is a multiple of the alignment.
void* allocateAligned(size_t alignment, size_t bytes);
void freeAligned(void* memory);
// For memory that is about to be written in full, which then takes far fewer page faults.
void preferHugePages(void* memory, size_t bytes);

// The extension of a shared library's file, with its dot.
const char* libraryExtension();
// It stays loaded. Fails with the system's reason.
void loadLibrary(const std::filesystem::path& path);

std::tm localTime(std::time_t time);

int processId();
// Has the child of each later fork call this. Gives false if there is no memory for that.
bool callAfterFork(void (*function)());
// `after` is called in both processes.
void callAroundFork(void (*before)(), void (*after)());

// As std::fopen, but for any path, and not inherited by other programs.
std::FILE* openFile(const std::filesystem::path& path, const char* mode);
// Returns once what was written is on the disk. On failure it gives false, and sets errno.
bool flushToDisk(std::FILE* file);
// Gives false, and sets errno, if the file is not there or is protected.
bool mayWrite(const std::filesystem::path& path);
// The name of the file that discards what is written to it.
const char* nullDevice();

}  // namespace supple::os
