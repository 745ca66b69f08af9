// The functions on specs report a failure through a buffer or the spec, not through the handler.
#pragma once

#include "compiler/spec/spec.h"

namespace supple::api {

// Gives what `work` does or, if that throws, `failed`.
template <class Work, class Result = std::invoke_result_t<Work>>
Result reportingTo(char* error, int size, Work work, std::type_identity_t<Result> failed = {}) {
  copyMessage("", error, size);
  try {
    return work();
  } catch (const std::exception& failure) {
    copyMessage(failure.what(), error, size);
    return failed;
  }
}

template <class Work, class Result = std::invoke_result_t<Work>>
Result reportingIn(Spec& spec, Work work, std::type_identity_t<Result> failed = {}) {
  spec.error.clear();
  try {
    return work();
  } catch (const std::exception& failure) {
    spec.error = failure.what();
    return failed;
  }
}

template <class T>
T* given(T* pointer, const char* what) {
  if (!pointer) fail("the {} is null", what);
  return pointer;
}

// C's const is shallow, and the API hands out the elements of a const spec.
inline Spec& specOf(const mjSpec* s) {
  return static_cast<Spec&>(*const_cast<mjSpec*>(given(s, "spec")));
}

inline Element& elementOf(const mjsElement* element) {
  return static_cast<Element&>(*const_cast<mjsElement*>(given(element, "element")));
}

// Fails on the values of a default class, or a struct of the user's own.
template <class N>
N& nodeOf(const typename N::Struct* values) {
  return static_cast<N&>(elementOf(given(values, "element")->element));
}

}  // namespace supple::api
