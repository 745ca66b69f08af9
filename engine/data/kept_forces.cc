#include "engine/data/kept_forces.h"

#include <bit>

#include "engine/data/workspace.h"

namespace supple {
namespace {

constexpr int kHeader = 2;  // the count and the seal
constexpr int kWidth = sizeof(KeptForce) / sizeof(double);

// A state has a fixed size. Forces past this many are forgotten, which costs only accuracy.
mjtSize capacity(const Model& m) { return 16 * m.nbody + 8 * m.ngeom + m.neq + 2 * m.ntendon; }

// Zero for zeros. Short enough to be exact in a float, in case the user stores states so.
double sealOf(const Model& m, const double* warm_start) {
  uint64_t hash = 0;
  for (int i : upTo(m.nv)) {
    hash += std::bit_cast<uint32_t>(static_cast<float>(warm_start[i]));
    hash *= 0x9e3779b97f4a7c15;
  }
  return static_cast<double>(hash >> 40);
}

size_t countIn(const Model& m, const double* state) {
  const bool valid = state[0] >= 0 && state[0] <= static_cast<double>(capacity(m));
  return valid ? static_cast<size_t>(state[0]) : 0;
}

// Fills `sorted` with as many of the first forces, in order of key.
void sortForces(std::span<const KeptForce> solved, std::span<KeptForce> sorted, Arena& arena) {
  Scratch scratch(arena);
  const std::span order(scratch.array<std::pair<double, int>>(sorted.size()), sorted.size());
  for (int i : upTo(sorted.size())) order[i] = {solved[i].key, i};
  if (!std::ranges::is_sorted(order)) std::ranges::sort(order);
  for (int i : upTo(sorted.size())) sorted[i] = solved[order[i].second];
}

}  // namespace

std::span<const KeptForce> lastForces(const Model& m, const WorldData& d) {
  const KeptForces& kept = workspace(d).kept;
  if (disabled(m, mjDSBL_WARMSTART) || kept.seal != sealOf(m, d.qacc_warmstart)) return {};
  return kept.last;
}

void keepSolvedForces(const Model& m, WorldData& d) {
  KeptForces& kept = workspace(d).kept;
  kept.last.resize(std::min<mjtSize>(std::ssize(kept.solved), capacity(m)));
  sortForces(kept.solved, kept.last, scratchArena(d));
  kept.seal = sealOf(m, d.qacc_warmstart);
}

mjtSize keptStateSize(const Model& m) { return kHeader + kWidth * capacity(m); }

void getKeptState(const Model& m, const WorldData& d, double* state) {
  const KeptForces& kept = workspace(d).kept;
  state[0] = static_cast<double>(kept.last.size());
  state[1] = kept.seal;
  double* end = std::copy_n(reinterpret_cast<const double*>(kept.last.data()),
                            kWidth * kept.last.size(), state + kHeader);
  std::fill(end, state + keptStateSize(m), 0.0);
}

void setKeptState(const Model& m, WorldData& d, const double* state) {
  KeptForces& kept = workspace(d).kept;
  kept.last.resize(countIn(m, state));
  kept.seal = state[1];
  std::copy_n(state + kHeader, kWidth * kept.last.size(),
              reinterpret_cast<double*>(kept.last.data()));
}

std::span<const KeptForce> lastForces(const Model& m, const double* warm_start,
                                      const double* state) {
  if (disabled(m, mjDSBL_WARMSTART) || state[1] != sealOf(m, warm_start)) return {};
  return {reinterpret_cast<const KeptForce*>(state + kHeader), countIn(m, state)};
}

void keepForces(const Model& m, std::span<const KeptForce> solved, const double* warm_start,
                double* state, Arena& arena) {
  auto* kept = reinterpret_cast<KeptForce*>(state + kHeader);
  const size_t count = std::min<size_t>(solved.size(), capacity(m));
  std::fill(kept + count, kept + std::max(count, countIn(m, state)), KeptForce{});
  sortForces(solved, {kept, count}, arena);
  state[0] = static_cast<double>(count);
  state[1] = sealOf(m, warm_start);
}

}  // namespace supple
