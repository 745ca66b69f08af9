// The islands that the Wide solver takes: those of free bodies alone. Their contacts get no rows,
// which would cost more than solving them does. Such a contact has no efc_address, and holds its
// force in mjContact.wrench.
#pragma once

#include "engine/data/extensions.h"
#include "engine/data/workspace.h"

namespace supple {

// Rigid and swept contacts are exact only under Newton, which is cheap for a few bodies.
inline bool enoughForWide(const Model& m, int64_t bodies) {
  constexpr int kFewBodies = 16;
  return bodies > (needs(m, kRigidRows | kSweptContacts) ? kFewBodies : 0);
}

// For each tree: whether it is a free body, awake, and tied only by connects and welds.
bool* findFreeTrees(const Model& m, const WorldData& d, Arena& arena);

// Calls make_rows, with the contacts that Wide will take hidden from it.
void makeRowsAroundWide(const Model& m, WorldData& d, StageFunction* make_rows);

}  // namespace supple
