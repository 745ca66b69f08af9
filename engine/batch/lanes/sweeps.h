// The flag speculative in a pack of worlds. Few steps would drive geoms through each other, so each
// lane is only swept, and one that needs speculative contacts takes that step alone.
#pragma once

#include "engine/batch/lanes/lone_world.h"
#include "engine/batch/lanes/transpose.h"
#include "engine/collision/sweep/sweep.h"
#include "engine/data/parameters.h"
#include "engine/data/workspace.h"

namespace supple::lanes {

// Of some lanes, gives those that need such contacts. The data must have its geoms placed.
template <class T>
unsigned findImpacts(const Model& m, const Data<T>& d, unsigned lanes, LoneWorld& lone) {
  Scratch scratch(d);
  T* velocities = scratch.array<T>(m.nv);
  for (int i : upTo(m.nv)) velocities[i] = d.qvel[i] + timestep(m, d) * d.qacc[i];
  auto* velocity = scratch.array<double>(m.nv);
  WorldData& world = lone.data();
  unsigned found = 0;
  forEachBit(lanes, [&](int i) {
    scatter(velocities, m.nv, i, velocity);
    scatterRows<T>(d.geom_xpos, m.ngeom, i, world.geom_xpos);
    scatterRows<T>(d.geom_xmat, m.ngeom, i, world.geom_xmat);
    scatterRows<T>(d.xpos, m.nbody, i, world.xpos);
    scatterRows<T>(d.xmat, m.nbody, i, world.xmat);
    scatterRows<T>(d.subtree_com, m.nbody, i, world.subtree_com);
    scatterRows<T>(d.xanchor, m.njnt, i, world.xanchor);
    scatterRows<T>(d.cdof, m.nv, i, world.cdof);
    world.ncon = 0;
    if (addSpeculativeContacts(modelOfLane(d, i), world, velocity, 0)) found |= 1U << i;
  });
  return found;
}

}  // namespace supple::lanes
