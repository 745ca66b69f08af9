#pragma once

#include <string>

#include "test/speed/measure.h"

namespace testspeed {

template <class Measured>
struct ReportOf {
  std::string path;
  const mjModel& model;
  Settings settings;
  Measured measurement;
};
using Report = ReportOf<Measurement>;
using BatchReport = ReportOf<BatchMeasurement>;

std::string asText(const Report& report);
std::string asJson(const Report& report);
std::string asText(const BatchReport& report);
std::string asJson(const BatchReport& report);

}  // namespace testspeed
