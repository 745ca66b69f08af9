// The memory that is set aside before the first step, so that steps need not allocate. It costs
// only addresses until it is used, and whatever outgrows it gets more.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// For each arena of the public arrays of an mjData.
inline size_t firstGuessOfBytes(const Model& m) {
  constexpr mjtSize kMost = mjtSize{1} << 24;
  return std::min(m.narena, kMost);
}

inline size_t firstGuessOfContacts(const Model& m) {
  return firstGuessOfBytes(m) / sizeof(mjContact);
}

// For a pack of worlds, whose every contact is many times as large.
inline size_t firstGuessOfPackedContacts(const Model& m) {
  constexpr mjtSize kLeast = 64, kPerBody = 8, kMost = 1024;
  return std::min(kLeast + kPerBody * m.nbody, kMost);
}

// A dof or a tendon has two limits and dry friction, and a weld has six rows.
inline size_t mostRowsWithoutContacts(const Model& m) { return 3 * (m.nv + m.ntendon) + 6 * m.neq; }

// Makes sure that this much can be had from an arena without allocating.
inline void reserve(Arena& arena, size_t bytes) { Scratch(arena).array<std::byte>(bytes); }
inline void reserveFirstChunk(Arena& arena) { reserve(arena, 1); }

// The workspace of an mjData, as opposed to that of a pack of worlds.
struct WorldWorkspace : Workspace {
  explicit WorldWorkspace(const Model& m);

  std::unique_ptr<Cache> differences;
};

inline WorldWorkspace& worldWorkspace(const WorldData& d) {
  return static_cast<WorldWorkspace&>(workspace(d));
}

// Builds the tables that the stages of a step keep in the data.
void prepareStages(const mjModel& m, mjData& d);
// Also those of flexes and of mjd_transitionFD, which can be several times as large as the data.
void prepareForRealTime(const mjModel& m, mjData& d);

}  // namespace supple
