// Speculative contacts: those of the geoms that a step would drive into each other.
#pragma once

#include "engine/collision/sweep/crossing.h"
#include "engine/collision/sweep/swept_pair.h"

namespace supple {

struct Impacts {
  bool any() const { return !listed.empty() || !missing.empty(); }

  std::span<const int> listed;         // the contacts that must stop or bounce
  std::span<const mjContact> missing;  // those that the step lacks
};

// Follows every geom through a step at the given joint velocities. Each `leniency` of 1 lets pass
// one more slack.
Impacts findImpacts(const Model& m, WorldData& d, const double* velocity, SweepRule rule,
                    double leniency, Scratch& scratch);

// The same for one pair. It needs only the poses of its two geoms.
bool hasImpact(const Model& m, WorldData& d, const ContactPair& pair, const GeomSweep& first,
               const GeomSweep& second, const Overlap<double>& overlap, SweepRule rule);

// Whether a contact between geoms that closes at this speed through the step is too soft for it.
bool wouldCross(const Model& m, const mjContact& contact, double speed);

// It drops the rows.
void appendContacts(const Model& m, WorldData& d, std::span<const mjContact> found);

// MuJoCo's form: one sweep at qvel, for fast geoms that do not touch yet. Its contacts are ordinary
// ones, with the `dist` at which their spring and damper land the geoms on each other.
void addSoftSpeculativeContacts(const Model& m, WorldData& d);

// Gives true if there were any, and then the rows must be made anew.
bool dropSpeculativeContacts(WorldData& d);

}  // namespace supple
