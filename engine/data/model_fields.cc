#include "engine/data/model_fields.h"

#include <unordered_map>
#include <vector>

namespace supple {

bool isAsset(const ModelField& field) {
  const std::string_view name = field.name;
  return name.starts_with("mesh_") || name.starts_with("tex_") || name.starts_with("hfield_") ||
         name.starts_with("skin_") || name.starts_with("oct_") || name.starts_with("bvh_");
}

std::span<const ModelField> modelFields() {
  static const std::vector<ModelField> fields = [] {
    std::vector<ModelField> all;
    for (const Field& field : fieldsOf<mjModel>()) {
      if (field.storage == Storage::kBuffer) all.push_back({field.name, &field, 0});
    }
    for (const Field& field : fieldsOf<mjOption>()) {
      all.push_back({std::string("opt.") + field.name, &field, offsetof(mjModel, opt)});
    }
    for (const Field& field : fieldsOf<mjStatistic>()) {
      all.push_back({std::string("stat.") + field.name, &field, offsetof(mjModel, stat)});
    }
    return all;
  }();
  return fields;
}

const ModelField* findModelField(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const ModelField*> index;
    for (const ModelField& field : modelFields()) index[field.name] = &field;
    return index;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

}  // namespace supple
