// Which geoms are links of robots that meet each other by their hulls.
#pragma once

#include "engine/data/view.h"

namespace supple {

// Sets geom_plainlink for each link of a robot, but for those that nest in its first pose, as a
// piston does in its cylinder.
void findPlainLinks(mjModel& model);

}  // namespace supple
