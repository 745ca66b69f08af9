// Functions that are declared, and still to be written.
#include "engine/base/error.h"
#include "generated/api.h"
#include "generated/tools.h"

namespace supple::api {

int mj_loadTexture(const mjModel*, int, mjtByte**, int*, int*, int*, char*, int) {
  fail("mj_loadTexture is not written yet");
}

mjModel* mj_embedAssets(const mjModel*, char*, int) { fail("mj_embedAssets is not written yet"); }

void mjp_registerArchiveProvider(const mjpResourceProvider*) {
  fail("mjp_registerArchiveProvider is not written yet");
}

const mjpResourceProvider* mjp_findArchiveProvider(const char*) {
  fail("mjp_findArchiveProvider is not written yet");
}

int mjp_archiveProviderCount() { fail("mjp_archiveProviderCount is not written yet"); }

int mju_QP(mjtNum*, mjtNum*, int*, mjtNum*, const mjtNum*, const mjtNum*, int, const mjtNum*,
           const mjtNum*, const mjtNum*, const mjtNum*, const mjtNum*, int, const mjtNum*,
           const mjtNum*) {
  fail("mju_QP is not written yet");
}

}  // namespace supple::api
