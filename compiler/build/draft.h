// A model whose arrays can still be resized, so that each step of the compiler sets its own counts.
#pragma once

#include <functional>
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

  // The bulk of a model is its meshes and textures, which no other step reads. So they are written
  // only once, into the finished model: `reserve` is `extend` without the rows, and `fillLater`
  // takes what writes them. A count is either reserved or extended, not both.
  int reserve(mjtSize mjModel::*count, size_t extra);
  void fillLater(std::function<void(Model&)> fill) { fills_.push_back(std::move(fill)); }
  // Makes those rows now, for a plugin, which may read anything.
  void fillReserved();

  // Moves the arrays into one buffer.
  ModelPtr finish();

 private:
  void changeCount(mjtSize mjModel::*count, size_t value);
  void checkMemory() const;

  mjModel header_{};
  std::vector<std::vector<std::byte>> arrays_;  // by field
  std::vector<std::function<void(Model&)>> fills_;
};

}  // namespace supple
