// Zip archives.
#pragma once

#include "compiler/assets/files.h"

namespace supple {

// Adds its files, and gives their paths in the order that they were written.
std::vector<std::filesystem::path> unzip(std::string_view bytes, MemoryFiles& files);

// One of its files, or nothing if it has none of that name.
std::optional<std::string> unzipOne(std::string_view bytes, const std::string& name);

// An archive of these files, by name.
std::string zipped(const std::map<std::string, std::string>& files);

}  // namespace supple
