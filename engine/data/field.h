// The field table: a description of every member of the public structs, generated from the headers.
#pragma once

#include <supple/data.h>

#include <cstddef>
#include <cstring>
#include <span>

namespace supple {

enum class FieldType { kOther, kBool, kChar, kByte, kInt, kInt64, kUnsigned64, kFloat, kDouble };

template <class T>
constexpr FieldType kFieldType = std::is_same_v<T, bool>       ? FieldType::kBool
                                 : std::is_same_v<T, char>     ? FieldType::kChar
                                 : std::is_same_v<T, mjtByte>  ? FieldType::kByte
                                 : std::is_same_v<T, int>      ? FieldType::kInt
                                 : std::is_same_v<T, int64_t>  ? FieldType::kInt64
                                 : std::is_same_v<T, uint64_t> ? FieldType::kUnsigned64
                                 : std::is_same_v<T, float>    ? FieldType::kFloat
                                 : std::is_same_v<T, double>   ? FieldType::kDouble
                                                               : FieldType::kOther;

enum class Storage {
  kValue,    // one value in the struct
  kInPlace,  // an array in the struct
  kBuffer,   // a pointer into the struct's one buffer
  kArena,    // a pointer into memory that is handed out again at each step
};

struct Field {
  const char* name;
  const char* doc;
  FieldType type;
  size_t offset;
  size_t element_size;
  Storage storage = Storage::kValue;
  int width = 1;
  mjtSize mjModel::*model_rows = nullptr;
  int mjData::*step_rows = nullptr;
  mjtSize mjModel::*model_columns = nullptr;
  std::byte fill{};  // of each byte of an entry that nothing has set

  // `d` is needed only for Storage::kArena.
  size_t rows(const mjModel& m, const mjData* d) const {
    return model_rows ? m.*model_rows : d->*step_rows;
  }
  size_t columns(const mjModel& m) const { return width * (model_columns ? m.*model_columns : 1); }
  size_t bytes(const mjModel& m, const mjData* d = nullptr) const {
    return rows(m, d) * columns(m) * element_size;
  }

  std::byte* pointerIn(const void* record) const {
    std::byte* pointer;
    std::memcpy(&pointer, static_cast<const std::byte*>(record) + offset, sizeof pointer);
    return pointer;
  }
  void setPointerIn(void* record, const void* pointer) const {
    std::memcpy(static_cast<std::byte*>(record) + offset, &pointer, sizeof pointer);
  }
};

template <class Record>
std::span<const Field> fieldsOf();

}  // namespace supple
