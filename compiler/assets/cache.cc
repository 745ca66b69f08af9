#include "compiler/assets/cache.h"

#include "engine/base/system.h"

namespace supple {
namespace {

// Roughly, of its nodes in the list and in the map. So many small entries stay within the bound.
constexpr size_t kBytesOfEntry = 256;

}  // namespace

// To hash a whole file takes several times as long as to compare it. Samples from all over it tell
// nearly all files apart, and comparing does the rest.
size_t AssetCache::Hash::operator()(const Key& key) const {
  constexpr size_t kSamples = 32, kSampleBytes = 128;
  const std::hash<std::string_view> hash;
  const size_t stride = std::max(kSampleBytes, key.source.size() / kSamples);
  size_t sum = hash(key.recipe) + key.source.size();
  for (size_t at = 0; at < key.source.size(); at += stride)
    sum = 31 * sum + hash(key.source.substr(at, kSampleBytes));
  return sum;
}

// A child process has only the thread that forked, so no other may hold the lock at that moment.
AssetCache::AssetCache() {
  os::callAroundFork([] { shared().mutex_.lock(); }, [] { shared().mutex_.unlock(); });
}

AssetCache& AssetCache::shared() {
  static auto* const cache = new AssetCache;  // a thread may still load while the program exits
  return *cache;
}

std::shared_ptr<const void> AssetCache::find(const Key& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->value;
}

void AssetCache::add(const Key& key, std::shared_ptr<const void> value, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = by_key_.find(key); found != by_key_.end()) drop(found->second);
  bytes += kBytesOfEntry + key.recipe.size() + key.source.size();
  if (bytes > capacity_) return;
  shrinkTo(capacity_ - bytes);
  entries_.push_front({std::string(key.recipe), std::string(key.source), std::move(value), bytes});
  by_key_[{entries_.front().recipe, entries_.front().source}] = entries_.begin();
  size_ += bytes;
}

void AssetCache::clear() {
  const std::scoped_lock lock(mutex_);
  shrinkTo(0);
}

size_t AssetCache::size() const {
  const std::scoped_lock lock(mutex_);
  return size_;
}

size_t AssetCache::capacity() const {
  const std::scoped_lock lock(mutex_);
  return capacity_;
}

void AssetCache::setCapacity(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  shrinkTo(capacity_ = bytes);
}

void AssetCache::drop(std::list<Entry>::iterator entry) {
  size_ -= entry->bytes;
  by_key_.erase({entry->recipe, entry->source});
  entries_.erase(entry);
}

void AssetCache::shrinkTo(size_t bytes) {
  while (size_ > bytes) drop(std::prev(entries_.end()));
}

}  // namespace supple
