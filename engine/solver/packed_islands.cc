#include "engine/solver/packed_islands.h"

#include "engine/solver/cost_scale.h"
#include "engine/solver/newton.h"
#include "engine/solver/primal.h"
#include "engine/solver/systems/dense.h"
#include "engine/solver/systems/ordering.h"

namespace supple {
namespace {

constexpr int kSizes[] = {3, 6, 9, 12};  // in dofs
constexpr int kMostRows = 64;
constexpr int kLeastAlike = std::max(Pack::kLanes / 2, 2);  // fewer are faster alone

template <int kDofs>
void solveDense(const Model& m, WorldData& d, std::span<const Island> islands,
                const IslandPack& pack) {
  const Island* members[Pack::kLanes];
  for (int i : upTo(pack.size)) members[i] = &islands[pack.members[i]];
  Scratch scratch(d);
  DenseSystem<kDofs> system(m, d, {members, members + pack.size}, scratch.arena());
  Pack inertia = m.stat.meaninertia;
  for (int i : upTo(pack.size)) inertia.setLane(i, islandInertia(m, members[i]->trees).mean);
  Descent descent(m, m, inertia, system);
  descent.start();
  system.publish(newton(descent, !descent.converged()).unbalanced);
}

// The place in kSizes of the least that holds the island, or -1. Each row must have a law of its
// own.
int sizeClass(const Model& m, const WorldData& d, const Island& island) {
  if (island.rows.empty() || island.rows.size() > kMostRows || island.flexes) return -1;
  if (!island.stiffness.empty() || hasEllipticCone(m, d, island) || hasCapstan(m, d, island))
    return -1;
  const int* size = std::ranges::lower_bound(kSizes, countDofs(m, island));
  return size == std::end(kSizes) ? -1 : static_cast<int>(size - kSizes);
}

}  // namespace

std::span<const IslandPack> packIslands(const Model& m, const WorldData& d,
                                        std::span<const Island> islands, Arena& arena) {
  ArenaList<IslandPack> packs(arena, islands.size());
  const auto addAlone = [&](int island) { packs.push({0, 1, {island}}); };
  if (std::ssize(islands) < kLeastAlike) {
    for (int i : upTo(std::ssize(islands))) addAlone(i);
    return {packs.begin(), packs.end()};
  }
  const auto join = [&](IslandPack& pack, int size_class, int island) {
    pack.dofs = kSizes[size_class];
    pack.members[pack.size++] = island;
    if (pack.size == Pack::kLanes) packs.push(std::exchange(pack, {}));
  };
  // A pack costs as much as its fullest lane, so there is one for each power of two of rows.
  IslandPack open[std::size(kSizes)][std::bit_width(kMostRows + 0U)] = {};
  for (int i : upTo(std::ssize(islands))) {
    const int size = sizeClass(m, d, islands[i]);
    if (size < 0) {
      addAlone(i);
    } else {
      join(open[size][std::bit_width(islands[i].rows.size() - 1)], size, i);
    }
  }
  for (int size : upTo(std::size(kSizes))) {
    IslandPack rest{};
    for (const IslandPack& part : open[size]) {
      for (int island : std::span(part.members, part.size)) join(rest, size, island);
    }
    if (rest.size >= kLeastAlike) packs.push(std::exchange(rest, {}));
    for (int island : std::span(rest.members, rest.size)) addAlone(island);
  }
  return {packs.begin(), packs.end()};
}

void solvePack(const Model& m, WorldData& d, std::span<const Island> islands,
               const IslandPack& pack) {
  switch (pack.dofs) {
    case kSizes[0]: return solveDense<kSizes[0]>(m, d, islands, pack);
    case kSizes[1]: return solveDense<kSizes[1]>(m, d, islands, pack);
    case kSizes[2]: return solveDense<kSizes[2]>(m, d, islands, pack);
    case kSizes[3]: return solveDense<kSizes[3]>(m, d, islands, pack);
    default: return solvePrimal(m, d, islands[pack.members[0]]);
  }
}

}  // namespace supple
