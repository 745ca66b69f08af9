// Keeps what was costly to prepare for the next compilation. Any thread may use it.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace supple {

// An entry keeps the very bytes that it was made from, and is found only by all of them, so it
// cannot go stale. When the cache is full, those used longest ago are dropped.
class AssetCache {
 public:
  struct Key {
    bool operator==(const Key&) const = default;

    std::string_view recipe;  // the kind of value, and every setting that bears on it
    std::string_view source;  // such as the contents of a file
  };

  static AssetCache& shared();

  // Null if there is none.
  std::shared_ptr<const void> find(const Key& key);
  // It replaces the one of the same key.
  void add(const Key& key, std::shared_ptr<const void> value, size_t bytes);
  void clear();

  size_t size() const;
  size_t capacity() const;
  void setCapacity(size_t bytes);

 private:
  struct Entry {
    std::string recipe, source;
    std::shared_ptr<const void> value;
    size_t bytes;
  };
  struct Hash {
    size_t operator()(const Key& key) const;
  };

  AssetCache();
  void drop(std::list<Entry>::iterator entry);
  void shrinkTo(size_t bytes);

  mutable std::mutex mutex_;
  std::list<Entry> entries_;  // the latest first
  std::unordered_map<Key, std::list<Entry>::iterator, Hash> by_key_;
  size_t size_ = 0, capacity_ = size_t{256} << 20;
};

// What `make` gives, or gave for the same key. `bytes_of` tells how much memory that takes.
template <class Make, class BytesOf>
auto cached(const AssetCache::Key& key, Make make, BytesOf bytes_of) {
  using Value = const std::invoke_result_t<Make>;
  AssetCache& cache = AssetCache::shared();
  if (const auto known = cache.find(key)) return std::static_pointer_cast<Value>(known);
  auto made = std::make_shared<Value>(make());
  cache.add(key, made, bytes_of(*made));
  return made;
}

}  // namespace supple
