// The API's functions that save, load and print.
#include <cstdio>
#include <mutex>

#include "compiler/api/reporting.h"
#include "compiler/build/compile.h"
#include "compiler/elements/outline.h"
#include "compiler/save/flatten.h"
#include "compiler/save/save.h"
#include "compiler/spec/copy.h"
#include "compiler/xml/reader.h"
#include "generated/tools.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

std::shared_ptr<const Spec> exchangeLastModel(std::optional<std::shared_ptr<const Spec>> next) {
  static std::mutex mutex;
  static std::shared_ptr<const Spec> last;
  const std::scoped_lock lock(mutex);
  return next ? std::exchange(last, std::move(*next)) : last;
}

void printTo(const char* filename, const std::string& text) {
  if (filename) return replaceFile(filename, text);
  std::fwrite(text.data(), 1, text.size(), stdout);
}

template <class Read>
mjModel* warningOnFailure(const std::string& name, Read read) {
  std::string problem;
  try {
    return read().release();
  } catch (const Error& error) {
    problem = error.what();
  }
  reportWarning(fmt::format("cannot load {}: {}", name, problem));
  return nullptr;
}

std::string extensionFor(const fs::path& path, const char* content_type) {
  if (!content_type || !*content_type) return lowercase(path.extension().string());
  constexpr const char* kExtensions[] = {".xml", ".mjz", ".mjb", ".txt"};
  return kExtensions[readKeyword(content_type,
                                 "text/xml application/zip application/mjb text/plain")];
}

std::string encoded(const mjSpec* s, const mjModel* m, const fs::path& path,
                    const std::string& extension, const MemoryFiles* files) {
  const bool as_source = extension == ".xml" || extension == ".mjz";
  if (!as_source && extension != ".mjb" && extension != ".txt")
    fail("cannot write '{}': the name must end in .xml, .mjz, .mjb or .txt", path.string());
  if (!as_source && m) return extension == ".mjb" ? writeBinary(*m) : describeModel(*m, nullptr);

  const std::shared_ptr<const Spec> last = exchangeLastModel({});
  if (!s && !(m && last)) fail("MJCF can be written only from a model that was read as text");
  const std::unique_ptr<Spec> spec = copySpec(s ? api::specOf(s) : *last);
  keepFiles(*spec, files);
  if (!as_source) return encoded(s, compile(*spec, nullptr).get(), path, extension, files);
  if (m) copyBack(*spec, *m);
  return extension == ".xml" ? writeMjcf(*spec, path.parent_path()) : writeArchive(*spec);
}

void listSources(const XmlNode& node, std::set<std::string>& files) {
  files.insert(*node.source.file);
  for (const XmlNode& child : node.children) listSources(child, files);
}

void listDependencies(Spec& spec, std::set<std::string>& files) {
  listSources(parseDocument(readFile(std::array{fs::path(*spec.source.file)}, nullptr), nullptr),
              files);
  forEachAssetFile(spec, [&](Element& asset, std::string& name, std::string& /*folder*/) {
    const File file = readAssetFile(spec, asset, name);
    files.insert(file.path.lexically_normal().string());
    for (const File& companion : companionsOf(spec, asset, file))
      files.insert(companion.path.lexically_normal().string());
  });
  for (const auto& model : spec.models) listDependencies(*model.second, files);
}

}  // namespace

void rememberLastModel(std::unique_ptr<Spec> spec) { exchangeLastModel(std::move(spec)); }

void saveLastModel(const fs::path& path, const mjModel* m) {
  const std::shared_ptr<const Spec> last = exchangeLastModel({});
  if (!last) fail("no model has been loaded from MJCF or URDF");
  replaceFile(path, encoded(last.get(), m, path, ".xml", nullptr));
}

