// Small islands that are alike, such as separate objects on a floor, solved one to a lane.
#pragma once

#include "engine/base/arena.h"
#include "engine/math/scalar/pack.h"
#include "engine/solver/island.h"

namespace supple {

// What one run of a solver works on.
struct IslandPack {
  int dofs;  // that each lane has room for, or 0 for an island that is solved alone
  int size;
  int members[Pack::kLanes];  // places in the list of islands
};

// Covers the islands, in about their order. The result depends on nothing but them.
std::span<const IslandPack> packIslands(const Model& m, const WorldData& d,
                                        std::span<const Island> islands, Arena& arena);

// Does what solvePrimal does, for each member.
void solvePack(const Model& m, WorldData& d, std::span<const Island> islands,
               const IslandPack& pack);

}  // namespace supple
