#include "compiler/build/draft.h"

#include "compiler/schema/limits.h"
#include "engine/data/field.h"

namespace supple {
namespace {

template <class Record>
double bufferBytes(const mjModel& m) {
  double bytes = 0;
  for (const Field& field : fieldsOf<Record>()) {
    if (field.storage != Storage::kBuffer) continue;
    bytes += static_cast<double>(field.rows(m, nullptr)) *
             static_cast<double>(field.columns(m) * field.element_size);
  }
  return bytes;
}

}  // namespace

ModelDraft::ModelDraft() : arrays_(fieldsOf<mjModel>().size()) {}

void ModelDraft::changeCount(mjtSize mjModel::*count, size_t value) {
  constexpr Limit kIndexable{INT32_MAX, "rows in one array"};
  if (count != &mjModel::ntexdata) kIndexable.check(static_cast<double>(value));
  const size_t before = std::exchange(header_.*count, static_cast<mjtSize>(value));
  // Summing at every call would dominate the many that add a few rows.
  constexpr size_t kStride = 64;
  if (value / kStride != before / kStride) checkMemory();
}

void ModelDraft::setCount(mjtSize mjModel::*count, size_t value) {
  changeCount(count, value);
  auto array = arrays_.begin();
  for (const Field& field : fieldsOf<mjModel>()) {
    if (field.model_rows == count || field.model_columns == count) {
      array->resize(field.bytes(header_), field.fill);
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

int ModelDraft::reserve(mjtSize mjModel::*count, size_t extra) {
  const mjtSize start = header_.*count;
  changeCount(count, start + extra);
  return static_cast<int>(start);
}

void ModelDraft::fillReserved() {
  if (fills_.empty()) return;
  for (const Field& field : fieldsOf<mjModel>()) {
    if (field.storage == Storage::kBuffer && field.model_rows)
      setCount(field.model_rows, header_.*field.model_rows);
  }
  for (const auto& fill : std::exchange(fills_, {})) fill(model());
}

void ModelDraft::checkMemory() const {
  limits.memory.check(bufferBytes<mjModel>(header_) + bufferBytes<mjData>(header_));
}

ModelPtr ModelDraft::finish() {
  checkMemory();
  ModelPtr model = allocateModel(header_);
  auto array = arrays_.begin();
  for (const Field& field : fieldsOf<mjModel>()) {
    if (!array->empty()) {
      std::ranges::copy(std::exchange(*array, {}), field.pointerIn(model.get()));
    } else if (field.storage == Storage::kBuffer && field.fill != std::byte{}) {
      std::fill_n(field.pointerIn(model.get()), field.bytes(header_), field.fill);
    }
    ++array;
  }
  for (const auto& fill : std::exchange(fills_, {})) fill(view(model.get()));
  return model;
}

}  // namespace supple
