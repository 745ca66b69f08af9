// Trees at rest can sleep. Their poses, inertias and sensors keep their values, they have no
// contacts or rows, and the heavier kernels pass over them.
//
// tree_asleep counts up to -1 while a tree is at rest. Once asleep, it holds the next tree of the
// ring that fell asleep together, and that wakes together.
#pragma once

#include <bit>

#include "engine/data/view.h"

namespace supple {

constexpr int kWideAwake = -(1 + mjMINAWAKE), kReadyToSleep = -1;

// Lanes do not sleep.
template <Scalar T>
bool anyAsleep(const Model& m, const Data<T>& d) {
  return kOneWorld<T> && d.ntree_awake < m.ntree;
}
template <Scalar T>
bool bodyAsleep(const Data<T>& d, int body) {
  return kOneWorld<T> && d.body_awake[body] == mjS_ASLEEP;
}
template <Scalar T>
bool treeAsleep(const Data<T>& d, int tree) {
  return kOneWorld<T> && !d.tree_awake[tree];
}

// Whether one of two bodies is asleep, and the other is asleep or fixed.
inline bool pairAsleep(const WorldData& d, int body1, int body2) {
  return std::max(d.body_awake[body1], d.body_awake[body2]) == mjS_ASLEEP;
}

template <Scalar T>
bool tendonAsleep(const Model& m, const Data<T>& d, int tendon) {
  const int* dofs = m.ten_J_colind + m.ten_J_rowadr[tendon];
  return anyAsleep(m, d) && std::all_of(dofs, dofs + m.ten_J_rownnz[tendon],
                                        [&](int i) { return treeAsleep(d, m.dof_treeid[i]); });
}

template <Scalar T>
void zeroSleepingDofs(const Model& m, const Data<T>& d, T* values) {
  for (int tree = 0; anyAsleep(m, d) && tree < m.ntree; tree++) {
    const int first = m.tree_dofadr[tree];
    while (tree < m.ntree && treeAsleep(d, tree)) tree++;
    std::fill(values + first, values + (tree < m.ntree ? m.tree_dofadr[tree] : m.nv), T(0.0));
  }
}

bool sleepTogether(const Model& m, const WorldData& d, int tree1, int tree2);

inline bool anyBitSet(const double* values, int count) {
  uint64_t bits = 0;
  for (int i : upTo(count)) bits |= std::bit_cast<uint64_t>(values[i]);
  return bits != 0;
}

// Whether the user applies a force to a tree. Even -0.0 counts, as a way to wake it and no more.
bool isPushed(const Model& m, const WorldData& d, int tree);

// These change tree_asleep, and give true if a tree woke or fell asleep. The other arrays, which
// the functions above read, follow in updateSleepArrays.
bool wakeRing(const Model& m, WorldData& d, int tree, int count = kWideAwake);
bool putRestingIslandsToSleep(const Model& m, WorldData& d);

void updateSleepArrays(const Model& m, WorldData& d);
void wakeAll(const Model& m, WorldData& d);

// For the trees with sleep="init".
void startAsleep(const Model& m, WorldData& d);

}  // namespace supple
