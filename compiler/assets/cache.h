// Keeps what was costly to prepare for the next compilation. Any thread may use it.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace supple {

// A key holds all that its value was made from, the contents of files included, so no entry can go
// stale. When it is full, those used longest ago are dropped.
class AssetCache {
 public:
  static AssetCache& shared();

  // Null if there is none.
  std::shared_ptr<const void> find(const std::string& key);
  void add(std::string key, std::shared_ptr<const void> value, size_t bytes);
  void clear();

  size_t size() const;
  size_t capacity() const;
  void setCapacity(size_t bytes);

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const void> value;
    size_t bytes;
  };

  void shrinkTo(size_t bytes);

  mutable std::mutex mutex_;
  std::list<Entry> entries_;  // the latest first
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_;
  size_t size_ = 0, capacity_ = size_t{256} << 20;
};

}  // namespace supple
