// The attributes of MjSpec's classes, and the Python objects of its elements.
#pragma once

#include <bit>

#include "compiler/spec/spec.h"
#include "python/bindings/module.h"

namespace supple::python {

inline uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

template <class T>
T& at(uintptr_t address) {
  return *std::bit_cast<T*>(address);
}

// Python reaches an element only through here. So a run of edits can put off the search for the
// dependents of what it deletes, and can trust that no keyframe has changed in between.
void prepareToUse(Spec& spec, int type);
bool isDeleted(Element& element);

// Of the C struct that it is.
uintptr_t structOf(Element& element);

// The Python object of an element of `spec`, an MjSpec, or None.
nb::object wrap(Element* element, nb::handle spec);
// Those of a kind in a spec or a body: its children, or with `deep` all below it.
nb::list wrapAll(Element& container, int type, bool deep, nb::handle spec);

void bindSpecMembers(nb::module_& editing);

}  // namespace supple::python
