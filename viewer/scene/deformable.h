// The surfaces of flexes and skins, which change at every step.
#pragma once

#include <supple/scene.h>

namespace supple::viewer {

// How many triangles a flex needs, however it is shown.
int mostFaces(const mjModel& m, int flex);

void poseFlexes(const mjModel& m, const mjData& d, const mjvOption& options, mjvScene& scene);
void poseSkin(const mjModel& m, const mjData& d, int skin, mjvScene& scene);

}  // namespace supple::viewer
