// A model at rest, for the passes that look at what overlaps there.
#pragma once

#include "engine/data/allocation.h"
#include "engine/data/view.h"
#include "generated/api.h"

namespace supple {

// With each joint as near to qpos0 as its limits allow, and with its contacts.
inline DataPtr collideAtRest(const mjModel& model) {
  const Model& m = view(&model);
  DataPtr data = makeData(model);
  for (int j : upTo(m.njnt)) {
    if (!m.jnt_limited[j] || m.jnt_type[j] < mjJNT_SLIDE) continue;
    double& position = data->qpos[m.jnt_qposadr[j]];
    position = clamp(position, m.jnt_range[j][0], m.jnt_range[j][1]);
  }
  api::mj_fwdKinematics(&model, data.get());
  api::mj_collision(&model, data.get());
  return data;
}

}  // namespace supple
