#pragma once

#include "engine/data/allocation.h"
#include "engine/data/view.h"

namespace supple::lanes {

// The data in which the lanes take turns at what runs per world. Most models never need it.
class LoneWorld {
 public:
  explicit LoneWorld(const mjModel& m) : m_(m) {}

  WorldData& data() {
    if (!data_) data_ = makeData(m_);
    return view(data_.get());
  }

 private:
  const mjModel& m_;
  DataPtr data_;
};

}  // namespace supple::lanes
