// Programs often make an mjData for one linearization and then delete it. The working memory of
// mjd_transition takes many calls' time to build, so that of the last such data is kept for the
// next.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

// A cache that may pass from one data to another.
class SpareCache : public Cache {
 public:
  SpareCache();

  // In place of the one that is kept. It may be null, and must otherwise be a SpareCache.
  static void keep(std::unique_ptr<Cache> cache);
  // Null if there is none. It may be of any model that still exists.
  static std::unique_ptr<Cache> take();
  // When a model is freed. No cache that exists by then is kept.
  static void dropAll();

 protected:
  void neverKeep() { generation_ = -1; }

 private:
  int64_t generation_;
};

// Called once for each new data. A controller has a few, and they get the megabytes that
// derivatives need at once. A program that makes many more of one model would waste them.
bool countsAsEarlyData(const Model& m);

}  // namespace supple
