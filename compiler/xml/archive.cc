#include "compiler/xml/archive.h"

#include "compiler/schema/limits.h"
#include "compiler/xml/reader.h"

namespace supple {
namespace {

namespace fs = std::filesystem;
using Match = MemoryFiles::Match;

bool isXml(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  return extension == ".xml" || extension == ".urdf";
}

std::optional<XmlNode> parseIfWellFormed(const fs::path& path, const MemoryFiles& files) {
  try {
    return parseDocument(readFile(std::array{path}, &files), &files);
  } catch (const Error&) {
    return {};
  }
}

// MuJoCo's to_zip writes the files of a VFS, and last the model, under the model's own name.
bool isFromVfs(const fs::path& model, const MemoryFiles& files) {
  if (model.has_parent_path()) return false;
  const std::optional<XmlNode> document = parseIfWellFormed(model, files);
  const std::string* name = document ? document->find("model") : nullptr;
  return name && model.stem() == *name;
}

// Those that a document includes, or has among its assets.
void listParts(const XmlNode& node, const fs::path& main, std::set<std::string>& parts) {
  const fs::path own = *node.source.file;
  const auto add = [&](const fs::path& part) {
    if (part != main) parts.insert(lowercase(part.lexically_normal().string()));
  };
  add(own);
  if (const std::string* file = node.find("file"); file && node.tag() == "model") {
    add(main.parent_path() / portablePath(*file));
    add(own.parent_path() / portablePath(*file));
  }
  for (const XmlNode& child : node.children) listParts(child, main, parts);
}

// The one model that is no part of another. A broken file may be the model, so it counts.
fs::path soleModel(const std::vector<fs::path>& paths, const MemoryFiles& files) {
  std::set<std::string> models, parts;
  for (const fs::path& path : paths) {
    if (isXml(path)) models.insert(path.string());
  }
  if (models.empty()) fail("it has no .xml or .urdf file");
  if (models.size() == 1) return *models.begin();
  limits.models.check(static_cast<double>(models.size()));
  std::erase_if(models, [&](const std::string& path) {
    const std::optional<XmlNode> document = parseIfWellFormed(path, files);
    if (!document) return false;
    listParts(*document, path, parts);
    return document->tag() != "mujoco" && !isUrdf(document->tag());
  });
  std::erase_if(models, [&](const std::string& path) { return parts.contains(lowercase(path)); });
  if (models.empty()) fail("none of its XML files is a whole model");
  if (models.contains(paths.back().string()) && isFromVfs(paths.back(), files)) return paths.back();
  if (models.size() > 1) {
    fail("its model could be '{}' or '{}': name it model.xml, or as the archive is named",
         *models.begin(), *std::next(models.begin()));
  }
  return *models.begin();
}

std::optional<fs::path> namedModel(const fs::path& archive, const MemoryFiles& files) {
  const fs::path folder = archive.stem();
  for (const char* extension : {".xml", ".urdf"}) {
    for (const std::string& stem : {folder.string(), std::string("model")}) {
      for (const fs::path& path : {fs::path(stem + extension), folder / (stem + extension)}) {
        if (files.find(path, Match::kAnyCase)) return path;
      }
    }
  }
  return {};
}

}  // namespace

bool isArchive(std::string_view bytes) { return bytes.starts_with("PK\3\4"); }

std::unique_ptr<Spec> readArchive(const File& file) {
  MemoryFiles files;
  files.sealed = Match::kAnyCase;
  fs::path model;
  try {
    const std::vector<fs::path> paths = unzip(file.contents, files);
    // Files that were zipped without their folders are known by their names, as in a VFS.
    if (std::ranges::none_of(paths, [](const fs::path& path) { return path.has_parent_path(); }))
      files.sealed = Match::kTail;
    const std::optional<fs::path> named = namedModel(file.path, files);
    model = named ? *named : soleModel(paths, files);
    if (!named && model == paths.back() && isFromVfs(model, files)) files.sealed = Match::kTail;
  } catch (const Error& error) {
    fail("cannot read the archive '{}': {}", file.path.string(), error.what());
  }
  return Reader(&files).read(readFile(std::array{model}, &files));
}

}  // namespace supple
