#include "engine/data/callbacks.h"

#include "generated/tools.h"

namespace supple {

const char* activeCallback() {
  return mjcb_passive         ? "mjcb_passive"
         : mjcb_control       ? "mjcb_control"
         : mjcb_contactfilter ? "mjcb_contactfilter"
         : mjcb_sensor        ? "mjcb_sensor"
         : mjcb_act_dyn       ? "mjcb_act_dyn"
         : mjcb_act_gain      ? "mjcb_act_gain"
         : mjcb_act_bias      ? "mjcb_act_bias"
                              : nullptr;
}

void freeStackDownTo(mjData* d, size_t base) {
  while (d->pbase && d->pbase != base) api::mj_freeStack(d);
}

}  // namespace supple
