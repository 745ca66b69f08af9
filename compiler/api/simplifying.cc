// The API's functions that make a spec simpler, and leave its dynamics as they were.
#include "compiler/api/reporting.h"
#include "compiler/assets/files.h"
#include "compiler/build/simplify.h"
#include "compiler/edit/editing.h"
#include "generated/api.h"
#include "generated/tools.h"

namespace supple::api {
namespace {

template <class Edit>
int editing(Spec& spec, const mjVFS* vfs, Edit edit) {
  const auto withFiles = [&] {
    keepFiles(spec, filesOf(vfs));
    return edit(spec);
  };
  return reportingIn(spec, withFiles, -1);
}

}  // namespace

int mjs_fuseStatic(mjSpec* s, const mjVFS* vfs) { return editing(specOf(s), vfs, fuseStatic); }

int mjs_discardVisual(mjSpec* s, const mjVFS* vfs) {
  return editing(specOf(s), vfs, discardVisual);
}

int mjs_dedupAssets(mjSpec* s) { return editing(specOf(s), nullptr, mergeRepeatedAssets); }

int mjs_adoptInertial(mjsBody* body, const mjVFS* vfs) {
  Body& node = nodeOf<Body>(body);
  return editing(*node.owner, vfs, [&](Spec&) {
    adoptInertia(node);
    return 0;
  });
}

}  // namespace supple::api
