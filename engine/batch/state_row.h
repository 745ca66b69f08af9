// Where the parts of a state lie in an mjSTATE_INTEGRATION row.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <string_view>

#include "engine/base/range.h"
#include "engine/data/state.h"

namespace supple {

// The field of mjData that starts each part, in the order of mjtState's bits.
constexpr std::array<std::string_view, mjNSTATE> kStateFields = {
    "time",           "qpos",       "qvel",         "act",          "history",
    "qacc_warmstart", "ctrl",       "qfrc_applied", "xfrc_applied", "eq_active",
    "mocap_pos",      "mocap_quat", "userdata",     "plugin_state", "plastic"};

class StateRow {
 public:
  explicit StateRow(const mjModel& m) {
    for (int i : upTo(mjNSTATE)) starts_[i + 1] = starts_[i] + stateSize(m, 1 << i);
    starts_.back() = stateSize(m, mjSTATE_INTEGRATION);
  }

  int size() const { return starts_.back(); }
  int startOf(int part) const { return starts_.at(std::countr_zero<unsigned>(part)); }
  int sizeOf(int part) const {
    return starts_.at(std::countr_zero<unsigned>(part) + 1) - startOf(part);
  }

  // Between a row and a state that has only the parts in `spec`.
  void extract(const double* row, int spec, double* state) const {
    forEachStretch(withCarriedState(spec),
                   [&](int start, int size) { state = std::copy_n(row + start, size, state); });
  }
  void insert(const double* state, int spec, double* row) const {
    forEachStretch(withCarriedState(spec), [&](int start, int size) {
      std::copy_n(state, size, row + start);
      state += size;
    });
  }

  // The same for several rows, each with its own state.
  void extract(std::span<double* const> rows, int spec, double* const* states) const {
    int done = 0;
    forEachStretch(withCarriedState(spec), [&](int start, int size) {
      for (int i : upTo(std::ssize(rows))) std::copy_n(rows[i] + start, size, states[i] + done);
      done += size;
    });
  }
  void insert(const double* const* states, int spec, std::span<double* const> rows) const {
    int done = 0;
    forEachStretch(withCarriedState(spec), [&](int start, int size) {
      for (int i : upTo(std::ssize(rows))) std::copy_n(states[i] + done, size, rows[i] + start);
      done += size;
    });
  }

  template <class Visit>
  static void forEachPart(int spec, Visit visit) {
    for (; spec != 0; spec &= spec - 1) visit(spec & -spec);
  }

  // Calls visit(start, size). It joins the parts that lie side by side, since a call costs more
  // than copying a short one.
  template <class Visit>
  void forEachStretch(int spec, Visit visit) const {
    int start = 0;
    int end = 0;
    forEachPart(spec, [&](int part) {
      if (sizeOf(part) == 0) return;
      if (startOf(part) != end) {
        if (end > start) visit(start, end - start);
        start = startOf(part);
      }
      end = startOf(part) + sizeOf(part);
    });
    if (end > start) visit(start, end - start);
  }

 private:
  std::array<int, mjNSTATE + 2> starts_{};  // the last part is kCarriedState
};

}  // namespace supple
