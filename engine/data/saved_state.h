#pragma once

#include <exception>

#include "engine/data/state.h"
#include "engine/data/workspace.h"

namespace supple {

// A copy of mjSTATE_INTEGRATION, for work that moves the data through states of its own. If an
// exception ends that work, the data gets this state back.
class SavedState {
 public:
  SavedState(const Model& m, WorldData& d, Scratch& scratch)
      : m_(m), d_(d), row_(scratch.array<double>(stateSize(*raw(m), mjSTATE_INTEGRATION))) {
    getState(*raw(m), *raw(d), row_, mjSTATE_INTEGRATION);
  }
  SavedState(const SavedState&) = delete;
  SavedState& operator=(const SavedState&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): setState refuses only a bad signature
  ~SavedState() {
    if (std::uncaught_exceptions() > exceptions_) restore();
  }

  const double* row() const { return row_; }
  void restore() const { setState(*raw(m_), *raw(d_), row_, mjSTATE_INTEGRATION); }

 private:
  const Model& m_;
  WorldData& d_;
  double* row_;
  const int exceptions_ = std::uncaught_exceptions();
};

}  // namespace supple
