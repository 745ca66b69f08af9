// The rows of contacts, which come after all others.
#pragma once

#include "engine/constraint/sinks/row_writer.h"
#include "engine/data/parallel.h"

namespace supple {

// Threads measure runs of the contacts, and later each fills the rows of a run.
class ContactWriter {
 public:
  // Adds the room that they need to `budget`.
  ContactWriter(const Model& m, WorldData& d, RowBudget& budget, Scratch& scratch);

  // Sets every efc_address. With `regularized` it does the work of regularizeContacts too, while
  // the rows are still in the cache.
  void write(RowWriter& writer, bool regularized);

 private:
  struct alignas(kAlignment) Run {
    RowBudget size;  // exact, unless there are flexes
    RowWriter::Place start;
  };

  const Model& m_;
  WorldData& d_;
  Division division_;
  Run* runs_;
};

// efc_R, efc_D and mu, from efc_diagA and the impedances.
void regularizeContacts(const Model& m, WorldData& d);

}  // namespace supple
