// Creating and freeing models and data, as loops over the field table.
#pragma once

#include <supple/data.h>

#include <memory>

namespace supple {

struct Deleter {
  void operator()(mjModel* m) const;
  void operator()(mjData* d) const;
};
using ModelPtr = std::unique_ptr<mjModel, Deleter>;
using DataPtr = std::unique_ptr<mjData, Deleter>;

// A model with the counts and settings of `header`, and zeroed arrays.
ModelPtr allocateModel(const mjModel& header);

// In the model's initial state, or in that of `source`. Unlike mj_makeData and mj_copyData, these
// leave the largest tables to the first call that needs them.
DataPtr makeData(const mjModel& m);
DataPtr cloneData(const mjModel& m, const mjData& source);

// Zeroes every array and counter, keeping the memory.
void clearData(mjData& d);

}  // namespace supple
