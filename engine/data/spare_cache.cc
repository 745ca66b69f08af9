#include "engine/data/spare_cache.h"

#include <atomic>
#include <mutex>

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

bool countsAsEarlyData(const Model& m) {
  constexpr int kMostEarly = 4;
  static std::mutex mutex;
  static std::pair<const void*, int64_t> last_model;  // a freed one's address may come again
  static int early = 0;
  const std::scoped_lock lock(mutex);
  const std::pair<const void*, int64_t> model(m.buffer, models_freed);
  if (std::exchange(last_model, model) != model) early = 0;
  if (early == kMostEarly) return false;
  early++;
  return true;
}

}  // namespace supple
