// The links of a URDF that overlap while the robot rests.
//
// ROS leaves it to another file to say which links collide, so collision shapes often overlap by
// design. As MoveIt does, such pairs are found in the robot's default pose, and switched off.
#pragma once

#include "compiler/build/build.h"

namespace supple {

// It edits the spec, once for each link. Gives true if the model must then be compiled again.
bool keepRestingLinksApart(Build& build, const mjModel& model);

}  // namespace supple
