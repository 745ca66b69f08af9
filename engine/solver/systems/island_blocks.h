// The blocks of one round of PackIslands, each with its BlockState.
//
// Most contacts are in only a few lanes. So those on one link that are in different lanes share a
// state, and a late iteration visits only the states that its lanes have. A lane still meets its
// own blocks in one order, whatever the others hold.
#pragma once

#include "engine/solver/systems/capstan_state.h"
#include "engine/solver/systems/pack_islands.h"

namespace supple {

template <class T>
class IslandBlocks {
 public:
  using Mask = MaskOf<T>;

  IslandBlocks(const Model& m, PackedRows<T>& rows, const PackIslands<T>& islands,
               const Links& links)
      : m_(m), rows_(rows), islands_(islands), links_(links) {}

  // Takes the blocks of the present round.
  void take(Scratch& scratch) {
    constrained_ = everywhere<T>(false);
    std::apply([&](auto&... lists) { (take(lists, scratch), ...); }, states_);
    focusOn(constrained_);
  }

  // The lanes in which the island has rows.
  Mask constrained() const { return constrained_; }

  // From now on the live states, and their columns, are those of these lanes.
  void focusOn(Mask lanes) {
    const auto filter = [&](auto& states) {
      size_t count = 0;
      for (auto& state : states.all) {
        states.live.data()[count] = &state;
        count += any(lanes && state.law.stiffness > 0.0);
        if constexpr (requires { state.columns; }) state.columns.focusOn(lanes);
      }
      states.live = {states.live.data(), count};
    };
    std::apply([&](auto&... lists) { (filter(lists), ...); }, states_);
  }

  template <class Visit>
  [[gnu::always_inline]] void forEach(Visit visit) const {
    const auto each = [&](const auto& states) {
      for (auto& state : states.all) visit(state);
    };
    std::apply([&](const auto&... lists) { (each(lists), ...); }, states_);
  }
  template <class Visit>
  [[gnu::always_inline]] void forEachLive(Visit visit) const {
    const auto each = [&](const auto& states) {
      for (auto* state : states.live) visit(*state);
    };
    std::apply([&](const auto&... lists) { (each(lists), ...); }, states_);
  }

  // Gives the blocks their forces.
  void publish() const {
    const auto each = [&]<class Packed>(const States<Packed>& states) {
      for (const auto& [block, state, lanes] : states.sources) {
        for (int i : upTo(Packed::kRows))
          block->force[i] = select(lanes, state->force[i], block->force[i]);
      }
    };
    std::apply([&](const auto&... lists) { (each(lists), ...); }, states_);
  }

 private:
  // A block, the state that has it, and in which lanes.
  template <class Packed>
  struct Source {
    Packed* block;
    BlockState<Packed>* state;
    Mask lanes;
  };

  template <class Packed>
  struct States {
    std::span<Source<Packed>> sources;
    std::span<BlockState<Packed>> all;
    std::span<BlockState<Packed>*> live;
  };

  Mask has(const DofBlock<T>& block) const { return islands_.has(m_.dof_treeid[block.dof]); }
  template <int N>
  Mask has(const BodyBlock<T, N>& block) const {
    return islands_.has(m_.body_treeid[block.body]);
  }
  template <int N>
  Mask has(const CoupledBlock<T, N>& block) const {
    Mask member = everywhere<T>(false);
    for (int t : islands_.trees()) member = member || (islands_.has(t) && !(block.tree != t));
    return member;
  }

  template <class Packed>
  void take(States<Packed>& states, Scratch& scratch) {
    states = {};
    ReusedList<Packed>& blocks = rows_.template list<Packed>();
    if (blocks.size() == 0) return;
    auto* const sources = scratch.array<Source<Packed>>(blocks.size());
    size_t count = 0;
    for (Packed& block : blocks) {
      const Mask lanes = has(block) && block.law.stiffness > 0.0;
      constrained_ = constrained_ || lanes;
      sources[count] = {&block, nullptr, lanes};
      count += any(lanes);
    }
    states.sources = {sources, count};
    states.all = {scratch.array<BlockState<Packed>>(count), 0};
    states.live = {scratch.array<BlockState<Packed>*>(count), 0};
    makeStates(states, scratch);
  }

  template <class Packed>
  static void addState(States<Packed>& states, Source<Packed>& source) {
    states.all = {states.all.data(), states.all.size() + 1};
    source.state = &states.all.back();
    source.state->begin(*source.block, source.lanes);
  }

  void makeStates(States<DofBlock<T>>& states, Scratch& /*scratch*/) {
    for (auto& source : states.sources) addState(states, source);
  }

  template <int N>
  void makeStates(States<CoupledBlock<T, N>>& states, Scratch& scratch) {
    const int first = m_.tree_dofadr[islands_.firstTree()];
    const int count =
        m_.tree_dofadr[islands_.lastTree()] + m_.tree_dofnum[islands_.lastTree()] - first;
    for (auto& source : states.sources) {
      addState(states, source);
      const CoupledBlock<T, N>& block = *source.block;
      auto& columns = source.state->columns;
      columns.makeRoom(count, scratch);
      for (int k : run(first, count)) {
        if (!(block.dofs >> k % kMostDofsInSet & 1)) continue;
        Mask moves = block.jacobian[k] != 0.0;
        unrolled<N - 1>(
            [&](int i) { moves = moves || block.jacobian[(i + 1) * m_.nv + k] != 0.0; });
        columns.add(k, moves && source.lanes);
      }
    }
  }

  // A block joins the state of its link that follows the last one with any of its lanes.
  template <int N>
  void makeStates(States<BodyBlock<T, N>>& states, Scratch& scratch) {
    using Packed = BodyBlock<T, N>;
    const auto placeOf = [&](const Source<Packed>& source) {
      return std::pair(links_.of_body[source.block->body], source.block);
    };
    if (!std::ranges::is_sorted(states.sources, {}, placeOf))
      std::ranges::sort(states.sources, {}, placeOf);
    Packed* const shared = scratch.array<Packed>(states.sources.size());
    size_t first = 0;
    int link = -1;
    for (auto& source : states.sources) {
      const int own_link = placeOf(source).first;
      if (std::exchange(link, own_link) != own_link) first = states.all.size();
      size_t slot = states.all.size();
      while (slot > first && !any(source.lanes && states.all[slot - 1].law.stiffness > 0.0)) slot--;
      if (slot == states.all.size()) {
        addState(states, source);
        continue;
      }
      BlockState<Packed>& state = *(source.state = &states.all[slot]);
      const Packed& added = *source.block;
      const Packed& before = *std::exchange(state.block, shared + slot);
      Packed& both = shared[slot];
      both.body = before.body;
      state.law = select(source.lanes, added.law, state.law);
      unrolled<N>([&](int i) {
        both.reference[i] = select(source.lanes, added.reference[i], before.reference[i]);
        unrolled<6>([&](int k) {
          component(both.directions[i], k) = select(source.lanes, component(added.directions[i], k),
                                                    component(before.directions[i], k));
        });
      });
    }
  }

  const Model& m_;
  PackedRows<T>& rows_;
  const PackIslands<T>& islands_;
  const Links& links_;
  BlockLists<T, States> states_;
  Mask constrained_;
};

}  // namespace supple
