// A model whose arrays can still be resized, so that each step of the compiler sets its own counts.
#pragma once

#include <vector>

#include "engine/data/allocation.h"
#include "engine/data/view.h"

namespace supple {

class ModelDraft {
 public:
  ModelDraft();

  Model& model() { return view(&header_); }

  // Resizes every array whose shape uses the count. New entries are zero, or -1 if model.h says so.
  void setCount(mjtSize mjModel::*count, size_t value);

  // Adds to a count, and gives its old value: the address of the new rows.
  int extend(mjtSize mjModel::*count, size_t extra);

  // Moves the arrays into one buffer.
  ModelPtr finish();

 private:
  void checkMemory() const;

  mjModel header_{};
  std::vector<std::vector<std::byte>> arrays_;  // by field
};

}  // namespace supple
