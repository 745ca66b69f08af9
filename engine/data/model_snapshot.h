// Tells whether a model has been edited, but for the contents of its assets.
#pragma once

#include <span>
#include <vector>

#include "engine/data/model_fields.h"

namespace supple {

class ModelSnapshot {
 public:
  explicit ModelSnapshot(const mjModel& m);
  bool matches(const mjModel& m) const;

 private:
  std::vector<std::span<const std::byte>> stretches_;  // of the model's arrays
  std::vector<std::byte> bytes_;                       // of the struct, and then of those
};

}  // namespace supple
