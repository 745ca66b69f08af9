// Which rows of which arrays belong to one body, joint, actuator or other named object.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/data/field.h"
#include "engine/data/names.h"

namespace supple::python {

struct Rows {
  int64_t first = 0;
  std::vector<int64_t> shape;  // empty for one row, which takes no dimension of its own
};

struct ObjectField {
  const Field* field;
  // `d` is null for a field of the model.
  Rows (*rows)(const mjModel& m, const mjData* d, int id);
};

// The names of the methods that give objects of this kind: its word, then any other spelling.
std::vector<std::string> methodNames(const NamedKind& kind);

// By the name of the attribute, which is the field's without the kind's prefix.
std::map<std::string, ObjectField> objectFields(const NamedKind& kind, bool of_data);

}  // namespace supple::python
