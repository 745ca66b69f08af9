#include "engine/data/model_snapshot.h"

#include <cstring>

#include "engine/base/arena.h"

namespace supple {

ModelSnapshot::ModelSnapshot(const mjModel& m) {
  for (const ModelField& field : modelFields()) {
    const std::span<const std::byte> bytes = field.bytesIn(m);
    const bool is_large = isAsset(field) && field.name != "hfield_size";
    if (!field.isArray() || bytes.empty() || is_large) continue;
    // Arrays that follow each other in the model's buffer are compared at once.
    if (!stretches_.empty() &&
        stretches_.back().data() + alignUp(stretches_.back().size()) == bytes.data()) {
      stretches_.back() = {stretches_.back().data(), bytes.data() + bytes.size()};
    } else {
      stretches_.push_back(bytes);
    }
  }
  const auto keep = [&](std::span<const std::byte> bytes) {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  };
  keep({reinterpret_cast<const std::byte*>(&m), sizeof m});
  for (const auto stretch : stretches_) keep(stretch);
}

// If the struct is the same, the arrays are where they were.
bool ModelSnapshot::matches(const mjModel& m) const {
  const std::byte* kept = bytes_.data();
  const auto isKept = [&](std::span<const std::byte> bytes) {
    return std::memcmp(std::exchange(kept, kept + bytes.size()), bytes.data(), bytes.size()) == 0;
  };
  return isKept({reinterpret_cast<const std::byte*>(&m), sizeof m}) &&
         std::ranges::all_of(stretches_, isKept);
}

}  // namespace supple
