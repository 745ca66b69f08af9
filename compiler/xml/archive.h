// .mjz files: a model and its assets in a zip archive.
#pragma once

#include "compiler/assets/files.h"
#include "compiler/spec/spec.h"

namespace supple {

bool isArchive(std::string_view bytes);
std::unique_ptr<Spec> readArchive(const File& file);

// An archive of these files, by name.
std::string zipped(const std::map<std::string, std::string>& files);

}  // namespace supple
