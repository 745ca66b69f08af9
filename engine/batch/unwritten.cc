// Functions that are declared, and still to be written.
#include "engine/base/error.h"
#include "generated/api.h"
#include "generated/tools.h"

namespace supple::api {

void* mjb_contactOutput(mjBatch*, const char*, int, int*, int*) {
  fail("mjb_contactOutput is not written yet");
}

}  // namespace supple::api
