// Fills a spec from URDF.
#pragma once

#include "compiler/xml/attributes.h"

namespace supple {

// An MJCF document of URDF's default settings, and of those in the robot's <mujoco> element.
XmlNode urdfSettings(const XmlNode& robot, bool with_visuals);

// Adds the links and joints to a spec that has those settings.
void readRobot(const XmlNode& robot, Spec& spec);

// If the robot has visuals, puts its collision shapes in a group that is not shown at first.
void hideShapesUnderVisuals(Spec& spec);

}  // namespace supple
