// Functions that are declared, and still to be written.
#include "engine/base/error.h"
#include "generated/api.h"
#include "generated/tools.h"

namespace supple::api {

int mjs_fuseStatic(mjSpec*, const mjVFS*) { fail("mjs_fuseStatic is not written yet"); }

int mjs_discardVisual(mjSpec*, const mjVFS*) { fail("mjs_discardVisual is not written yet"); }

int mjs_dedupAssets(mjSpec*) { fail("mjs_dedupAssets is not written yet"); }

int mjs_adoptInertial(mjsBody*, const mjVFS*) { fail("mjs_adoptInertial is not written yet"); }

}  // namespace supple::api
