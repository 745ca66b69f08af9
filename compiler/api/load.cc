// The API's functions that read and compile models. They report through buffers, not handlers.
#include "compiler/build/compile.h"
#include "compiler/xml/reader.h"
#include "generated/api.h"

namespace supple::api {
namespace {

template <class Load>
auto reportingTo(char* error, int size, Load load) -> decltype(load()) {
  copyMessage("", error, size);
  try {
    return load();
  } catch (const std::exception& failure) {
    copyMessage(failure.what(), error, size);
    return nullptr;
  }
}

const char* given(const char* text, const char* what) {
  if (!text) fail("the {} is null", what);
  return text;
}

}  // namespace

mjModel* mj_loadXML(const char* filename, const mjVFS* vfs, char* error, int error_sz) {
  return reportingTo(error, error_sz, [&] {
    return compile(*readModelFile(given(filename, "file name"), filesOf(vfs)), filesOf(vfs))
        .release();
  });
}

mjSpec* mj_parseXML(const char* filename, const mjVFS* vfs, char* error, int error_sz) {
  return reportingTo(error, error_sz, [&] {
    return readModelFile(given(filename, "file name"), filesOf(vfs)).release();
  });
}

mjSpec* mj_parseXMLString(const char* xml, const mjVFS* vfs, char* error, int error_sz) {
  return reportingTo(error, error_sz,
                     [&] { return readModelText(given(xml, "text"), filesOf(vfs)).release(); });
}

mjModel* mj_compile(mjSpec* s, const mjVFS* vfs) {
  if (!s) fail("the spec is null");
  Spec& spec = static_cast<Spec&>(*s);
  spec.error.clear();
  try {
    return compile(spec, filesOf(vfs)).release();
  } catch (const std::exception& failure) {
    spec.error = failure.what();
    return nullptr;
  }
}

const char* mjs_getError(mjSpec* s) {
  return s ? static_cast<Spec*>(s)->error.c_str() : "the spec is null";
}

void mj_deleteSpec(mjSpec* s) { delete static_cast<Spec*>(s); }

void mj_defaultOption(mjOption* opt) { setDefaultOptions(*opt); }

void mj_defaultVisual(mjVisual* vis) { setDefaultVisual(*vis); }

void mj_defaultLROpt(mjLROpt* opt) {
  *opt = {};
  setInitialValues(attributesOf<mjLROpt>(), *opt);
}

}  // namespace supple::api
