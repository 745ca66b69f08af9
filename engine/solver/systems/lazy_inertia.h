// The matrix M of a pack of worlds. Many steps have no use for it, and others have several.
#pragma once

#include <utility>

#include "engine/dynamics/tree/inertia.h"

namespace supple {

template <class T>
class LazyInertia {
 public:
  LazyInertia(const Model& m, Data<T>& d) : m_(m), d_(d) {}

  // When the bodies have moved.
  void forget() { is_current_ = false; }
  // Fills d.M.
  void need() {
    if (std::exchange(is_current_, true)) return;
    compositeInertia(m_, d_);
    addTendonInertia(m_, d_);
  }

 private:
  const Model& m_;
  Data<T>& d_;
  bool is_current_ = false;
};

}  // namespace supple
