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
double sealOf(const Model& m, const WorldData& d) {
  uint64_t hash = 0;
  for (int i : upTo(m.nv)) {
    hash += std::bit_cast<uint32_t>(static_cast<float>(d.qacc_warmstart[i]));
    hash *= 0x9e3779b97f4a7c15;
  }
  return static_cast<double>(hash >> 40);
}

}  // namespace

std::span<const KeptForce> lastForces(const Model& m, const WorldData& d) {
  const KeptForces& kept = workspace(d).kept;
  if (disabled(m, mjDSBL_WARMSTART) || kept.seal != sealOf(m, d)) return {};
  return kept.last;
}

void keepSolvedForces(const Model& m, WorldData& d) {
  KeptForces& kept = workspace(d).kept;
  const auto count = std::min<mjtSize>(std::ssize(kept.solved), capacity(m));
  Scratch scratch(d);
  const std::span order(scratch.array<std::pair<double, int>>(count), count);
  for (int i : upTo(count)) order[i] = {kept.solved[i].key, i};
  if (!std::ranges::is_sorted(order)) std::ranges::sort(order);
  kept.last.resize(count);
  for (int i : upTo(count)) kept.last[i] = kept.solved[order[i].second];
  kept.seal = sealOf(m, d);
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
  const bool valid = state[0] >= 0 && state[0] <= static_cast<double>(capacity(m));
  kept.last.resize(valid ? static_cast<size_t>(state[0]) : 0);
  kept.seal = state[1];
  std::copy_n(state + kHeader, kWidth * kept.last.size(),
              reinterpret_cast<double*>(kept.last.data()));
}

}  // namespace supple
