// The arrays of mjModel and the members of its options and statistics, in one list.
#pragma once

#include <string>
#include <string_view>

#include "engine/data/field.h"

namespace supple {

struct ModelField {
  std::string name;  // as in "body_mass" and "opt.gravity"
  const Field* field;
  size_t record;  // where the struct that has the field starts in mjModel

  bool isArray() const { return field->storage == Storage::kBuffer; }
  size_t count(const mjModel& m) const {
    return isArray() ? field->rows(m, nullptr) * field->columns(m) : field->width;
  }
  // As with its arrays, a model that is const does not make these const.
  std::span<std::byte> bytesIn(const mjModel& m) const {
    auto* own = reinterpret_cast<std::byte*>(const_cast<mjModel*>(&m));
    return {isArray() ? field->pointerIn(&m) : own + record + field->offset,
            count(m) * field->element_size};
  }
};

// Meshes, textures, height fields and skins, which are too large to compare or to copy often.
bool isAsset(const ModelField& field);

std::span<const ModelField> modelFields();
// Null if there is none.
const ModelField* findModelField(std::string_view name);

}  // namespace supple
