// What carries over when a model is loaded again.
#pragma once

#include <vector>

#include "viewer/app/world.h"

namespace supple::viewer {

// For each element of a type in `before`, its id in `after`, or -1. They are matched by name. One
// with no name is matched by what it belongs to, and its place among the nameless there.
std::vector<int> counterparts(const mjModel& before, const mjModel& after, mjtObj type);

// Copies the time, and the state and controls of the elements that remain. Where the edit has
// changed how an element starts, the edit wins, or it would seem to have no effect.
void carryState(const World& before, const World& after);

}  // namespace supple::viewer
