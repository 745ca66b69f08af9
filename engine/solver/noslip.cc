#include "engine/solver/noslip.h"

#include "engine/math/scalar/lane_scalars.h"
#include "engine/solver/cost_scale.h"

namespace supple {
namespace {

// The part of a row's force that is friction. Two opposite edges of a pyramid share theirs.
double frictionOf(const WorldData& d, int row) {
  switch (d.efc_type[row]) {
    case mjCNSTR_FRICTION_DOF:
    case mjCNSTR_FRICTION_TENDON:
    case mjCNSTR_FRICTION_CAPSTAN: return d.efc_force[row];
    case mjCNSTR_CONTACT_ELLIPTIC:
      return row == d.contact[d.efc_id[row]].efc_address ? 0 : d.efc_force[row];
    case mjCNSTR_CONTACT_PYRAMIDAL: {
      const int first = d.contact[d.efc_id[row]].efc_address;
      return 0.5 * (d.efc_force[row] - d.efc_force[first + ((row - first) ^ 1)]);
    }
    default: return 0;
  }
}

bool stillSlips(const Model& m, const WorldData& d, const Island& island, const double* shifts) {
  double change = 0;
  for (int r : island.rows)
    change += 0.5 * d.efc_D[r] * square(d.efc_R[r] * frictionOf(d, r) - shifts[r]);
  return change > 0 && change >= m.opt.noslip_tolerance * islandInertia(m, island.trees).trace;
}

}  // namespace

void removeSlipBySolving(const Model& m, WorldData& d, std::span<const Island> islands,
                         IslandSolver* solve) {
  Scratch scratch(d);
  const double* reference = scratch.copy(d.efc_aref, d.nefc);
  const double* smooth_excess = scratch.copy(d.efc_b, d.nefc);
  const double* warm_start = scratch.copy(d.qacc_warmstart, m.nv);
  auto* shifts = scratch.filled<double>(d.nefc);
  std::span<Island> slipping(scratch.copy(islands.data(), islands.size()), islands.size());
  for ([[maybe_unused]] int pass : upTo(m.opt.noslip_iterations)) {
    const auto held = std::ranges::remove_if(
        slipping, [&](const Island& island) { return !stillSlips(m, d, island, shifts); });
    slipping = slipping.first(slipping.size() - held.size());
    if (slipping.empty()) break;
    for (const Island& island : slipping) {
      for (int r : island.rows) {
        shifts[r] = d.efc_R[r] * frictionOf(d, r);
        d.efc_aref[r] = reference[r] + shifts[r];
      }
    }
    std::copy_n(d.qacc, m.nv, d.qacc_warmstart);
    // Elasticity joins islands that no row does.
    solve(m, d, m.nflex > 0 ? islands : slipping);
  }
  std::copy_n(reference, d.nefc, d.efc_aref);
  std::copy_n(smooth_excess, d.nefc, d.efc_b);
  std::copy_n(warm_start, m.nv, d.qacc_warmstart);
}

// Calls visit(the lowest tree of its island, its reference, R f, 1 / R) for each row that can be
// one of friction. The last two are zero in the lanes in which it is not.
template <class T>
template <class Visit>
void SlipPasses<T>::forEachFrictionRow(Visit visit) {
  const auto islandOf = [&](const auto& block) {
    if constexpr (requires { block.dof; }) {
      return rows_.islandOf(m_.dof_treeid[block.dof]);
    } else if constexpr (requires { block.body; }) {
      return rows_.islandOf(m_.body_treeid[block.body]);
    } else {
      T island = -1.0;
      for (int tree : upTo(m_.ntree))
        island = select(block.tree != tree, island, rows_.islandOf(tree));
      return island;
    }
  };
  rows_.forEachBlock([&]<class Packed>(Packed& block) {
    const T island = islandOf(block);
    const auto add = [&](int row, MaskOf<T> rubs, T stiffness) {
      const T shift = select(rubs, block.force[row] / stiffness, T(0.0));
      visit(island, block.reference[row], shift, select(rubs, stiffness, T(0.0)));
    };
    const auto& law = block.law;
    if constexpr (Packed::kRows == 1) {
      add(0, law.low < 0.0 && law.high < INFINITY, law.stiffness);
    } else if constexpr (std::is_same_v<Packed, CapstanBlock<T>>) {
      for (int j : upTo(kMostBends)) add(j, law.bound[j] > 1.0, 1.0 / law.compliance[j]);
    } else {
      // A direction of a pyramid stands for two edges.
      const T stiffness = law.stiffness * (isPyramidal(m_) ? 2.0 : 1.0);
      for (int k : run(1, Packed::kRows - 1)) add(k, stiffness > 0.0, stiffness);
    }
  });
}

template <class T>
SlipPasses<T>::SlipPasses(const Model& m, Data<T>& d, PackedRows<T>& rows, Scratch& scratch)
    : m_(m),
      d_(d),
      rows_(rows),
      warm_start_(scratch.copy(d.qacc_warmstart, m.nv)),
      changes_(scratch.array<T>(m.ntree)),
      slipping_(scratch.filled<MaskOf<T>>(m.ntree, everywhere<T>(true))) {
  size_t count = 0;
  rows.forEachBlock([&](const auto& block) { count += block.kRows; });
  shifts_ = scratch.filled<T>(count);
}

template <class T>
SlipPasses<T>::~SlipPasses() {
  std::copy_n(warm_start_, m_.nv, d_.qacc_warmstart);
}

template <class T>
bool SlipPasses<T>::prepare() {
  std::fill_n(changes_, m_.ntree, T(0.0));
  T* last = shifts_;
  forEachFrictionRow([&](T island, T& /*reference*/, T shift, T stiffness) {
    const T change = 0.5 * stiffness * square(shift - *last++);
    for (int tree : upTo(m_.ntree)) changes_[tree] += select(island != tree, T(0.0), change);
  });

  const auto& own = parameters(m_, d_);
  bool any_slips = false;
  for (int tree : upTo(m_.ntree)) {
    const T trace = islandInertia<T>(m_, own, [&](int other) {
                      return !(rows_.islandOf(other) != tree);
                    }).trace;
    slipping_[tree] = slipping_[tree] && changes_[tree] > 0.0 &&
                      changes_[tree] >= own.opt.noslip_tolerance * trace;
    any_slips |= any(slipping_[tree]);
  }
  if (!any_slips) return false;

  const auto slips = [&](T island) {
    MaskOf<T> found = everywhere<T>(false);
    for (int tree : upTo(m_.ntree)) found = found || (slipping_[tree] && !(island != tree));
    return found;
  };
  last = shifts_;
  forEachFrictionRow([&](T island, T& reference, T shift, T /*stiffness*/) {
    const T next = select(slips(island), shift, *last);
    reference += next - std::exchange(*last++, next);
  });
  for (int tree : upTo(m_.ntree)) slipping_[tree] = slips(rows_.islandOf(tree));
  std::copy_n(d_.qacc, m_.nv, d_.qacc_warmstart);
  return true;
}

SUPPLE_INSTANTIATE_CLASS_IN_LANES(SlipPasses);

}  // namespace supple