namespace api {

int mj_saveXML(const mjSpec* s, const char* filename, char* error, int error_sz) {
  return api::mj_encode(given(s, "spec"), nullptr, filename, "text/xml", nullptr, error, error_sz) <
                 0
             ? -1
             : 0;
}

int mj_saveXMLString(const mjSpec* s, char* xml, int xml_sz, char* error, int error_sz) {
  const auto save = [&] {
    const std::string text = writeMjcf(specOf(s));
    if (xml && std::ssize(text) < xml_sz) {
      copyMessage(text.c_str(), xml, xml_sz);
      return 0;
    }
    copyMessage(fmt::format("the buffer needs {} bytes", text.size() + 1).c_str(), error, error_sz);
    return static_cast<int>(text.size());
  };
  return reportingTo(error, error_sz, save, -1);
}

int mj_saveLastXML(const char* filename, const mjModel* m, char* error, int error_sz) {
  const auto save = [&] {
    saveLastModel(given(filename, "file name"), m);
    return 1;
  };
  return reportingTo(error, error_sz, save);
}

void mj_freeLastXML() { rememberLastModel(nullptr); }

int mj_copyBack(mjSpec* s, const mjModel* m) {
  const auto copy = [&] {
    copyBack(specOf(s), *given(m, "model"));
    return 1;
  };
  return reportingIn(specOf(s), copy);
}

mjSpec* mj_parse(const char* filename, const char* /*content_type*/, const mjVFS* vfs, char* error,
                 int error_sz) {
  return reportingTo(error, error_sz, [&] {
    return readModelFile(given(filename, "file name"), filesOf(vfs)).release();
  });
}

mjSpec* mj_parseWithVisuals(const char* filename, const mjVFS* vfs, char* error, int error_sz) {
  return reportingTo(error, error_sz, [&] {
    return readModelFile(given(filename, "file name"), filesOf(vfs), true).release();
  });
}

mjtSize mj_encode(const mjSpec* s, const mjModel* m, const char* filename, const char* content_type,
                  const mjVFS* vfs, char* error, int error_sz) {
  const auto save = [&]() -> mjtSize {
    const fs::path path = given(filename, "file name");
    const std::string bytes = encoded(s, m, path, extensionFor(path, content_type), filesOf(vfs));
    replaceFile(path, bytes, filesOf(vfs));
    return std::ssize(bytes);
  };
  return reportingTo(error, error_sz, save, -1);
}

void mju_getXMLDependencies(const char* filename, mjStringVec* dependencies) {
  std::set<std::string> files;
  listDependencies(*readModelFile(given(filename, "file name"), nullptr), files);
  given(dependencies, "list")->assign(files.begin(), files.end());
}

int mj_containsBufferVFS(mjVFS* vfs, const char* name) {
  return api::mj_containsFileVFS(vfs, nullptr, name);
}

int mj_containsFileVFS(mjVFS* vfs, const char* directory, const char* filename) {
  const fs::path path = fs::path(directory ? directory : "") / given(filename, "file name");
  return filesOf(vfs) && filesOf(vfs)->holdsLeafOf(path);
}

mjtSize mj_sizeModel(const mjModel* m) { return std::ssize(writeBinary(*given(m, "model"))); }

void mj_saveModel(const mjModel* m, const char* filename, void* buffer, mjtSize buffer_sz) {
  const std::string bytes = writeBinary(*given(m, "model"));
  if (buffer) {
    if (buffer_sz < std::ssize(bytes)) fail("the buffer needs {} bytes", bytes.size());
    std::memcpy(buffer, bytes.data(), bytes.size());
    return;
  }
  // A full disk should not end a simulation.
  char error[1024];
  const auto write = [&] {
    replaceFile(given(filename, "file name"), bytes);
    return true;
  };
  if (!reportingTo(error, sizeof error, write)) reportWarning(error);
}

mjModel* mj_loadModel(const char* filename, const mjVFS* vfs) {
  const fs::path path = given(filename, "file name");
  return warningOnFailure(fmt::format("'{}'", path.string()), [&] {
    return readBinary(readFile(std::array{path}, filesOf(vfs)).contents);
  });
}

mjModel* mj_loadModelBuffer(const void* buffer, mjtSize buffer_sz) {
  const std::string_view bytes(static_cast<const char*>(given(buffer, "buffer")),
                               std::max<mjtSize>(buffer_sz, 0));
  return warningOnFailure("the buffer", [&] { return readBinary(bytes); });
}

void mj_printModel(const mjModel* m, const char* filename) {
  api::mj_printFormattedModel(m, filename, nullptr);
}

void mj_printFormattedModel(const mjModel* m, const char* filename, const char* float_format) {
  printTo(filename, describeModel(*given(m, "model"), float_format));
}

void mj_printData(const mjModel* m, const mjData* d, const char* filename) {
  api::mj_printFormattedData(m, d, filename, nullptr);
}

void mj_printFormattedData(const mjModel* m, const mjData* d, const char* filename,
                           const char* float_format) {
  printTo(filename, describeData(*given(m, "model"), *given(d, "data"), float_format));
}

void mj_printScene(const mjvScene* s, const char* filename) {
  api::mj_printFormattedScene(s, filename, nullptr);
}

void mj_printFormattedScene(const mjvScene* s, const char* filename, const char* float_format) {
  printTo(filename, describeScene(*given(s, "scene"), float_format));
}

int mj_printSchema(const char* filename, char* buffer, int buffer_sz, int flg_html, int flg_pad) {
  const std::string text = describeMjcf(flg_html, flg_pad);
  if (filename) replaceFile(filename, text);
  copyMessage(text.c_str(), buffer, buffer_sz);
  return static_cast<int>(text.size());
}

}  // namespace api
}  // namespace supple
