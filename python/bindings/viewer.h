// The members of the scene and rendering structs, which generate_viewer.py lists.
#pragma once

#include <algorithm>

#include "python/bindings/fields.h"

namespace supple::python {

struct Member {
  Field field;
  int columns;  // of a matrix, or 0
};

template <class T>
constexpr Member describe(const char* name, size_t offset, const char* doc) {
  using Number = std::remove_all_extents_t<T>;
  constexpr int kCount = std::max<int>(std::extent_v<T>, 1) * std::max<int>(std::extent_v<T, 1>, 1);
  constexpr bool kRotation = std::is_same_v<T, float[9]>;
  return {{.name = name,
           .doc = doc,
           .type = std::is_same_v<Number, unsigned> ? FieldType::kInt : kFieldType<Number>,
           .offset = offset,
           .element_size = sizeof(Number),
           .storage = std::is_array_v<T> ? Storage::kInPlace : Storage::kValue,
           .width = kCount},
          kRotation ? 3 : static_cast<int>(std::extent_v<T, 1>)};
}

template <class Record>
std::span<const Member> membersOf();

void bindViewerHeaders(nb::module_& module);

}  // namespace supple::python
