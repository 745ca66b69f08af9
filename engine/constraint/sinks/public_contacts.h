// Writes the public rows of the contacts of kinds/contact.h, which come after all others.
#pragma once

#include "engine/constraint/sinks/public_rows.h"
#include "engine/data/parallel.h"

namespace supple {

// Threads measure runs of the contacts, and later each fills the rows of a run.
class PublicContacts {
 public:
  // Adds the room that they need to `budget`.
  PublicContacts(const Model& m, WorldData& d, RowBudget& budget, Scratch& scratch);

  // Sets every efc_address. With `regularized` it does the work of regularizeContacts too, while
  // the rows are still in the cache.
  void write(PublicRows& sink, bool regularized);

 private:
  struct alignas(kAlignment) Run {
    RowBudget size;  // exact, unless there are flexes
    PublicRows::Place start;
  };

  const Model& m_;
  WorldData& d_;
  Division division_;
  Run* runs_;
};

// efc_R, efc_D and mu, from efc_diagA and the impedances.
void regularizeContacts(const Model& m, WorldData& d);

}  // namespace supple
