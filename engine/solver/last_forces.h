// Carries constraint forces from one step's rows to the next's, through KeptForces.
#pragma once

#include "engine/data/workspace.h"

namespace supple {

constexpr double kKeyField = 1 << 24;
constexpr int kRowsPerRecord = 6;

// Keys rise with the rows, as a rule, so that they seldom need sorting. Outside contacts, `major`
// is the constraint's id, and `minor` counts its records.
inline double forceKey(int type, double major, double minor) {
  return (type * kKeyField + major) * kKeyField + minor;
}

inline double contactKey(double side1, double side2) {
  return forceKey(mjCNSTR_CONTACT_ELLIPTIC, min(side1, side2), max(side1, side2));
}

// A record outside the contacts holds up to six rows.
auto& forceOfRow(auto& force, int row) {
  return row < 3 ? force.linear[row] : force.angular[row - 3];
}

// It is fastest when it is asked for rising keys.
class ForceFinder {
 public:
  explicit ForceFinder(std::span<const KeptForce> kept = {}) : kept_(kept), next_(kept.begin()) {}

  std::span<const KeptForce> find(double key) {
    const bool follows = next_ != kept_.end() && next_->key >= key &&
                         (next_ == kept_.begin() || next_[-1].key < key);
    const auto first = follows ? next_ : std::ranges::lower_bound(kept_, key, {}, &KeptForce::key);
    next_ = std::find_if(first, kept_.end(), [&](const KeptForce& f) { return f.key != key; });
    return {first, next_};
  }

 private:
  std::span<const KeptForce> kept_;
  std::span<const KeptForce>::iterator next_;
};

// Each old force of a pair is added to that of its nearest point, so the pair's total is kept.
void giveToNearest(std::span<const KeptForce> kept, std::span<const Vec3d> places,
                   Force<double>* forces);

// A solver starts from these, and replaces them with those that the next step is to start from.
struct LastForces {
  double* rows;             // of those before the contacts
  Force<double>* contacts;  // on the second side, at the contact and in world axes
  bool known;               // false at a cold start
};

// Zero for a constraint that is new.
LastForces recallForces(const Model& m, const WorldData& d, Arena& arena);

// Replaces those of some rows by efc_force.
void readForces(const WorldData& d, std::span<const int> rows, const LastForces& forces);

// They are kept if the step is taken.
void noteForces(const Model& m, WorldData& d, const LastForces& forces);

}  // namespace supple
