#include "engine/collision/broad/pair_filter.h"

#include <supple/callbacks.h>

#include <algorithm>
#include <span>

namespace supple {
namespace {

template <class Visit>
void forEachInput(const Model& m, Visit visit) {
  const int settings[] = {m.opt.disableflags & mjDSBL_FILTERPARENT, mjcb_contactfilter != nullptr,
                          static_cast<int>(m.ngeom), static_cast<int>(m.nbody)};
  visit(std::span<const int>(settings));
  const auto each = [&](mjtSize count, auto... arrays) {
    (visit(std::span<const int>(arrays, count)), ...);
  };
  each(m.ngeom, m.geom_contype, m.geom_conaffinity, m.geom_type, m.geom_bodyid);
  each(m.nbody, m.body_contype, m.body_conaffinity);
  each(m.npair, m.pair_geom1, m.pair_geom2);
  each(m.nexclude, m.exclude_signature);
}

uint64_t geomPairKey(int a, int b) {
  return static_cast<uint64_t>(std::min(a, b)) << 32 | static_cast<uint64_t>(std::max(a, b));
}

}  // namespace

PairFilter::PairFilter(const Model& m)
    : excluded_(m.exclude_signature, m.exclude_signature + m.nexclude),
      user_filters_(mjcb_contactfilter) {
  forEachInput(m,
               [&](auto values) { inputs_.insert(inputs_.end(), values.begin(), values.end()); });
  for (int p : upTo(m.npair))
    explicit_pairs_.push_back(geomPairKey(m.pair_geom1[p], m.pair_geom2[p]));
  std::sort(excluded_.begin(), excluded_.end());
  std::sort(explicit_pairs_.begin(), explicit_pairs_.end());

  // A signature holds 16 bits of each id, so with more bodies it can stand for any of them.
  constexpr unsigned kIds = 1 << 16;
  std::vector<bool> excluded_bodies(m.nbody, m.nbody > kIds && m.nexclude > 0);
  for (const unsigned signature : excluded_) {
    for (const unsigned body : {signature / kIds, signature % kIds}) {
      if (body < m.nbody) excluded_bodies[body] = true;
    }
  }
  for (int g : upTo(m.ngeom)) {
    const int body = m.geom_bodyid[g], weld = m.body_weldid[body];
    const int parent = m.body_weldid[m.body_parentid[weld]];
    traits_.push_back({
        .geom_bits = user_filters_ ? Bits{1, 1} : Bits{m.geom_contype[g], m.geom_conaffinity[g]},
        .body_bits = {m.body_contype[body], m.body_conaffinity[body]},
        .body = body,
        .weld = weld,
        .parent_weld = parent == kWorld || disabled(m, mjDSBL_FILTERPARENT) ? -1 : parent,
        .moves = m.body_dofnum[weld] > 0,
        .solid = m.geom_type[g] > mjGEOM_HFIELD,
        .has_exceptions = excluded_bodies[body],
    });
  }
  for (int p : upTo(m.npair))
    traits_[m.pair_geom1[p]].has_exceptions = traits_[m.pair_geom2[p]].has_exceptions = true;
}

bool PairFilter::isCurrent(const Model& m) const {
  std::span<const int> rest = inputs_;
  bool same = true;
  forEachInput(m, [&](auto values) {
    same = same && values.size() <= rest.size() &&
           std::equal(values.begin(), values.end(), rest.begin());
    if (same) rest = rest.subspan(values.size());
  });
  return same && rest.empty();
}

bool PairFilter::collides(const Model& m, int geom) const {
  return user_filters_ || m.geom_contype[geom] || m.geom_conaffinity[geom];
}

bool PairFilter::isException(int geom1, int geom2) const {
  return std::ranges::binary_search(excluded_,
                                    pairSignature(traits_[geom1].body, traits_[geom2].body)) ||
         std::ranges::binary_search(explicit_pairs_, geomPairKey(geom1, geom2));
}

}  // namespace supple
