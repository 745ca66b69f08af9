// Finds contacts by their bodies or their place. A search of all of them for each sensor or
// actuator would cost a crowd the square of its size.
#pragma once

#include <span>

#include "engine/base/arena.h"
#include "engine/data/view.h"

namespace supple {

// Lists are ascending, and last until the next call. It takes memory when it is asked, so that must
// not be within an inner Scratch.
class BodyContacts {
 public:
  BodyContacts(const Model& m, const WorldData& d, Arena& arena) : m_(m), d_(d), arena_(arena) {}

  std::span<const int> of(int body);
  std::span<const int> ofSubtree(int root);
  // These, and perhaps some more.
  std::span<const int> within(const Vec3d& center, double radius);

 private:
  struct Placed {
    double level;  // along a slanted line, on which no lattice of points coincides
    int contact;
    Vec3d pos;
  };

  void sortByBody();
  int* chosen();  // room for a list
  std::span<const int> ascending(int* end) const;

  const Model& m_;
  const WorldData& d_;
  Arena& arena_;
  int *starts_ = nullptr, *contacts_ = nullptr, *chosen_ = nullptr;
  std::span<Placed> placed_;
};

}  // namespace supple
