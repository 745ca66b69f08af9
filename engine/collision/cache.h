// What collision keeps in an mjData from step to step.
#pragma once

#include "engine/collision/broad/geom_boxes.h"
#include "engine/data/workspace.h"

namespace supple {

struct CollisionCache : Cache {
  static CollisionCache& of(const WorldData& d) {
    std::unique_ptr<Cache>& slot = workspace(d).collision;
    if (!slot) slot = std::make_unique<CollisionCache>();
    return static_cast<CollisionCache&>(*slot);
  }

  GeomBoxes boxes;
  std::unique_ptr<Cache> broad_phase, narrow_phase;
};

// These build their parts of it beforehand, so that a step need not allocate.
void prepareBroadPhase(const Model& m, const WorldData& d);
void prepareNarrowPhase(const Model& m, const WorldData& d);

}  // namespace supple
