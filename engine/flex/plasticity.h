// The part of mjData.plastic that flexes keep.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// Once qpos and qvel are the next step's. The vertices are behind them by the time `lead`.
void advanceFlexes(const Model& m, WorldData& d, double lead);

}  // namespace supple
