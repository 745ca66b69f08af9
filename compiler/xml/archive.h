// .mjz files: a model and its assets in a zip archive.
#pragma once

#include "compiler/assets/zip.h"
#include "compiler/spec/spec.h"

namespace supple {

bool isArchive(std::string_view bytes);
std::unique_ptr<Spec> readArchive(const File& file);

}  // namespace supple
