// Warnings from within a step.
#pragma once

#include <supple/data.h>

namespace supple {

// As mj_warning, with a message that names the part of the model at `index`, and a remedy.
void warnAbout(const mjModel& m, mjData& d, mjtWarning warning, int index);

}  // namespace supple
