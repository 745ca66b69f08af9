// The API's functions that read and compile models. They report through buffers, not handlers.
#include "compiler/api/reporting.h"
#include "compiler/build/compile.h"
#include "compiler/save/save.h"
#include "compiler/xml/reader.h"
#include "generated/api.h"

namespace supple::api {

mjModel* mj_loadXML(const char* filename, const mjVFS* vfs, char* error, int error_sz) {
  return reportingTo(error, error_sz, [&] {
    std::unique_ptr<Spec> spec = readModelFile(given(filename, "file name"), filesOf(vfs));
    ModelPtr model = compile(*spec, nullptr);
    rememberLastModel(std::move(spec));
    return model.release();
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
  Spec& spec = specOf(s);
  return reportingIn(spec, [&] { return compile(spec, filesOf(vfs)).release(); });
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
