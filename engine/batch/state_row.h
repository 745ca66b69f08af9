// Where the parts of a state lie in an mjSTATE_INTEGRATION row.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "engine/base/range.h"
#include "engine/data/state.h"

namespace supple {

// The field of mjData that starts each part, in the order of mjtState's bits.
constexpr std::array<std::string_view, mjNSTATE> kStateFields = {
    "time",           "qpos",       "qvel",         "act",          "history",
    "qacc_warmstart", "ctrl",       "qfrc_applied", "xfrc_applied", "eq_active",
    "mocap_pos",      "mocap_quat", "userdata",     "plugin_state"};

class StateRow {
 public:
  explicit StateRow(const mjModel& m) {
    for (int i : upTo(mjNSTATE)) starts_[i + 1] = starts_[i] + stateSize(m, 1 << i);
  }

  int size() const { return starts_.back(); }
  int startOf(int part) const { return starts_[std::countr_zero<unsigned>(part)]; }
  int sizeOf(int part) const {
    return starts_[std::countr_zero<unsigned>(part) + 1] - startOf(part);
  }

  // Between a row and a state that has only the parts in `spec`.
  void extract(const double* row, int spec, double* state) const {
    forEachPart(spec,
                [&](int part) { state = std::copy_n(row + startOf(part), sizeOf(part), state); });
  }
  void insert(const double* state, int spec, double* row) const {
    forEachPart(spec, [&](int part) {
      std::copy_n(state, sizeOf(part), row + startOf(part));
      state += sizeOf(part);
    });
  }

  template <class Visit>
  static void forEachPart(int spec, Visit visit) {
    for (; spec != 0; spec &= spec - 1) visit(spec & -spec);
  }

 private:
  std::array<int, mjNSTATE + 1> starts_{};
};

}  // namespace supple
