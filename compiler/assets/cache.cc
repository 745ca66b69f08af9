#include "compiler/assets/cache.h"

namespace supple {

AssetCache& AssetCache::shared() {
  static AssetCache cache;
  return cache;
}

std::shared_ptr<const void> AssetCache::find(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->value;
}

void AssetCache::add(std::string key, std::shared_ptr<const void> value, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  bytes += key.size();
  if (bytes > capacity_ || by_key_.contains(key)) return;
  shrinkTo(capacity_ - bytes);
  entries_.push_front({std::move(key), std::move(value), bytes});
  by_key_[entries_.front().key] = entries_.begin();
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

void AssetCache::shrinkTo(size_t bytes) {
  for (; size_ > bytes; entries_.pop_back()) {
    size_ -= entries_.back().bytes;
    by_key_.erase(entries_.back().key);
  }
}

}  // namespace supple
