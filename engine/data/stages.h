// Forgetting what a stage put in its arena. Each stage's results depend on the one before, so those
// of the later stages go too. An array that is dropped is null.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// Nulls the pointers of mjData from `first` to `last`, in the order of the header.
template <class First, class Last>
void dropArrays(First*& first, Last*& last) {
  auto* start = reinterpret_cast<std::byte*>(&first);
  std::fill(start, reinterpret_cast<std::byte*>(&last) + sizeof(void*), std::byte{});
}

inline void dropDual(WorldData& d) {
  workspace(d).dual.clear();
  d.nY = d.nA = 0;
  dropArrays(d.efc_Y_rownnz, d.efc_AR);
}

inline void dropIslands(WorldData& d) {
  workspace(d).islands.clear();
  d.nisland = d.nidof = 0;
  dropArrays(d.tree_island, d.iefc_R);
  dropArrays(d.iefc_aref, d.iefc_force);
  d.ifrc_constraint = nullptr;
}

inline void dropRows(WorldData& d) {
  dropDual(d);
  dropIslands(d);
  workspace(d).rows.clear();
  d.ne = d.nf = d.nl = d.nefc = d.nJ = d.nefmK = 0;
  dropArrays(d.efc_type, d.ifrc_constraint);
}

inline void dropContacts(WorldData& d) {
  dropRows(d);
  workspace(d).contacts.clear();
  d.ncon = 0;
  d.contact = nullptr;
}

}  // namespace supple
