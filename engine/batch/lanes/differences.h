// The steps of finite differences, a pack of them at a time.
#pragma once

#include "engine/step/derivatives/finite_difference.h"

namespace supple::lanes {

// Null if they must be taken one at a time. The data keeps it for as long as the model is not
// edited.
ManySteps* differencesInLanes(const Model& m, WorldData& d, bool with_sensors);

// So that the first differences allocate nothing.
void prepareDifferences(const Model& m, WorldData& d);

}  // namespace supple::lanes
