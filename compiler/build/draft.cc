#include "compiler/build/draft.h"

#include "engine/data/field.h"

namespace supple {

ModelDraft::ModelDraft() : arrays_(fieldsOf<mjModel>().size()) {}

void ModelDraft::setCount(mjtSize mjModel::*count, size_t value) {
  if (value > INT32_MAX && count != &mjModel::ntexdata)
    fail("the model is too large: it needs {} rows", value);
  header_.*count = static_cast<mjtSize>(value);
  auto array = arrays_.begin();
  for (const Field& field : fieldsOf<mjModel>()) {
    if (field.model_rows == count || field.model_columns == count) {
      array->resize(field.bytes(header_));
      field.setPointerIn(&header_, array->data());
    }
    ++array;
  }
}

int ModelDraft::extend(mjtSize mjModel::*count, size_t extra) {
  const mjtSize start = header_.*count;
  setCount(count, start + extra);
  return static_cast<int>(start);
}

ModelPtr ModelDraft::finish() {
  ModelPtr model = allocateModel(header_);
  auto array = arrays_.begin();
  for (const Field& field : fieldsOf<mjModel>()) {
    if (!array->empty()) std::ranges::copy(std::exchange(*array, {}), field.pointerIn(model.get()));
    ++array;
  }
  return model;
}

}  // namespace supple
