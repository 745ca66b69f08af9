// What the options that go beyond MuJoCo's soft model need from the ordinary stages. A stage asks
// for a need and never names an option. Their own work joins the step in step/extensions.cc.
#pragma once

#include "engine/data/quirks.h"
#include "engine/data/view.h"

namespace supple {

enum Need : unsigned {
  kRigidRows = 1U << 0,          // constraints hold exactly, whatever their softness
  kLookahead = 1U << 1,          // contacts and limits are listed a step before they can be reached
  kEllipticCones = 1U << 2,      // whatever opt.cone says
  kSweptContacts = 1U << 3,      // geoms that a step would drive through each other get contacts
  kImplicitStiffness = 1U << 4,  // the solver's metric holds all stiffness, and qacc is the step's
  kRowlessContacts = 1U << 5,    // a contact may act with no rows, and keep its force as its wrench
  kKeptForces = 1U << 6,         // the last step's constraint forces are part of the warm start
};

constexpr int kIntegratorCount = mjINT_DISCRETE + 1;

// A part of the step of one world, which an option may wrap or supply.
using StageFunction = void(const Model& m, WorldData& d);

inline bool usesHard(const Model& m) { return enabled(m, mjENBL_HARD); }
inline bool usesSpeculative(const Model& m) { return enabled(m, mjENBL_SPECULATIVE); }
inline bool usesDiscrete(const Model& m) { return m.opt.integrator == mjINT_DISCRETE; }
inline bool usesWide(const Model& m) { return m.opt.solver == mjSOL_WIDE; }

// Whether any of the `wanted` is needed. For a constant, only the tests that matter are compiled.
[[gnu::always_inline]] inline bool needs(const Model& m, unsigned wanted) {
  return (wanted & (kRigidRows | kLookahead | kEllipticCones | kKeptForces) && usesHard(m)) ||
         (wanted & kSweptContacts && usesSpeculative(m)) ||
         (wanted & kImplicitStiffness && usesDiscrete(m)) ||
         (wanted & (kRowlessContacts | kKeptForces) && usesWide(m));
}

inline bool guardsStiffness(const Model& m) {
  return !hasQuirk(m.opt, quirk::kExplicitStiffness) && !needs(m, kImplicitStiffness);
}

// Whether a step may take the stiffness of tension implicitly, and so needs the multipliers of the
// last one and the paths of tendons.
inline bool tracksTension(const Model& m) {
  return needs(m, kImplicitStiffness) || guardsStiffness(m);
}

}  // namespace supple
