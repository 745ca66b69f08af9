#pragma once

#include "compiler/build/build.h"
#include "compiler/schema/limits.h"
#include "engine/data/history.h"
#include "engine/data/quirks.h"

namespace supple {

// Makes room in mjData.history for an actuator's or a sensor's samples. Gives its start, or -1.
// `period` is the time between samples, or 0 for one at each step.
template <class S>
int reserveHistory(Build& build, const S& element, int width, double period,
                   std::array<int, 2>& shape) {
  if (element.delay > 0 && element.nsample <= 0) fail("a delay needs a positive nsample");
  shape = {element.nsample, element.interp};
  if (element.nsample <= 0) return -1;

  const mjOption& option = build.spec.option;
  const double needed = History::samplesFor(element.delay, option.timestep, period);
  if (needed > element.nsample && !hasQuirk(option, quirk::kDelaysCutShort)) {
    limits.stated.check(needed);
    shape[0] = static_cast<int>(needed);
    const std::string change =
        fmt::format("nsample is raised from {} to {}, to hold its delay", element.nsample, needed);
    reportWarning(ModelError(element.source, element.name, change).what());
  }
  return build.draft.extend(&mjModel::nhistory, History::sizeFor(shape[0], width));
}

}  // namespace supple
