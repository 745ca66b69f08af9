#pragma once

#include <string>

#include "test/speed/measure.h"

namespace testspeed {

struct Report {
  std::string path;
  const mjModel& model;
  Settings settings;
  Measurement measurement;
};

std::string asText(const Report& report);
std::string asJson(const Report& report);

}  // namespace testspeed
