// Functions about the library itself.
#include "generated/api.h"

namespace supple::api {

int mj_version() { return mjVERSION_HEADER; }

const char* mj_versionString() { return "4.2.0"; }

void mj_resetCallbacks() {
  mjcb_passive = mjcb_control = nullptr;
  mjcb_act_dyn = mjcb_act_gain = mjcb_act_bias = nullptr;
  mjcb_contactfilter = nullptr;
  mjcb_sensor = nullptr;
  mjcb_time = nullptr;
}

}  // namespace supple::api
