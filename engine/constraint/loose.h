// The islands that the Wide solver takes. Their contacts get no rows, which would cost more than
// solving them does. Such a contact has no efc_address, and holds its force in mjContact.H.
#pragma once

#include "engine/collision/collision.h"
#include "engine/data/extensions.h"
#include "engine/data/workspace.h"

namespace supple {

inline bool wideActs(const Model& m) { return usesWide(m) && !disabled(m, mjDSBL_ISLAND); }

// Once the rows are made.
inline bool isLoose(const mjContact& contact) {
  return contact.exclude == kActive && contact.efc_address < 0;
}

// The flags hard and speculative are exact only under Newton, which is cheap for a few bodies.
inline bool enoughForWide(const Model& m, long bodies) {
  return bodies > (enabled(m, mjENBL_HARD | mjENBL_SPECULATIVE) ? 16 : 0);
}

// For each tree: whether it is a free body, awake, and tied only by connects and welds.
bool* findLooseTrees(const Model& m, const WorldData& d, Arena& arena);

// makeConstraints, but for the contacts that Wide will take.
void makeRowsForSolver(const Model& m, WorldData& d);

}  // namespace supple
