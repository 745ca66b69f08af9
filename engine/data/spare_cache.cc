#include "engine/data/spare_cache.h"

#include <atomic>

namespace supple {
namespace {

std::atomic<int64_t> models_freed = 0;
std::atomic<SpareCache*> spare = nullptr;

}  // namespace

SpareCache::SpareCache() : generation_(models_freed) {}

void SpareCache::keep(std::unique_ptr<Cache> cache) {
  if (cache && static_cast<SpareCache&>(*cache).generation_ == models_freed)
    cache.reset(spare.exchange(static_cast<SpareCache*>(cache.release())));
}

std::unique_ptr<Cache> SpareCache::take() {
  std::unique_ptr<SpareCache> cache(spare.exchange(nullptr));
  if (cache && cache->generation_ != models_freed) cache.reset();
  return cache;
}

void SpareCache::dropAll() {
  models_freed++;
  take();
}

}  // namespace supple
