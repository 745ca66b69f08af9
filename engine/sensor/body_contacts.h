// Each body's contacts. Without them, a crowd's sensors would cost the square of its size.
#pragma once

#include <span>

#include "engine/data/workspace.h"

namespace supple {

// It sorts them when it is first asked, which must not be within an inner Scratch.
class BodyContacts {
 public:
  BodyContacts(const Model& m, const State& d) : m_(m), d_(d), scratch_(d) {}

  // Ascending.
  std::span<const int> of(int body);

 private:
  void sort();

  const Model& m_;
  const State& d_;
  Scratch scratch_;
  int *starts_ = nullptr, *contacts_ = nullptr;
};

}  // namespace supple
