#pragma once

#include "compiler/build/build.h"
#include "engine/data/history.h"

namespace supple {

// Makes room in mjData.history for an actuator's or a sensor's samples. Gives its start, or -1.
template <class S>
int reserveHistory(Build& build, const S& element, int width, std::array<int, 2>& shape) {
  if (element.delay > 0 && element.nsample <= 0) fail("a delay needs a positive nsample");
  shape = {element.nsample, element.interp};
  if (element.nsample <= 0) return -1;
  return build.draft.extend(&mjModel::nhistory, History::sizeFor(element.nsample, width));
}

}  // namespace supple
