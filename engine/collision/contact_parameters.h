// Makes contacts of touches.
#pragma once

#include "engine/collision/broad_phase.h"
#include "engine/collision/flex_collision.h"

namespace supple {

// Two geoms that are given to a collider.
struct Meeting {
  GeomPair pair;
  int explicit_pair;  // -1 if the broad phase found them
  double margin, gap;
};

// One contact for each touch.
void writeContacts(const Model& m, const Meeting& meeting, std::span<const Touch> touches,
                   mjContact* contacts);

void writeContact(const Model& m, const FlexTouch& found, mjContact& contact);

}  // namespace supple
