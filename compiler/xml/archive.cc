#include "compiler/xml/archive.h"

#include <zip.h>

#include "compiler/schema/limits.h"
#include "compiler/xml/reader.h"

namespace supple {
namespace {

namespace fs = std::filesystem;
using Match = MemoryFiles::Match;

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Buffer = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

Buffer bufferOf(std::string_view bytes) {
  Buffer buffer(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free);
  if (!buffer) fail("out of memory");
  return buffer;
}

Archive openArchive(const Buffer& buffer, int flags) {
  Archive archive(zip_open_from_source(buffer.get(), flags, nullptr), zip_discard);
  if (!archive) fail("it is not a whole zip archive: is it truncated?");
  zip_source_keep(buffer.get());
  return archive;
}

zip_stat_t statusOf(zip_t* archive, zip_int64_t index) {
  zip_stat_t status{};
  if (zip_stat_index(archive, index, 0, &status) < 0 || !status.name) fail("its index is damaged");
  return status;
}

void checkStatedSize(zip_t* archive) {
  const zip_int64_t count = zip_get_num_entries(archive, 0);
  limits.entries.check(static_cast<double>(count));
  double bytes = 0;
  for (zip_int64_t i = 0; i < count; i++) bytes += static_cast<double>(statusOf(archive, i).size);
  limits.unpacked.check(bytes);
}

// In pieces, since the size that the archive states may be false.
std::string readEntry(zip_t* archive, const zip_stat_t& status) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(
      zip_fopen_index(archive, status.index, 0), zip_fclose);
  std::string contents;
  char piece[1 << 14];
  zip_int64_t count = -1;
  while (entry && contents.size() <= status.size &&
         (count = zip_fread(entry.get(), piece, sizeof piece)) > 0) {
    contents.append(piece, count);
  }
  if (count != 0) fail("its file '{}' is damaged or encrypted", status.name);
  return contents;
}

bool isXml(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  return extension == ".xml" || extension == ".urdf";
}

// Adds its files, and gives their paths in the order that they were written.
std::vector<fs::path> unpack(std::string_view bytes, MemoryFiles& files) {
  const Buffer input = bufferOf(bytes);
  const Archive archive = openArchive(input, ZIP_RDONLY);
  checkStatedSize(archive.get());
  std::vector<fs::path> paths;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); i++) {
    const zip_stat_t status = statusOf(archive.get(), i);
    const fs::path path = portablePath(status.name).lexically_normal();
    // macOS adds a twin of each file, for its attributes.
    if (!path.has_filename() || path.filename().string().starts_with("._")) continue;
    // A file that is appended to an archive replaces the one of its name.
    if (files.find(path, Match::kExact)) files.remove(path.string());
    files.add(path.string(), readEntry(archive.get(), status));
    paths.push_back(path);
  }
  return paths;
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

std::string zipped(const std::map<std::string, std::string>& files) {
  const Buffer output = bufferOf({});
  Archive archive = openArchive(output, ZIP_TRUNCATE);
  for (const auto& [name, contents] : files) {
    const Buffer source = bufferOf(contents);
    if (zip_file_add(archive.get(), name.c_str(), source.get(), ZIP_FL_ENC_GUESS) < 0)
      fail("cannot add '{}' to the archive: {}", name, zip_strerror(archive.get()));
    zip_source_keep(source.get());
  }
  if (zip_close(archive.get()) < 0)
    fail("cannot make the archive: {}", zip_strerror(archive.get()));
  std::ignore = archive.release();  // closing has freed it

  zip_stat_t status{};
  zip_source_stat(output.get(), &status);
  std::string bytes(status.size, '\0');
  if (zip_source_open(output.get()) < 0 ||
      zip_source_read(output.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
    fail("cannot make the archive");
  }
  zip_source_close(output.get());
  return bytes;
}

bool isArchive(std::string_view bytes) { return bytes.starts_with("PK\3\4"); }

std::unique_ptr<Spec> readArchive(const File& file) {
  MemoryFiles files;
  files.sealed = Match::kAnyCase;
  fs::path model;
  try {
    const std::vector<fs::path> paths = unpack(file.contents, files);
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
